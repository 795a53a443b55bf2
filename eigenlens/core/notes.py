"""A message that says how much it matters, and what would mend it. A bare message is a plain fact."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from eigenlens.core.messages import Message
from eigenlens.core.settings import Settings

Topic = Literal["annotations", "density"]


@dataclass(frozen=True)
class Remedy:
    label: Message
    """What its button says."""
    options: Settings = field(default_factory=Settings)
    """The options to set, as Python takes them. None puts one back to its default."""


@dataclass(frozen=True, kw_only=True)
class Note(Message):
    weight: Literal["fact", "warning"] = "fact"
    remedy: Remedy | None = None
    about: Topic | None = None


def noted(words: Message, about: Topic) -> Note:
    return Note(words.template, words.arguments, words.plural_template, about=about)


def warning(words: Message, remedy: Remedy | None = None) -> Note:
    return Note(words.template, words.arguments, words.plural_template, weight="warning", remedy=remedy)


def is_about(note: Message, topic: Topic) -> bool:
    return isinstance(note, Note) and note.about == topic


def warnings_in(notes: Iterable[Message]) -> list[Note]:
    return [note for note in notes if isinstance(note, Note) and note.weight == "warning"]
