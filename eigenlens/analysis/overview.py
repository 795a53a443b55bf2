"""What the Data view shows of a table: its columns in brief, its rows in order, and what preparing leaves."""

from __future__ import annotations

import math
import zipfile
import zlib
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.result import OnProgress, Plan, Progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.data.cache import TableCache

if TYPE_CHECKING:
    import pandas as pd

BARS = 20
MOST_ANSWERS = 30
MOST_DECIMALS = 6
GLIMPSE_BYTES = 2**18
GLIMPSE_LINES = 40
GLIMPSE_WIDTH = 400


@dataclass(frozen=True)
class Summary:
    """One column in brief."""

    gaps: int
    bars: tuple[int, ...] = ()
    """A histogram, or the counts of the commonest texts."""
    ends: tuple[str, ...] = ()
    """The least and the greatest value."""
    commonest: tuple[str, ...] = ()
    distinct: int = 0
    decimals: int | None = None
    """How many spell every value exactly, if a few do."""


@dataclass(frozen=True)
class Glimpse:
    """What can be told of a file before it is read, or when it cannot be."""

    options: tuple[str, ...] = ()
    """The reading options that its format has."""
    sheets: tuple[str, ...] = ()
    lines: tuple[str, ...] = ()


def plan_preparation(
    asked: tuple[Reading, Settings], on_progress: OnProgress, tables: TableCache
) -> tuple[Plan, tuple[Message, ...]]:
    """What is left for a method, and the notes on the rest."""
    on_progress(Progress(message("Preparing the data")))
    data = tables.prepare(*asked)
    return Plan.of(data, asked[1], Settings(), {}), data.notes


def summarise(
    asked: tuple[Reading, tuple[str, ...]], on_progress: OnProgress, tables: TableCache
) -> list[Summary]:
    reading, names = asked
    frame, summaries = tables.read(reading).cells(names), list[Summary]()
    for name in names:
        on_progress(Progress(message("Summarising the columns"), len(summaries), len(names)))
        summaries.append(_summary(frame[name]))
    return summaries


def order_rows(asked: tuple[Reading, str, bool], on_progress: OnProgress, tables: TableCache) -> Integers:
    """The rows' positions by a column, or else by row name. Gaps come last, and ties keep their order."""
    reading, name, rising = asked
    on_progress(Progress(message("Sorting the rows")))
    table = tables.read(reading)
    if not name and not table.named_rows:
        return np.arange(len(table.frame), dtype=np.int32)[:: 1 if rising else -1]
    return in_order((table.column(name) if name else table.frame.index.to_series()), rising)


def in_order(column: pd.Series, rising: bool) -> Integers:
    column = column.reset_index(drop=True)
    # A shorter list of categories is in its natural order already.
    if column.dtype == "category" and len(column.cat.categories) > 1000:
        column = column.cat.reorder_categories(sorted(column.cat.categories, key=str.casefold))
    return np.asarray(column.sort_values(ascending=rising, kind="stable").index, np.int32)


def answers_in(
    asked: tuple[Reading, tuple[str, ...]], on_progress: OnProgress, tables: TableCache
) -> tuple[str, ...]:
    """All that these columns hold, in the likeliest order."""
    import pyarrow as pa

    from eigenlens.data.inference.text_columns import as_categories
    from eigenlens.data.inference.wordings import is_no_answer, ranks_of
    from eigenlens.data.readers.cells import TEXT, format_numbers

    frame, found = tables.read(asked[0]).cells(asked[1]), dict[str, None]()
    for name in asked[1]:
        values = frame[name].dropna().drop_duplicates().sort_values().iloc[: 2 * MOST_ANSWERS]
        found |= dict.fromkeys(
            format_numbers(values.to_numpy()).to_pylist() if values.dtype.kind == "f" else map(str, values)
        )
    answers = [each for each in found if not is_no_answer(each)]
    if not 2 <= len(answers) <= MOST_ANSWERS:
        problem = message("To be put in order, {names} must hold from 2 to {limit} different answers.")
        raise InputError(problem.given(limit=MOST_ANSWERS, names=listing(asked[1])))
    if ranks := ranks_of(answers):
        return tuple(sorted(answers, key=ranks.__getitem__))
    # One column's own order stands, such as a file's labels give it.
    return tuple(answers if len(asked[1]) == 1 else as_categories(pa.array(answers, TEXT)).categories)


