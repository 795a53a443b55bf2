"""From a grid of cells to a typed frame: its foot, its row names and its orientation."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.datasets.cells import TEXT, Cells, are_whole
from eigenlens.datasets.kinds import DATE, Kind, RowNames, assemble, guess_kinds, tidy_texts, type_columns
from eigenlens.datasets.limits import check_shape
from eigenlens.datasets.names import tidy_name, unique_names
from eigenlens.datasets.numerals import Mask
from eigenlens.datasets.roles import is_identifier_name
from eigenlens.datasets.totals import COLUMNS_COMPARED, MOST_ROWS, LastRow, Sums, count_totals

MOST_FOOTNOTES = 50
NO_ROWS = message("The table has a header but no rows of data.")
_FOOTNOTE = re.compile(r"(sources?|notes?|quelle|fuente|备?注|(数据|资料)?来源) ?[:：]", re.IGNORECASE)
_ROWS_INSPECTED = 20_000


@dataclass(frozen=True)
class Shaped:
    frame: pd.DataFrame
    named_rows: bool
    used: dict[str, Any]
    notes: list[Message]


@dataclass(frozen=True)
class Schema:
    """What each column of a grid is. It is guessed once, and then serves any rows of that grid."""

    columns: Mask
    """Those that become the frame's."""
    names: list[str]
    kinds: dict[int, Kind]
    name_column: int | None
    index_name: str | None

    def apply(self, cells: Cells, start: int = 0) -> tuple[pd.DataFrame, list[Message]]:
        """`start` rows came before these."""
        named = None if self.name_column is None else _index(cells, self.name_column, self.index_name)
        index = pd.RangeIndex(start, start + len(cells)) if named is None else named
        return self.apply_with_index(cells, index, RowNames(named, start))

    def apply_with_index(
        self, cells: Cells, index: pd.Index, rows: RowNames
    ) -> tuple[pd.DataFrame, list[Message]]:
        numbers, others, notes = type_columns(cells.take_columns(self.columns), self.kinds, self.names, rows)
        frame, more = assemble(numbers, others, self.names, index)
        return frame, notes + more


def shape(cells: Cells, header: list[str] | None, options: Mapping[str, Any], decimal: str) -> Shaped:
    cells, has_totals, notes = trim_foot(without_empty_rows(cells), options.get("totals"))
    if not len(cells):
        raise InputError(NO_ROWS)
    if not options.get("transpose"):
        schema, more = guess_schema(cells, header, options.get("row_names"), decimal)
        frame, lost = schema.apply(cells)
        named = schema.name_column is not None
        return Shaped(frame, named, {"row_names": named, "totals": has_totals}, notes + more + lost)

    in_use = _in_use(cells, header)
    cells, header = cells.take_columns(in_use), header and np.array(header, object)[in_use].tolist()
    is_text = cells.word_counts[0] > cells.number_counts[0]
    named = options.get("row_names", bool(is_text) or _names_rows(cells, 0, header, decimal))
    names = [name or "" for name in cells.column_text(0).to_pylist()] if named else [""] * len(cells)
    samples = pd.Index([tidy_name(name) for name in header[named:]], dtype="str") if header else None
    turned = transpose(cells.take_columns(np.arange(cells.width) >= named), names, samples, options, decimal)
    frame, named_rows = turned.frame, turned.named_rows
    if header and named_rows and frame.index.nunique() <= len(frame) / 2:
        # A header that repeats itself names groups, not samples.
        label = unique_names([*frame.columns, header[0] if named and header[0] else "group"])[0][-1]
        frame = frame.assign(**{label: pd.Categorical(frame.index)}).reset_index(drop=True)
        named_rows = False
    used = {"row_names": named, "totals": has_totals or turned.used["totals"]}
    return Shaped(frame, named_rows, used, notes + turned.notes)


def transpose(
    cells: Cells,
    features: Sequence[object],
    samples: pd.Index | None,
    options: Mapping[str, Any],
    decimal: str,
) -> Shaped:
    """`features` names the rows of `cells`, and `samples` its columns."""
    check_shape(cells.width, len(cells))
    notes = []
    counts = cells.number_counts
    kept = (cells.word_counts <= counts) | (counts > counts.max(initial=0) / 2) | (not counts.any())
    if not kept.all():
        dropped = (
            samples[~kept] if samples is not None else [f"V{place + 1}" for place in np.flatnonzero(~kept)]
        )
        note = plural(
            "Left out {count:,} column of text, which is not a sample: {names}.",
            "Left out {count:,} columns of text, which are not samples: {names}.",
            len(dropped),
            names=listing(dropped),
        )
        notes.append(note)
    turned = cells.take_columns(kept).transposed()
    index = pd.RangeIndex(len(turned)) if samples is None else samples[kept]
    wanted = False if options.get("totals") is False else None
    count, more = find_totals(turned, wanted, None, None if samples is None else index)
    turned, index = (
        turned.take_rows(np.arange(len(turned)) < len(turned) - count),
        index[: len(index) - count],
    )
    names, renamed = unique_names(features)
    schema = Schema(np.ones(turned.width, bool), names, guess_kinds(turned, decimal), None, None)
    frame, lost = schema.apply_with_index(turned, index, RowNames(None if samples is None else index))
    return Shaped(frame, samples is not None, {"totals": count > 0}, notes + more + renamed + lost)


