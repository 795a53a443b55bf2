"""Sets of a table's rows, spelled as numbers from 1 and ranges: "4,17-30"."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.parameters import Parameter
from eigenlens.core.table import Integers

_SPAN = re.compile(r"([1-9][0-9]{0,9})(?:-([1-9][0-9]{0,9}))?")


@dataclass(frozen=True, kw_only=True)
class Rows(Parameter):
    """Its value is the spelling, which `positions` reads once the table's length is known."""

    default: str = ""

    def parse(self, value: object) -> str:
        parts = value if isinstance(value, Iterable) and not isinstance(value, str) else [value]
        formatted = ",".join(map(str, parts)).replace(" ", "")
        if _spans(formatted) is None:
            raise self._refuse(value, message("row numbers from 1, such as 4,17-30"))
        return formatted

    def positions(self, formatted: str, count: int) -> Integers:
        """The rows' positions from 0, rising, in a table of `count` rows."""
        spans = _spans(self.parse(formatted))
        assert spans is not None
        if (last := spans.max(initial=0)) > count:
            problem = message("There is no row {row:,}: the table has {count:,}.", row=int(last), count=count)
            raise InputError(problem, self.name)
        opened, closed = (np.bincount(ends, minlength=count + 1) for ends in (spans[:, 0] - 1, spans[:, 1]))
        return np.flatnonzero(np.cumsum(opened - closed))


def format_rows(positions: Integers) -> str:
    numbers = np.unique(positions) + 1
    firsts = numbers[np.diff(numbers, prepend=-1) > 1].tolist()
    lasts = numbers[np.diff(numbers, append=numbers[-1:] + 2) > 1].tolist()
    return ",".join(
        str(first) if first == last else f"{first}-{last}" for first, last in zip(firsts, lasts, strict=True)
    )


@lru_cache(maxsize=16)
def _spans(formatted: str) -> Integers | None:
    found = [_SPAN.fullmatch(part) for part in formatted.split(",") if part]
    spans = [(int(each[1]), int(each[2] or each[1])) for each in found if each]
    if len(spans) < len(found) or any(first > last for first, last in spans):
        return None
    return np.array(spans, np.int64).reshape(-1, 2)


def place_among(rows: Integers, row: int) -> int | None:
    place = int(np.searchsorted(rows, row))
    return place if place < len(rows) and rows[place] == row else None
