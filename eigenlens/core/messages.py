"""Every sentence a user reads. Messages are data, translated only where they are shown."""

from __future__ import annotations

import gettext
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from functools import cache
from importlib.resources import files
from typing import Self, cast

SOURCE_LANGUAGE = "en"
LOCALES = files("eigenlens.assets") / "locales"
MOST_NAMES_LISTED = 8
LANGUAGE_VARIABLE = "EIGENLENS_LANG"

_language: ContextVar[str] = ContextVar("language")


@dataclass(frozen=True)
class Message:
    """An English template with `str.format` fields. `str()` gives it in the current language."""

    template: str
    arguments: tuple[tuple[str, object], ...] = ()
    plural_template: str | None = None

    def __str__(self) -> str:
        catalogue, arguments = _catalogue(current_language()), dict(self.arguments)
        if self.plural_template is None:
            return catalogue.gettext(self.template).format(**arguments)
        count = cast(int, arguments["count"])
        return catalogue.ngettext(self.template, self.plural_template, count).format(**arguments)

    def given(self, **arguments: object) -> Self:
        return replace(self, arguments=(*self.arguments, *arguments.items()))

    def mentions(self, name: str) -> bool:
        """In one of its fields, or those of a message within it."""
        values = (value for _, value in self.arguments)
        return any(each.mentions(name) if isinstance(each, Message) else each == name for each in values)


@dataclass(frozen=True)
class Listing:
    """Names for a message's field, joined in the reader's language when shown."""

    shown: tuple[object, ...]
    others: int

    def __str__(self) -> str:
        joined = text(", ").join(map(str, self.shown))
        return (
            text("{names} and {others:,} more", names=joined, others=self.others) if self.others else joined
        )


def message(template: str, /, **arguments: object) -> Message:
    """The template must be a literal, so that Babel finds it; users' text goes in the arguments."""
    return Message(template, tuple(arguments.items()))


def plural(one: str, many: str, count: int, /, **arguments: object) -> Message:
    """A message whose wording follows `count`, which is also its field `{count}`."""
    return Message(one, (("count", int(count)), *arguments.items()), many)


def text(template: str, /, **arguments: object) -> str:
    """A message translated at once, for layouts and figures."""
    return str(Message(template, tuple(arguments.items())))


def translated(words: Message | Listing | str | None) -> str | None:
    return None if words is None else str(words)


def listing(names: Iterable[object], most: int = MOST_NAMES_LISTED) -> Listing:
    everything = list(names)
    return Listing(tuple(everything[:most]), max(0, len(everything) - most))


def paragraph(sentences: Iterable[object]) -> str:
    """Sentences in a row, translated at once. Full-width punctuation has its own space."""
    return "".join(
        each if each.endswith(("。", "？", "】")) else f"{each} " for each in map(str, sentences)
    ).rstrip()


@cache
def languages() -> tuple[str, ...]:
    translated = (file.name.removesuffix(".po") for file in LOCALES.iterdir() if file.name.endswith(".po"))
    return (SOURCE_LANGUAGE, *sorted(translated))


def best_language(wishes: Iterable[str]) -> str:
    """The first of these tags that we speak, whatever its region or script: zh-TW and zh_CN give zh."""
    plain = (re.split("[-_.]", wish.lower())[0] for wish in wishes)
    return next((each for each in plain if each in languages()), SOURCE_LANGUAGE)


def current_language() -> str:
    return _language.get(None) or best_language([os.environ.get(LANGUAGE_VARIABLE, "")])


@contextmanager
def use_language(language: str) -> Iterator[None]:
    token = _language.set(language)
    try:
        yield
    finally:
        _language.reset(token)


@cache
def _catalogue(language: str) -> gettext.NullTranslations:
    if language == SOURCE_LANGUAGE:
        return gettext.NullTranslations()
    import polib

    # Compiled in memory, so that no build step stands between a translation and the page.
    compiled = polib.pofile((LOCALES / f"{language}.po").read_text(encoding="utf-8")).to_binary()
    return gettext.GNUTranslations(io.BytesIO(compiled))
