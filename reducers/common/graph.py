"""Neighbour graphs: their nodes, edges and connected pieces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.memory import require_memory
from eigenlens.reducers.common.neighbors import EXACT_ROWS, Neighbors, nearest

MOST_EDGES_DRAWN = 50_000
DEEP_SEARCH, DEEP_SEARCH_LINKS = 150, 3_000_000


@dataclass(frozen=True, eq=False)
class Nodes:
    """The distinct rows. Copies of a row would fill one another's neighbourhoods and cut the graph apart."""

    problem: Problem
    values: Floats
    rows: Integers
    """The first row of each node."""
    of_row: Integers

    @classmethod
    def of(cls, problem: Problem) -> Nodes:
        values = problem.data.values
        if "distinct rows" not in problem.shared:
            problem.shared["distinct rows"] = _distinct(values)
        rows, of_row = problem.shared["distinct rows"]
        if len(rows) < 3:
            raise InputError(message("A neighbour graph needs at least 3 different rows. Try PCA."))
        return cls(problem, values if len(rows) == len(values) else values[rows], rows, of_row)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def k(self) -> int:
        return int(min(self.problem.settings["neighbors"], len(self) - 1))

    @property
    def metric(self) -> str:
        return str(self.problem.settings.get("metric", "euclidean"))

    def nearest(self, k: int) -> Neighbors:
        problem = self.problem
        require_memory(100 * len(self) * k, message("Use fewer neighbours."))
        shared = problem.shared.setdefault("of distinct rows", {}) if self._copies else problem.shared
        # An approximate search misses the rare edges between groups first, and those shape the picture most.
        # Searching deeper finds nearly all of them, and serves every panel of a grid at once.
        depth = k if len(self) <= EXACT_ROWS else max(k, min(DEEP_SEARCH, DEEP_SEARCH_LINKS // len(self)))
        return nearest(
            self.values, depth, metric=self.metric, seed=problem.seed, report=problem.report, shared=shared
        ).first(k)

    def edges(self, graph: Any) -> Integers | None:
        if graph.nnz > 2 * MOST_EDGES_DRAWN:
            return None
        upper = sparse.triu(graph, format="coo")
        return np.column_stack([self.rows[upper.row], self.rows[upper.col]]).astype(np.int32)

    def notes(self) -> Iterator[Message]:
        if self._copies:
            yield plural(
                "{count:,} row repeats another, and shares its place in the graph and the picture.",
                "{count:,} rows repeat others, and share their places in the graph and the picture.",
                self._copies,
            )
        if self.k < self.problem.settings["neighbors"]:
            yield message(
                "Only {count:,} rows differ, so each has {k:,} neighbours.", count=len(self), k=self.k
            )

    @property
    def _copies(self) -> int:
        return len(self.of_row) - len(self)


def _distinct(values: Floats) -> tuple[Integers, Integers]:
    whole = np.add(values, 0.0, order="C")  # adding zero turns −0 into 0
    records = whole.view((np.void, whole.strides[0])).ravel()
    _, first, inverse = np.unique(records, return_index=True, return_inverse=True)
    rows = np.sort(first)
    return rows, np.searchsorted(rows, first)[inverse]


def directed(indices: Integers, weights: Floats) -> Any:
    rows, k = indices.shape
    starts = np.arange(0, rows * k + 1, k)
    return sparse.csr_array((weights.flatten(), indices.flatten(), starts), shape=(rows, rows))


def undirected(indices: Integers, weights: Floats, mutual: bool = False) -> Any:
    """An edge joins two rows if either is a neighbour of the other, or, if `mutual`, both are."""
    one_way = directed(indices, weights)
    return one_way.minimum(one_way.T) if mutual else one_way.maximum(one_way.T)


def pieces_of(graph: Any) -> list[Integers]:
    """The nodes of each connected piece, the largest first."""
    labels = connected_components(graph, directed=False)[1]
    pieces = np.split(np.argsort(labels, kind="stable"), np.cumsum(np.bincount(labels))[:-1])
    return sorted(pieces, key=len, reverse=True)


def within(graph: Any, piece: Integers) -> Any:
    return graph if len(piece) == graph.shape[0] else graph[piece][:, piece]