def table_file(reading: Reading, on_progress: OnProgress, tables: TableCache) -> bytes:
    """The table as it was read, as a saved analysis with no results."""
    from eigenlens.data.readers.archive import write_archive

    contents: dict[str, object] = {"recipe": {}, "view": {}, "groups": {}, "results": []}
    return write_archive(reading.source.name, contents, tables.read(reading), {})


def glimpse(reading: Reading, on_progress: OnProgress, tables: TableCache) -> Glimpse:
    from python_calamine import CalamineError

    from eigenlens.data.readers.compression import decompressed
    from eigenlens.data.readers.file_types import open_source
    from eigenlens.data.readers.workbooks import checked_workbook

    if reading.source.kind != "file":
        return Glimpse()
    of_a_grid = ("decimal", "skip", "header", "units", "row_names", "totals")
    damage = (CalamineError, zipfile.BadZipFile, OSError, EOFError, zlib.error)
    with open_source(reading.source) as (file, kind), suppress(*damage):
        if kind == "workbook":
            sheets = checked_workbook(file, reading.source.name).sheet_names
            return Glimpse(("sheet", *of_a_grid), tuple(sheets))
        if kind == "text":
            start = decompressed(file).read(GLIMPSE_BYTES)
            lines = start.decode(reading.options.get("encoding", "utf-8"), "replace").splitlines()
            shown = tuple(line[:GLIMPSE_WIDTH] for line in lines[:GLIMPSE_LINES])
            return Glimpse(("encoding", "separator", *of_a_grid), lines=shown)
    return Glimpse()


def pair_up(sources: tuple[Source, Source], on_progress: OnProgress, tables: TableCache) -> Reading:
    """Of two files, the one with more numbers is the table. It is turned if the other names its columns."""
    on_progress(Progress(message("Reading the table")))

    def numbers(source: Source) -> int:
        with suppress(InputError):
            table = tables.read(Reading(source))
            return table.size if table.sparse else int(table.frame.select_dtypes("number").count().sum())
        return 0

    def matched(reading: Reading) -> float:
        with suppress(InputError):
            own = tables.read(replace(reading, annotations=None)).frame.shape[1]
            return float(tables.read(reading).frame.iloc[:, own:].notna().any(axis=1).mean())
        return 0

    table, sheet = sorted(sources, key=numbers, reverse=True)
    plain, turned = (Reading(table, options, sheet) for options in (Settings(), Settings(transpose=True)))
    share = matched(plain)
    return turned if share <= 0.5 and matched(turned) > share else plain


def _summary(column: pd.Series) -> Summary:
    present = column.dropna()
    gaps = len(column) - len(present)
    if present.empty:
        return Summary(gaps)
    if column.dtype == "category":
        counts = present.value_counts(sort=not column.cat.ordered)
        counts = counts[counts > 0]
        top = counts.iloc[:BARS]
        return Summary(gaps, tuple(top.tolist()), commonest=tuple(top.index), distinct=len(counts))
    if column.dtype.kind == "M":
        days = ((present - present.min()).dt.total_seconds() / 86_400).to_numpy()
        return Summary(gaps, _histogram(days), (str(present.min().date()), str(present.max().date())))
    values = present.to_numpy()
    decimals = _decimals(values)
    ends = tuple(
        f"{end:z.0f}" if 1e4 <= abs(end) < 1e8 else f"{end:z.4g}" for end in (values.min(), values.max())
    )
    return Summary(gaps, _histogram(values, whole=decimals == 0), ends, decimals=decimals)


def _histogram(values: Floats, *, whole: bool = False) -> tuple[int, ...]:
    """Each bar of whole numbers covers equally many of them, or an even spread would look like a comb."""
    low, half_span = values.min() / 2, values.max() / 2 - values.min() / 2  # halves cannot overflow
    if half_span == 0:
        return (len(values),)
    # Rice's rule, except that a short scale of whole numbers gets a bar for each.
    count = BARS if whole and half_span < BARS / 2 else min(BARS, math.ceil(2 * len(values) ** (1 / 3)))
    half_width = np.ceil((2 * half_span + 1) / count) / 2 if whole else half_span / count
    bars = ((values / 2 - low) / (half_width or half_span)).astype(np.intp).clip(max=count - 1)
    return tuple(np.bincount(bars).tolist())


def _decimals(values: Floats) -> int | None:
    if np.abs(values).max() >= 1e15:
        return None
    for count in range(MOST_DECIMALS + 1):
        if all(np.array_equal(part, part.round(count)) for part in (values[:200], values)):
            return count
    return None
