"""Neighbours in a large table. k-means splits the rows into cells, and each row searches its nearest cells.

A sample's true neighbours decide how many cells that is, and a second sample measures the outcome.
On 30,000 × 100 this is nine times as quick as scikit-learn's exact search.
"""

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import FARTHEST, centre_and_unit
from eigenlens.reducers.numerics.neighbor_scan import TOGETHER, Cells
from eigenlens.reducers.numerics.neighbors import SEARCHING, Neighbors
from eigenlens.reducers.numerics.threads import ThreadPool, in_spans

SAMPLE = 200
WANTED_RECALL = 0.97
AFFORDABLE_ROWS, AFFORDABLE_PAIRS = 8000, 2.5e9
"""Comparisons for each row, and in all. Past both, the search widens only while its finds are too far."""
TOLERABLE_EXCESS = 0.05
FULL_SCAN_WORK = 1e10
"""Work is pairs × (features + 10). Up to this much, a scan of all pairs is about as quick as cells."""
TASK_WORK = 1e9
TRAINING_ROWS_PER_CELL, TRAINING_ROUNDS = 24, 4


def search(values: Floats, k: int, manhattan: bool, seed: int, report: OnProgress) -> Neighbors:
    with ThreadPool(report) as pool:
        for precision in (np.float32, np.float64):
            points, unit = _rescaled(values, precision)
            indices, distances, order, notes = _Search(points, k, manhattan, seed, pool).run()
            distances = (distances if manhattan else np.sqrt(distances, out=distances)) * np.float64(unit)
            # Single precision cannot tell apart the rows of a tight cluster that lies far from the rest.
            if _agree(values, indices, distances, manhattan):
                break
    return Neighbors(indices, distances, notes, order)


