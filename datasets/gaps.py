"""Leaving out or filling missing values."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.datasets.limits import FEWEST_FEATURES, FEWEST_ROWS
from eigenlens.datasets.names import table_rows
from eigenlens.datasets.selection import named_columns
from eigenlens.datasets.steps import Encoding

SHARE_THAT_MUST_REMAIN = 0.8
MISSING_CODES = (-9999, -999, -99, -9, 99, 999, 9999)
_CELLS_SEARCHED = 200_000


def without_sparse_columns(
    table: Table, settings: Settings, encoding: Encoding, values: Floats, notes: list[Message]
) -> tuple[Encoding, Floats]:
    """A column that the recipe includes by name stays, unless it is wholly empty."""
    sources, asked = encoding.sources(), set(named_columns(table, settings, "include"))
    empty = np.isnan(values).mean(axis=0)
    sparse = (empty == 1) | ((empty > 0.5) & np.array([name not in asked for name in sources]))
    if not sparse.any():
        return encoding, values
    dropped = dict.fromkeys(sources[place] for place in np.flatnonzero(sparse))
    if np.count_nonzero(~sparse) < FEWEST_FEATURES:
        problem = message(
            "A projection needs at least 2 features, but these columns are more than half empty: {names}.",
            names=listing(dropped),
        )
        raise InputError(problem)
    note = plural(
        "Left out {count:,} column that is more than half empty: {names}.",
        "Left out {count:,} columns that are more than half empty: {names}.",
        len(dropped),
    )
    notes.append(note.given(names=listing(dropped)))
    categories = {name: each for name, each in encoding.categories.items() if name not in dropped}
    return Encoding(tuple(name for name in encoding.columns if name not in dropped), categories), values[
        :, ~sparse
    ]


def without_gaps(
    table: Table, values: Floats, missing: str | None, notes: list[Message]
) -> tuple[Floats, Integers, Floats | None]:
    """The complete matrix, its rows, and any medians that filled it. A row of gaps alone is never filled."""
    gaps = np.isnan(values)
    incomplete, empty = gaps.any(axis=1), gaps.all(axis=1)
    enough = max(FEWEST_ROWS, SHARE_THAT_MUST_REMAIN * np.count_nonzero(~empty))
    fill = missing == "median" or (missing is None and np.count_nonzero(~incomplete) < enough)
    left_out = empty if fill else incomplete
    rows = np.flatnonzero(~left_out)
    if len(rows) < FEWEST_ROWS:
        problem = message(
            "Missing values leave {left} of {all:,} rows, and a projection needs at least 3. "
            "Fill them with medians, or exclude the columns with most gaps.",
            left=len(rows),
            all=len(values),
        )
        raise InputError(problem, "missing")
    if left_out.any():
        note = message(
            "Left out {count:,} of {all:,} rows with missing values: {rows}.",
            count=len(values) - len(rows),
            all=len(values),
            rows=table_rows(table, np.flatnonzero(left_out)),
        )
        notes.append(note)
        values, gaps = values[rows], gaps[rows]
    if not fill:
        return values, rows, None
    medians = np.nanmedian(values, axis=0)
    if gaps.any():
        note = plural(
            "Filled {count:,} missing value with its column’s median, in row {rows}.",
            "Filled {count:,} missing values with their columns’ medians, "
            "in {touched:,} of {all:,} rows: {rows}.",
            int(gaps.sum()),
        )
        touched = rows[gaps.any(axis=1)]
        notes.append(note.given(touched=len(touched), all=len(rows), rows=table_rows(table, touched)))
    return np.where(gaps, medians, values), rows, medians


def suspect_codes(values: Floats, features: list[str]) -> list[Message]:
    """Statistics programs write a gap as −99 or 999. That may be a true value too, so it gets only a note."""
    sample = values[:: values.size // _CELLS_SEARCHED + 1]
    lows, highs, found = sample.min(axis=0), sample.max(axis=0), []
    for place in np.flatnonzero(np.isin(lows, MISSING_CODES[:4]) | np.isin(highs, MISSING_CODES[4:])):
        coded = np.isin(column := sample[:, place], MISSING_CODES)
        rest, code = column[~coded], max(column[coded], key=abs)
        if len(rest) > max(5, len(column) / 2) and abs(code - rest.mean()) > 4 * np.ptp(rest) > 0:
            found.append(f"{features[place]} = {code:g}")
    note = message(
        "These look like codes for missing values, but count as numbers: {cells}. "
        "If they are codes, empty those cells in the file.",
        cells=listing(found),
    )
    return [note] if found else []
