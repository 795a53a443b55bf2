"""A message that says how much it matters, and what would mend it. A bare message is a plain fact."""

import csv
import io
import shlex
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from eigenlens.core.messages import Message, paragraph, text
from eigenlens.core.settings import Settings

Topic = Literal["annotations", "density", "first reduction", "pairwise"]


@dataclass(frozen=True)
class Remedy:
    label: Message
    """What its button says."""
    options: Settings = field(default_factory=Settings)
    """The options to set, as Python takes them. None puts one back to its default."""

    def spelled(self, as_flags: bool) -> str:
        if as_flags:
            return shlex.join(word for name, value in self.options.items() for word in _flag(name, value))
        shown = {
            name: list(value) if isinstance(value, tuple) else value for name, value in self.options.items()
        }
        return ", ".join(f"{name}={value!r}" for name, value in shown.items())


def _flag(name: str, value: object) -> list[str]:
    name = name.replace("_", "-")
    if value is None or isinstance(value, bool):
        return [] if value is None else [f"--{name}" if value else f"--no-{name}"]
    csv.writer(line := io.StringIO(), lineterminator="").writerow(
        value if isinstance(value, tuple) else [value]
    )
    return [f"--{name}", line.getvalue()]


@dataclass(frozen=True, kw_only=True)
class Note(Message):
    weight: Literal["fact", "warning"] = "fact"
    remedy: Remedy | None = None
    about: Topic | None = None


def noted(words: Message, about: Topic) -> Note:
    return Note(words.template, words.arguments, words.plural_template, about=about)


def suggestion(words: Message, remedy: Remedy) -> Note:
    return Note(words.template, words.arguments, words.plural_template, remedy=remedy)


def warning(words: Message, remedy: Remedy | None = None) -> Note:
    return Note(words.template, words.arguments, words.plural_template, weight="warning", remedy=remedy)


def is_about(note: Message, *topics: Topic) -> bool:
    return isinstance(note, Note) and note.about in topics


def warnings_in(notes: Iterable[Message]) -> list[Note]:
    return [note for note in notes if isinstance(note, Note) and note.weight == "warning"]


def with_remedies(words: Message, remedies: Iterable[Remedy], as_flags: bool = False) -> str:
    """For Python and the command line, which have no button to offer."""
    offers = (
        text("{remedy}: {options}.", remedy=each.label, options=each.spelled(as_flags)) for each in remedies
    )
    return paragraph([words, *offers])


def said(notes: Iterable[Message], as_flags: bool = False) -> list[str]:
    """The warnings first. A note with a remedy names its options."""
    notes = list(notes)
    urgent = warnings_in(notes)
    return [
        with_remedies(note, [note.remedy], as_flags) if isinstance(note, Note) and note.remedy else str(note)
        for note in (*urgent, *(note for note in notes if note not in urgent))
    ]
