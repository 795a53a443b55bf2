"""A step of SMACOF in one pass over the pairs of rows. NumPy takes a dozen passes."""

from functools import partial

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.compiling import kernel
from eigenlens.reducers.numerics.threads import ThreadPool

SHARES = 8
"""A set number, so that the sums round alike however many threads there are."""


def guttman_transform(
    points: Floats, targets: Floats, least: float, pool: ThreadPool
) -> tuple[Floats, float]:
    """The next points, and the squared misfit of these. Those nearer than `least` do not push each other.

    `targets` are in the order of `pdist`.
    """
    axes = np.ascontiguousarray(points.T)
    pushes, misfits = np.zeros((SHARES, *axes.shape)), np.zeros(len(points))
    pool.run([partial(_push, first, axes, targets, least, pushes[first], misfits) for first in range(SHARES)])
    return pushes.sum(axis=0).T / len(points), float(misfits.sum())


@kernel
def _push(first: int, axes: Floats, targets: Floats, least: float, pushes: Floats, misfits: Floats) -> None:
    dimensions, size = axes.shape
    scratch = np.empty(size)
    for row in range(first, size - 1, SHARES):
        later = size - row - 1
        wanted, ratios = targets[row * size - row * (row + 1) // 2 :], scratch[:later]
        for other in range(later):
            ratios[other] = 0
        for axis in range(dimensions):
            here, others = axes[axis, row], axes[axis, row + 1 :]
            for other in range(later):
                ratios[other] += (here - others[other]) * (here - others[other])
        misfit = 0.0
        for other in range(later):
            shown = np.sqrt(ratios[other])
            misfit += (shown - wanted[other]) * (shown - wanted[other])
            ratios[other] = wanted[other] / shown if shown > least else 0.0
        misfits[row] = misfit
        for axis in range(dimensions):
            here, others, pushed, total = axes[axis, row], axes[axis, row + 1 :], pushes[axis, row + 1 :], 0.0
            for other in range(later):
                push = ratios[other] * (here - others[other])
                total += push
                pushed[other] -= push
            pushes[axis, row] += total
