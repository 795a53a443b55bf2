"""Joining a second table of annotations by row name, or by position where one side has no names."""

from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.notes import noted
from eigenlens.data.inference.join_keys import COLUMNS_TRIED, Keys, loosely
from eigenlens.data.inference.names import row_listing
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.readers.cells import format_numbers

Read = Callable[[Keys | None, Mapping[str, object]], Shaped]
"""Reads the annotations, with the table's row names at hand and with options in place of guesses."""


def joined(main: Shaped, read: Read, name: str, ignored: Collection[str]) -> tuple[Shaped, Shaped]:
    """The table with its annotations, and those as they were read. Notes quote no `ignored` column."""
    rows = _as_names(main.frame.index) if main.named_rows else None
    if rows is None:
        try:
            extra = read(None, {})
        except InputError:
            if not (lines := _as_lines(main, read)):
                raise
            extra = lines
        if (rows := _key_column(main, extra)) is None:
            extra = extra if len(extra.frame) == len(main.frame) else _as_lines(main, read) or extra
            return _by_position(main, extra, name), extra
    extra = read(Keys(rows), {})
    return _by_name(main, extra, rows, name, ignored), extra


def _as_lines(main: Shaped, read: Read) -> Shaped | None:
    """A label or a sentence for each row. Only their number can tell whether they have a header."""
    for header in (False, True):
        with suppress(InputError):
            extra = read(None, {"separator": "tab", "header": header, "skip": 0, "units": False})
            if (len(extra.frame), extra.frame.shape[1] + extra.named_rows) == (len(main.frame), 1):
                return extra
    return None


def _with_notes(
    main: Shaped, extra: Shaped, columns: pd.DataFrame, name: str, notes: list[Message]
) -> Shaped:
    own = [message("In “{name}”: {note}", name=name, note=note) for note in extra.notes]
    whole = replace(main, notes=[]).beside(columns)
    added = dict(zip(columns, whole.annotations[len(main.annotations) :], strict=True))
    labels = {**main.labels, **{added[each]: extra.labels[each] for each in added if each in extra.labels}}
    return replace(
        whole,
        labels=labels,
        notes=main.notes + [noted(note, "annotations") for note in own + notes + whole.notes],
    )


def _by_position(main: Shaped, extra: Shaped, name: str) -> Shaped:
    if len(extra.frame) != len(main.frame):
        problem = message(
            "The table has no row names to join “{name}” by, and its {ours:,} rows cannot be paired in order "
            "with those {theirs:,}. Turn on “Row names” if its first column holds them.",
            name=name,
        )
        raise InputError(problem.given(ours=len(main.frame), theirs=len(extra.frame)), "row_names")
    if extra.named_rows:
        main = replace(main, frame=main.frame.set_axis(extra.frame.index), named_rows=True)
    return _with_notes(
        main, extra, extra.frame, name, [message("Joined “{name}” by the order of the rows.", name=name)]
    )


def _by_name(main: Shaped, extra: Shaped, rows: pd.Index, name: str, ignored: Collection[str]) -> Shaped:
    keys = {None: _as_names(extra.frame.index)} if extra.named_rows else {}
    keys |= {column: _as_names(extra.frame[column]) for column in extra.frame.columns[:COLUMNS_TRIED]}
    loose = loosely(rows)
    key = max(
        keys, key=lambda column: loose.isin(loosely(keys[column])).sum() + rows.isin(keys[column]).sum()
    )
    notes, quoted = list[Message](), not {rows.name, key} & {*ignored}
    theirs = _respelled(keys[key], rows, notes if quoted else [])
    columns = extra.frame if key is None else extra.frame.drop(columns=key)
    first = ~theirs.duplicated()
    places = theirs[first].get_indexer(rows)
    if (places < 0).all():
        if (
            not extra.named_rows
            and len(extra.frame) == len(rows)
            and not any(map(_could_name, keys.values()))
        ):
            return _by_position(main, extra, name)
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
        notes.append(note.given(name=name, rows=row_listing(rows if quoted else None, unmatched)))
    if len(unused := np.flatnonzero(~theirs.isin(rows))):
        note = plural(
            "{count:,} row of “{name}” has no match in the table: {rows}.",
            "{count:,} rows of “{name}” have no match in the table: {rows}.",
            len(unused),
        )
        notes.append(note.given(name=name, rows=row_listing(theirs if quoted else None, unused)))
    if not first.all():
        repeats = listing(theirs[~first].unique()) if quoted else row_listing(None, np.flatnonzero(~first))
        notes.append(message("“{name}” repeats {rows}. The first of each is used.", name=name, rows=repeats))
    return _with_notes(main, extra, columns[first].reset_index(drop=True).reindex(places), name, notes)


def _could_name(values: pd.Index) -> bool:
    return bool(values.is_unique and not values.str.fullmatch(r"[-\d.e]+").all())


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


def _key_column(main: Shaped, extra: Shaped) -> pd.Index | None:
    """The column that is called like the annotations' first, or the first if that holds their names."""
    for column in (extra.frame.index.name, *extra.frame.columns[:1]):
        if column in main.frame.columns and (extra.used.get("header", True) or extra.named_rows):
            return _as_names(main.frame[column]).rename(column)
    if main.sparse:
        return None
    first = main.frame.iloc[:, 0]
    if extra.named_rows and first.dtype.kind == "O" and first.isin(extra.frame.index).any():
        return _as_names(first).rename(first.name)
    return None


def _as_names(values: pd.Index | pd.Series) -> pd.Index:
    formatted = format_numbers(values.to_numpy()) if values.dtype == np.float64 else values.map(str)
    return pd.Index(formatted, dtype="str")
