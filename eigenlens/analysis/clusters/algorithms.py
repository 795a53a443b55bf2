"""Leiden, k-means, Ward and HDBSCAN, on the prepared rows and by the method's distance."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from eigenlens.analysis.clusters.communities import communities_of, joined
from eigenlens.analysis.clusters.options import ALGORITHM, COUNT, SMALLEST, Clustering
from eigenlens.analysis.clusters.separation import FEWEST_ROWS, Sample, Separation
from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Problem
from eigenlens.core.result import Progress, metric_of
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.numerics.copies import copies_in
from eigenlens.reducers.numerics.metrics import ANGULAR, LOOKED_UP, METRICS
from eigenlens.reducers.numerics.neighbors import EXACT_ROWS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Kept = TypeVar("Kept")

FINDING = message("Finding clusters")
MOST_ROWS_FOR_WARD_UNASKED = 500
MOST_ROWS_PAIRED, MOST_ROWS_FOR_HDBSCAN = 10_000, 20_000
MOST_PICKED = 15
NEIGHBORS = 15
"""The row itself among them, as in UMAP, whose search and graph these are."""
PRINCIPAL_COORDINATES = 50
BETTER = 0.005
"""Each further cluster must raise the silhouette by this much."""
CLEARLY_BETTER, SOUND = 0.1, 0.25
"""Leiden's communities are joined unasked only if that raises the silhouette by one, and past the other."""


@dataclass(frozen=True, eq=False)
class Clusters:
    codes: Integers
    """Each prepared row's cluster, from 0 for the largest, or -1 for none."""
    used: Clustering
    """With nothing left to pick."""
    communities: int = 0
    """How many Leiden found, before any were merged."""
    tree: Floats | None = None
    """Ward's, as SciPy's linkage matrix."""
    notes: tuple[Message, ...] = ()

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1


