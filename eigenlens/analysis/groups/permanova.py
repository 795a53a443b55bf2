"""PERMANOVA of one grouping, as vegan's adonis2 does it, by the distance that the method used."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice, permutations

import numpy as np
from numpy.typing import ArrayLike

from eigenlens.core.errors import InputError
from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.result import Metric, OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import centre_and_unit
from eigenlens.reducers.numerics.metrics import (
    ANGULAR,
    METRICS,
    PAIR_BY_PAIR,
    block_of_distances,
    metric_points,
)

SHUFFLES = 999
MOST_ROWS_PAIRED = 5000
MOST_ROWS_ENUMERATED = 7
"""So few rows are tried in every order, as vegan does."""
FEW_GROUPS = 6
TIE = 1.5e-8


@dataclass(frozen=True)
class Permanova:
    r2: float
    f: float
    p_value: float
    """NaN where no test was made."""
    groups: int
    rows: int
    shuffles: int


def permanova(
    values: Floats, metric: Metric, codes: Integers, seed: int | None, report: OnProgress
) -> Permanova:
    """Rows with the code −1 are left out. Without a `seed` nothing is shuffled, and there is no p-value."""
    rows = np.flatnonzero(codes >= 0)
    _, codes, sizes = np.unique(codes[rows], return_inverse=True, return_counts=True)
    if not 1 < len(sizes) < len(rows):
        raise InputError(message("PERMANOVA needs two groups or more, and a group with more than one row."))
    explained = _explained(values, rows, metric, sizes)
    r2, df = float(explained(codes[None])[0]), len(sizes) - 1
    f = r2 / df / ((1 - r2) / (len(rows) - len(sizes))) if abs(1 - r2) > 1e-12 else np.inf
    if seed is None:
        return Permanova(r2, f, np.nan, len(sizes), len(rows), 0)
    # Shuffled, R² averages df / (n − 1). By Markov's inequality p is then under the least that shuffles give.
    if metric == "euclidean" and df / (len(rows) - 1) <= r2 / (SHUFFLES + 1):
        return Permanova(r2, f, 1 / (SHUFFLES + 1), len(sizes), len(rows), SHUFFLES)
    orders, tried, reached = _shuffled(codes, seed), 0, 0
    while batch := list(islice(orders, 64 // len(sizes) + 1)):
        report(Progress(message("Shuffling the groups"), min(tried, SHUFFLES), SHUFFLES))
        tried, reached = (
            tried + len(batch),
            reached + int((explained(np.array(batch)) >= r2 - TIE * abs(r2)).sum()),
        )
    return Permanova(r2, f, (reached + 1) / (tried + 1), len(sizes), len(rows), tried)


def _shuffled(codes: Integers, seed: int) -> Iterator[ArrayLike]:
    if len(codes) <= MOST_ROWS_ENUMERATED:
        return islice(permutations(codes), 1, None)
    random = np.random.default_rng(seed)
    return (random.permutation(codes) for _ in range(SHUFFLES))


def _explained(
    values: Floats, rows: Integers, metric: Metric, sizes: Integers
) -> Callable[[Integers], Floats]:
    """From groupings × rows to the R² of each."""
    from scipy import sparse

    # Euclidean sums of squares follow from the groups' sums. Only a wide table is quicker pair by pair.
    paired = metric != "euclidean" or len(rows) < min(values.shape[1], MOST_ROWS_PAIRED)
    matrix = _squared_distances(values, rows, metric) if paired else _centred(values[rows])
    if not (total := matrix.sum() / len(rows) / 2 if paired else np.vdot(matrix, matrix)):
        raise InputError(message("These rows are all alike, so their groups cannot differ."))

    def explained(groupings: Integers) -> Floats:
        groups = groupings + len(sizes) * np.arange(len(groupings))[:, None]
        entries = np.ones(groups.size), groups.T.ravel(), np.arange(len(rows) + 1) * len(groups)
        members = sparse.csc_array(entries, shape=(len(groups) * len(sizes), len(rows)))
        sums = (members.toarray() if paired and len(sizes) <= FEW_GROUPS else members) @ matrix
        if paired:
            return np.asarray(
                1 - (sums[groups, np.arange(len(rows))] / sizes[groupings]).sum(axis=1) / 2 / total
            )
        return np.asarray(((sums**2).sum(axis=1).reshape(len(groups), -1) / sizes).sum(axis=1) / total)

    return explained


def _centred(values: Floats) -> Floats:
    centre, unit = centre_and_unit(values)
    points = np.divide(values - centre, unit, order="C")
    points -= points.mean(axis=0)
    return np.asarray(points)


def _squared_distances(values: Floats, rows: Integers, metric: Metric) -> Floats:
    from scipy.spatial.distance import pdist, squareform

    if len(rows) > MOST_ROWS_PAIRED:
        problem = message(
            "PERMANOVA by {metric} distance compares all pairs, so it takes up to {most:,} rows, and these "
            "are {rows:,}. Euclidean distance has no limit.",
            metric=METRICS[metric],
            most=MOST_ROWS_PAIRED,
            rows=len(rows),
        )
        raise InputError(problem)
    if metric in PAIR_BY_PAIR:
        return np.vstack(
            [block_of_distances(values, rows[at], rows, metric) ** 2 for at in spans(len(rows), 500)]
        )
    points = _centred(metric_points(values[rows], metric))
    if metric == "manhattan":
        return np.asarray(squareform(pdist(points, "cityblock") ** 2))
    products = points @ points.T
    squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    return np.asarray(squares**2 if metric in ANGULAR else squares)
