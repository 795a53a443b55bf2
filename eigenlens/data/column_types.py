"""The types that a user can give to columns, and their spelling in a link. Importing this costs nothing."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from eigenlens.core.messages import message
from eigenlens.core.parameters import Parameter
from eigenlens.core.table import Table

TYPE_NAMES = ("number", "category", "text", "ignore")
ColumnType = str | tuple[str, ...]
"""One of `TYPE_NAMES`, or answers in order."""
Types = tuple[tuple[str, ColumnType], ...]

_WORD = r'\s*(?:"(?:[^"]|"")*"\s*|[^",:;<\s][^",:;<]*)'
_RULE = re.compile(rf"({_WORD}(?:,{_WORD})*):({_WORD}(?:<{_WORD})*)(?:;|$)")


@dataclass(frozen=True, kw_only=True)
class ColumnTypes(Parameter):
    """As text, `q1,q2:low<mid<high;email:ignore`. A name that holds one of those signs is quoted."""

    def parse(self, value: object) -> Types:
        try:
            given = dict(_rules(value) if isinstance(value, str) else value)  # type: ignore[call-overload]
            types = {str(name): _checked(each) for name, each in given.items()}
        except (TypeError, ValueError):
            expected = message(
                "columns with number, category, text, ignore or answers in order, as in {example}"
            )
            raise self._refuse(value, expected.given(example="q1,q2:low<mid<high;email:ignore")) from None
        return tuple(sorted(types.items()))

    def format(self, value: object) -> str:
        columns: dict[ColumnType, list[str]] = {}
        for name, each in self.parse(value):
            columns.setdefault(each, []).append(name)
        return ";".join(
            f"{_joined(names, ',')}:{each if isinstance(each, str) else _joined(each, '<')}"
            for each, names in columns.items()
        )


@dataclass(frozen=True, kw_only=True)
class Numbers(Parameter):
    """As text they are separated by commas."""

    def parse(self, value: object) -> tuple[float, ...]:
        listed = value.replace("−", "-").replace(",", " ").split() if isinstance(value, str) else value
        try:
            numbers = {float(each) for each in (listed if isinstance(listed, Iterable) else [listed])}  # type: ignore[arg-type]
        except (TypeError, ValueError, OverflowError):
            numbers = {math.nan}
        if not all(map(math.isfinite, numbers)):
            raise self._refuse(value, message("a list of numbers"))
        return tuple(sorted(numbers))

    def format(self, value: object) -> str:
        return ",".join(f"{each:.15g}" for each in self.parse(value))


def type_of(table: Table, name: str) -> Literal["number", "date", "category", "text", "ordered"]:
    dtype = table.dtypes[name]
    if dtype.kind != "O":
        return "date" if dtype.kind == "M" else "number"
    return "ordered" if dtype.ordered else "text" if name in table.texts else "category"


def _rules(spelled: str) -> Iterable[tuple[str, ColumnType]]:
    start, spelled = 0, spelled.strip()
    while start < len(spelled):
        if not (rule := _RULE.match(spelled, start)):
            raise ValueError(spelled)
        names, answers = (tuple(map(_unquoted, re.findall(_WORD, part))) for part in rule.groups())
        yield from ((name, answers if len(answers) > 1 else answers[0]) for name in names)
        start = rule.end()


def _checked(given: str | Iterable[object]) -> ColumnType:
    if isinstance(given, str):
        return TYPE_NAMES[TYPE_NAMES.index(given.casefold())]
    answers = tuple(f"{each:.15g}" if isinstance(each, float) else str(each) for each in given)
    if isinstance(given, set) or not 2 <= len(answers) == len(set(answers)):
        raise ValueError(given)
    return answers


def _unquoted(word: str) -> str:
    word = word.strip()
    return word[1:-1].replace('""', '"') if word.startswith('"') else word


def _joined(words: Iterable[str], sign: str) -> str:
    return sign.join(
        '"' + word.replace('"', '""') + '"' if re.search(r'[",:;<]|^\s|\s$|^$', word) else word
        for word in words
    )