class Rows:
    """What is clustered. The problem's only setting is its metric."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.metric = problem, metric_of(problem.settings)
        self.space = Space(problem.data.values, self.metric)

    def __len__(self) -> int:
        return len(self.space.values)

    def take(self, rows: Integers) -> "Rows":
        data, values = self.problem.data, self.space.values[rows]
        values = values[:, rows] if self.metric in LOOKED_UP else values
        part = Prepared(values=values, rows=data.rows[rows], features=data.features, steps=data.steps)
        return Rows(replace(self.problem, data=part))

    def kept(self, key: object, work: Callable[[], Kept]) -> Kept:
        """So that another count needs only what differs."""
        self.problem.report(Progress(FINDING))
        return self.problem.data.once((ALGORITHM.name, self.metric, key), work)

    @property
    def has_coordinates(self) -> bool:
        return self.metric in ("euclidean", *ANGULAR)

    @cached_property
    def sample(self) -> Sample:
        return Sample(self.space)

    def separation(self, codes: Integers) -> Separation:
        return Separation(self.sample, codes[self.sample.rows], int(codes.max()) + 1)

    def distances(self, algorithm: str) -> Floats:
        self.refuse_more(MOST_ROWS_PAIRED, algorithm)
        require_memory(17 * len(self) ** 2, message("Try Leiden."))
        distances = self.space.across(everyone := np.arange(len(self)), everyone)
        np.fill_diagonal(distances, 0)
        return distances

    def refuse_more(self, most: int, algorithm: str) -> None:
        if len(self) > most:
            problem = message(
                "{algorithm} compares all pairs of rows here, so it takes up to {most:,}, and this table has "
                "{rows:,}. Try Leiden.",
                algorithm=ALGORITHM.options[algorithm],
                most=most,
                rows=len(self),
            )
            raise InputError(problem, ALGORITHM.name)


def cluster(rows: Rows, asked: Clustering) -> Clusters:
    different = len(copies_in(rows.problem.data))
    if (asked.count or 2) > different:
        problem = message("Only {rows:,} rows differ, too few for {count:,} clusters.")
        raise InputError(problem.given(rows=different, count=asked.count or 2), COUNT.name)
    if asked.algorithm == "auto":
        # A graph of a few different rows says little, however often each occurs.
        large = "leiden" if different > MOST_ROWS_FOR_WARD_UNASKED else "kmeans"
        asked = replace(asked, algorithm="ward" if len(rows) <= MOST_ROWS_FOR_WARD_UNASKED else large)
    found = ALGORITHMS[asked.algorithm](rows, asked)
    return replace(found, codes=by_size(found.codes))


def by_size(codes: Integers) -> Integers:
    """Numbered from the largest cluster. Of two that are equal, the one with the earlier row goes first."""
    labels, firsts, sizes = np.unique(codes[codes >= 0], return_index=True, return_counts=True)
    numbers = np.full(codes.max() + 2, -1, np.int32)
    numbers[labels[np.lexsort((firsts, -sizes))]] = np.arange(len(labels))
    return numbers[codes]


def _counts(rows: Rows) -> range:
    most = min(MOST_PICKED, len(copies_in(rows.problem.data)), len(rows) // 3)
    return range(2, max(2, most) + 1)


def _pick(rows: Rows, counts: Iterable[int], cut: Callable[[int], Integers]) -> tuple[int, float]:
    """The count with the best silhouette, and that. A larger count wins if gaps part all its clusters."""
    chosen, best, most = 2, -np.inf, 1
    for count in counts:
        rows.problem.report(Progress(FINDING))
        apart = Separation(rows.sample, cut(count), count)
        # One far row makes a fine silhouette by itself, and would hide the groups among the rest.
        sizable = int((apart.sizes >= FEWEST_ROWS).sum())
        if apart.silhouette > best + BETTER * (count - chosen):
            chosen, best, most = count, apart.silhouette, max(1, sizable)
        elif sizable > most and all(apart.gap(*pair) for pair in apart.pairs()):
            chosen, most = count, sizable
    return chosen, best


def _ward(rows: Rows, asked: Clustering) -> Clusters:
    from scipy.cluster.hierarchy import fcluster, linkage
    from scipy.spatial.distance import squareform

    tree = rows.kept("ward", lambda: linkage(squareform(rows.distances("ward"), checks=False), "ward"))
    # Cut by the order of the merges, since their heights may tie.
    ranked = np.column_stack([tree[:, :2], np.arange(1, len(rows)), tree[:, 3]])

    def cut(count: int) -> Integers:
        return np.asarray(fcluster(ranked, len(rows) - count + 0.5, "distance") - 1)

    count = asked.count or _pick(rows, _counts(rows), lambda count: cut(count)[rows.sample.rows])[0]
    return Clusters(cut(count), replace(asked, count=count), tree=tree * [1, 1, rows.space.unit, 1])


def _kmeans(rows: Rows, asked: Clustering) -> Clusters:
    from sklearn.cluster import KMeans
    from threadpoolctl import threadpool_limits

    from eigenlens.reducers.numerics.classical_scaling import classical_scaling

    def scaled() -> Floats:
        distances = rows.distances("kmeans").astype(float)
        return classical_scaling(distances, PRINCIPAL_COORDINATES, rows.problem.report)[1]

    def cut(points: Floats, count: int, starts: int) -> Integers:
        return np.asarray(KMeans(count, n_init=starts, random_state=0, tol=1e-5).fit_predict(points))

    points = rows.space.points(slice(None)) if rows.has_coordinates else rows.kept("scaled", scaled)
    with threadpool_limits(1, "openmp"):  # The order in which threads add up would change the last digits.
        if not (count := asked.count):
            some = points[rows.sample.rows]
            counts = _counts(rows)[: max(1, len(np.unique(some, axis=0)) - 1)]
            count = _pick(rows, counts, lambda count: cut(some, count, 3))[0]
        codes = cut(points, count, 10)
    note = message(
        "k-means needs coordinates, so it was given {count} principal coordinates of the {metric} distances.",
        count=points.shape[1],
        metric=METRICS[rows.metric],
    )
    return Clusters(codes, replace(asked, count=count), notes=() if rows.has_coordinates else (note,))


def _hdbscan(rows: Rows, asked: Clustering) -> Clusters:
    from sklearn.cluster import HDBSCAN

    rows.refuse_more(MOST_ROWS_FOR_HDBSCAN, "hdbscan")
    smallest = asked.smallest or min(max(5, round(len(rows) ** 0.5 / 2)), max(2, len(rows) // 4))
    if smallest > len(rows):
        problem = message("The smallest cluster cannot have more than the {rows:,} rows.", rows=len(rows))
        raise InputError(problem, SMALLEST.name)
    if rows.has_coordinates and len(rows) > EXACT_ROWS:
        metric, given = "euclidean", rows.space.points(slice(None))
    else:
        metric, given = "precomputed", rows.distances("hdbscan").astype(float)
        np.minimum(given, given.T, out=given)  # Rounding leaves it a little short of symmetric.
    rows.problem.report(Progress(FINDING))
    codes = HDBSCAN(smallest, metric=metric, copy=False).fit_predict(given)
    return Clusters(codes, replace(asked, smallest=smallest))


def _leiden(rows: Rows, asked: Clustering) -> Clusters:
    nodes = Nodes.of(rows.problem)
    graph, notes = rows.kept("graph", lambda: _graph(nodes))
    resolution = asked.resolution or 1.0
    while True:
        found = rows.kept(("leiden", resolution), lambda: by_size(communities_of(graph, resolution)))  # noqa: B023
        if (communities := int(found.max()) + 1) >= (asked.count or 1):
            break
        resolution *= 2
    codes, count = found[nodes.copies.of_row], asked.count or communities
    picking = not (asked.count or asked.resolution) and communities > 2
    if picking or count < communities:
        apart = rows.separation(codes)
        merged = joined(graph, found, apart.between)
        if picking:
            counts = [*range(2, min(communities, 4 * MOST_PICKED) + 1)]
            if rows.problem.data.kind == "vectors":
                # A clump of boilerplate lies so far from other texts that all their topics would become one.
                counts = [each for each in counts if np.bincount(merged[each][codes]).max() < 0.9 * len(rows)]
            fewer, best = _pick(rows, counts, lambda count: merged[count][apart.codes])
            count = fewer if best > max(apart.silhouette + CLEARLY_BETTER, SOUND) else count
        codes = merged[count][codes]
    return Clusters(codes, replace(asked, count=count, resolution=resolution), communities, notes=notes)


def _graph(nodes: Nodes) -> tuple["csr_array", tuple[Message, ...]]:
    from eigenlens.reducers.estimators.umap.fuzzy_graph import fuzzy_graph
    from eigenlens.reducers.numerics.graph import weighted

    neighbors = min(NEIGHBORS, max(3, len(nodes) // 2))
    near = nodes.nearest_for_any_seed(neighbors - 1)
    return weighted(fuzzy_graph(near, neighbors), nodes.copies.masses).sorted_indices(), near.notes


ALGORITHMS: Mapping[str, Callable[[Rows, Clustering], Clusters]] = {
    "leiden": _leiden,
    "kmeans": _kmeans,
    "ward": _ward,
    "hdbscan": _hdbscan,
}
