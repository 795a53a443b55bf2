"""What holds the controls and the figures: panes, menus, headings and graphs."""

from collections.abc import Iterable
from typing import Any

from dash import dcc, html

from eigenlens.core.messages import Message, text, translated
from eigenlens.figures.common import BLANK, Figure
from eigenlens.figures.for_page import for_page
from eigenlens.layouts.components.controls import Children, Node, attributes, reveal

GRAPH_CONFIG: dcc.Graph.Config = {
    "displayModeBar": False,
    "showSendToCloud": False,
    "scrollZoom": True,
    "doubleClick": "autosize",
    "showTips": False,
}


def pane(id: str, children: Children = None, **props: Any) -> html.Div:
    """A part of the page whose children a callback returns."""
    return html.Div(children, id=id, disable_n_clicks=True, **props)


def plot(id: str, description: str) -> html.Div:
    graph = dcc.Graph(id=id, figure=BLANK, config=GRAPH_CONFIG, responsive=True)
    return html.Div(graph, className=f"plot {id}-plot", role="img", **attributes(aria_label=description))


def fitted_plot(id: str, description: str) -> list[html.Div | dcc.Store]:
    """One whose subplots the browser fits to the cards that lie under it."""
    return [plot(id, description), dcc.Store(id=f"{id}-figure")]


def small_chart(id: str, figure: Figure, description: str, theme: str | None, height: int = 170) -> html.Div:
    """One that comes and goes with the pane that holds it. It does not zoom, so the pane scrolls over it."""
    config: dcc.Graph.Config = {**GRAPH_CONFIG, "scrollZoom": False}
    drawn = for_page(figure, theme)
    graph = dcc.Graph(id=id, figure=drawn, config=config, responsive=True, style={"height": height})
    return html.Div(graph, className="small-chart", role="img", **attributes(aria_label=description))


def fold(title: Node, contents: Children) -> html.Details:
    """Details that show when they are asked for."""
    return html.Details([html.Summary(title), html.Div(contents)], className="fold")


def heading(title: Node, aside: Node = None) -> html.Div:
    return html.Div([html.H2(title), aside], className="heading")


def subheading(title: Node, aside: Node) -> html.Div:
    return html.Div([html.H3(title), aside], className="heading")


def heading_with_help(title: Node) -> html.Div:
    return heading(title, reveal("help", text("Explain the settings"), "icon ask"))


def waiting() -> html.P:
    return html.P([html.Span(className="spinner"), text("Working…")], className="help waiting")


def figure_list(lines: Iterable[tuple[object, str, Message | str | None]], **more: object) -> html.Dl:
    """Each line has a name, a value, and perhaps what that means."""
    pairs = ((html.Dt(str(name), title=translated(about)), html.Dd(value)) for name, value, about in lines)
    return html.Dl([part for pair in pairs for part in pair], className="figures", **attributes(**more))


def labelled(label: object, control: html.Div, className: str = "inline") -> html.Div:
    return html.Div([html.Span(str(label), **attributes(aria_hidden=True)), control], className=className)


def menu(name: str, title: Node, contents: Children) -> html.Details:
    """A button that opens a small panel; a click elsewhere or Escape closes it."""
    summary = html.Summary(title, className="pill")
    return html.Details([summary, html.Div(contents, className="popover")], className=f"menu {name}")


def grid_words() -> dict[str, str]:
    """What AG Grid says by itself, as its `localeText`."""
    return {
        "ariaSortableColumn": text("Press Enter to sort"),
        "loadingOoo": text("Working…"),
        "noRowsToShow": text("The table is empty."),
    }
