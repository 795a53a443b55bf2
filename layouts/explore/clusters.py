"""The pane that finds clusters, says how well they hold, and renames and merges them."""

from dataclasses import replace

from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters import summary
from eigenlens.analysis.clusters.column import NamedClusters, merged_into, name_prefix
from eigenlens.analysis.clusters.holding import Holding
from eigenlens.analysis.clusters.options import ALGORITHM, CLUSTER, CLUSTERING, COUNT, RESOLUTION, SMALLEST
from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import BY_CLUSTERS
from eigenlens.core.messages import Message, paragraph, text
from eigenlens.core.parameters import Number
from eigenlens.layouts.components.controls import Node, box, button, icon_button, select
from eigenlens.layouts.components.frames import figure_list, fold, heading
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.layouts.explore.links import show_button

MOST_IN_A_MENU = 40


def invitation() -> list[Node]:
    shown = {"color": BY_CLUSTERS}
    return [
        heading(text("Clusters")),
        html.P(text("Groups of rows that are alike in the data, whatever the picture."), className="help"),
        button(
            text("Find clusters"),
            ALGORITHM.name,
            "auto",
            clears=["focus", "by"],
            sets=shown,
            className="pill",
        ),
    ]


def pane(
    analysis: Analysis, clusters: NamedClusters | None, held: Holding | None, status: Node
) -> list[Node]:
    """It keeps its shape while the work goes on, so that a slider stays in the hand."""
    display, asked = analysis.display, analysis.display.clustering
    assert asked
    used, rows = clusters.found.used if clusters else asked, len(analysis.result.plan.rows)
    sizes = [each.name for each in CLUSTERING[1:]]

    def control(parameter: Number, value: object, limit: int | None = None, clears: str = "focus") -> Node:
        given = display.link.get(parameter.name)
        return parameter_control(parameter, given, value, limit, clears=["focus", clears])

    algorithm = replace(
        ALGORITHM, options={k: v for k, v in ALGORITHM.options.items() if k != "auto" or not clusters}
    )
    how = [*summary.how_found(analysis, clusters), *clusters.found.notes] if clusters else []
    return [
        heading(text("Clusters"), _close(display)),
        html.P(str(held.verdict) if held else status, className="answer"),
        parameter_control(algorithm, None, used.algorithm, clears=["focus", *sizes]),
        control(SMALLEST, used.smallest, rows // 2)
        if used.algorithm == "hdbscan"
        else control(COUNT, used.count, rows // 2),
        _figures(analysis, clusters, held),
        html.Div(_links(analysis, clusters) if clusters else None, className="links"),
        fold(
            text("Rename and merge"), html.Div(_names(clusters) if clusters else None, className="renaming")
        ),
        fold(
            text("How they were found"),
            [
                control(RESOLUTION, used.resolution, clears=COUNT.name)
                if used.algorithm == "leiden"
                else None,
                html.P(paragraph([*how, *(held.notes if held else ())]), className="help"),
            ],
        ),
    ]


def _close(display: Display) -> Node:
    using = [key for key, value in display.link.items() if value == BY_CLUSTERS]
    keys = [*(each.name for each in CLUSTERING), f"{CLUSTER}*", "focus", *using]
    return icon_button("close", text("Remove the clusters"), ALGORITHM.name, None, keys)


def _figures(analysis: Analysis, clusters: NamedClusters | None, held: Holding | None) -> html.Dl:
    several = clusters and len(clusters.names) > 1
    figures: list[tuple[object, Message | str, float | None]] = [
        (summary.SILHOUETTE, summary.SILHOUETTE_HELP, held.silhouette if held and several else None),
        (summary.STABILITY, summary.STABILITY_HELP, held.stabilities.mean() if held and several else None),
    ]
    if clusters and several and (counts := summary.cross_table(analysis, clusters)) is not None:
        about = text(
            "The adjusted Rand index: 1 for the same groups, and 0 for no more likeness than chance."
        )
        figures.append(
            (text("Match with {label}", label=counts.index.name), about, summary.agreement(counts))
        )
    return figure_list(
        (name, "–" if value is None else f"{value:z.2f}", about) for name, about, value in figures
    )


def _links(analysis: Analysis, clusters: NamedClusters) -> list[Node]:
    crossed = summary.cross_table(analysis, clusters) is not None
    return [
        show_button(analysis.display, text("Each cluster"), "tables", table="clusters"),
        show_button(analysis.display, text("Cross-table"), "tables", table="cross_table")
        if crossed
        else None,
        show_button(analysis.display, text("Dendrogram"), "dendrogram")
        if clusters.found.tree is not None
        else None,
    ]


def _names(clusters: NamedClusters) -> list[Node]:
    """A line for each cluster as it was found."""
    prefix, numbers, lines = name_prefix(clusters.found), range(1, clusters.found.count + 1), list[Node]()
    for number in numbers:
        key, own = f"{prefix}{number}", clusters.own.get(number, "")
        shown, label = (
            clusters.names[clusters.merged[number - 1]],
            text("Name of cluster {number}", number=number),
        )
        merging = text("Merge cluster {number} with another", number=number)
        if (into := merged_into(own)) is not None:
            undo = button(text("Undo"), key, None, clears=["focus"], className="link")
            parts: list[Node] = [html.Span(text("Merged with {number}", number=into), className="help"), undo]
        else:
            others = {"": text("Merge"), **{f"+{other}": str(other) for other in numbers if other != number}}
            parts = [
                box(key, own, label, ["focus"], placeholder=shown.removeprefix(f"{number} · ")),
                select(key, others, "", merging, ["focus"]) if len(numbers) <= MOST_IN_A_MENU else None,
            ]
        lines.append(html.Div([html.B(str(number)), *parts], key=key))
    return [*lines, html.P(text("Clusters with the same name are merged too."), className="help")]
