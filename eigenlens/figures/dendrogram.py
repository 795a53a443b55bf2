"""Ward's tree, coloured by the clusters that it is cut into."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.algorithms import MOST_ROWS_FOR_WARD_UNASKED
from eigenlens.analysis.clusters.column import NamedClusters, clusters_of
from eigenlens.analysis.clusters.summary import how_found
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.display_options import BY_CLUSTERS
from eigenlens.core.messages import message, text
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
        for code, corners in _branches(clusters, np.argsort(order).tolist(), colouring.codes.tolist()).items()
        for x, y in [np.transpose(corners)]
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


def _branches(
    clusters: NamedClusters, across: list[float], colours: list[int]
) -> dict[int, list[tuple[float, float]]]:
    """The corners of the lines, by their colour, which above the cut is −1. The two lists are by leaf."""
    tree, corners = clusters.found.tree, defaultdict[int, list[tuple[float, float]]](list)
    assert tree is not None
    heights = [0.0] * len(across)
    for step, (*pair, height, _) in enumerate(tree.tolist()):
        children, to_come = [int(each) for each in pair], len(tree) - step
        across.append(sum(across[child] for child in children) / 2)
        colours.append(colours[children[0]] if to_come >= clusters.found.count else -1)
        heights.append(height if to_come <= MOST_MERGES else 0)
        if to_come <= MOST_MERGES:
            for child in children:
                corners[colours[child]] += [
                    (across[child], heights[child]),
                    (across[child], height),
                    (np.nan, np.nan),
                ]
            corners[colours[-1]] += [*((across[child], height) for child in children), (np.nan, np.nan)]
    return corners
