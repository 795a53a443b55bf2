"""The distances that MDS fits: between all the rows, or from a few to all."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.result import Metric, OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import squared_lengths
from eigenlens.reducers.numerics.metrics import (
    ANGULAR,
    OF_ABUNDANCES,
    PAIR_BY_PAIR,
    block_of_distances,
    distances_across,
    metric_points,
)

FEW_ROWS, FEW_FEATURES = 400, 50


def all_distances(values: Floats, metric: Metric) -> Floats:
    """In the order of `pdist`."""
    from scipy.spatial.distance import pdist, squareform

    if metric in PAIR_BY_PAIR:
        square = distances_across(values, values, metric) if metric in OF_ABUNDANCES else values
        return _apart(squareform(square, checks=False), metric)
    if metric == "manhattan":
        return np.asarray(pdist(values, "cityblock"))
    points = metric_points(values, metric)
    if len(points) <= FEW_ROWS or points.shape[1] <= FEW_FEATURES:
        squares = pdist(points, "sqeuclidean")
    else:
        points = points - points.mean(axis=0)
        squares = squareform(_squares(points, points), checks=False)
    # Unlike 1 − cos, this form keeps its digits at small angles, and allows a row of zeros.
    return _apart(squares / 2 if metric in ANGULAR else np.sqrt(squares, out=squares), metric)


def distances_from(values: Floats, metric: Metric, report: OnProgress, rows: Integers) -> Floats:
    """By any metric but the Euclidean, whose classical scaling needs none."""
    if metric in ANGULAR:
        points = metric_points(values, metric)
        points -= points.mean(axis=0)
        return _apart(_squares(points[rows], points) / 2, metric)
    distances, values = np.empty((len(rows), len(values))), np.ascontiguousarray(values)
    for part in spans(len(rows), 20):
        report(Progress(message("Measuring the distances"), part.start, len(rows)))
        distances[part] = block_of_distances(values, rows[part], slice(None), metric)
    return _apart(distances, metric)


def _squares(some: Floats, others: Floats) -> Floats:
    """Squared distances between centred points, through one matrix product."""
    squares = some @ others.T
    squares *= -2
    squares += squared_lengths(some)[:, None]
    squares += squared_lengths(others)
    # Copies of a row must stay at zero, and tied.
    for row, length in zip(squares, squared_lengths(some), strict=True):
        row[row < 1e-13 * length] = 0
    return np.asarray(squares)


def _apart(distances: Floats, metric: Metric) -> Floats:
    if metric in OF_ABUNDANCES and not distances.any():
        raise InputError(message("All rows are alike by this distance. Try Euclidean."), "metric")
    if metric in ANGULAR and distances.max() < 1e-28:
        problem = message("All rows point the same way, so their cosine distances are 0. Try Euclidean.")
        raise InputError(problem, "metric")
    return distances
