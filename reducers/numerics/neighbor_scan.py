"""The compiled core of the neighbour search: rows packed into cells, and a scan of chosen cells."""

from typing import Any

import numpy as np

from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.compiling import kernel, subroutine
from eigenlens.reducers.numerics.simd import LANES, at_most, filled, first_lane, load, padded, store

TOGETHER = 3
"""This many queries share each load of a cell's rows."""
FIRST_PROBES = 3
"""Each query's nearest cells go first. They set a limit that few later rows pass."""
NOBODY = np.iinfo(np.int64).max

Packed = tuple[Floats, Integers, Integers, bool]
Visits = tuple[Floats, Integers, Integers, Integers]
Found = tuple[Integers, Integers, Floats]


class Cells:
    """Rows grouped by cell, in blocks of features × `LANES` that are padded with NaN."""

    def __init__(self, points: Floats, homes: Integers, manhattan: bool) -> None:
        self.manhattan = manhattan
        self.order, self.sizes = np.argsort(homes, kind="stable"), np.bincount(homes)
        self.starts = np.concatenate([[0], np.cumsum(padded(self.sizes))])
        places = np.arange(len(points)) + np.repeat(
            self.starts[:-1] - np.cumsum(self.sizes) + self.sizes, self.sizes
        )
        self.rows = np.full(self.starts[-1], -1)
        self.rows[places] = self.order
        self.blocks = np.full((len(self.rows) // LANES, points.shape[1], LANES), np.nan, points.dtype)
        self.blocks[places // LANES, :, places % LANES] = points[self.order]

    @classmethod
    def plain(cls, points: Floats, manhattan: bool) -> "Cells":
        """Cells of consecutive rows, for a scan of them all."""
        return cls(points, np.arange(len(points)) // 256, manhattan)

    def scan(
        self, queries: Floats, k: int, probes: Integers | None = None, skipped: Integers | None = None
    ) -> tuple[Integers, Floats]:
        """Each query's k nearest rows in the cells that it probes (or in all), but for its `skipped` row.

        Euclidean distances are squared. Where the cells hold too few rows, the rest are −1.
        """
        count, cells = len(queries), len(self.sizes)
        if probes is None:
            askers, asked = np.tile(np.arange(count), cells), np.repeat(np.arange(cells), count)
        else:
            turns = probes + cells * (np.arange(probes.shape[1]) >= FIRST_PROBES)
            visits = np.argsort(turns.astype(np.min_scalar_type(2 * cells)), axis=None, kind="stable")
            askers, asked = visits // probes.shape[1], probes.ravel()[visits].astype(np.int64)
        # A key holds a distance's bits above a row's number, so keys sort by distance and then by row.
        keys = np.full((count, 2 * k + LANES), NOBODY)
        skipped = np.full(count, -1) if skipped is None else skipped.astype(np.int64)
        found = (keys, np.zeros(count, np.int64), np.full(count, np.inf, np.float32))
        scratch = np.empty((TOGETHER, LANES), queries.dtype)
        packed = (self.blocks, self.rows, self.starts, self.manhattan)
        _scan(packed, (queries, skipped, askers, asked), k, found, scratch)
        nearest = np.sort(keys[:, :k], axis=1)
        return nearest.astype(np.int32), (nearest >> 32).astype(np.int32).view(np.float32)


@kernel
def _scan(cells: Packed, visits: Visits, k: int, found: Found, scratch: Floats) -> None:
    """Query `askers[v]` visits cell `asked[v]`. It collects the rows within its limit, and whenever it has
    2k of them keeps the nearest k and lowers the limit."""
    asked, begin, end = visits[3], 0, 0
    while begin < len(asked):
        while end < min(begin + TOGETHER, len(asked)) and asked[end] == asked[begin]:
            end += 1
        _visit_together(cells, visits, begin, end, k, found, scratch)
        begin = end
    keys, counts, _ = found
    for query in range(len(keys)):
        keys[query, counts[query]] = NOBODY
        _keep_smallest(keys, query, max(k, counts[query]), k)


@subroutine
def _visit_together(
    cells: Packed, visits: Visits, begin: int, end: int, k: int, found: Found, scratch: Floats
) -> None:
    blocks, rows, starts, manhattan = cells
    queries, skipped, askers, asked = visits
    keys, counts, limits = found
    group = (askers[begin], askers[min(begin + 1, end - 1)], askers[end - 1])
    for first in range(starts[asked[begin]], starts[asked[begin] + 1], LANES):
        # Constants here give each metric a loop of its own, with no branches inside.
        if manhattan:
            distances = _measure(queries, group, blocks, first // LANES, True)
        else:
            distances = _measure(queries, group, blocks, first // LANES, False)
        any_passed = 0
        for member in range(TOGETHER):
            any_passed |= at_most(distances[member], limits[group[member]])
            store(scratch, member * LANES, distances[member])
        if not any_passed:
            continue
        if max(limits[group[0]], limits[group[1]], limits[group[2]]) == 0:
            break  # They have their fill of duplicates, and nothing is nearer.
        for member in range(end - begin):
            query = askers[begin + member]
            passed, count = at_most(load(scratch, member * LANES), limits[query]), counts[query]
            while passed:
                lane = first_lane(passed)
                passed &= passed - 1
                distance, row = scratch[member, lane], rows[first + lane]
                keys[query, count] = np.int64(np.float32(distance).view(np.int32)) << 32 | row
                count += row != skipped[query]
            if count >= 2 * k:
                limits[query] = np.int32(_keep_smallest(keys, query, count, k) >> 32).view(np.float32)
                count = k
            counts[query] = count


@subroutine
def _measure(
    queries: Floats, group: tuple[int, int, int], blocks: Floats, block: int, manhattan: bool
) -> Any:
    """From differences, which unlike ‖a‖² + ‖b‖² − 2a·b lose nothing to cancellation."""
    features = queries.shape[1]
    first = second = third = filled(queries.dtype.type(0))
    for feature in range(features):
        others = load(blocks, (block * features + feature) * LANES)
        first += _size(others - queries[np.uintp(group[0]), feature], manhattan)
        second += _size(others - queries[np.uintp(group[1]), feature], manhattan)
        third += _size(others - queries[np.uintp(group[2]), feature], manhattan)
    return first, second, third


@subroutine
def _size(gaps: Any, manhattan: bool) -> Any:
    return abs(gaps) if manhattan else gaps * gaps


@subroutine
def _keep_smallest(keys: Integers, query: int, count: int, k: int) -> int:
    """Quickselect: moves the k smallest of a query's keys to the front, and gives the largest of those."""
    low, high = 0, count - 1
    while low < high:
        middle = (low + high) // 2
        pivot, keys[query, middle] = keys[query, middle], keys[query, high]
        split = low
        for j in range(low, high):
            # Swapping every time is quicker than a branch that goes either way.
            key = keys[query, np.uintp(j)]
            keys[query, np.uintp(j)], keys[query, np.uintp(split)] = keys[query, np.uintp(split)], key
            split += key < pivot
        keys[query, high], keys[query, split] = keys[query, split], pivot
        low, high = (split + 1 if split <= k - 1 else low), (split - 1 if split >= k - 1 else high)
    return int(keys[query, k - 1])
