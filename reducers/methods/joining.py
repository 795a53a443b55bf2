"""How many neighbours would join a graph that falls into pieces."""

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Progress
from eigenlens.core.table import Integers
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.numerics.graph import label_pieces, undirected
from eigenlens.reducers.numerics.neighbors import exact_neighbors
from eigenlens.reducers.numerics.ties import Neighborhoods, with_ties

MOST_PIECES_BRIDGED = 30
MOST_LINKS_SEARCHED = 1_000_000
"""Rows × neighbours, in the search for the number of neighbours that joins the pieces."""


def how_to_join(nodes: Nodes, mutual: bool = False) -> Message:
    """Names the fewest neighbours that join the graph, or, where that search is too long, enough of them."""
    most = min(len(nodes) - 1, max(nodes.k, MOST_LINKS_SEARCHED // len(nodes)))

    def pieces(near: Neighborhoods) -> tuple[int, Integers]:
        return label_pieces(undirected(near.matrix(), mutual))

    apart, enough = nodes.k, min(most, 4 * nodes.k)
    while (found := pieces(widest := nodes.nearest(enough)))[0] > 1 and enough < most:
        apart, enough = enough, min(most, 4 * enough)
    if found[0] > MOST_PIECES_BRIDGED:
        return message("Even {count} neighbours would not join them.", count=most)
    if found[0] > 1:
        apart = enough = max(most + 1, _bridging_neighbors(nodes, found[1], mutual))
    while enough - apart > 1:
        middle = (apart + enough) // 2
        near = with_ties(widest.listed.first, middle, nodes.values, nodes.metric, most=widest.inside.shape[1])
        apart, enough = (apart, middle) if pieces(near)[0] == 1 else (middle, enough)
    return message("{count} neighbours would join them.", count=enough)


def _bridging_neighbors(nodes: Nodes, labels: Integers, mutual: bool) -> int:
    """Joins the smallest piece to its nearest, again and again, by a pair of rows that face each other."""

    def ranking(row: int) -> Integers:
        nodes.problem.report(Progress(message("Looking for a way to join the pieces")))
        return exact_neighbors(
            nodes.values, np.array([row]), len(nodes) - 1, metric=nodes.metric
        ).indices.ravel()

    needed = 0
    while (sizes := np.bincount(labels)).max() < len(labels):
        inside = labels == np.where(sizes, sizes, len(labels)).argmin()
        order = ranking(int(inside.argmax()))
        outer = order[(~inside[order]).argmax()]
        order = ranking(outer)
        inward = inside[order].argmax()
        outward = (ranking(order[inward]) == outer).argmax()
        needed = max(needed, 1 + int(max(inward, outward) if mutual else min(inward, outward)))
        labels = np.where(inside, labels[outer], labels)
    return needed