class _Search:
    def __init__(self, points: Floats, k: int, manhattan: bool, seed: int, pool: ThreadPool) -> None:
        self.points, self.k, self.manhattan, self.pool = points, k, manhattan, pool
        self.random, self.pair_work = np.random.default_rng(seed), points.shape[1] + 10

    def run(self) -> tuple[Integers, Floats, Integers | None, tuple[Message, ...]]:
        count, everyone = len(self.points), np.arange(len(self.points))
        if count**2 * self.pair_work <= FULL_SCAN_WORK:
            return *self.find(Cells.plain(self.points, self.manhattan), everyone, self.k), None, ()
        centres, homes = self.partition()
        cells = Cells(self.points, homes, self.manhattan)
        tuning, checking = self.random.choice(count, (2, SAMPLE), replace=False)
        probes = self.probes_needed(cells, centres, homes, tuning)
        indices, distances = np.empty((count, self.k), np.int32), np.empty((count, self.k), np.float32)
        if probes is None:
            self.find(cells, cells.order, self.k, into=(indices, distances))
            return indices, distances, cells.order, ()
        self.find(cells, cells.order, self.k, (centres, probes), into=(indices, distances))
        recall, excess = self.score(distances[checking], self.find(cells, checking, self.k)[1])
        note = message(
            "Neighbours were found approximately. In a check of {rows} rows, {recall:.1%} were the true "
            "nearest {k}, and on average they were {excess:.1%} further away than those.",
            rows=SAMPLE,
            recall=recall,
            k=self.k,
            excess=excess,
        )
        return indices, distances, cells.order, (note,)

    def find(
        self,
        cells: Cells,
        rows: Integers,
        k: int,
        probing: tuple[Cells, int] | None = None,
        into: tuple[Integers, Floats] | None = None,
        own: bool = True,
    ) -> tuple[Integers, Floats]:
        """What is nearest to these rows: in their order, or at their own places in `into`."""
        indices, distances = into or (
            np.empty((len(rows), k), np.int32),
            np.empty((len(rows), k), np.float32),
        )

        def find_span(start: int, stop: int) -> None:
            span = rows[start:stop]
            queries, probes = self.points[span], None
            if probing:
                probes = probing[0].scan(queries, probing[1])[0]
            found, far = cells.scan(queries, k, probes, span if own else None)
            if len(short := np.flatnonzero(found[:, -1] < 0)):
                found[short], far[short] = cells.scan(queries[short], k, None, span[short])
            places = span if into else slice(start, stop)
            indices[places], distances[places] = found, far

        compared = len(cells.rows) * (probing[1] / len(cells.sizes) if probing else 1)
        size = min(TASK_WORK / (compared * self.pair_work), 1e5 / k, len(rows) / 2)
        self.pool.run(in_spans(find_span, len(rows), max(TOGETHER, int(size))), SEARCHING)
        return indices, distances

    def partition(self) -> tuple[Cells, Integers]:
        """The cells' centres, numbered so that near ones follow each other, and each row's cell."""
        count = len(self.points)
        wanted = int(min(count / 64, 2 * np.sqrt(count)))
        training = self.random.choice(count, wanted * TRAINING_ROWS_PER_CELL, replace=False)
        centres = self.points[training[:wanted]]
        for _ in range(TRAINING_ROUNDS):
            homes = self.homes(centres, training)
            sizes = np.bincount(homes)
            sizes, grouped = sizes[sizes > 0], self.points[training[np.argsort(homes, kind="stable")]]
            sums = np.add.reduceat(grouped, np.cumsum(sizes) - sizes)
            centres = (sums / sizes[:, None]).astype(centres.dtype)
        centres = centres[self.tour(centres)]
        homes = self.homes(centres, np.arange(count))
        used = np.bincount(homes, minlength=len(centres)) > 0
        return Cells.plain(centres[used], self.manhattan), (np.cumsum(used) - 1)[homes]

    def homes(self, centres: Floats, rows: Integers) -> Integers:
        return self.find(Cells.plain(centres, self.manhattan), rows, 1, own=False)[0][:, 0]

    def tour(self, centres: Floats) -> list[int]:
        """From each centre on to the nearest that is still unvisited, which keeps later work in the cache."""
        nearby = Cells.plain(centres, self.manhattan).scan(centres, min(len(centres), 32))[0].tolist()
        route, unvisited = [0], dict.fromkeys(range(1, len(centres)))
        while unvisited:
            route.append(
                next((each for each in nearby[route[-1]] if each in unvisited), next(iter(unvisited)))
            )
            del unvisited[route[-1]]
        return route

    def probes_needed(self, cells: Cells, centres: Cells, homes: Integers, sample: Integers) -> int | None:
        """How many cells each row should search; None where that is so many that it may as well be all."""
        true_rows, true_distances = self.find(cells, sample, self.k)
        rankings = self.find(centres, sample, len(cells.sizes), own=False)[0]
        ranks = np.take_along_axis(np.argsort(rankings, axis=1), homes[true_rows], axis=1)
        enough = int(np.quantile(ranks, WANTED_RECALL)) + 1
        reach = cells.sizes[rankings].mean(axis=0).cumsum()
        probes = int(np.searchsorted(reach, max(AFFORDABLE_ROWS, AFFORDABLE_PAIRS / len(homes)))) + 1
        while probes < enough:
            found = self.find(cells, sample, self.k, (centres, probes))[1]
            if self.score(found, true_distances)[1] <= TOLERABLE_EXCESS:
                break
            probes += probes // 2 + 1
        probes = min(probes, enough)
        return probes if reach[probes - 1] < len(homes) / 2 else None

    def score(self, found: Floats, true: Floats) -> tuple[float, float]:
        """The share of true neighbours, ties included, and how much further away the found ones are."""
        found_sum, true_sum = (
            (each if self.manhattan else np.sqrt(each)).sum(axis=1) for each in (found, true)
        )
        excess = found_sum[true_sum > 0] / true_sum[true_sum > 0] - 1
        return float((found <= true[:, -1:]).mean()), float(excess.sum() / max(1, len(excess)))


def _rescaled(values: Floats, precision: type[np.floating]) -> tuple[Floats, float]:
    centre, unit = centre_and_unit(values)
    points = np.empty(values.shape, precision)
    for part in spans(len(values), 2**16 // values.shape[1] + 1):
        points[part] = ((values[part] - centre) / unit).clip(-FARTHEST, FARTHEST)
    return points, unit


def _agree(values: Floats, indices: Integers, distances: Floats, manhattan: bool) -> bool:
    rows = np.arange(0, len(values), len(values) // 5000 + 1)
    true = np.linalg.norm(values[rows] - values[indices[rows, -1]], 1 if manhattan else 2, axis=1)
    return np.allclose(distances[rows, -1], true, rtol=1e-4, atol=0)
