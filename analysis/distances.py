"""Distances between rows, and their ranks, in memory that does not grow with the square of the rows."""

import numpy as np

from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.lengths import FARTHEST, centre_and_unit, squared_lengths
from eigenlens.reducers.common.memory import spans
from eigenlens.reducers.common.neighbors import BLOCK, SEARCHING, exact_neighbors

FEW_FEATURES = 8
FEW_ROWS = 300
MOST_ROWS_UNCOMPILED = 10_000
CELLS_PER_SCAN = 2**20


class Space:
    """The rows of a table or of a picture. Distances are float32, in multiples of `unit`."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        self._centre, self.unit = centre_and_unit(values)

    def points(self, rows: Integers | slice) -> Floats:
        return np.asarray((self.values[rows] - self._centre) / self.unit, np.float64).clip(
            -FARTHEST, FARTHEST
        )

    def across(self, rows: Integers, others: Integers) -> Floats:
        """The distance from each of `rows` to each of `others`."""
        from scipy.spatial.distance import cdist

        points, targets = self.points(rows), self.points(others)
        norms = squared_lengths(targets)
        distances = np.empty((len(rows), len(others)), np.float32)
        for part in spans(len(rows), max(64, BLOCK // len(others))):
            if points.shape[1] <= FEW_FEATURES:
                distances[part] = cdist(points[part], targets, "sqeuclidean")
            else:
                squares = (-2 * points[part]) @ targets.T
                squares += norms
                squares += squared_lengths(points[part])[:, None]
                distances[part] = np.maximum(squares, 0, out=squares)
        return np.sqrt(distances, out=distances)

    def to_each(self, rows: Integers, partners: Integers) -> Floats:
        """The distance from each of `rows` to those in its own row of `partners`."""
        if len(self.values) <= FEW_ROWS:
            # However wide the table, one matrix product is then quicker than gathering the pairs.
            everyone = np.arange(len(self.values))
            return self.across(everyone, everyone)[rows[:, None], partners]
        squares = np.empty(partners.shape, np.float32)
        for part in spans(len(rows), BLOCK // (partners.shape[1] * self.values.shape[1]) + 1):
            gaps = (self.values[partners[part]] - self.values[rows[part], None]) / self.unit
            squares[part] = np.einsum("ijk,ijk->ij", gaps, gaps).clip(max=FARTHEST**2)
        return np.sqrt(squares)

    def neighbors(self, rows: Integers, k: int, report: OnProgress) -> Integers:
        """The `k` nearest of these rows, searched among all rows."""
        count = len(self.values)
        if count <= MOST_ROWS_UNCOMPILED:
            return exact_neighbors(self.values, rows, k, report=report).indices
        from eigenlens.reducers.common.neighbor_scan import Cells

        queries = np.ascontiguousarray(self.points(rows), np.float32)
        indices, squares = np.empty((len(rows), 0), int), np.empty((len(rows), 0), np.float32)
        # A stretch at a time: the table is never copied whole, and the search can be cancelled.
        for part in spans(count, max(1024, CELLS_PER_SCAN // max(8, queries.shape[1]))):
            report(Progress(SEARCHING, part.start, count))
            cells = Cells.plain(self.points(part).astype(np.float32), manhattan=False)
            found, near = cells.scan(queries, k, skipped=rows - part.start)
            indices = np.hstack([indices, found + part.start])
            squares = np.hstack([squares, np.where(found < 0, np.inf, near)])
            best = np.argsort(squares, kind="stable")[:, :k]
            indices, squares = (np.take_along_axis(each, best, 1) for each in (indices, squares))
        return indices


def count_below(ordered: Floats, limits: Floats) -> Floats:
    """For each limit, how many values in its row of `ordered` lie below it. An equal value counts as half."""
    both = np.hstack([limits, np.nextafter(limits, np.float32(np.inf))])
    places = np.array([row.searchsorted(own) for row, own in zip(ordered, both, strict=True)])
    return np.asarray(places.reshape(len(limits), 2, -1).mean(axis=1))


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
