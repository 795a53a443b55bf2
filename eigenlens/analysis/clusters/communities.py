"""Leiden's communities of a weighted graph, and the order in which they are joined into fewer."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.table import Floats, Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def communities_of(graph: csr_array, resolution: float) -> Integers:
    from graspologic_native import leiden_csr

    parts = graph.indptr.astype(np.int64), graph.indices.astype(np.int32), graph.data.astype(float)
    _, found = leiden_csr(*parts, graph.shape[0], resolution=resolution, iterations=2, seed=0)
    return np.array([found[node] for node in range(graph.shape[0])])


def joined(graph: csr_array, found: Integers, between: Floats) -> dict[int, Integers]:
    """By count, the cluster of each community. The two that a falling resolution would join first go first,
    as in Paris (Bonald et al., 2018), and of those that no edge joins, the nearest."""
    from scipy.sparse import coo_array

    edges, count = graph.tocoo(), len(between)
    links = coo_array(
        (edges.data.astype(float), (found[edges.row], found[edges.col])), between.shape
    ).toarray()
    volumes, between, left = links.sum(axis=1).clip(1e-30), between.copy(), np.arange(count)
    merged: dict[int, Integers] = {count: np.arange(count)}
    for fewer in range(count - 1, 0, -1):
        among = np.ix_(left, left)
        ties = links[among] / np.outer(volumes[left], volumes[left])
        ties = np.where(ties > 0, ties, -between[among].clip(0))
        ties[np.tril_indices(len(left))] = -np.inf
        kept, gone = divmod(int(ties.argmax()), len(left))
        one, other = left[kept], left[gone]
        links[one] = links[:, one] = links[one] + links[other]
        between[one] = between[:, one] = np.average(between[[one, other]], 0, volumes[[one, other]])
        volumes[one] += volumes[other]
        codes = np.where(merged[fewer + 1] == gone, kept, merged[fewer + 1])
        merged[fewer], left = codes - (codes > gone), np.delete(left, gone)
    return merged
