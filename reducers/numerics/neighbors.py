"""The one neighbour search: exact in NumPy for small tables, compiled and approximate for large ones."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message
from eigenlens.core.result import Metric, OnProgress, Progress, ignore_progress
from eigenlens.core.table import Floats, Integers, Shared
from eigenlens.reducers.numerics.lengths import centre_and_unit, squared_lengths
from eigenlens.reducers.numerics.metrics import (
    ANGULAR,
    LOOKED_UP,
    METRICS,
    PAIR_BY_PAIR,
    block_of_distances,
    metric_points,
    paired_distances,
)

SEARCHING = message("Finding neighbours")
EXACT_ROWS = 3000
SPARE = 5
"""A search for this many more shows whether the last neighbour is tied."""
FEW = 30 + SPARE
"""A large table keeps two searches: the latest for up to this many neighbours, and the latest for more."""
BLOCK = 2**17
"""How many numbers a working array holds, so that it stays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Rows × k, nearest first; of equally near rows, the earlier. A row is never its own neighbour."""

    indices: Integers
    distances: Floats
    notes: tuple[Message, ...] = ()
    """Empty when the search was exact."""
    order: Integers | None = None
    """For a large table, all rows listed with near ones together. Work in this order stays in cache."""

    def first(self, k: int) -> Neighbors:
        return replace(self, indices=self.indices[:, :k], distances=self.distances[:, :k])


def nearest(
    values: Floats,
    k: int,
    *,
    metric: Metric = "euclidean",
    seed: int = 0,
    report: OnProgress = ignore_progress,
    shared: Shared | None = None,
) -> Neighbors:
    """Each row's `k` nearest others. The arrays are read-only, since `shared` keeps them for later calls."""
    _check(values, k, metric)
    shared, count = {} if shared is None else shared, len(values)
    exact = count <= EXACT_ROWS or metric in PAIR_BY_PAIR
    # The first few of an approximate search are not what a search for fewer finds. So that the answer
    # never depends on what is kept, a large table is searched for one of a few set numbers of neighbours.
    searched = k if exact else min(count - 1, _rounded_up(k))
    key, variant = ("neighbors", metric, not exact and searched > FEW), None if exact else (searched, seed)
    found: Neighbors | None
    kept_variant, found = shared.get(key, (None, None))
    if found is None or kept_variant != variant or found.indices.shape[1] < k:
        if exact:
            found = exact_neighbors(values, np.arange(count), k, metric=metric, report=report)
        else:
            from eigenlens.reducers.numerics.neighbor_cells import search

            found = search(metric_points(values, metric), searched, metric == "manhattan", seed, report)
            found = _in_metric(found, metric)
        found.indices.flags.writeable = found.distances.flags.writeable = False
        shared[key] = (variant, found)
    return found.first(k)


