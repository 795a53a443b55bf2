"""Ward's tree, coloured by the clusters that it is cut into."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.algorithms import MOST_ROWS_FOR_WARD_UNASKED
from eigenlens.analysis.clusters.column import clusters_of
from eigenlens.analysis.clusters.summary import how_found
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.display_options import BY_CLUSTERS
from eigenlens.core.messages import message, text
from eigenlens.core.table import Floats
from eigenlens.figures.colours import Colouring, css
from eigenlens.figures.common import BLANK, MARGIN, axis, line_trace, plain
from eigenlens.figures.labels import text_width
from eigenlens.figures.lines import Lines
from eigenlens.figures.projection.points import colouring_of

MOST_MERGES, MOST_NAMED = 1000, 60
MUTED, WIDTH = "var(--muted)", 1.2


def has_dendrogram(analysis: Analysis) -> bool:
    asked, few = analysis.display.clustering, len(analysis.result.plan.rows) <= MOST_ROWS_FOR_WARD_UNASKED
    return bool(asked and (asked.algorithm == "ward" or (asked.algorithm == "auto" and few)))


def dendrogram(analysis: Analysis) -> Lines:
    from scipy.cluster.hierarchy import leaves_list

    clusters, plan, table = clusters_of(analysis), analysis.result.plan, analysis.table
    if not clusters or (tree := clusters.found.tree) is None:  # still to come
        return Lines(BLANK, Colouring.for_legend())
    display = replace(analysis.display, color=BY_CLUSTERS, selected="")
    colouring, order = colouring_of(display, full_table(analysis), plan), leaves_list(tree)
    traces = [
        line_trace(x, y, css(colouring.palette[code]) if code >= 0 else MUTED, WIDTH)
        for code, x, y in _by_colour(tree, colouring.codes.tolist(), clusters.found.count)
    ]
    if 1 < (count := clusters.found.count) < len(order):
        cut = tree[[-count, 1 - count], 2].mean()
        traces.append(line_trace(np.array([0, len(order)]) - 0.5, np.full(2, cut), MUTED, WIDTH, dash="dot"))
    rows = plan.rows[order] if len(order) <= MOST_NAMED else plan.rows[:0]
    names = [plain(table.title(str(each)), 24) for each in table.row_labels(rows)]
    ticks = {"tickvals": list(range(len(rows))), "ticktext": names, "tickangle": -90}
    bare = {"showgrid": False, "zeroline": False}
    last = message(
        "The last {shown:,} of the {count:,} merges are drawn.", shown=MOST_MERGES, count=len(tree)
    )
    return Lines.of(
        traces,
        colouring,
        (*how_found(analysis, clusters), *[last] * (len(tree) > MOST_MERGES)),
        xaxis=axis("" if len(rows) else text("Rows"), **ticks, **bare),
        yaxis=axis(text("Ward’s distance"), **bare, rangemode="tozero"),
        margin=MARGIN | {"b": max([MARGIN["b"], *(round(text_width(each)) + 16 for each in names)])},
    )


def branches(tree: Floats, leaves: Floats) -> tuple[Floats, Floats]:
    """The places and heights of a tree's corners, where its leaves lie in order at these places.

    Each is merges × 5: up from one child, across, down to the other, and a gap.
    """
    from scipy.cluster.hierarchy import leaves_list

    places, heights = np.empty(2 * len(leaves) - 1), np.r_[np.zeros(len(leaves)), tree[:, 2]]
    places[leaves_list(tree)], pairs = leaves, tree[:, :2].astype(np.intp)
    for node, pair in enumerate(pairs, len(leaves)):
        places[node] = places[pair].mean()
    gaps = np.full(len(tree), np.nan)
    return (
        np.column_stack([places[pairs].repeat(2, axis=1), gaps]),
        np.column_stack([heights[pairs[:, 0]], tree[:, 2], tree[:, 2], heights[pairs[:, 1]], gaps]),
    )


def _by_colour(tree: Floats, colours: list[int], count: int) -> Iterator[tuple[int, Floats, Floats]]:
    """The lines of each colour, which above the cut into `count` clusters is −1. `colours` are by leaf."""
    leaves, pairs, tree = len(colours), tree[:, :2].astype(np.intp), tree.copy()
    for child in pairs[: leaves - count, 0]:
        colours.append(colours[child])
    nodes = np.r_[colours, np.full(count - 1, -1)]
    tree[:-MOST_MERGES, 2] = 0  # These are not drawn, so the branches above them reach the ground.
    # Each stem has its child's colour, and the bar between them the merge's own.
    codes = np.column_stack([nodes[pairs], nodes[leaves:]])[-MOST_MERGES:]
    strokes = [[0, 1, 4], [3, 2, 4], [1, 2, 4]]
    x, y = (each[-MOST_MERGES:, strokes] for each in branches(tree, np.arange(leaves, dtype=float)))
    for code in dict.fromkeys(codes.ravel().tolist()):
        yield code, x[codes == code].ravel(), y[codes == code].ravel()
