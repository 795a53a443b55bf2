"""The names of columns and rows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import MOST_NAMES_LISTED, Listing, Message, listing, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Table
from eigenlens.data.column_types import ColumnType

if TYPE_CHECKING:
    import pandas as pd

_WORD = re.compile(r"[A-Z]?[a-zà-ÿ]+|[A-Z]+(?![a-z])|\d+|[^\W\d_]+|#")


def tidy_name(name: object) -> str:
    """One line with single spaces, as the name would be typed."""
    written = " ".join(map(str, name)) if isinstance(name, tuple) else str(name)
    return unicodedata.normalize("NFC", " ".join(written.replace("\0", "").split()))


def unique_names(names: Iterable[object]) -> tuple[list[str], list[Message]]:
    """A blank is named after its place, as V3, and a repeat is numbered, as “x (2)”."""
    listed = names.tolist() if hasattr(names, "tolist") else names  # an Index is slow to step through
    wanted = list(map(str if getattr(names, "dtype", None) == np.int64 else tidy_name, listed))
    if "" in (given := set(wanted)):
        wanted = [name or f"V{at}" + "_" * (f"V{at}" in given) for at, name in enumerate(wanted, 1)]
    if len(taken := set(wanted)) == len(wanted):
        return wanted, []
    last_number, unique, renamed = dict[str, int](), [], []
    for name in wanted:
        number, free = last_number.get(name, 0) + 1, name
        if number > 1:
            while (free := f"{name} ({number})") in taken:
                number += 1
            taken.add(free)
            renamed.append(free)
        last_number[name] = number
        unique.append(free)
    note = message("Numbered the repeated column names: {names}.", names=listing(renamed))
    return unique, [note]


def types_given(options: Settings) -> dict[str, ColumnType]:
    return {tidy_name(name): each for name, each in options.get("types", ())}


def words_of(name: str) -> list[str]:
    """“SampleID” and “sample_id” both give ["sample", "id"]."""
    return [word.lower() for word in _WORD.findall(name)]


def row_listing(names: pd.Index | None, positions: Integers) -> Listing:
    """Rows as a user knows them: by name, or else counted from 1."""
    first = positions[:MOST_NAMES_LISTED]
    shown = first + 1 if names is None else names[first]
    return Listing(tuple(map(str, shown)), len(positions) - len(first))


def table_rows(table: Table, positions: Integers) -> Listing:
    return row_listing(table.frame.index if table.named_rows else None, positions)


def no_such_column(name: str, columns: Iterable[str], setting: str) -> InputError:
    problem = message(
        "There is no column “{name}”. The table has {names}.", name=name, names=listing(columns)
    )
    return InputError(problem, setting)


def holds_row_names(name: str, setting: str) -> InputError:
    return InputError(
        message("“{name}” holds the row names. Turn off “Row names” to use it.", name=name), setting
    )
