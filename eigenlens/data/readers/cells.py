"""A rectangle of cells, before anything is decided about its columns."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.core.table import Floats, Integers
from eigenlens.data.readers.numerals import Mask, matches, means_missing, parse_numbers

TEXT = pa.large_string()
_SPACES = " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff"
_NO_TEXT = pa.array([None], TEXT)


@dataclass(frozen=True, eq=False)
class Cells:
    """Two matrices of one shape, which are sliced and transposed together."""

    numbers: Floats
    """NaN where a cell holds no number."""
    codes: Integers
    """A cell's text is `texts[abs(code)]`. A word's code is positive; that of a number as it was typed,
    or of a spelling of missing, is negative. Empty cells and most numbers have 0, which costs no memory
    so long as it is never written.
    """
    texts: pa.Array

    @staticmethod
    def of_numbers(numbers: Floats) -> Cells:
        return Cells(numbers, np.zeros(numbers.shape, np.int32, order="F"), _NO_TEXT)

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
        places = np.asarray(encoded.indices).reshape(shape[::-1])
        numbers, plain = parse_numbers(distinct, decimal)
        filled = np.asarray(pc.binary_length(distinct)) > 0
        is_word = np.isnan(numbers) & ~means_missing(distinct)
        # Codes such as 007, and any number in a column of words, must keep their spelling.
        formatted = filled & (~plain | matches(distinct, r"^(?:0\d+|\d{16,})$"))
        kept, wordy = formatted[places], is_word[places].sum(axis=1) > shape[0] / 5
        kept[wordy] = filled[places[wordy]]
        formatted[places[wordy]] = kept[wordy]
        codes = (np.cumsum(formatted) * np.where(is_word, 1, -1)).astype(np.int32)[places] * kept
        return Cells(numbers[places].T, codes.T, pa.concat_arrays([_NO_TEXT, distinct.filter(formatted)]))

    @staticmethod
    def stacked(blocks: Iterable[Cells], most_rows: int, width: int) -> Cells:
        """The blocks one under another. Each is copied as it comes, so that the next can reuse its memory."""
        whole = Cells.of_numbers(np.empty((most_rows, width), order="F"))
        texts, start, offset = [], 0, 0
        for block in blocks:
            rows, written = slice(start, start + len(block)), block.codes.any(axis=0)
            whole.numbers[rows] = block.numbers
            whole.codes[rows, written] = block.codes[:, written] + offset * np.sign(block.codes[:, written])
            texts.append(block.texts)
            start, offset = rows.stop, offset + len(block.texts)
        return Cells(whole.numbers, whole.codes, pa.concat_arrays(texts))[:start]

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, key: Mask | slice | tuple[slice, Mask | slice]) -> Cells:
        """`cells[rows]` or `cells[:, columns]`, by a slice or a mask."""
        at = tuple(map(as_selector, key)) if isinstance(key, tuple) else as_selector(key)
        return Cells(self.numbers[at], self.codes[at], self.texts)

    def transposed(self) -> Cells:
        return Cells(self.numbers.T, self.codes.T, self.texts)

    def placed_in(self, numbers: Floats, columns: Integers) -> Cells:
        """These cells written into the given columns of a wider matrix."""
        codes = Cells.of_numbers(numbers).codes
        numbers[:, columns], codes[:, columns] = self.numbers, self.codes
        return Cells(numbers, codes, self.texts)

    @property
    def width(self) -> int:
        return int(self.numbers.shape[1])

    @cached_property
    def number_counts(self) -> Integers:
        return len(self) - _count(np.isnan(self.numbers))

    @cached_property
    def word_counts(self) -> Integers:
        return _count(self.codes > 0)

    def filled(self) -> Mask:
        return np.asarray(~np.isnan(self.numbers) | (self.codes != 0))

    def empty_rows(self) -> Mask:
        # A few columns rule out nearly every row, which spares a pass over the whole table.
        empty = np.asarray(~self[:, :: self.width // 4 + 1].filled().any(axis=1))
        empty[empty] = ~self[empty].filled().any(axis=1)
        return empty

    def without_empty_rows(self) -> Cells:
        return self[~self.empty_rows()]

    def text_of(self, codes: Integers) -> pa.Array:
        """The texts of those among `codes` that have one."""
        return self.texts.take(np.abs(codes[codes != 0]))

    def column_text(self, column: int) -> pa.Array:
        """A whole column as text, with null for an empty cell."""
        texts = self.texts.take(np.abs(self.codes[:, column]))
        return pc.coalesce(texts, format_numbers(self.numbers[:, column])) if texts.null_count else texts


def _count(flags: Mask) -> Integers:
    """In each column. NumPy counts a whole vector many times faster than along an axis."""
    if len(flags) < 1000 or not flags.flags.f_contiguous:
        return np.asarray(flags.sum(axis=0))
    return np.array([np.count_nonzero(column) for column in flags.T], int)


def as_selector(kept: Mask | slice) -> slice | Integers:
    """A slice where one will do, since it selects without copying."""
    if isinstance(kept, slice):
        return kept
    places = np.flatnonzero(kept)
    return slice(places[0], places[-1] + 1) if len(places) and np.ptp(places) + 1 == len(places) else places


def is_whole(numbers: Floats) -> Mask:
    """Which are gaps, or integers that a float holds exactly."""
    return np.asarray(np.isnan(numbers) | ((numbers == np.round(numbers)) & (np.abs(numbers) <= 2**53)))


def are_whole(numbers: Floats) -> bool:
    return bool(is_whole(numbers).all())


def format_numbers(numbers: Floats) -> pa.Array:
    array = pa.array(numbers, from_pandas=True)
    return (array.cast(pa.int64()) if are_whole(numbers) else array).cast(TEXT)
