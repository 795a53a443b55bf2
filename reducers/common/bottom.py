"""The smallest eigenpairs of a sparse, positive semi-definite matrix, past its known null vector."""

from contextlib import suppress
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.common.blas import serial_blas
from eigenlens.reducers.common.memory import require_memory

DENSE_ROWS = 300
MOST_DENSE_ROWS = 3000
MOST_ROWS_FACTORED = 20_000
SHIFT = 1e-11
STAGE = message("Finding the eigenvectors")


def smallest_eigenpairs(
    matrix: Any, null: Floats, count: int, report: OnProgress, below_two: bool = False
) -> tuple[Floats, Floats]:
    """Rising. With eigenvalues `below_two`, as a normalised Laplacian has, it may need no factoring."""
    size, null = len(null), null / np.linalg.norm(null)
    count, found = min(count, size - 1), None
    report(Progress(STAGE))
    if size > max(DENSE_ROWS, 4 * count):
        if below_two and not _factors_cheaply(matrix):
            with suppress(ArpackError):
                values, vectors = _largest(lambda vector: 2 * vector - matrix @ vector, null, count, report)
                found = 2 - values, vectors
        if found is None and (size <= MOST_ROWS_FACTORED or _factors_cheaply(matrix)):
            with suppress(ArpackError):
                values, vectors = _largest(_factor(matrix).solve, null, count, report)
                found = 1 / values - SHIFT, vectors
    if found is None:
        if size > MOST_DENSE_ROWS:
            problem = message(
                "The eigenvectors did not settle, because parts of the neighbour graph are barely joined. "
                "Try more neighbours, or t-SNE."
            )
            raise InputError(problem, "neighbors")
        # The null vector is moved to the top of the spectrum, out of the way.
        values, vectors = np.linalg.eigh(matrix.toarray() + (matrix.trace() + 1) * np.outer(null, null))
        found = values[: min(2 * count, size - 1)], vectors[:, :count]
    return found[0].clip(0), found[1]


def _factors_cheaply(matrix: Any) -> bool:
    """A long, thin graph is slow for plain Lanczos, but has narrow cuts, which keep its factors sparse."""
    if matrix.shape[0] <= 1000:
        return True
    widths = np.bincount(dijkstra(abs(matrix), indices=0, unweighted=True).astype(int))
    return bool(widths.max() <= min(60 * len(widths), 12_000) and len(widths) >= 15)


def _factor(matrix: Any) -> Any:
    require_memory(200 * matrix.nnz, message("Use fewer neighbours."))
    shifted = (matrix + SHIFT * sparse.eye_array(matrix.shape[0])).tocsc()
    return splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def _largest(multiply: Any, null: Floats, count: int, report: OnProgress) -> tuple[Floats, Floats]:
    products = 0

    def deflated(vector: Floats) -> Floats:
        nonlocal products
        products += 1
        if products % 20 == 0:
            report(Progress(STAGE, products))
        product = multiply(vector - null * np.sum(null * vector))
        return np.asarray(product - null * np.sum(null * product))

    size = len(null)
    start = np.random.default_rng(0).normal(size=size)
    operator = LinearOperator((size, size), deflated, dtype=float)
    with serial_blas():
        values, vectors = eigsh(
            operator, count, which="LA", v0=start, ncv=2 * count + 20, tol=1e-9, maxiter=200
        )
    return values[::-1], vectors[:, ::-1]
