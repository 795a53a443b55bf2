"""Neighbour graphs: their edges and connected pieces."""

from __future__ import annotations

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.methods.nodes import Nodes

MOST_EDGES_DRAWN = 50_000


def drawn_edges(nodes: Nodes, graph: Any) -> Integers | None:
    if graph.nnz > 2 * MOST_EDGES_DRAWN:
        return None
    upper = sparse.triu(graph, format="coo")
    return np.asarray(nodes.copies.rows[np.column_stack([upper.row, upper.col])], np.int32)


def undirected(one_way: Any, mutual: bool = False) -> Any:
    """An edge joins two rows if either is a neighbour of the other, or, if `mutual`, both are."""
    return one_way.minimum(one_way.T) if mutual else one_way.maximum(one_way.T)


def weighted(graph: Any, masses: Floats) -> Any:
    """Each edge times the harmonic mean of its ends' masses. Edges between frequent rows are heavy, but one
    heavy point cannot swallow its neighbours."""
    if masses.min() == masses.max():
        return graph
    edges = graph.tocoo(copy=True)
    edges.data *= 2 / (1 / masses[edges.row] + 1 / masses[edges.col])
    return edges.tocsr()


def pieces_of(graph: Any) -> list[Integers]:
    """The nodes of each connected piece."""
    labels = connected_components(graph, directed=False)[1]
    return np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])


def within(graph: Any, piece: Integers) -> Any:
    return graph if len(piece) == graph.shape[0] else graph[piece][:, piece]
