"""Neighbour graphs: their rows, their edges, and what to do when they fall into pieces."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import SPARE_COMPONENTS, Problem
from eigenlens.core.result import Reduction, Spectrum, Statistic
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.components import signs
from eigenlens.reducers.common.memory import require_memory
from eigenlens.reducers.common.neighbors import Neighbors, nearest
from eigenlens.reducers.common.nonlinear import too_few_components

MOST_EDGES_DRAWN = 50_000
MOST_LINKS_SEARCHED = 4_000_000
"""Rows × neighbours, in the search for the number of neighbours that joins the pieces."""

Embed = Callable[[Integers, int], tuple[Floats, Floats]]
"""From the nodes of a piece and a number of axes, to its eigenvalues and up to that many axes."""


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

    def nearest(self, k: int) -> Neighbors:
        problem = self.problem
        require_memory(100 * len(self) * k, message("Use fewer neighbours."))
        shared = problem.shared.setdefault("of distinct rows", {}) if self._copies else problem.shared
        metric = problem.settings.get("metric", "euclidean")
        return nearest(self.values, k, metric=metric, seed=problem.seed, report=problem.report, shared=shared)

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


def how_to_join(nodes: Nodes, mutual: bool = False) -> Message:
    most = min(len(nodes) - 1, max(2 * nodes.k, MOST_LINKS_SEARCHED // len(nodes)))

    def joined(indices: Integers) -> bool:
        return bool(connected_components(undirected(indices, np.ones(indices.shape), mutual))[0] == 1)

    apart, enough = nodes.k, min(most, 4 * nodes.k)
    while not joined(indices := nodes.nearest(enough).indices):
        if enough == most:
            return message("Even {count:,} neighbours would not join them.", count=most)
        apart, enough = enough, min(most, 4 * enough)
    while enough - apart > 1:
        middle = (apart + enough) // 2
        apart, enough = (apart, middle) if joined(indices[:, :middle]) else (middle, enough)
    return message("{count} neighbours would join them.", count=enough)


def embed_pieces(
    nodes: Nodes,
    graph: Any,
    embed: Embed,
    *,
    summary: Message,
    rising: bool,
    notes: Sequence[Message],
    remedy: Callable[[], Message] | None = None,
) -> Reduction:
    """Embeds each piece of the graph on its own. The spectrum pools theirs, `rising` or falling."""
    problem, pieces = nodes.problem, pieces_of(graph)
    asked = problem.settings["components"]
    found = [embed(piece, max(asked, SPARE_COMPONENTS)) for piece in pieces if len(piece) > 1]
    pictures = [picture * signs(picture) for _, picture in found]
    width = max(picture.shape[1] for picture in pictures)
    notes = [*nodes.notes(), *notes]
    if len(pieces) == 1:
        if width < asked and "components" in problem.given:
            raise too_few_components(width, asked)
        coordinates = pictures[0]
    else:
        coordinates = _side_by_side(pieces, pictures, max(width, asked), one_line=asked == 1)
        notes += _on_pieces(pieces, remedy() if remedy else how_to_join(nodes))
    pooled = np.sort(np.concatenate([values for values, _ in found]))
    spectrum = (pooled if rising else pooled[::-1])[: max(len(values) for values, _ in found)]
    return Reduction(
        coordinates=coordinates[nodes.of_row],
        kept=min(asked, coordinates.shape[1]),
        summary=summary,
        spectrum=Spectrum(title=message("Eigenvalue"), values=spectrum),
        statistics={
            "edges": Statistic(message("Edges"), graph.nnz // 2, message("Pairs of rows that are joined.")),
            "pieces": Statistic(
                message("Pieces"), len(pieces), message("Parts of the graph with no edge between them.")
            ),
        },
        notes=tuple(notes),
        edges=nodes.edges(graph),
    )


def noting_collapse(reduction: Reduction) -> Reduction:
    """Eigenvectors spend themselves on a graph's bottlenecks, and squeeze what lies on either side."""
    picture = reduction.coordinates[:, : max(2, reduction.components)]
    if reduction.statistics["pieces"].value > 1 or len(picture) < 30:
        return reduction
    picture = picture[:, :2] / np.ptp(picture[:, :2], axis=0).max()
    trials = picture[:: math.ceil(len(picture) / 30)]
    share = max(np.mean(np.abs(picture - trial).max(axis=1) < 0.005) for trial in trials)
    if share < 0.2:
        return reduction
    note = message(
        "About {share:.0%} of the rows fall on almost one spot, as happens when few edges join parts of the "
        "graph. Zoom in, look at later components, or try more neighbours.",
        share=float(share),
    )
    return replace(reduction, notes=(*reduction.notes, note))


def _on_pieces(pieces: Sequence[Integers], remedy: Message) -> Iterator[Message]:
    yield message(
        "The neighbour graph falls into {count:,} pieces. Each is embedded on its own and they are set side by "
        "side, so distances between pieces mean nothing. {remedy}",
        count=len(pieces),
        remedy=remedy,
    )
    if isolated := sum(len(piece) == 1 for piece in pieces):
        yield plural(
            "{count:,} of the pieces is a single point with no edge; it comes last.",
            "{count:,} of the pieces are single points with no edge; they come last.",
            isolated,
        )


def _side_by_side(
    pieces: Sequence[Integers], pictures: Sequence[Floats], width: int, one_line: bool
) -> Floats:
    """Each piece gets a square whose area follows its size. The squares stand on shelves, the largest first."""
    sizes = np.array([len(piece) for piece in pieces])
    sides = np.sqrt(sizes / sizes[0])
    cells = 1.25 * sides + 0.02
    shelf_length = math.inf if one_line else max(1.35 * np.sqrt(np.sum(cells**2)), cells[:2].sum() + 1e-9)
    coordinates = np.zeros((sizes.sum(), width))
    left, top, shelf_height = 0.0, 0.0, cells[0]
    for number, (piece, side, cell) in enumerate(zip(pieces, sides, cells, strict=True)):
        if left + cell > shelf_length:
            left, top, shelf_height = 0.0, top - shelf_height, cell
        if len(piece) > 1:
            picture = pictures[number]
            picture = picture - (picture.max(axis=0) + picture.min(axis=0)) / 2
            extent = np.ptp(picture[:, :2], axis=0).max(initial=0) or 1
            coordinates[piece, : picture.shape[1]] = picture * (side / extent)
        coordinates[piece, :2] += np.array([left + cell / 2, top - shelf_height / 2])[:width]
        left += cell
    return np.asarray(coordinates - coordinates.mean(axis=0))