def exact_neighbors(
    values: Floats,
    rows: Integers,
    k: int,
    *,
    metric: Metric = "euclidean",
    report: OnProgress = ignore_progress,
    among: int | None = None,
) -> Neighbors:
    """The true neighbours of these `rows`, in float64: among all rows, or `among` the first so many."""
    _check(values, k, metric)
    points, rows = metric_points(values, metric), np.asarray(rows)
    search = _Measured(points, metric) if metric in ("manhattan", *PAIR_BY_PAIR) else _Euclidean(points)
    indices, distances = np.empty((len(rows), k), np.int32), np.empty((len(rows), k))
    for part in spans(len(rows), max(32, BLOCK // len(values))):
        report(Progress(SEARCHING, part.start, len(rows)))
        indices[part], distances[part] = search.nearest(rows[part], k, among)
    return _in_metric(Neighbors(indices, distances), metric)


def pair_distances(values: Floats, firsts: Integers, seconds: Integers, metric: Metric) -> Floats:
    """Between the two rows of each pair, in float64."""
    distances = np.empty(len(firsts))
    for part in spans(len(firsts), BLOCK // values.shape[1] + 1):
        if metric in PAIR_BY_PAIR:
            distances[part] = paired_distances(values, firsts[part], seconds[part], metric)
            continue
        gaps = np.abs(
            metric_points(values[firsts[part]], metric) - metric_points(values[seconds[part]], metric)
        )
        if metric == "manhattan":
            distances[part] = gaps.sum(axis=1)
        else:
            unit = 2.0 ** np.frexp(gaps.max())[1]  # so that no square overflows
            distances[part] = unit * np.sqrt(squared_lengths(gaps / unit))
    return distances**2 / 2 if metric in ANGULAR else distances


class _Euclidean:
    """‖a‖² + ‖b‖² − 2a·b is quick but rounds, so whatever it leaves in doubt is measured again directly."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        centre, self.unit = centre_and_unit(points)
        self.centred = points - centre
        self.centred /= self.unit
        self.norms = squared_lengths(self.centred)
        self.rounding = 8 * (points.shape[1] + 4) * np.finfo(float).eps

    def nearest(self, rows: Integers, k: int, among: int | None) -> tuple[Integers, Floats]:
        own = self.norms[rows, None]
        every = (-2 * self.centred[rows]) @ self.centred[:among].T
        every += self.norms[:among]
        indices, squares = _shortlist(every, rows, k, lambda kth: kth + 2 * self.rounding * (2 * own + kth))
        squares += own
        with np.errstate(invalid="ignore"):  # The shortlists are padded with infinity.
            error = self.rounding * (own + squares)
            doubtful, tied = squares < 1e8 * error, np.diff(squares) < error[:, :-1]
        doubtful[:, 1:] |= tied
        doubtful[:, :-1] |= tied
        queries, places = doubtful.nonzero()
        for part in spans(len(queries), BLOCK // self.points.shape[1] + 1):
            pairs = queries[part], places[part]
            gaps = (self.points[indices[pairs]] - self.points[rows[pairs[0]]]) / self.unit
            squares[pairs] = squared_lengths(gaps)
        indices, squares = _first(indices, squares, k)
        return indices, np.sqrt(squares) * self.unit


class _Measured:
    def __init__(self, points: Floats, metric: Metric) -> None:
        self.points, self.metric = points if metric in LOOKED_UP else np.ascontiguousarray(points), metric

    def nearest(self, rows: Integers, k: int, among: int | None) -> tuple[Integers, Floats]:
        every = np.ascontiguousarray(block_of_distances(self.points, rows, slice(among), self.metric))
        return _first(*_shortlist(every, rows, k, lambda kth: kth), k)


def _shortlist(
    distances: Floats, rows: Integers, k: int, reach: Callable[[Floats], Floats]
) -> tuple[Integers, Floats]:
    """At least the others within `reach` of each row's k-th distance, sorted and padded with infinity."""
    own = np.flatnonzero(rows < distances.shape[1])
    distances[own, rows[own]] = np.inf
    # The k-th of a thinned row is an upper bound, and far quicker to find.
    thinned = distances[:, :: math.isqrt(distances.shape[1] // k) // 8 + 1]
    within = np.flatnonzero(distances <= reach(np.partition(thinned, k - 1)[:, k - 1 : k]))
    queries, others = np.divmod(within, distances.shape[1])
    counts = np.bincount(queries)
    used = np.arange(counts.max()) < counts[:, None]
    indices, listed = np.zeros(used.shape, np.int32), np.full(used.shape, np.inf)
    indices[used], listed[used] = others, distances.ravel()[within]
    order = np.argsort(listed) + used.shape[1] * np.arange(len(rows))[:, None]
    return indices.take(order), listed.take(order)


def _first(indices: Integers, distances: Floats, k: int) -> tuple[Integers, Floats]:
    # Complex numbers sort by their real part and then their imaginary one; this is quicker than lexsort.
    pairs = np.sort(distances + 1j * indices, kind="stable")[:, :k]
    return pairs.imag.astype(np.int32), pairs.real


def _in_metric(found: Neighbors, metric: Metric) -> Neighbors:
    """1 − cos is half the squared distance between directions."""
    return replace(found, distances=found.distances**2 / 2) if metric in ANGULAR else found


def _rounded_up(k: int) -> int:
    return next((size for size in (15, 30, FEW, 55, 95, 155, 305) if size >= k), k)


def _check(values: Floats, k: int, metric: Metric) -> None:
    if not 0 < k < len(values) or metric not in METRICS:
        raise ValueError(f"Cannot find {k} {metric} neighbours among {len(values)} rows")
