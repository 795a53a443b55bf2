"""The lengths of the shortest paths between all the nodes of a connected graph."""

from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.compiling import kernel
from eigenlens.reducers.numerics.threads import ThreadPool

SOURCES_AT_ONCE = 64


def paths_from(graph: csr_array, report: OnProgress, sources: Integers) -> Floats:
    """From a few scattered nodes only."""
    paths = np.empty((len(sources), graph.shape[0]))
    for part in spans(len(sources), 10):
        report(Progress(message("Finding the shortest paths"), part.start, len(sources)))
        paths[part] = dijkstra(graph, indices=sources[part])
    return paths


def shortest_paths(graph: csr_array, report: OnProgress) -> Floats:
    """By Bellman and Ford's method from many sources at once: with SciPy's Dijkstra, Isomap takes 2.5
    times as long."""
    size = graph.shape[0]
    edges = (graph.indptr.astype(np.int64), graph.indices.astype(np.int64), graph.data)
    paths, waiting, tasks = np.empty((size, size)), np.ones(size, bool), []

    def measure(sources: Integers, outwards: Integers) -> None:
        lengths = np.full((size, len(sources)), np.inf)
        lengths[sources, np.arange(len(sources))] = 0
        _shorten(*edges, outwards, lengths, np.ones(size, bool))
        paths[sources] = lengths.T

    while waiting.any():
        # Sources that lie together reach the nodes in much the same order, so a few sweeps settle them all.
        outwards = np.argsort(dijkstra(graph, indices=waiting.argmax()))
        sources = outwards[waiting[outwards]][:SOURCES_AT_ONCE]
        waiting[sources] = False
        tasks.append(partial(measure, sources, outwards))
    with ThreadPool(report) as pool:
        pool.run(tasks, message("Finding the shortest paths"))
    return paths


@kernel
def _shorten(
    starts: Integers,
    others: Integers,
    weights: Floats,
    order: Integers,
    lengths: Floats,
    stale: NDArray[np.bool_],
) -> None:
    """Sweeps to and fro until nothing changes. A node is stale once a neighbour's paths have shortened."""
    size, sources = lengths.shape
    best, forwards, unsettled = np.empty(sources), True, True
    while unsettled:
        unsettled = False
        for step in range(size):
            node = order[step if forwards else size - 1 - step]
            if not stale[node]:
                continue
            stale[node], shortened = False, 0
            for source in range(sources):
                best[source] = lengths[node, source]
            for edge in range(starts[node], starts[node + 1]):
                other, weight = others[edge], weights[edge]
                for source in range(sources):
                    best[source] = min(best[source], lengths[other, source] + weight)
            for source in range(sources):
                shortened += best[source] < lengths[node, source]
                lengths[node, source] = best[source]
            if shortened:
                unsettled = True
                for edge in range(starts[node], starts[node + 1]):
                    stale[others[edge]] = True
        forwards = not forwards
