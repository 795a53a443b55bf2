"""The right pane: the charts' headings, the strongest loadings and the method's own figures."""

from collections.abc import Mapping, Sequence

import numpy as np
from dash import html

from eigenlens.core.messages import Message, text, translated
from eigenlens.core.result import Result, Spectrum, Statistic
from eigenlens.core.table import Floats, Table
from eigenlens.figures.charts import MOST_BARS, Accumulation, reaching
from eigenlens.figures.common import by_strongest_component, statistic_text
from eigenlens.figures.thumbnails import as_pixels, signed_image
from eigenlens.layouts.components.controls import Node, attributes, button
from eigenlens.layouts.components.frames import heading, pane, plot
from eigenlens.layouts.explore import scores
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import SHOW

MOST_LOADINGS = 6
MOST_IMAGES = 10


def section() -> html.Aside:
    return html.Aside(
        [
            pane("inspector"),
            pane("kept"),
            html.Section([pane("scree-head"), plot("scree", text("Scree chart"))], className="chart"),
            html.Section(
                [pane("cumulative-head"), plot("cumulative", text("Cumulative variance chart"))],
                className="chart",
            ),
            pane("details"),
            pane("statistics"),
            scores.section(),
        ],
        className="findings",
        tabIndex=0,
        **attributes(aria_label=text("Findings")),
    )


def scree_heading(spectrum: Spectrum, references: Sequence[Statistic], joint: bool) -> list[Node]:
    count, about = len(spectrum.values), str(spectrum.title)
    if count > MOST_BARS:
        about = text("{values}, first {shown}", values=about, shown=MOST_BARS)
    keys = [html.P(str(each.label), className="line-key", title=translated(each.help)) for each in references]
    whose = text("Of the correlations, before any fit. One bar is lit for each factor.")
    helps = [html.P(whose, className="help")] if joint else []
    return [heading(text("Scree"), html.Span(about)), *helps, *keys]


def cumulative_heading(added: Accumulation) -> list[Node]:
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


def loadings_section(table: Table, result: Result, shown: Sequence[int]) -> html.Section | None:
    if (loadings := result.reduction.loadings) is None:
        return None
    more = button(text("See all"), SHOW.name, "tables", className="link")
    body = (
        _as_images(table, result, loadings, shown)
        if table.image_shape
        else _strongest(table, result, loadings, shown)
    )
    return html.Section([heading(text("Loadings"), more), body])


def statistics_section(statistics: Mapping[str, Statistic]) -> html.Section | None:
    parts = [
        part
        for each in statistics.values()
        if not each.dimensions
        for part in (
            html.Dt(str(each.label), title=translated(each.help)),
            html.Dd(statistic_text(each, each.value)),
        )
    ]
    return html.Section([heading(text("Statistics")), html.Dl(parts, className="figures")]) if parts else None


def _heat(value: float, largest: float) -> dict[str, str]:
    """Matches `heat` in assets/js/tables.js, which colours the full table."""
    tint = "--positive" if value > 0 else "--negative"
    return {
        "background": f"color-mix(in srgb, var({tint}) {50 * abs(value) / (largest or 1):.0f}%, transparent)"
    }


def _as_images(table: Table, result: Result, loadings: Floats, shown: Sequence[int]) -> html.Div:
    names = methods()[result.method].axis_names(loadings.shape[1])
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


def _strongest(table: Table, result: Result, loadings: Floats, shown: Sequence[int]) -> Node:
    names, columns = methods()[result.method].axis_names(loadings.shape[1]), loadings[:, shown]
    # The axes take turns, so that each shows its own strongest features.
    by_turns = np.argsort(-np.abs(columns), axis=0, kind="stable")[:MOST_LOADINGS].ravel().tolist()
    chosen, largest = list(dict.fromkeys(by_turns))[:MOST_LOADINGS], float(np.abs(columns).max())
    chosen = [chosen[at] for at in by_strongest_component(columns[chosen])]
    formatted = "z.2f" if 0.1 < largest < 100 else "z.3f" if 0.005 < largest < 100 else ".2g"
    rows = [
        html.Tr(
            [
                html.Th(name := table.title(result.plan.features[row]), scope="row", title=name),
                *(html.Td(f"{value:{formatted}}", style=_heat(value, largest)) for value in columns[row]),
            ]
        )
        for row in chosen
    ]
    head = html.Tr([html.Td(), *(html.Th(names[column], scope="col") for column in shown)])
    return html.Table([html.Thead(head), html.Tbody(rows)], className="heat")
