"""Joining a second table of annotations by row name."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.data.inference.join_keys import COLUMNS_TRIED, Keys, loosely
from eigenlens.data.inference.names import row_listing, unique_names
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.readers.cells import format_numbers


def read_matching(main: Shaped, read: Callable[[Keys | None], Shaped], name: str) -> Shaped:
    """The annotations, read with the table's row names at hand. Their header may be needed to find those."""
    return read(Keys(_as_names(main.frame.index) if main.named_rows else _row_names(main, read(None), name)))


def join_annotations(main: Shaped, extra: Shaped, name: str) -> tuple[pd.DataFrame, list[str], list[Message]]:
    """The wider frame, the names of its new columns, and notes on what did not match on either side."""
    rows = _row_names(main, extra, name)
    keys = {None: _as_names(extra.frame.index)} if extra.named_rows else {}
    keys |= {column: _as_names(extra.frame[column]) for column in extra.frame.columns[:COLUMNS_TRIED]}
    loose = loosely(rows)
    key = max(
        keys, key=lambda column: loose.isin(loosely(keys[column])).sum() + rows.isin(keys[column]).sum()
    )
    notes = [message("In “{name}”: {note}", name=name, note=note) for note in extra.notes]
    theirs, columns = (
        _respelled(keys[key], rows, notes),
        extra.frame if key is None else extra.frame.drop(columns=key),
    )
    first = ~theirs.duplicated()
    places = theirs[first].get_indexer(rows)
    if (places < 0).all():
        problem = message(
            "No row of “{name}” matches the table. Its rows are {theirs}; the table’s are {ours}. "
            "If the samples are the table’s columns, turn on “Features in rows”.",
            name=name,
            theirs=listing(theirs[:3]),
            ours=listing(rows[:3]),
        )
        raise InputError(problem, "annotations")

    if len(unmatched := np.flatnonzero(places < 0)):
        note = plural(
            "{count:,} row of the table has no match in “{name}”: {rows}.",
            "{count:,} rows of the table have no match in “{name}”: {rows}.",
            len(unmatched),
        )
        notes.append(note.given(name=name, rows=row_listing(rows, unmatched)))
    if len(unused := np.flatnonzero(~theirs.isin(rows))):
        note = plural(
            "{count:,} row of “{name}” has no match in the table: {rows}.",
            "{count:,} rows of “{name}” have no match in the table: {rows}.",
            len(unused),
        )
        notes.append(note.given(name=name, rows=row_listing(theirs, unused)))
    if not first.all():
        repeats = listing(theirs[~first].unique())
        notes.append(message("“{name}” repeats {rows}. The first of each is used.", name=name, rows=repeats))
    names, renamed = unique_names([*main.frame.columns, *columns.columns])
    added = names[main.frame.shape[1] :]
    aligned = columns[first].reset_index(drop=True).reindex(places).set_axis(added, axis=1)
    frame = pd.concat([main.frame.reset_index(drop=True), aligned.reset_index(drop=True)], axis=1)
    return frame.set_axis(main.frame.index), added, notes + renamed


def _respelled(theirs: pd.Index, rows: pd.Index, notes: list[Message]) -> pd.Index:
    """A name without an exact match takes the spelling of the only unmatched row that it resembles."""
    free, strange = rows.difference(theirs), theirs.difference(rows)
    free = free[~loosely(free).duplicated(keep=False)]
    places = loosely(free).get_indexer(loosely(strange))
    spellings = dict(zip(strange[places >= 0], free[places[places >= 0]], strict=True))
    if not spellings:
        return theirs
    pairs = listing((f"{their} = {our}" for their, our in spellings.items()), most=3)
    notes.append(message("Matched names that differ in capitals or punctuation: {pairs}.", pairs=pairs))
    return pd.Index([spellings.get(name, name) for name in theirs], dtype="str")


def _row_names(main: Shaped, extra: Shaped, name: str) -> pd.Index:
    if main.named_rows:
        return _as_names(main.frame.index)
    for column in (extra.frame.index.name, *extra.frame.columns[:1]):
        if column in main.frame.columns:
            return _as_names(main.frame[column])
    problem = message(
        "The table has no row names to join “{name}” by. Turn on “Row names” if its first column holds them.",
        name=name,
    )
    raise InputError(problem, "row_names")


def _as_names(values: pd.Index | pd.Series) -> pd.Index:
    formatted = format_numbers(values.to_numpy()) if values.dtype == np.float64 else values.map(str)
    return pd.Index(formatted, dtype="str")
