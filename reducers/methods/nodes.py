"""The points that a neighbour method draws, and their neighbours."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Problem
from eigenlens.core.result import Metric, metric_of
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.methods.nonlinear import check_metric, half_the_points
from eigenlens.reducers.numerics.copies import Copies, copies_in
from eigenlens.reducers.numerics.neighbors import EXACT_ROWS, Neighbors, exact_neighbors, nearest
from eigenlens.reducers.numerics.ties import Neighborhoods, with_ties

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_EDGES_DRAWN = 50_000
DEEP_SEARCH, DEEP_SEARCH_LINKS = 150, 3_000_000


@dataclass(frozen=True, eq=False)
class Nodes:
    """The different rows. Copies of a row would fill one another's neighbourhoods and cut the graph apart."""

    problem: Problem
    copies: Copies
    values: Floats

    @classmethod
    def of(cls, problem: Problem) -> Nodes:
        check_metric(problem, problem.data.values)
        copies = copies_in(problem.data)
        if len(copies) < 3:
            raise InputError(message("A neighbour graph needs at least 3 different rows. Try PCA."))
        return cls(problem, copies, copies.points(problem.data.values, metric_of(problem.settings)))

    def __len__(self) -> int:
        return len(self.copies)

    @property
    def k(self) -> int:
        """Where copies leave too few rows, half of them: all would say nothing of which are near."""
        asked = int(self.problem.settings["neighbors"])
        return asked if asked < len(self) else max(2, len(self) // 2)

    @property
    def metric(self) -> Metric:
        return metric_of(self.problem.settings)

    def search(self, k: int, seed: int) -> Neighbors:
        problem, shared = self.problem, self.copies.shared(self.problem.data.shared)
        return nearest(self.values, k, metric=self.metric, seed=seed, report=problem.report, shared=shared)

    def nearest(self, k: int, most: int | None = None) -> Neighborhoods:
        """Each node's `k` nearest and those tied with them, up to `most`."""
        require_memory(100 * len(self) * k, message("Use fewer neighbours."))
        # An approximate search misses the rare edges between groups first, and those shape the picture most.
        # Searching deeper finds nearly all of them, and serves every panel of a grid at once.
        depth = 0 if len(self) <= EXACT_ROWS else min(DEEP_SEARCH, DEEP_SEARCH_LINKS // len(self))

        def search(count: int) -> Neighbors:
            return self.search(max(count, depth), self.problem.seed).first(count)

        return with_ties(search, k, self.values, self.metric, most=most)

    def nearest_for_any_seed(self, k: int) -> Neighborhoods:
        """Not seeded by the user's seed, so that a grid of seeds shares one search."""
        return with_ties(partial(self.search, seed=0), k, self.values, self.metric)

    def drawn_edges(self, graph: csr_array) -> Integers | None:
        if graph.nnz > 2 * MOST_EDGES_DRAWN:
            return None
        pairs = np.column_stack(graph.tocoo().coords)
        return np.asarray(self.copies.rows[pairs[pairs[:, 0] <= pairs[:, 1]]], np.int32)

    def notes(self) -> Iterator[Message]:
        yield from self.copies.notes
        if self.copies.repeats and self.k < self.problem.settings["neighbors"]:
            yield message(
                "Only {count:,} rows differ, so each has {k:,} neighbours.", count=len(self), k=self.k
            )


def place_among_neighbors(problem: Problem, coordinates: Floats, rows: Floats) -> Floats:
    from eigenlens.reducers.estimators.placing import NEIGHBORS, place

    nodes = Nodes.of(problem)
    check_metric(problem, rows)
    both, count = np.vstack([nodes.values, rows]), len(nodes)
    k = min(NEIGHBORS, half_the_points(problem.data))
    near = exact_neighbors(both, np.arange(count, len(both)), k, metric=nodes.metric, among=count)
    return place(near, nodes.copies.merge(coordinates))
