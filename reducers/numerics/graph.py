"""Neighbour graphs: their edges and connected pieces."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.table import Floats, Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def undirected(one_way: csr_array, mutual: bool = False) -> csr_array:
    """An edge joins two rows if either is a neighbour of the other, or, if `mutual`, both are."""
    return one_way.minimum(one_way.T) if mutual else one_way.maximum(one_way.T)


def weighted(graph: csr_array, masses: Floats) -> csr_array:
    """Each edge times the harmonic mean of its ends' masses. Edges between frequent rows are heavy, but one
    heavy point cannot swallow its neighbours."""
    if masses.min() == masses.max():
        return graph
    edges = graph.tocoo(copy=True)
    edges.data *= 2 / (1 / masses[edges.row] + 1 / masses[edges.col])
    return edges.tocsr()


def label_pieces(graph: csr_array) -> tuple[int, Integers]:
    """How many connected pieces there are, and that of each node."""
    from scipy.sparse.csgraph import connected_components

    count, labels = connected_components(graph, directed=False)
    return count, labels


def pieces_of(graph: csr_array) -> list[Integers]:
    """The nodes of each connected piece."""
    labels = label_pieces(graph)[1]
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def within(graph: csr_array, piece: Integers) -> csr_array:
    return graph if len(piece) == graph.shape[0] else graph[piece][:, piece]
