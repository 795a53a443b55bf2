"""The smallest eigenpairs of a sparse, positive semi-definite matrix, past its known null vector."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from scipy import sparse
from scipy.linalg import cholesky
from scipy.linalg.blas import dtrsv
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import ArpackError, LinearOperator, eigsh, splu

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.blas import serial_blas

DENSE_ROWS = 300
MOST_DENSE_ROWS = 3000
MOST_ROWS_FACTORED = 20_000
SHIFT = 1e-11
STAGE = message("Finding the eigenvectors")


def smallest_eigenpairs(
    matrix: sparse.csr_array, null: Floats, count: int, report: OnProgress, below_two: bool = False
) -> tuple[Floats, Floats]:
    """Rising. With eigenvalues `below_two`, as a normalised Laplacian has, it may need no factoring."""
    size, null = len(null), null / np.linalg.norm(null)
    count = min(count, size - 1)
    report(Progress(STAGE))
    if size > max(DENSE_ROWS, 4 * count):
        cuts = _cuts(matrix)
        # A long, thin graph is slow for plain Lanczos, but has narrow cuts, which keep its factors sparse.
        narrow = size <= 1000 or (len(cuts) >= 15 and cuts.max() <= min(60 * len(cuts), 12_000))
        if below_two and not narrow:
            with suppress(ArpackError):
                values, vectors = _largest(lambda vector: 2 * vector - matrix @ vector, null, count, report)
                return (2 - values).clip(0), vectors
        if narrow or size <= MOST_ROWS_FACTORED:
            with suppress(ArpackError):
                fills_in = cuts.max() > size / 4 and matrix.nnz > 50 * size
                values, vectors = _largest(_inverse(matrix, dense=fills_in), null, count, report)
                return (1 / values - SHIFT).clip(0), vectors
    if size > MOST_DENSE_ROWS:
        problem = message(
            "The eigenvectors did not settle, because parts of the neighbour graph are barely joined. "
            "Try more neighbours, or t-SNE."
        )
        raise InputError(problem, "neighbors")
    # The null vector is moved to the top of the spectrum, out of the way.
    values, vectors = np.linalg.eigh(matrix.toarray() + (matrix.trace() + 1) * np.outer(null, null))
    return values[: min(2 * count, size - 1)].clip(0), vectors[:, :count]


def _cuts(matrix: sparse.csr_array) -> Integers:
    """How many nodes lie at each number of steps from the first."""
    steps = dijkstra(abs(matrix), indices=0, unweighted=True)
    return np.bincount(steps[np.isfinite(steps)].astype(int))


def _inverse(matrix: sparse.csr_array, dense: bool) -> Callable[[Floats], Floats]:
    """Multiplies by the inverse of the matrix, shifted just enough to have one."""
    size, advice = matrix.shape[0], message("Use fewer neighbours.")
    shifted = (matrix + SHIFT * sparse.eye_array(size)).tocsc()
    if dense:
        # Where sparse factors would fill in, this is up to ten times as quick.
        require_memory(8 * size**2, advice)
        with suppress(np.linalg.LinAlgError):
            root = cholesky(shifted.toarray(order="F"), overwrite_a=True, check_finite=False)
            return lambda vector: dtrsv(root, dtrsv(root, vector, trans=1))
    require_memory(200 * matrix.nnz, advice)
    factors = splu(
        shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, relax=1, panel_size=4, options={"SymmetricMode": True}
    )
    return partial(factors.solve, trans="T")  # The same for a symmetric matrix, and a fifth quicker.


def _largest(
    multiply: Callable[[Floats], Floats], null: Floats, count: int, report: OnProgress
) -> tuple[Floats, Floats]:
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
