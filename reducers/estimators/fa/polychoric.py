"""Polychoric correlations: those of the normal variables that ordered answers are taken to cut into levels.

In two steps (Olsson, 1979), with each pair's own thresholds and no correction for empty cells.
"""

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.cross_counts import cross_counts

STRONGEST = 0.9999
FARTHEST_THRESHOLD = 8
MOST_STEPS = 60
TOLERANCE = 1e-7
PAIRS_AT_ONCE = 2000


def polychoric(levels: Integers, report: OnProgress) -> Floats:
    """`levels` count from 0, with -1 for a gap. NaN for a pair whose shared rows do not vary in both."""
    size, width = levels.shape[1], int(levels.max()) + 2
    counts = cross_counts(levels + 1 + width * np.arange(size), size * width, report)
    tables = counts.reshape(size, width, size, width)[:, 1:, :, 1:]
    correlations, (firsts, seconds) = np.eye(size), np.triu_indices(size, 1)
    for part in spans(len(firsts), PAIRS_AT_ONCE):
        report(Progress(message("Estimating the correlations"), part.start, len(firsts)))
        first, second = firsts[part], seconds[part]
        correlations[first, second] = correlations[second, first] = _likeliest(tables[first, :, second])
    return correlations


def _likeliest(tables: Floats) -> Floats:
    """Fisher scoring on all the tables at once, with bisection wherever a step would leave its bracket."""
    margins = tables.sum(axis=2), tables.sum(axis=1)
    active = np.flatnonzero(np.minimum(*(np.count_nonzero(each, axis=1) for each in margins)) > 1)
    down, across = map(_thresholds, margins)
    found, (low, high) = np.full(len(tables), np.nan), np.outer([-STRONGEST, STRONGEST], np.ones(len(tables)))
    found[active] = 0
    for _ in range(MOST_STEPS):
        if not len(active):
            break
        now, counts = found[active], tables[active]
        chances, slopes = _cells(down[active, :, None], across[active, None], now[:, None, None])
        score = (counts * slopes / chances).sum(axis=(1, 2))
        information = counts.sum(axis=(1, 2)) * (slopes**2 / chances).sum(axis=(1, 2))
        low[active], high[active] = np.where(score >= 0, [now, high[active]], [low[active], now])
        onward = now + score / information.clip(1e-300)
        inside = (low[active] <= onward) & (onward <= high[active])
        found[active] = np.where(inside, onward, (low[active] + high[active]) / 2)
        active = active[np.abs(found[active] - now) > TOLERANCE]
    return found


def _thresholds(margins: Floats) -> Floats:
    from scipy.special import ndtri

    below = np.pad(margins, [(0, 0), (1, 0)]).cumsum(axis=1)
    cuts = ndtri(below / below[:, -1:].clip(1)).clip(-FARTHEST_THRESHOLD, FARTHEST_THRESHOLD)
    return np.where(cuts == 0, 1e-12, cuts)  # Owen's formula divides by them.


def _cells(h: Floats, k: Floats, rho: Floats) -> tuple[Floats, Floats]:
    """Each cell's probability (Owen, 1956), and its derivative in rho, which is made of densities."""
    from scipy.special import ndtr, owens_t

    root = np.sqrt(1 - rho**2)
    below = (ndtr(h) + ndtr(k) - (h * k < 0)) / 2
    below -= owens_t(h, (k - rho * h) / (h * root)) + owens_t(k, (h - rho * k) / (k * root))
    density = np.exp((2 * rho * h * k - h**2 - k**2) / (2 * root**2)) / (2 * np.pi * root)
    chances, slopes = (np.diff(np.diff(corners, axis=1), axis=2) for corners in (below, density))
    return chances.clip(1e-15), slopes
