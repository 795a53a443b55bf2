"""Rows that repeat one another. A neighbour method draws them as one point, which weighs as all of them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, plural
from eigenlens.core.result import Metric
from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats, Integers, Prepared, Shared
from eigenlens.reducers.numerics.metrics import LOOKED_UP

Rows = TypeVar("Rows", bound=NDArray[Any])
FEW_COLUMNS = 4


@dataclass(frozen=True, eq=False)
class Copies:
    """A table's different rows, its points, in the order in which they first appear."""

    rows: Integers
    """The first row of each point."""
    of_row: Integers
    """The point of each row."""

    @classmethod
    def of(cls, values: Floats) -> Copies:
        rows = np.arange(len(values))
        # A few columns tell most rows apart, and only those that remain alike are compared in full.
        alike = _sharing(_fingerprints(values[:, :: values.shape[1] // FEW_COLUMNS + 1]))
        if len(alike) > len(values) / 2:  # as among dummies, which would be copied thrice to be sorted
            alike = _sharing(_fingerprints(values))
        if not len(alike):
            return cls(rows, rows)
        whole = np.add(values[alike], 0.0, order="C")  # Adding zero turns −0 into 0.
        records = whole.view((np.void, whole.strides[0])).ravel()
        _, first, inverse = np.unique(records, return_index=True, return_inverse=True)
        originals = rows.copy()
        originals[alike] = alike[first][inverse]
        is_first = originals == rows
        return cls(rows[is_first], (np.cumsum(is_first) - 1)[originals])

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def repeats(self) -> int:
        return len(self.of_row) - len(self)

    @cached_property
    def counts(self) -> Integers:
        return np.bincount(self.of_row)

    @property
    def masses(self) -> Floats:
        """The counts, with a mean of 1."""
        return np.asarray(self.counts / self.counts.mean())

    def merge(self, by_row: Rows) -> Rows:
        return by_row[self.rows] if self.repeats else by_row  # type: ignore[return-value]

    def points(self, values: Floats, metric: Metric) -> Floats:
        """The values of the different rows. A square matrix loses the others' columns too."""
        return self.merge(self.merge(values).T).T if metric in LOOKED_UP else self.merge(values)

    def shared(self, of_rows: Shared) -> Shared:
        """Where work on the points is kept, given where that on the rows is."""
        return of_rows.setdefault("of points", {}) if self.repeats else of_rows

    @property
    def notes(self) -> tuple[Message, ...]:
        note = plural(
            "{count:,} row repeats another, and is drawn at the same point.",
            "{count:,} rows repeat others. The copies of a row are drawn as one point.",
            self.repeats,
        )
        return (note,) if self.repeats else ()


def copies_in(data: Prepared) -> Copies:
    return data.once("copies", lambda: Copies.of(_comparable(data.matrix)))


def _comparable(values: Values) -> Floats:
    if not isinstance(values, SparseMatrix):
        return values
    # Equal rows have equal products, and no others do.
    return values @ np.random.default_rng(0).normal(size=(values.shape[1], FEW_COLUMNS))


def _fingerprints(values: Floats) -> Integers:
    """Equal for equal rows, and seldom for others."""
    odd = np.random.default_rng(0).integers(2**63, size=values.shape[1], dtype=np.uint64) * 2 + 1
    found = np.empty(len(values), np.uint64)
    for part in spans(len(values), 2**15 // values.shape[1] + 1):
        bits = np.add(values[part], 0.0, dtype=np.float64).view(np.uint64)
        found[part] = (bits ^ (bits >> 32)) @ odd
    return found


def _sharing(keys: Integers) -> Integers:
    """The places of the keys that occur more than once."""
    ordered = np.sort(keys)
    repeated = np.unique(ordered[1:][ordered[1:] == ordered[:-1]])
    return np.flatnonzero(np.isin(keys, repeated))
