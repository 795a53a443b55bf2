"""The distances between rows. Most are those of points in space; the rest are measured pair by pair."""

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Metric
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import cosine_points, ratio

METRICS: dict[str, Message] = {
    "euclidean": message("Euclidean"),
    "cosine": message("Cosine"),
    "manhattan": message("Manhattan"),
    "correlation": message("Correlation"),
    "braycurtis": message("Bray–Curtis"),
    "jaccard": message("Jaccard"),
    "precomputed": message("precomputed"),
    "chord": message("√(2 − 2r)"),
}
ANGULAR = ("cosine", "correlation")
"""Half the squared distance between directions."""
OF_ABUNDANCES = ("braycurtis", "jaccard")
LOOKED_UP = ("precomputed", "chord")
"""The values are a square matrix: of the distances, or of correlations."""
PAIR_BY_PAIR = (*OF_ABUNDANCES, *LOOKED_UP)


def metric_points(values: Floats, metric: Metric) -> Floats:
    values = np.asarray(values, np.float64)
    if metric == "correlation":
        values = np.where(np.ptp(values, axis=1)[:, None] > 0, values - values.mean(axis=1)[:, None], 0)
    return cosine_points(values) if metric in ANGULAR else values


def distances_across(rows: Floats, others: Floats, metric: Metric) -> Floats:
    """Manhattan, Bray–Curtis or Jaccard, from each of `rows` to each of `others`. Empty rows are alike."""
    from scipy.spatial.distance import cdist

    if metric == "manhattan":
        return np.asarray(cdist(rows, others, "cityblock"))
    if metric == "braycurtis":
        return ratio(cdist(rows, others, "cityblock"), rows.sum(axis=1)[:, None] + others.sum(axis=1))
    here, there = (rows > 0).astype(np.float32), (others > 0).astype(np.float32)
    both, each = (here @ there.T).astype(float), here.sum(axis=1)[:, None] + there.sum(axis=1)
    return ratio(each - 2 * both, each - both)


def block_of_distances(values: Floats, rows: Integers, others: Integers | slice, metric: Metric) -> Floats:
    """For the Manhattan distance, or one that is measured pair by pair."""
    if metric in LOOKED_UP:
        return _from_cells(values[rows][:, others], metric)
    return distances_across(values[rows], values[others], metric)


def paired_distances(values: Floats, firsts: Integers, seconds: Integers, metric: Metric) -> Floats:
    """Between the two rows of each pair, for a metric that is measured pair by pair."""
    if metric in LOOKED_UP:
        return _from_cells(values[firsts, seconds], metric)
    one, other = values[firsts], values[seconds]
    if metric == "braycurtis":
        return ratio(np.abs(one - other).sum(axis=1), one.sum(axis=1) + other.sum(axis=1))
    return ratio(((one > 0) ^ (other > 0)).sum(axis=1), ((one > 0) | (other > 0)).sum(axis=1))


def _from_cells(cells: Floats, metric: Metric) -> Floats:
    return np.sqrt(2 - 2 * cells) if metric == "chord" else cells
