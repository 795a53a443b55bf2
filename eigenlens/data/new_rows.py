"""Reading a second table, whose rows are to be placed among those of the first."""

import io
from dataclasses import dataclass, replace

import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.result import OnProgress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table, features_in
from eigenlens.data.cache import TableCache
from eigenlens.data.inference.long_tables import pivoted
from eigenlens.data.inference.names import tidy_name
from eigenlens.data.inference.recoding import Recoder
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.loading import load_table
from eigenlens.data.readers.archive import is_saved, open_saved, read_part
from eigenlens.data.readers.arrow_files import read_parquet
from eigenlens.data.readers.dispatch import read_source
from eigenlens.data.readers.frames import AS_IT_IS, has_row_names, shape_frame

PART = "new-rows.parquet"
"""Of a saved analysis."""
PLACING = message("Placing new rows")
LAYOUT = ("header", "row_names", "transpose")
"""What a few rows may not tell by themselves, and the table's own file does."""


@dataclass(frozen=True, eq=False)
class NewTable:
    name: str
    frame: pd.DataFrame
    """Only columns that the table has too, and so none that it ignores. Unnamed rows count from 0."""
    notes: tuple[Message, ...] = ()

    @property
    def said(self) -> list[Message]:
        return [message("In “{name}”: {note}", name=self.name, note=note) for note in self.notes]

    def parquet(self) -> bytes:
        self.frame.to_parquet(file := io.BytesIO(), compression="zstd")
        return file.getvalue()


def read_new_rows(source: Source, reading: Reading, table: Table) -> NewTable:
    """`reading` gave the `table`. A saved analysis that is its own source stands for the new rows in it."""
    name = source.name
    try:
        if source == reading.source and is_saved(source):
            with open_saved(source) as (archive, contents):
                name = str(contents["view"]["new_rows"])
                shaped = shape_frame(read_parquet(read_part(archive, PART), name), AS_IT_IS)
        elif source.kind == "builtin" or is_saved(source):
            ready = load_table(Reading(source))
            shaped = Shaped(ready.dense(PLACING).frame, ready.named_rows, {}, [])
        else:
            shaped = _read_alike(source, reading, table)
        frame = _named_alike(shaped, table)
    except InputError as error:
        raise InputError(message("In “{name}”: {note}", name=name, note=error.message), "new_rows") from error
    notes = list(shaped.notes)
    if others := [each for each in frame if each not in table.roles and each not in table.ignored]:
        unused = plural(
            "The table has no column {names}, so it is not used.",
            "The table has no columns {names}, so they are not used.",
            len(others),
        )
        notes.append(unused.given(names=listing(others)))
    if len(others) == frame.shape[1]:
        problem = message("“{name}” shares no column with the table. It has {theirs}; the table has {ours}.")
        raise InputError(
            problem.given(name=name, theirs=listing(others), ours=listing(table.roles)), "new_rows"
        )
    return NewTable(name, frame[[each for each in frame if each in table.roles]], tuple(notes))


def _read_alike(source: Source, reading: Reading, table: Table) -> Shaped:
    """Laid out as the table's own file was, unless more columns match when that is guessed anew."""
    texts = [name for name, dtype in table.frame.dtypes.items() if dtype == "category"]
    # With their types given, “007” stays a category, and an ignored column never names the rows.
    types = (*((name, "category") for name in texts), *((name, "ignore") for name in table.ignored))
    layout = {name: table.reading[name] for name in LAYOUT if name in table.reading}
    tried, errors = list[Shaped](), list[InputError]()
    sheets = [layout | {"sheet": reading.options["sheet"]}] if "sheet" in reading.options else []
    for options in (*sheets, layout, {}):
        try:
            tried.append(_dense(read_source(source, Settings(options, types=types))))
        except InputError as error:
            errors.append(error)
        if tried and all(name in tried[0].frame for name in features_in(table.roles)):
            break
    if not tried:
        raise errors[-1]
    return max(tried, key=lambda each: sum(name in table.roles for name in each.frame))


def _dense(shaped: Shaped) -> Shaped:
    return replace(shaped, frame=shaped.sparse.before(shaped.frame, PLACING)) if shaped.sparse else shaped


def _named_alike(shaped: Shaped, table: Table) -> pd.DataFrame:
    frame = shaped.frame if shaped.named_rows else shaped.frame.reset_index(drop=True)
    if frame.index.name in table.roles and frame.index.name not in frame:
        frame = frame.reset_index()
    elif frame.index.name in table.ignored:
        frame = frame.reset_index(drop=True)
    # A value keeps its label where the table's did, and its number elsewhere.
    labels = {name: each for name, each in shaped.labels.items() if table.dtypes.get(name) == "category"}
    frame = Recoder(Settings(), guess=False).recode(frame, labels, [])
    if (pivot := tidy_name(table.reading.get("pivot") or "")) in frame:
        return pivoted(frame.drop(columns=list(table.ignored), errors="ignore"), pivot, [])[0]
    if table.named_rows and not has_row_names(frame) and (names := table.frame.index.name) in frame:
        frame = frame.set_index(names).rename(index=lambda each: str(each).removesuffix(".0"))
    features = features_in(table.roles)
    unnamed = shaped.bare and not any(name in table.roles for name in frame)
    return frame.set_axis(features, axis=1) if unnamed and frame.shape[1] == len(features) else frame


@dataclass(frozen=True)
class Copying:
    reading: Reading
    new_rows: Source


def new_rows_file(asked: Copying, on_progress: OnProgress, tables: TableCache) -> bytes:
    """A task: the new rows as Parquet, without any column that the table lacks."""
    return read_new_rows(asked.new_rows, asked.reading, tables.read(asked.reading)).parquet()
