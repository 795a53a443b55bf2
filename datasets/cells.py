"""A rectangle of cells, before anything is decided about its columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.core.table import Floats, Integers
from eigenlens.datasets.numerals import Mask, as_mask, matches, means_missing, parse_numbers

TEXT = pa.large_string()
_SPACES = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff"
_NOWHERE = np.empty(0, np.int32)


@dataclass(frozen=True, eq=False)
class Cells:
    """Numbers are dense and text is sparse, so a numeric table costs one matrix and transposes freely."""

    numbers: Floats
    """NaN where a cell holds no number."""
    rows: Integers
    columns: Integers
    texts: pa.Array
    """The text at each of `rows` and `columns`, column by column. Most plain numbers have none."""

    @staticmethod
    def of_numbers(numbers: Floats) -> Cells:
        return Cells(numbers, _NOWHERE, _NOWHERE, pa.array([], TEXT))

    @staticmethod
    def of_rows(rows: Sequence[Sequence[str]], width: int, decimal: str) -> Cells:
        """Short rows are padded and long ones cut."""
        columns = islice(zip_longest(*rows, [""] * width, fillvalue=""), width)
        texts = pa.array(list(chain.from_iterable(column[:-1] for column in columns)), TEXT)
        return Cells.of_texts(texts, (len(rows), width), decimal)

    @staticmethod
    def of_texts(texts: pa.Array, shape: tuple[int, int], decimal: str) -> Cells:
        """`texts` runs down each column in turn."""
        encoded = texts.fill_null("").dictionary_encode()
        distinct = pc.utf8_trim(encoded.dictionary.cast(TEXT), _SPACES)
        codes = np.asarray(encoded.indices).reshape(shape[::-1])
        numbers, plain = parse_numbers(distinct, decimal)
        filled = as_mask(pc.not_equal(distinct, ""))
        # Codes such as 007, and any number in a column of words, must keep their spelling.
        kept = (filled & (~plain | matches(distinct, r"^(?:0\d+|\d{16,})$")))[codes]
        wordy = (np.isnan(numbers) & ~means_missing(distinct))[codes].sum(axis=1) > shape[0] / 5
        kept[wordy] = filled[codes[wordy]]
        columns, rows = (each.astype(np.int32) for each in np.nonzero(kept))
        return Cells(numbers[codes].T, rows, columns, distinct.take(codes[kept]))

    @staticmethod
    def stacked(blocks: list[Cells]) -> Cells:
        """The blocks one under another. The list is emptied, so that their memory is freed on the way."""
        if len(blocks) == 1:
            return blocks.pop()
        numbers = np.empty((sum(map(len, blocks)), blocks[0].width), order="F")
        rows, columns, texts, start = [], [], [], 0
        while blocks:
            block = blocks.pop(0)
            numbers[start : start + len(block)] = block.numbers
            rows.append(block.rows + start)
            columns.append(block.columns)
            texts.append(block.texts)
            start += len(block)
            pa.default_memory_pool().release_unused()
        return _by_column(numbers, np.concatenate(rows), np.concatenate(columns), pa.concat_arrays(texts))

    def __len__(self) -> int:
        return len(self.numbers)

    @property
    def width(self) -> int:
        return int(self.numbers.shape[1])

    @cached_property
    def is_word(self) -> Mask:
        """For each of `texts`: it is neither a number nor a spelling of missing."""
        return np.asarray(np.isnan(self.numbers[self.rows, self.columns]) & ~means_missing(self.texts))

    @cached_property
    def number_counts(self) -> Integers:
        return np.asarray(len(self) - np.isnan(self.numbers).sum(axis=0))

    @cached_property
    def word_counts(self) -> Integers:
        return np.bincount(self.columns[self.is_word], minlength=self.width)

    def filled(self) -> Mask:
        filled = ~np.isnan(self.numbers)
        filled[self.rows, self.columns] = True
        return np.asarray(filled)

    def span(self, column: int) -> slice:
        """Where a column's entries lie in `texts`."""
        return slice(
            *np.searchsorted(self.columns, np.array([column, column + 1], self.columns.dtype)).tolist()
        )

    def column_text(self, column: int) -> pa.Array:
        """A whole column as text, with null for an empty cell."""
        span = self.span(column)
        rows, texts = self.rows[span], self.texts[span]
        if len(rows) == len(self):
            return texts
        order = np.arange(len(self))
        order[rows] = len(self) + np.arange(len(rows))
        return pa.concat_arrays([spell_numbers(self.numbers[:, column]), texts]).take(order)

    def row_text(self, row: int) -> list[str]:
        return list(self.texts.filter(self.rows == row).to_pylist())

    def take_rows(self, kept: Mask) -> Cells:
        if kept.all():
            return self
        entries, place = kept[self.rows], np.cumsum(kept, dtype=np.int32) - 1
        numbers = self.numbers[as_selector(kept)]
        return Cells(numbers, place[self.rows[entries]], self.columns[entries], self.texts.filter(entries))

    def take_columns(self, kept: Mask) -> Cells:
        if kept.all():
            return self
        entries, place = kept[self.columns], np.cumsum(kept, dtype=np.int32) - 1
        numbers = self.numbers[:, as_selector(kept)]
        return Cells(numbers, self.rows[entries], place[self.columns[entries]], self.texts.filter(entries))

    def transposed(self) -> Cells:
        return _by_column(self.numbers.T, self.columns, self.rows, self.texts)

    def placed_in(self, numbers: Floats, columns: Integers) -> Cells:
        """These cells written into the given columns of a wider matrix."""
        numbers[:, columns] = self.numbers
        return Cells(numbers, self.rows, columns.astype(np.int32)[self.columns], self.texts)


def _by_column(numbers: Floats, rows: Integers, columns: Integers, texts: pa.Array) -> Cells:
    if (columns[:-1] <= columns[1:]).all():
        return Cells(numbers, rows, columns, texts)
    order = np.argsort(columns, kind="stable")
    return Cells(numbers, rows[order], columns[order], texts.take(order))


def as_selector(kept: Mask) -> slice | Integers:
    """A slice where one will do, since it selects without copying."""
    places = np.flatnonzero(kept)
    return slice(places[0], places[-1] + 1) if len(places) and np.ptp(places) + 1 == len(places) else places


def are_whole(numbers: Floats) -> bool:
    """Gaps aside, every number is an integer that a float holds exactly."""
    return bool((np.isnan(numbers) | ((numbers == np.round(numbers)) & (np.abs(numbers) <= 2**53))).all())


def spell_numbers(numbers: Floats) -> pa.Array:
    array = pa.array(numbers, from_pandas=True)
    return (array.cast(pa.int64()) if are_whole(numbers) else array).cast(TEXT)
