"""Places new rows in a finished picture of t-SNE or UMAP, each by itself, among its nearest fitted rows."""

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.umap.fuzzy_graph import memberships
from eigenlens.reducers.numerics.neighbors import Neighbors
from eigenlens.reducers.numerics.ties import TIE

NEIGHBORS = 15
STEPS = 30
BLOCK = 2**20


def place(near: Neighbors, picture: Floats) -> Floats:
    """Where Σⱼ vⱼ log(1 + ‖y − yⱼ‖²) is least: the pull of its neighbours, with UMAP's weights v.

    Unlike their mean, that is never in the gap between two clusters. A copy of a fitted row lands on it.
    """
    (count, k), placed = near.indices.shape, picture[near.indices[:, 0]]
    for part in spans(count, BLOCK // (k * k * picture.shape[1]) + 1):
        rows = part.start + np.flatnonzero(near.distances[part, 0] > TIE * near.distances[part, -1])
        if len(rows):
            weights = memberships(near.distances[rows], np.ones((len(rows), k), bool), k + 1)
            placed[rows] = _settle(picture[near.indices[rows]], weights)
    return placed


def _settle(anchors: Floats, weights: Floats) -> Floats:
    """From the best of the anchors, by reweighted means, each of which lowers the cost."""
    costs = np.log1p(((anchors[:, :, None] - anchors[:, None]) ** 2).sum(axis=3)) @ weights[..., None]
    points: Floats = np.take_along_axis(anchors, costs.argmin(axis=1)[:, None], axis=1)
    for _ in range(STEPS):
        pulls = (weights / (1 + ((points - anchors) ** 2).sum(axis=2)))[:, None]
        points = pulls @ anchors / pulls.sum(axis=2, keepdims=True)
    return points[:, 0]
