"""The way back: a ridge regression from the coordinates to the table (Bakır, Weston and Schölkopf, 2004)."""

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.common.lengths import squared_lengths
from eigenlens.reducers.kpca.kernels import Kernel, sample
from eigenlens.reducers.kpca.landmarks import BLOCK_ROWS, whitening

MOST_CENTRES = 2000


def rebuild(values: Floats, coordinates: Floats, kernel: Kernel, alpha: float) -> Floats:
    """The regression's kernel is a linear term plus a Gaussian one, both on the scale of the coordinates.

    The forward kernel would be a poor choice: its gamma suits the table's scale, not that of the coordinates.
    """
    centre = values.mean(axis=0)
    spread = float(squared_lengths(coordinates).mean())
    points = coordinates / np.sqrt(spread)
    if kernel.name == "linear":
        return np.asarray(centre + points @ _ridge(points.T @ points, points.T @ (values - centre), alpha))
    gaussian = Kernel("rbf", max(1.0, kernel.gamma * spread if kernel.name == "rbf" else 0))
    centres = sample(points, MOST_CENTRES)
    basis, between = whitening(gaussian.matrix(centres))[0], gaussian.against(centres)
    parts = [slice(start, start + BLOCK_ROWS) for start in range(0, len(points), BLOCK_ROWS)]

    def predictors(part: slice) -> Floats:
        return np.hstack([points[part], between(points[part], None) @ basis])

    width = points.shape[1] + basis.shape[1]
    gram, moments = np.zeros((width, width)), np.zeros((width, values.shape[1]))
    for part in parts:
        block = predictors(part)
        gram += block.T @ block
        moments += block.T @ (values[part] - centre)
    weights = _ridge(gram, moments, alpha)
    return np.concatenate([centre + predictors(part) @ weights for part in parts])


def _ridge(gram: Floats, moments: Floats, alpha: float) -> Floats:
    return np.asarray(np.linalg.lstsq(gram + alpha * np.eye(len(gram)), moments)[0])
