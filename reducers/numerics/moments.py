"""All that PCA needs to know of a table, in a size that does not grow with its rows."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.memory import require_memory, spans
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.sparse import Values
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.blas import serial_blas

BLOCK_CELLS = 2**18
ROWS_FOR_ORIGIN = 256
FEW_COLUMNS = 128
HARMLESS_OFFSET = 4
"""Standard deviations. A mean of that size costs sums of squares about one of their sixteen digits."""


@dataclass(frozen=True, eq=False)
class Moments:
    """Those of separate batches merge, in any order, into exactly those of all their rows."""

    count: int
    mean: Floats
    scatter: Floats
    """The cross-products about the mean: (count − 1) times the covariance matrix."""
    minima: Floats
    maxima: Floats

    @classmethod
    def of(cls, batch: Floats) -> Moments:
        """`batch` has at least one row, and no gaps."""
        batch = np.asarray(batch, float)
        return cls(len(batch), *mean_and_scatter(batch), batch.min(axis=0), batch.max(axis=0))

    @np.errstate(over="ignore", invalid="ignore")
    def merge(self, other: Moments) -> Moments:
        count, gap = self.count + other.count, other.mean - self.mean
        between = np.outer(gap, gap * (self.count * other.count / count))
        return Moments(
            count,
            self.mean + gap * (other.count / count),
            self.scatter + other.scatter + between,
            np.minimum(self.minima, other.minima),
            np.maximum(self.maxima, other.maxima),
        )

    @property
    def deviations(self) -> Floats:
        """Standard deviations, by n − 1."""
        return np.asarray(np.sqrt(self.scatter.diagonal() / (self.count - 1)))

    def scaled(self, centre: Floats | float, spread: Floats | float) -> Moments:
        """The moments of (rows − centre) / spread, for a positive spread."""
        mean, minima, maxima = ((each - centre) / spread for each in (self.mean, self.minima, self.maxima))
        return Moments(self.count, mean, self.scatter / np.outer(spread, spread), minima, maxima)


@np.errstate(over="ignore", invalid="ignore")
def mean_and_scatter(
    values: Floats, report: OnProgress = ignore_progress, centre: bool = True
) -> tuple[Floats, Floats]:
    """In one pass and with no copy of the table. Without `centre`, the mean counts as zero."""
    rows, columns = values.shape
    require_memory(5 * 8 * columns**2, message("Use fewer features."))
    # Measuring from near the mean keeps a large offset from swallowing the spread.
    origin = column_means(_some_rows(values)) if centre and needs_shift(values) else np.zeros(columns)
    total, scatter = np.zeros(columns), np.zeros((columns, columns))
    if origin.any() or values.dtype != float:
        blocks = shifted_blocks(values, origin, least_rows=4096)
    else:
        blocks = ((part, values[part]) for part in spans(rows, max(4096, 32 * BLOCK_CELLS // columns)))
    with serial_blas() if columns <= FEW_COLUMNS else nullcontext():
        for part, block in blocks:
            report(Progress(message("Measuring the covariances"), part.start, rows))
            total += np.ones(len(block)) @ block
            scatter += block.T @ block
    drift = total / rows if centre else origin
    scatter -= np.outer(drift, drift * rows)
    return origin + drift, scatter


@np.errstate(over="ignore", invalid="ignore")
def needs_shift(values: Floats) -> bool:
    """Whether to subtract the mean before multiplying. Only a large table that lies around zero is spared."""
    if values.size <= 4 * BLOCK_CELLS or len(values) < 8 * ROWS_FOR_ORIGIN:
        return True
    # A column that seldom varies may not do so in some rows.
    doubtful = _far_from_zero(_some_rows(values))
    return bool(doubtful.mean() > 0.05 or _far_from_zero(values[:, doubtful]).any())


def _far_from_zero(values: Floats) -> NDArray[np.bool_]:
    return np.asarray(~(np.abs(values.mean(axis=0)) <= HARMLESS_OFFSET * values.std(axis=0)))


def _some_rows(values: Floats) -> Floats:
    return values[:: max(1, len(values) // ROWS_FOR_ORIGIN)]


def column_means(values: Floats) -> Floats:
    """Exact for a constant column, and unharmed by a large offset."""
    total = sum(block.sum(axis=0) for _, block in shifted_blocks(values, values[0]))
    return np.asarray(values[0] + total / len(values))


def beyond_rounding(squares: Floats, mean: Floats, rows: int) -> Floats:
    """Sums of squares about the mean, but zero for a feature whose values differ only by rounding."""
    return np.where(np.sqrt(squares / rows) > 4 * np.spacing(np.abs(mean)), squares, 0)


def shifted_blocks(values: Values, origin: Floats, least_rows: int = 16) -> Iterator[tuple[slice, Floats]]:
    """`values − origin`, some rows at a time. Each block overwrites the last."""
    size = max(least_rows, BLOCK_CELLS // values.shape[1])
    buffer = np.empty_like(values[:size], dtype=float)
    for part in spans(len(values), size):
        yield part, np.subtract(values[part], origin, out=buffer[: part.stop - part.start])
