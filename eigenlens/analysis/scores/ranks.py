"""Distances between rows, and their ranks, in memory that does not grow with the square of the rows."""

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.result import Metric, OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import FARTHEST, centre_and_unit, squared_lengths
from eigenlens.reducers.numerics.metrics import (
    ANGULAR,
    OF_ABUNDANCES,
    PAIR_BY_PAIR,
    block_of_distances,
    metric_points,
)
from eigenlens.reducers.numerics.neighbors import (
    BLOCK,
    SEARCHING,
    Neighbors,
    exact_neighbors,
    pair_distances,
)

FEW_FEATURES = 8
FEW_ROWS = 300
MOST_ROWS_UNCOMPILED = 10_000
CELLS_PER_SCAN = 2**20


class Space:
    """The rows of a table or of a picture. Distances are float32, in multiples of `unit`.

    For the cosine they are those between directions, which rank alike; `in_metric` gives its own.
    """

    def __init__(self, values: Floats, metric: Metric = "euclidean") -> None:
        self.values, self.metric = values, metric
        self._centre, self.unit = centre_and_unit(
            metric_points(values[:: len(values) // 1000 + 1], metric) if metric in ANGULAR else values
        )
        self.unit = 1.0 if metric in OF_ABUNDANCES else self.unit
        self._by_products = metric not in ("manhattan", *PAIR_BY_PAIR) and values.shape[1] > FEW_FEATURES
        # Less than this is rounding, so all such distances are equal.
        self._least = 1e-7 * values.shape[1] ** 0.5 if self._by_products else 1e-12

    def points(self, rows: Integers | slice) -> Floats:
        placed = metric_points(self.values[rows], self.metric)
        return np.asarray((placed - self._centre) / self.unit).clip(-FARTHEST, FARTHEST)

    def in_metric(self, distances: Floats) -> Floats:
        """In the metric's own units."""
        true = distances.astype(float) * self.unit
        return np.asarray(true**2 / 2 if self.metric in ANGULAR else true)

    def across(self, rows: Integers, others: Integers) -> Floats:
        """The distance from each of `rows` to each of `others`."""
        from scipy.spatial.distance import cdist

        if self.metric in PAIR_BY_PAIR:
            return self._single(block_of_distances(self.values, rows, others, self.metric))
        points, targets = self.points(rows), self.points(others)
        norms = squared_lengths(targets)
        distances = np.empty((len(rows), len(others)), np.float32)
        for part in spans(len(rows), max(64, BLOCK // len(others))):
            if self._by_products:
                squares = (-2 * points[part]) @ targets.T
                squares += norms
                squares += squared_lengths(points[part])[:, None]
            elif self.metric == "manhattan":
                squares = np.minimum(cdist(points[part], targets, "cityblock"), FARTHEST) ** 2
            else:
                squares = cdist(points[part], targets, "sqeuclidean")
            block = distances[part]
            block[:] = squares
            np.sqrt(np.maximum(block, np.float32(self._least**2), out=block), out=block)
        return distances

    def between(self, firsts: Integers, seconds: Integers) -> Floats:
        """The distance between the two rows of each pair."""
        if len(self.values) <= FEW_ROWS:
            # However wide the table, one matrix product is then quicker than gathering the pairs.
            everyone = np.arange(len(self.values))
            return self.across(everyone, everyone)[firsts, seconds]
        distances = pair_distances(self.values, firsts, seconds, self.metric)
        return self._single(np.sqrt(2 * distances) if self.metric in ANGULAR else distances)

    def _single(self, distances: Floats) -> Floats:
        squares = np.square((distances / self.unit).clip(self._least, FARTHEST))
        return np.asarray(np.sqrt(squares.astype(np.float32, order="C")))

    def neighbors(self, rows: Integers, k: int, report: OnProgress) -> Neighbors:
        """The `k` nearest of these rows, searched among all rows, with distances in the metric's units."""
        count, manhattan = len(self.values), self.metric == "manhattan"
        if count <= MOST_ROWS_UNCOMPILED or self.metric in PAIR_BY_PAIR:
            return exact_neighbors(self.values, rows, k, metric=self.metric, report=report)
        from eigenlens.reducers.numerics.neighbor_scan import Cells

        queries = np.ascontiguousarray(self.points(rows), np.float32)
        indices, sizes = np.empty((len(rows), 0), int), np.empty((len(rows), 0), np.float32)
        # A stretch at a time: the table is never copied whole, and the search can be cancelled.
        for part in spans(count, max(1024, CELLS_PER_SCAN // max(8, queries.shape[1]))):
            report(Progress(SEARCHING, part.start, count))
            cells = Cells.plain(self.points(part).astype(np.float32), manhattan)
            found, near = cells.scan(queries, k, skipped=rows - part.start)
            indices = np.hstack([indices, found + part.start])
            sizes = np.hstack([sizes, np.where(found < 0, np.inf, near)])
            best = np.argsort(sizes, kind="stable")[:, :k]
            indices, sizes = (np.take_along_axis(each, best, 1) for each in (indices, sizes))
        return Neighbors(indices, self.in_metric(sizes if manhattan else np.sqrt(sizes)))


def count_below(ordered: Floats, rows: Integers, limits: Floats) -> Floats:
    """For each limit, how many values in its row of `ordered` lie below it. An equal value counts as half."""
    both, width = np.stack([limits, np.nextafter(limits, np.float32(np.inf))]), ordered.shape[1]
    # A binary search of all rows at once, which np.searchsorted cannot do.
    below = np.zeros(both.shape, np.intp)
    while width > 1:
        half = width // 2
        below += half * (ordered[rows, below + (half - 1)] < both)
        width -= half
    return np.asarray((below + (ordered[rows, below] < both)).mean(axis=0))


def pair_ranks(square: Floats) -> Floats:
    """The ranks of the distances above the diagonal, centred on zero. Ties share their mean rank."""
    pairs = np.concatenate([row[at + 1 :] for at, row in enumerate(square)])
    # A distance's bits above its place make a key that sorts several times faster than argsort works.
    keys = np.empty((len(pairs), 2), "<u4")
    keys[:, 0], keys[:, 1] = np.arange(len(pairs), dtype=np.uint32), pairs.view(np.uint32)
    keys.view("<u8").ravel().sort()
    edges = np.flatnonzero(np.r_[True, keys[1:, 1] != keys[:-1, 1], True]).astype(np.int32)
    pairs[keys[:, 0]] = np.repeat((edges[1:] + edges[:-1] - len(pairs)).astype(np.float32), np.diff(edges))
    return pairs
