from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from eigenlens.core.settings import Settings


@dataclass(frozen=True)
class Source:
    """A built-in dataset, a file, or a DataFrame or array, untouched."""

    kind: Literal["builtin", "file", "memory"]
    name: str
    """The built-in's name, or the file's name as its user knows it."""
    digest: str = ""
    """A hash of the content. It serves only the cache."""
    path: Path | None = field(default=None, compare=False)
    data: object = field(default=None, compare=False, repr=False)
    pasted: bool = False
    """It came from the clipboard, so its user has no such file."""


@dataclass(frozen=True)
class Reading:
    """Everything that decides what a table holds."""

    source: Source
    options: Settings = field(default_factory=Settings)
    annotations: Source | None = None
    """A second table, joined by row name."""

    @property
    def sources(self) -> list[Source]:
        return [each for each in (self.source, self.annotations) if each]

    @property
    def digests(self) -> list[str]:
        return [each.digest for each in self.sources]


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Everything that decides a result, and nothing that only changes how it looks.

    It holds options: what the user gave, checked, where that differs from the default. What was then used,
    with defaults and guesses filled in, is called the settings.
    """

    reading: Reading
    preparation: Settings = field(default_factory=Settings)
    method: str = "pca"
    parameters: Settings = field(default_factory=Settings)
    seed: int = 0
