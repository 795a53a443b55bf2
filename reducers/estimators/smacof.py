"""Lowers Kruskal's stress by SMACOF. Distances are in the order of `pdist`."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import partial

import numpy as np
from scipy.spatial.distance import pdist, squareform

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.ties import TIE, ZERO

SETTLED = 1e-5
"""The run ends when a step lowers the stress by less than this share."""
MOST_ROWS_UNCOMPILED = 400
"""Up to here NumPy takes all the steps in less time than it takes to load Numba."""

Transform = Callable[[Floats, Floats, float], tuple[Floats, float]]


def smacof(
    distances: Floats, points: Floats, steps: int, by_rank: bool, report: OnProgress
) -> tuple[Floats, list[float], bool]:
    """The points, the stress at each step, and whether it settled."""
    fit = _rank_fitter(distances) if by_rank else None
    transform: Transform = _guttman_transform
    with serial_blas(), ExitStack() as stack:
        if len(points) > MOST_ROWS_UNCOMPILED:
            from eigenlens.reducers.numerics.guttman import guttman_transform
            from eigenlens.reducers.numerics.threads import ThreadPool

            transform = partial(guttman_transform, pool=stack.enter_context(ThreadPool(report)))
        size, stresses = np.linalg.norm(distances), list[float]()
        for step in range(steps + 1):
            # Coinciding points have no direction to push each other in.
            least = 1e-12 * float(np.ptp(points, axis=0).max())
            moved, misfit = transform(points, fit(pdist(points)) if fit else distances, least)
            stresses.append(stress := float(np.sqrt(misfit) / size))
            frame = points.clip(-1e38, 1e38).astype(np.float32)
            report(Progress(message("Lowering the stress"), step, steps, frame=frame, value=stress))
            settled = stress < 1e-9 or (step > 0 and stresses[-2] - stress < SETTLED * stress)
            if settled or step == steps:
                break
            points = moved
    return points, stresses, settled


def _guttman_transform(points: Floats, targets: Floats, least: float) -> tuple[Floats, float]:
    shown = pdist(points)
    misfit = float(np.linalg.norm(shown - targets) ** 2)
    shown[shown <= least] = np.inf
    sums = squareform(targets / shown) @ np.column_stack([points, np.ones(len(points))])
    return (sums[:, -1:] * points - sums[:, :-1]) / len(points), misfit


def _rank_fitter(distances: Floats) -> Callable[[Floats], Floats]:
    """Finds the targets nearest the shown distances that rise with the true ones, ties staying tied."""
    from scipy.optimize import isotonic_regression

    levels, level = np.unique(distances, return_inverse=True)
    rises = np.diff(levels) > TIE * levels[1:] + ZERO * levels[len(levels) // 2]
    ranks = np.r_[0, np.cumsum(rises)][level]
    ties, size = np.bincount(ranks), np.linalg.norm(distances)

    def fit(shown: Floats) -> Floats:
        targets = isotonic_regression(np.bincount(ranks, shown) / ties, weights=ties).x[ranks]
        return np.asarray(targets * (size / np.linalg.norm(targets)))

    return fit
