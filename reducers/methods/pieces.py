"""Embeds a neighbour graph piece by piece, and sets the pieces side by side."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import SPARE_COMPONENTS
from eigenlens.core.result import Reduction, Spectrum, Statistic
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.methods.joining import how_to_join
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.methods.nonlinear import too_few_components
from eigenlens.reducers.numerics.graph import pieces_of
from eigenlens.reducers.numerics.linear import signs

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Embed = Callable[[Integers, int], tuple[Floats, Floats]]
"""From the nodes of a piece and a number of axes, to its eigenvalues and up to that many axes."""


def embed_pieces(
    nodes: Nodes,
    graph: csr_array,
    embed: Embed,
    *,
    summary: Message,
    rising: bool,
    notes: Sequence[Message],
    remedy: Callable[[Nodes], Message] = how_to_join,
) -> Reduction:
    """Embeds each piece of the graph on its own. The spectrum pools theirs, `rising` or falling."""
    problem, pieces, counts = nodes.problem, pieces_of(graph), nodes.copies.counts
    if len(pieces) > 1:
        # The heaviest come first and single points last. Their values settle ties, and never their order.
        pieces.sort(key=lambda at: (len(at) == 1, -counts[at].sum(), *nodes.values[at, :50].min(axis=0)))
    asked = problem.settings["components"]
    found = [embed(piece, max(asked, SPARE_COMPONENTS)) for piece in pieces if len(piece) > 1]
    pictures = [picture * signs(picture) for _, picture in found]
    width = max(picture.shape[1] for picture in pictures)
    notes = [*nodes.notes(), *notes]
    if len(pieces) == 1:
        if not width or (width < asked and "components" in problem.given):
            raise too_few_components(width, asked)
        coordinates: Floats = pictures[0]
    else:
        coordinates = _side_by_side(pieces, counts, pictures, max(width, asked), one_line=asked == 1)
        notes += _on_pieces(pieces, remedy(nodes))
    pooled = np.sort(np.concatenate([values for values, _ in found]))
    spectrum = (pooled if rising else pooled[::-1])[: max(len(values) for values, _ in found)]
    return Reduction(
        coordinates=coordinates[nodes.copies.of_row],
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
        edges=nodes.drawn_edges(graph),
    )


def noting_collapse(nodes: Nodes, reduction: Reduction) -> Reduction:
    """Eigenvectors spend themselves on a graph's bottlenecks, and squeeze what lies on either side."""
    picture = nodes.copies.merge(reduction.coordinates[:, :2])
    if reduction.statistics["pieces"].value > 1 or len(picture) < 30:
        return reduction
    picture = picture[:: len(picture) // 2000 + 1]
    picture = picture / (np.ptp(picture, axis=0).max() or 1)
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
        "The neighbour graph falls into {count:,} pieces. Each is embedded on its own and they are set side "
        "by side, so distances between pieces mean nothing. {remedy}",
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
    pieces: Sequence[Integers], counts: Integers, pictures: Sequence[Floats], width: int, one_line: bool
) -> Floats:
    """Each piece gets a square whose area follows its rows. They stand on shelves, in order."""
    sizes = np.array([counts[piece].sum() if len(piece) > 1 else 1 for piece in pieces])
    sides = np.sqrt(sizes / sizes[0])
    cells = 1.25 * sides + 0.02
    shelf_length = math.inf if one_line else max(1.35 * np.sqrt(np.sum(cells**2)), cells[:2].sum() + 1e-9)
    coordinates = np.zeros((len(counts), width))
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
    return np.asarray(coordinates - np.average(coordinates, axis=0, weights=counts))
