"""The right pane: the charts' headings, the strongest loadings and the method's own figures."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import EXPLAIN
from eigenlens.core.messages import Message, text, translated
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Floats, Table
from eigenlens.figures.charts import MOST_BARS, Accumulation, Chart, reaching
from eigenlens.figures.common import axis, by_strongest_component, layout, plain, statistic_text
from eigenlens.figures.lines import Lines
from eigenlens.figures.spectra import spectra_figures
from eigenlens.figures.thumbnails import as_pixels, signed_image
from eigenlens.layouts.components.controls import Node, Option, attributes, radios
from eigenlens.layouts.components.frames import figure_list, fold, heading, pane, plot, small_chart
from eigenlens.layouts.explore import scores
from eigenlens.layouts.explore.links import show_button

MOST_LOADINGS = 6
MOST_IMAGES = 10
MOST_FIGURES = 5
MINOR = ("bartlett_chi2", "bartlett_df", "chi2", "df", "p_value", "rmsea_low", "rmsea_high", "bic")
"""The statistics that are folded where there are more than that."""
TABS = {
    "axes": ("associations",),
    "groups": ("clusters", "markers", "permanova"),
    "outliers": ("limits", "new-rows", "disagreements"),
}
"""The ids of the panes that are filled only while their tab is open, from the top."""
TAB_PANES = [name for names in TABS.values() for name in names]


def section() -> html.Aside:
    charts = {"scree": text("Scree chart"), "cumulative": text("Cumulative variance chart")}
    of_axes = [
        *(
            html.Section([pane(f"{id}-head"), plot(id, about)], className=f"chart {id}")
            for id, about in charts.items()
        ),
        *map(pane, TABS["axes"]),
        pane("details"),
        pane("statistics"),
        scores.section(),
    ]
    return html.Aside(
        [
            pane("inspector"),
            pane("kept"),
            pane("explain"),
            html.Div(of_axes, className="of-axes"),
            *map(pane, (*TABS["groups"], *TABS["outliers"])),
        ],
        className="findings",
        tabIndex=0,
        **attributes(aria_label=text("Findings")),
    )


def tabs(chosen: str) -> Node:
    options = [Option(value=name, label=str(title)) for name, title in EXPLAIN.options.items()]
    return radios(EXPLAIN.name, options, chosen, EXPLAIN.label, "tabs")


def chart_heading(chart: Chart) -> list[Node]:
    if chart.added:
        return _cumulative_heading(chart.added)
    if not chart.spectrum:
        return diagnostic_heading(chart.title, chart.help)
    about = str(chart.title)
    if len(chart.spectrum.values) > MOST_BARS:
        about = text("{values}, first {shown}", values=about, shown=MOST_BARS)
    return [
        heading(text("Scree"), html.Span(about)),
        html.P(str(chart.help), className="help") if chart.help else None,
        *(
            html.P(str(each.label), className="line-key", title=translated(each.help))
            for each in chart.references
        ),
    ]


def _cumulative_heading(added: Accumulation) -> list[Node]:
    marks = [
        text("{share:.0%}: {count:,}", share=share, count=count)
        if count
        else text("{share:.0%}: >{count:,}", share=share, count=len(added.shares))
        for share, count in reaching(added.shares, added.thresholds).items()
    ]
    lead = text("Components for") if marks else text("Together")
    figures = map(html.B, marks or [f"{added.shares.sum():.1%}"])
    return [heading(str(added.title)), html.P([html.Span(lead), *figures], className="thresholds")]


def diagnostic_heading(title: Message, about: Message | None) -> list[Node]:
    return [heading(str(title)), html.P(translated(about), className="help")]


def loadings_section(analysis: Analysis, theme: str | None) -> html.Section | None:
    """The methods of categories have no loadings, and show what contributes most instead."""
    reduction, title = analysis.result.reduction, text("Loadings")
    if analysis.table.kind == "vectors":  # whose features mean nothing one by one
        return None
    if lines := spectra_figures(analysis).get("loadings"):
        enlarge = show_button(analysis.display, text("Enlarge"), "loadings")
        return html.Section([heading(title, enlarge), _along_the_spectrum(lines(analysis), theme)])
    if (loadings := reduction.loadings) is None:
        if not (contributions := reduction.statistics.get("contributions")):
            return None
        loadings, title = contributions.value, str(contributions.label)
    more = show_button(analysis.display, text("See all"), "tables")
    names = analysis.axis_names(loadings.shape[1])
    shown, draw = (
        list(dict.fromkeys(analysis.axes.components)),
        _as_images if analysis.table.image_shape and loadings is reduction.loadings else _strongest,
    )
    body = draw(analysis.table, analysis.result, loadings, names, shown)
    return html.Section([heading(title, more), body])


def _along_the_spectrum(lines: Lines, theme: str | None) -> Node:
    """Neighbouring wavelengths load alike, so the strongest few would all be one peak."""
    groups, ticks = lines.colouring.groups, {"fixedrange": True, "nticks": 4}
    plan = layout(
        xaxis=axis(**ticks, showgrid=False, zeroline=False),
        yaxis=axis(**ticks),
        margin={"l": 46, "r": 10, "t": 6, "b": 20},
        showlegend=True,
        legend={
            "orientation": "h",
            "y": 1,
            "yanchor": "bottom",
            "itemclick": False,
            "itemdoubleclick": False,
        },
        dragmode=False,
    )
    data = [
        trace | {"name": plain(each.name, 14)}
        for trace, each in zip(lines.figure["data"], groups, strict=True)
    ]
    return small_chart("loading-lines", {"data": data, "layout": plan}, text("Loadings"), theme)


def statistics_section(statistics: Mapping[str, Statistic]) -> html.Section | None:
    single = {name: each for name, each in statistics.items() if not each.dimensions}
    minor = [single.pop(name) for name in MINOR if name in single] if len(single) > MOST_FIGURES else []
    if not single:
        return None
    rest = fold(text("More statistics"), _figures(minor)) if minor else None
    return html.Section([heading(text("Statistics")), _figures(single.values()), rest])


def _figures(statistics: Iterable[Statistic]) -> html.Dl:
    return figure_list((each.label, statistic_text(each, each.value), each.help) for each in statistics)


def heat(value: float, largest: float) -> dict[str, str]:
    """Matches `heat` in assets/js/tables.js, which colours the full table."""
    tint = "--positive" if value > 0 else "--negative"
    return {
        "background": f"color-mix(in srgb, var({tint}) {50 * abs(value) / (largest or 1):.0f}%, transparent)"
    }


def _as_images(
    table: Table, result: Result, loadings: Floats, names: Sequence[str], shown: Sequence[int]
) -> html.Div:
    tiles = [
        html.Figure(
            [
                html.Img(
                    src=signed_image(as_pixels(table, result.plan.features, loadings[:, at])),
                    alt="",
                    className="signed",
                ),
                html.Figcaption(names[at], title=names[at]),
            ],
            className="shown" if at in shown else "",
        )
        for at in sorted(list(dict.fromkeys([*shown, *range(len(names))]))[:MOST_IMAGES])
    ]
    return html.Div(tiles, className="components")


def _strongest(
    table: Table, result: Result, loadings: Floats, names: Sequence[str], shown: Sequence[int]
) -> Node:
    columns, features = loadings[:, shown], result.plan.features
    # The axes take turns, so that each shows its own strongest features.
    by_turns = np.argsort(-np.abs(columns), axis=0, kind="stable")[:MOST_LOADINGS].ravel().tolist()
    chosen, largest = list(dict.fromkeys(by_turns))[:MOST_LOADINGS], float(np.abs(columns).max())
    chosen = [chosen[at] for at in by_strongest_component(columns[chosen])]
    formatted = "z.2f" if 0.1 < largest < 100 else "z.3f" if 0.005 < largest < 100 else ".2g"
    rows = [
        html.Tr(
            [
                html.Th(table.short_title(features[row]), scope="row", title=table.title(features[row])),
                *(html.Td(f"{value:{formatted}}", style=heat(value, largest)) for value in columns[row]),
            ]
        )
        for row in chosen
    ]
    head = html.Tr(
        [html.Td(), *(html.Th(names[column], scope="col", title=names[column]) for column in shown)]
    )
    return html.Table([html.Thead(head), html.Tbody(rows)], className="heat")
