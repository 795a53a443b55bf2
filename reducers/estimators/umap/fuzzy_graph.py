"""From each row's neighbours to UMAP's weighted graph."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from eigenlens.core.memory import spans
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.ties import TIE, Neighborhoods

NARROWEST = 1e-3
"""The least σ, as a share of the row's mean distance."""
MOST_STEPS, TOLERANCE = 50, 1e-5
BLOCK = 2**15


def fuzzy_graph(near: Neighborhoods, neighbors: int) -> csr_array:
    """An edge weighs u + v − uv, where u and v are what its two ends give it."""
    weights = np.empty(near.inside.shape, np.float32)
    for part in spans(len(weights), BLOCK // len(weights[0]) + 1):
        weights[part] = memberships(near.listed.distances[part], near.inside[part], neighbors)
    one_way = near.matrix(weights)
    back = one_way.T.tocsr()
    return one_way + back - one_way * back


def memberships(distances: Floats, inside: NDArray[np.bool_], neighbors: int) -> Floats:
    """exp(−(d − ρ)/σ) for those `inside`. ρ is the least distance, and σ makes the sum log₂ `neighbors`."""
    means = np.mean(distances, axis=1, keepdims=True, where=inside, dtype=float)
    excess = inside * (distances - distances[:, :1]) / np.where(means > 0, means, 1)
    excess[excess < TIE] = 0
    rates = np.zeros_like(means)
    # The logarithm of the sum is convex in 1/σ, so Newton's steps from zero never overshoot.
    for _ in range(MOST_STEPS):
        weights: Floats = inside * np.exp(-rates * excess)
        sums = weights.sum(axis=1, keepdims=True)
        slopes = np.vecdot(weights, excess)[:, None] / sums
        steps = np.minimum(np.log(sums / np.log2(neighbors)) / (slopes + 1e-30), 1 / NARROWEST - rates)
        if (steps * slopes).max() < TOLERANCE:
            break
        rates += steps.clip(0)
    return weights
