"""A matrix that is held without its zeros, even once prepared. Importing this costs nothing."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.errors import InputError
from eigenlens.core.memory import MOST_CELLS, free_memory, spans
from eigenlens.core.messages import Message, message
from eigenlens.core.notes import Remedy

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from eigenlens.core.table import Floats, Integers

Places: TypeAlias = "Integers | slice"
ALL = slice(None)
DENSE_CELLS = 10_000_000
"""A sparse matrix with no more cells than these, zeros included, is simply made dense."""
BLOCK_CELLS = 2**18
OFFSET_SQUARED = 1e6
"""Where a column's mean is this far above its spread, sums of squares about zero lose too many digits."""


@dataclass(frozen=True, eq=False)
class SparseMatrix:
    """The values (log(1 + stored / sizes) − centre) / spread, which are worked out only as they are read."""

    stored: csr_array
    """Finite, of any type of number, with sorted indices and no duplicates. Shared, so never written to."""
    sizes: Floats | None = None
    """Of the rows."""
    log: bool = False
    centre: Floats | None = None
    spread: Floats | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.stored.shape[0], self.stored.shape[1]

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def is_small(self) -> bool:
        return self.shape[0] * self.shape[1] <= DENSE_CELLS

    @property
    def offset(self) -> Floats:
        """What `blocks` and `unshifted` have yet to subtract from each column."""
        if self.centre is None or self.spread is None:
            return np.zeros(self.shape[1])
        return self.centre / self.spread

    def take(self, rows: Places = ALL, columns: Places = ALL) -> SparseMatrix:
        stored = self.stored if _is_all(rows, len(self)) else self.stored[rows]
        if not _is_all(columns, self.shape[1]):
            stored = stored[:, columns]
            stored.sort_indices()
        sizes, centre, spread = (
            None if each is None else each[places]
            for each, places in ((self.sizes, rows), (self.centre, columns), (self.spread, columns))
        )
        return SparseMatrix(stored, sizes, self.log, centre, spread)

    def __getitem__(self, key: Any) -> Floats:
        """These rows, or rows and columns, with their zeros."""
        places = key if isinstance(key, tuple) else (key,)
        single = tuple(axis for axis, each in enumerate(places) if isinstance(each, int | np.integer))
        part = self.take(*(each if isinstance(each, slice) else np.atleast_1d(each) for each in places))
        return part.dense(message("This")).squeeze(single)

    def dense(self, what: Message, remedies: tuple[Remedy, ...] = ()) -> Floats:
        """All its values, for `what` needs them, or a refusal if they are too many."""
        require_room(*self.shape, what, remedies)
        values = np.zeros(self.shape)
        for part, block in self.blocks():
            block.toarray(out=values[part])
        if self.centre is not None:
            values -= self.offset
        return values

    def blocks(self) -> Iterator[tuple[slice, csr_array]]:
        """Some rows at a time, in float64, and without the `offset`, which would fill in the zeros."""
        for part in spans(len(self), BLOCK_CELLS * len(self) // max(1, self.stored.nnz) + 1):
            yield part, self.unshifted(part)

    def unshifted(self, rows: slice = ALL) -> csr_array:
        start, stop, _ = rows.indices(len(self))
        starts = self.stored.indptr[start : stop + 1]
        cells = slice(starts[0], starts[-1])
        values, columns = self.stored.data[cells].astype(float), self.stored.indices[cells]
        if self.sizes is not None:
            values /= np.repeat(self.sizes[rows], np.diff(starts))
        if self.log:
            np.log1p(values, out=values)
        if self.spread is not None:
            values /= self.spread[columns]
        # SciPy's constructor would copy the indices, since they are a view of a larger array.
        block = type(self.stored)((stop - start, self.shape[1]))
        block.data, block.indices, block.indptr = values, columns, starts - starts[0]
        return block

    def __matmul__(self, weights: Floats) -> Floats:
        weights = np.ascontiguousarray(weights)
        return np.asarray(
            np.concatenate([block @ weights for _, block in self.blocks()]) - self.offset @ weights
        )

    def squared_distances(self, point: Floats) -> Floats:
        """Of each row from this one."""
        point, found = point + self.offset, np.empty(len(self))
        for part, block in self.blocks():
            block.data *= block.data - 2 * point[block.indices]
            found[part] = block.sum(axis=1)
        return np.asarray((found + point @ point).clip(0))

    @cached_property
    def moments(self) -> tuple[Floats, Floats]:
        """Each column's mean, and its sum of squares about that, which is exactly 0 for a constant one."""
        sums, squares = np.zeros((2, self.shape[1]))
        for _, block in self.blocks():
            turned, ones = block.T, np.ones(block.shape[0])
            sums += turned @ ones
            turned.data *= turned.data
            squares += turned @ ones
        mean = sums / len(self)
        squares -= sums * mean
        doubtful = np.flatnonzero(far_from_zero(mean, squares, len(self)))
        mean -= self.offset
        for part in spans(len(doubtful), DENSE_CELLS // len(self) + 1):
            values = self[:, doubtful[part]]
            mean[doubtful[part]] = values.mean(axis=0)
            squares[doubtful[part]] = (values - values[0]).var(axis=0) * len(self)
        return mean, squares

    @cached_property
    def totals(self) -> Floats:
        """Of the rows."""
        return self @ np.ones(self.shape[1])

    def lows(self) -> Floats:
        """Before any centring: each column's least value, or 0 if none is negative."""
        found = np.zeros(self.shape[1])
        for _, block in self.blocks() if self.stored.data.min(initial=0) < 0 else ():
            np.minimum.at(found, block.indices, block.data)
        return found


Values: TypeAlias = "Floats | SparseMatrix"


def require_room(rows: int, columns: int, what: Message, remedies: tuple[Remedy, ...] = ()) -> None:
    if rows * columns > DENSE_CELLS and rows * columns > (limit := min(MOST_CELLS, free_memory() // 8)):
        problem = message(
            "{what} needs the sparse matrix with all its zeros written out. That is {rows:,} rows × "
            "{columns:,} columns, and there is room for {limit:,} cells. Keep fewer rows or features."
        )
        raise InputError(problem.given(what=what, rows=rows, columns=columns, limit=limit), None, remedies)


def far_from_zero(mean: Floats, squares: Floats, rows: int) -> NDArray[np.bool_]:
    return np.asarray(rows * mean**2 > OFFSET_SQUARED * squares)


def _is_all(places: Places, count: int) -> bool:
    return places == ALL if isinstance(places, slice) else np.array_equal(places, np.arange(count))
