"""The principal axes of a sparse table. The mean is taken off the products, and never off the cells."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.linalg import LinearOperator, eigsh

from eigenlens.core.memory import require_memory, spans
from eigenlens.core.messages import message
from eigenlens.core.method import SPARE_COMPONENTS
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.sparse import SparseMatrix, far_from_zero
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.axes import (
    ZERO_EIGENVALUE,
    Axes,
    axes_of_scatter,
    axes_of_table,
    check_squares,
)
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.compiling import kernel
from eigenlens.reducers.numerics.linear import signs
from eigenlens.reducers.numerics.threads import ThreadPool, in_spans

FEW_FEATURES, MOST_FEATURES_SQUARED = 3000, 8000
STRIP, PARTS = 32, 8
FINDING = message("Finding the axes")


def axes_of_sparse(values: SparseMatrix, components: float, report: OnProgress, centre: bool) -> Axes:
    """As `axes_of_table` gives them. Of many features, the spectrum ends with the vectors."""
    (rows, columns), (mean, squares) = values.shape, values.moments
    if not centre:
        mean, squares = np.zeros(columns), squares + rows * mean**2
    # The stored cells lack the offset, so they lie this far from where the axes start.
    shift, few = mean + values.offset, 1 <= components <= min(rows, columns) / 10
    check_squares(squares)
    # BLAS's threads round differently by their number, which a map drawn from the axes would magnify.
    with ThreadPool(report) as pool, serial_blas():
        if (
            columns <= (FEW_FEATURES if few else MOST_FEATURES_SQUARED)
            and not far_from_zero(shift, squares, rows).any()
        ):
            scatter = _scatter(values.unshifted(), values.moments[0] + values.offset, shift, pool)
            report(Progress(FINDING))
            axes = axes_of_scatter(rows, mean, scatter, components)
            vectors = axes.vectors[:, : max(axes.count(components), SPARE_COMPONENTS)].copy()
            return replace(axes, squares=axes.squares[: rows - centre], vectors=vectors)
        if few:
            count = min(max(int(components), SPARE_COMPONENTS), columns - 1)
            found, vectors = _leading(values.unshifted(), shift, count, pool)
            return Axes(rows, mean, found, vectors * signs(vectors), squares)
    many = message("Finding a share of the variance, or so many components,")
    return axes_of_table(values.dense(many), components, report, centre)


def _scatter(stored: csr_array, mean: Floats, shift: Floats, pool: ThreadPool) -> Floats:
    """The cross-products about `shift` of cells that have this `mean`."""
    rows, columns = stored.shape
    require_memory(5 * 8 * columns**2, message("Use fewer features."))
    upper = np.zeros((columns, columns))
    tasks = in_spans(_add_products, columns, STRIP, *_cells(stored), upper)
    pool.run(tasks, message("Measuring the covariances"))
    upper += np.triu(upper, 1).T
    upper -= np.outer(mean, rows * mean)
    upper += np.outer(mean - shift, rows * (mean - shift))
    return upper


def _leading(stored: csr_array, shift: Floats, count: int, pool: ThreadPool) -> tuple[Floats, Floats]:
    """By Lanczos's method. The rows are added up in fixed parts, so any number of threads gives the same."""
    (rows, columns), cells = stored.shape, _cells(stored)
    require_memory(8 * columns * (5 * count + 60), message("Ask for fewer components."))
    parts = spans(rows, rows // PARTS + 1)

    def multiply(vector: Floats) -> Floats:
        pool.report(Progress(FINDING))
        vector, sums = np.array(vector).ravel(), np.zeros((len(parts), columns + 1))
        given = (*cells, vector, float(np.einsum("i,i", shift, vector)))
        pool.run(
            [
                partial(_add_scored, part.start, part.stop, *given, own)
                for part, own in zip(parts, sums, strict=True)
            ]
        )
        total = sums.sum(axis=0)
        return np.asarray(total[:-1] - total[-1] * shift)

    start = np.random.default_rng(0).normal(size=columns)
    operator = LinearOperator((columns, columns), multiply, dtype=float)
    found, vectors = eigsh(operator, count, which="LA", v0=start, ncv=min(columns, 2 * count + 30), tol=1e-10)
    found = np.where(found > ZERO_EIGENVALUE * found[-1], found, 0)[::-1]
    return found, vectors[:, ::-1][:, : np.count_nonzero(found)]


def _cells(stored: csr_array) -> tuple[Integers, Integers, Floats]:
    """In the types that the kernels are compiled for. Unsigned indices need no check for a sign."""
    columns = np.require(stored.indices, np.int32, "W").view(np.uint32)
    return stored.indptr.astype(np.uint64), columns, stored.data


@kernel
def _add_products(
    first: int, last: int, starts: Integers, columns: Integers, values: Floats, upper: Floats
) -> None:
    """Fills a strip of the upper triangle, which is small enough to stay in the cache."""
    for row in range(len(starts) - 1):
        own, cells = columns[starts[row] : starts[row + 1]], values[starts[row] : starts[row + 1]]
        low, high = 0, len(own)
        while low < high:
            middle = (low + high) // 2
            low, high = (middle + 1, high) if own[middle] < first else (low, middle)
        while low < len(own) and own[low] < last:
            sums, value = upper[own[low]], cells[low]
            for at in range(np.uint64(low), np.uint64(len(own))):
                sums[own[at]] += value * cells[at]
            low += 1


@kernel
def _add_scored(
    first: int,
    last: int,
    starts: Integers,
    columns: Integers,
    values: Floats,
    vector: Floats,
    origin: float,
    sums: Floats,
) -> None:
    """Adds each row times its score along `vector` to `sums`, whose last place is for the scores."""
    for row in range(first, last):
        score = -origin
        for at in range(starts[row], starts[row + 1]):
            score += values[at] * vector[columns[at]]
        for at in range(starts[row], starts[row + 1]):
            sums[columns[at]] += score * values[at]
        sums[-1] += score
