"""The page's fixed frame. Each reply of the server fills its panes and plots by id."""

from typing import Any

from dash import dcc, html

from eigenlens.core.messages import text
from eigenlens.layouts.controls import Node, attributes, field, upload_field
from eigenlens.layouts.view import OF_THE_TABLE


def pane(name: str, children: Node = None, **props: Any) -> Node:
    return html.Div(children, id=name, disable_n_clicks=True, **props)


def plot(name: str, description: str) -> Node:
    return pane(name, className="plot", role="img", **attributes(aria_label=description))


def action(name: str, label: str, className: str = "icon") -> Node:
    """A button that the browser handles by itself."""
    described = attributes(data_action=name, aria_label=label)
    face = None if className == "icon" else label
    return html.Button(face, type="button", className=f"{className} {name}", title=label, **described)


def page() -> Node:
    return html.Div(
        [
            _header(),
            html.Main([_explore(), _grid(), _status()], className="stage"),
            _sidebar(),
            _findings(),
            html.Div(html.P(text("Drop a table to open it")), className="drop-veil"),
            pane("card", className="hover-card"),
            *(dcc.Store(id=name) for name in ("request", "reply", "pointer")),
        ],
        className="app",
    )


def _header() -> Node:
    return html.Header(
        [
            html.H1(html.A([html.Span(className="logo"), "Eigenlens"], href="?")),
            html.Nav(id="views", disable_n_clicks=True, **attributes(aria_label=text("Views"))),
            html.Div([action("theme", text("Switch between light and dark"))], className="header-actions"),
        ]
    )


def _sidebar() -> Node:
    chooser = html.Label(
        [
            upload_field("dataset", OF_THE_TABLE),
            html.Span([html.B(text("Open a file")), text("or drop it anywhere")], className="face"),
        ],
        className="chooser",
    )
    return html.Aside(
        [
            html.Section([html.H2(text("Data")), pane("datasets"), chooser, pane("size")]),
            html.Section([html.H2(text("Method")), pane("methods")], className="of-method"),
            html.Section([html.H2(text("Parameters")), pane("parameters")], className="of-method"),
        ],
        className="sidebar",
        **attributes(aria_label=text("Settings")),
    )


def _explore() -> Node:
    canvas = [
        plot("projection", text("Scatter plot of the rows")),
        pane("legend", className="legend floating"),
        action("unzoom", text("Reset zoom"), "pill"),
        pane("tables"),
    ]
    return html.Section(
        [
            pane("toolbar", className="toolbar"),
            html.Div(canvas, className="canvas"),
            _player(),
            pane("report", className="report", tabIndex=0),
        ],
        className="view explore",
    )


def _player() -> Node:
    return pane(
        "player",
        [
            action("play", text("Play or pause the run")),
            field("range", None, **attributes(aria_label=text("Step of the run"))),
            html.Span(className="step", **attributes(data_end=text("Final picture"))),
            action("slow", text("Slow"), "pill"),
        ],
    )


def _grid() -> Node:
    sheet = html.Div(
        [plot("grid", text("One scatter plot for each panel")), pane("panels")], className="sheet"
    )
    return html.Section(
        [
            pane("grid-tools"),
            html.Div(sheet, className="canvas"),
            html.Div(
                [pane("grid-legend", className="legend"), pane("grid-notes")], className="report", tabIndex=0
            ),
        ],
        className="view grid",
    )


def _findings() -> Node:
    return html.Aside(
        [
            html.Section([pane("scree-head"), plot("scree", text("Scree chart"))], className="chart"),
            html.Section(
                [pane("cumulative-head"), plot("cumulative", text("Cumulative variance chart"))],
                className="chart",
            ),
            pane("details"),
        ],
        className="findings",
        tabIndex=0,
        **attributes(aria_label=text("Findings")),
    )


def _status() -> Node:
    phrases = attributes(
        data_working=text("Working…"),
        data_uploading=text("Uploading {name}: {percent}%", name="{name}", percent="{percent}"),
        data_pasted=text("Pasted table"),
        data_unsent=text(
            "The file could not be sent. Check that it is a file and not a folder, and try again."
        ),
        data_unreachable=text("Eigenlens does not answer. Is it still running? This page keeps trying."),
    )
    return pane(
        "status",
        [html.Span(className="spinner"), pane("status-text", text("Starting…"))],
        role="status",
        **attributes(data_status="running"),
        **phrases,
    )
