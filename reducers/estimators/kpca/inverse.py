"""The way back: a ridge regression from the coordinates to the table (Bakır, Weston and Schölkopf, 2004)."""

from collections.abc import Callable
from functools import partial

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.kpca.kernel_axes import KernelMap
from eigenlens.reducers.estimators.kpca.kernels import Kernel, sample
from eigenlens.reducers.numerics.lengths import squared_lengths

MOST_CENTRES = 2000
BLOCK_ROWS = 2048
REDUNDANT = 1e-11
"""A centre is left out when the others give all but this share of its kernel values."""


def inverse_map(
    values: Floats, coordinates: Floats, kernel: Kernel, alpha: float
) -> Callable[[Floats], Floats]:
    """The regression's kernel is a linear term plus a Gaussian one, both on the scale of the coordinates.

    The forward kernel would be a poor choice: its gamma suits the table's scale, not that of the coordinates.
    """
    mean = values.mean(axis=0)
    spread = float(squared_lengths(coordinates).mean())
    points, count = coordinates / np.sqrt(spread), coordinates.shape[1]
    if kernel.name == "linear":
        return partial(
            _rebuild, spread, _ridge(points.T @ points, points.T @ (values - mean), alpha), mean, None
        )
    gaussian = Kernel("rbf", max(1.0, kernel.gamma * spread if kernel.name == "rbf" else 0))
    centres, basis = _distinct_centres(points, gaussian)
    width = count + len(centres)
    gram, moments = np.zeros((width, width)), np.zeros((width, values.shape[1]))
    for part, block in gaussian.blocks(points, centres, BLOCK_ROWS):
        predictors = np.hstack([points[part], block @ basis])
        gram += predictors.T @ predictors
        moments += predictors.T @ (values[part] - mean)
    weights = _ridge(gram, moments, alpha)
    bends = KernelMap(gaussian, centres, basis @ weights[count:], offset=np.zeros_like(mean))
    return partial(_rebuild, spread, weights[:count], mean, bends)


def _rebuild(
    spread: float, slopes: Floats, mean: Floats, bends: KernelMap | None, coordinates: Floats
) -> Floats:
    points = coordinates / np.sqrt(spread)
    return np.asarray(mean + points @ slopes + (bends(points) if bends else 0))


def _distinct_centres(points: Floats, gaussian: Kernel) -> tuple[Floats, Floats]:
    """Some of the points, and a B for which B Bᵀ inverts their kernel matrix, by pivoted Cholesky.

    In two or three dimensions a few hundred stand for all the rest.
    """
    from scipy.linalg.lapack import dpstrf, dtrtri

    centres = sample(points, MOST_CENTRES)
    root, pivots, rank, _ = dpstrf(gaussian.matrix(centres), tol=REDUNDANT)
    return centres[pivots[:rank] - 1], np.triu(dtrtri(root[:rank, :rank])[0])


def _ridge(gram: Floats, moments: Floats, alpha: float) -> Floats:
    # A penalty that is lost in rounding could leave the equations singular.
    penalty = max(alpha, 1e-15 * gram.trace())
    return np.linalg.solve(gram + penalty * np.eye(len(gram)), moments)
