"""The formats, by the ending of a file's name. Each is imported only when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from copy import copy
from dataclasses import dataclass, replace
from pathlib import PurePath
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from eigenlens.core.errors import InputError
from eigenlens.core.extras import require_packages
from eigenlens.core.messages import Message, current_language, listing, message
from eigenlens.core.settings import Settings

if TYPE_CHECKING:
    from eigenlens.analysis.analysis import Analysis


@dataclass(frozen=True)
class Export:
    content: bytes
    notes: tuple[Message, ...] = ()
    """What its user should know about the file, such as a part that did not fit."""
    caption: tuple[Message, ...] = ()
    """How to read the figure that it holds."""


@dataclass(frozen=True)
class Image:
    """Which figure an image file holds, and its size in pixels as the user gave it."""

    figure: str = "projection"
    width: object = None
    height: object = None
    zoom: tuple[tuple[float, ...], ...] = ()
    """The two ends of each axis, where the user chose them."""


@dataclass(frozen=True)
class Format:
    writer: str
    """A module of this folder and its function, from an analysis (and an image's `Image`) to an export."""
    media_type: str
    draws: bool = False
    """It holds the picture."""
    is_image: bool = False
    """It holds one figure and nothing else."""
    needs: tuple[str, ...] = ()
    """Modules of the extra `formats`."""

    def write(self, analysis: Analysis, image: Image | None = None) -> Export:
        require_packages(*self.needs)
        write: Callable[..., Export] = resolve_name(f"eigenlens.exports.{self.writer}")
        analysis = copy(analysis)
        analysis.language = current_language()
        if self.is_image:
            return write(analysis, image or Image())
        if image and image.figure == "heatmap":  # a document then holds it among its figures
            analysis.display = replace(analysis.display, link=Settings(analysis.display.link, show="heatmap"))
        return write(analysis)


FORMATS: Mapping[str, Format] = {
    ".csv": Format("coordinates:coordinates_csv", "text/csv"),
    ".parquet": Format("coordinates:coordinates_parquet", "application/vnd.apache.parquet"),
    ".xlsx": Format("workbook:workbook", "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
    ".docx": Format(
        "word:word_file",
        "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
        draws=True,
        needs=("matplotlib", "docx"),
    ),
    ".tex": Format("latex:loadings_latex", "text/x-tex"),
    ".png": Format("pictures:png", "image/png", draws=True, is_image=True),
    ".svg": Format("pictures:svg", "image/svg+xml", draws=True, is_image=True),
    ".pdf": Format("pictures:pdf", "application/pdf", draws=True, is_image=True, needs=("matplotlib",)),
    ".html": Format("report:report", "text/html", draws=True),
    ".py": Format("script:script_file", "text/x-python"),
    ".eigenlens": Format("saved_file:saved_analysis", "application/octet-stream"),
}
SELECTION = Format("coordinates:selection_csv", "text/csv")


def format_of(name: str) -> Format:
    """A name with no ending, as a pipe has, or with that of a plain text file, gets CSV."""
    suffix = PurePath(name).suffix.lower()
    if suffix in ("", ".txt"):
        return FORMATS[".csv"]
    if suffix not in FORMATS:
        problem = message(
            "Eigenlens cannot write “{ending}” files. End the name in one of {endings}.",
            ending=suffix,
            endings=listing(FORMATS, most=len(FORMATS)),
        )
        raise InputError(problem)
    require_packages(*FORMATS[suffix].needs)  # now, and not after a long fit
    return FORMATS[suffix]