def without_empty_rows(cells: Cells) -> Cells:
    return cells.take_rows(np.asarray(cells.filled().any(axis=1)))


def trim_foot(
    cells: Cells, totals: bool | None, before: Sums | None = None
) -> tuple[Cells, bool, list[Message]]:
    """The cells without footnotes and totals, and whether there were totals. `before` sums earlier rows."""
    end, notes = len(cells), []
    while end > max(1, len(cells) - MOST_FOOTNOTES) and _is_footnote(cells, end - 1):
        end -= 1
    if end < len(cells) and np.isfinite(cells.numbers[end - 1]).any():
        note = plural(
            "Left out {count:,} line below the table: “{first}”.",
            "Left out {count:,} lines below the table, starting with “{first}”.",
            len(cells) - end,
            first=" ".join(cells.row_text(end))[:60],
        )
        notes.append(note)
        cells = cells.take_rows(np.arange(len(cells)) < end)
    count, more = find_totals(cells, totals, before)
    return cells.take_rows(np.arange(len(cells)) < len(cells) - count), count > 0, notes + more


def _is_footnote(cells: Cells, row: int) -> bool:
    """A line of prose fills few cells, however its commas split it."""
    here, numbers = cells.rows == row, np.count_nonzero(~np.isnan(cells.numbers[row]))
    if numbers:
        return int(numbers) < cells.width / 2 and any(map(_FOOTNOTE.match, cells.row_text(row)[:1]))
    among_numbers = (cells.number_counts > cells.word_counts)[cells.columns[here & cells.is_word]].any()
    return bool(np.count_nonzero(here) <= max(1, cells.width * (0.7 if among_numbers else 0.34)))


def sums_of(cells: Cells, before: Sums | None, end: int | None = None) -> Sums:
    sums = Sums.of(cells.numbers[:end, :COLUMNS_COMPARED])
    return sums + before if before else sums


def find_totals(
    cells: Cells, wanted: bool | None, before: Sums | None, index: pd.Index | None = None
) -> tuple[int, list[Message]]:
    start = max(0 if before else min(1, len(cells)), len(cells) - MOST_ROWS)
    foot = cells.take_rows(np.arange(len(cells)) >= len(cells) - 200)
    foot = foot.take_columns(np.arange(cells.width) < COLUMNS_COMPARED)
    filled, offset = foot.filled(), len(cells) - len(foot)
    names_all = (foot.word_counts > foot.number_counts) & filled[: start - offset].all(axis=0)
    last = []
    for row in range(start, len(cells)):
        texts = [text for text in foot.row_text(row - offset) if _occurs_once(text, foot.texts)]
        if index is not None:
            texts.insert(0, str(index[row]))
        unnamed = bool((names_all & ~filled[row - offset]).any())
        last.append(LastRow(cells.numbers[row, :COLUMNS_COMPARED], texts, unnamed))
    return count_totals(last, sums_of(cells, before, start), wanted)


def _occurs_once(text: str, texts: pa.Array) -> bool:
    return bool(pc.sum(pc.equal(texts, pa.scalar(text, TEXT))).as_py() == 1)


def guess_schema(
    cells: Cells, header: list[str] | None, row_names: bool | None, decimal: str
) -> tuple[Schema, list[Message]]:
    columns = _in_use(cells, header)
    first = int(columns.argmax())
    given = np.array(header or [""] * cells.width, object)
    names, notes = unique_names(given[columns])
    named = _names_rows(cells, first, header, decimal) if row_names is None else row_names
    columns[first] &= not named
    kinds = guess_kinds(cells.take_columns(columns), decimal)
    index_name = names[0] if given[first] else None
    return Schema(columns, names[named:], kinds, first if named else None, index_name), notes


def _in_use(cells: Cells, header: list[str] | None) -> Mask:
    """All columns but those that have neither a name nor a value."""
    in_use = np.array([bool(name) for name in header or [""] * cells.width])
    if not in_use.all():
        in_use |= cells.number_counts > 0
        in_use[cells.columns] = True
    return in_use


def _names_rows(cells: Cells, column: int, header: list[str] | None, decimal: str) -> bool:
    cells = cells.take_rows(np.arange(len(cells)) < _ROWS_INSPECTED)
    texts = cells.column_text(column)
    distinct = pc.count_distinct(texts).as_py()
    if cells.word_counts[column] > cells.number_counts[column]:
        only = cells.take_columns(np.arange(cells.width) == column)
        is_text = guess_kinds(only, decimal).get(0) == Kind("text")
        return is_text and distinct >= 0.9 * len(cells) and not DATE.fullmatch(only.texts[0].as_py())
    if header is None or distinct < len(cells) or not are_whole(cells.numbers[:, column].clip(max=2**53)):
        return False
    return not header[column] or is_identifier_name(header[column])


def _index(cells: Cells, column: int, name: str | None) -> pd.Index:
    numbers, span = cells.numbers[:, column], cells.span(column)
    if span.start == span.stop and are_whole(numbers) and not np.isnan(numbers).any():
        return pd.Index(numbers.astype(np.int64), name=name)
    return pd.Index(tidy_texts(cells.column_text(column).fill_null("")), dtype="str", name=name)
