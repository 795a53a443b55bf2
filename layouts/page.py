"""The page's fixed frame. The callbacks fill its panes and graphs."""

from dash import dcc, html

from eigenlens.core.messages import current_language, languages, text
from eigenlens.layouts import compare, data, explore, grid, learn
from eigenlens.layouts.components import export_menu, share_menu
from eigenlens.layouts.components.controls import Node, action, attributes, reveal, upload_button
from eigenlens.layouts.components.frames import heading_with_help, pane
from eigenlens.layouts.explore import findings
from eigenlens.server.url_state import OF_THE_FILE, VIEW

OWN_NAMES = {"en": "English", "zh": "中文"}


STORES = (
    *(f"{view}-request" for view in VIEW.options),
    *("reply", "poll", "command", "command-result", "heartbeat", "forgotten", "resized"),
    *("explore-picture", "explore-drawn", "pointer", "panel-pointer", "panel-point"),
)
HEARTBEAT_MILLISECONDS = 8000


def page() -> html.Div:
    views = [view.section() for view in (explore, compare, grid, data, learn)]
    return html.Div(
        [
            _header(),
            html.Main([*views, _status(), pane("notice", role="status")], className="stage"),
            _sidebar(),
            findings.section(),
            html.Div(html.P(text("Drop a table to open it")), className="drop-veil"),
            pane("card", className="hover-card"),
            dcc.Location(id="url", refresh=False),
            dcc.Interval(id="clock", interval=HEARTBEAT_MILLISECONDS),
            *(dcc.Store(id=each) for each in STORES),
        ],
        id="app",
        className="app",
        lang=current_language(),
        disable_n_clicks=True,
        **attributes(data_view="explore", data_show="projection"),
    )


def _header() -> html.Header:
    return html.Header(
        [
            html.H1(html.A([html.Span(className="logo"), "Eigenlens"], href="?")),
            html.Nav(id="views", disable_n_clicks=True, **attributes(aria_label=text("Views"))),
            html.Div(
                [
                    share_menu.header_menu(),
                    export_menu.header_menu(),
                    *(_switch_to(each) for each in languages() if each != current_language()),
                    action("theme", text("Switch between light and dark")),
                ],
                className="header-actions",
            ),
        ]
    )


def _switch_to(language: str) -> html.Button:
    """Named in its own language, for a reader who cannot read the present one."""
    switch = attributes(data_action="language")
    return html.Button(OWN_NAMES[language], type="button", className="pill", lang=language, **switch)


def _sidebar() -> html.Aside:
    chooser = upload_button(
        [html.B(text("Open a file")), text("or drop or paste a table")], "dataset", OF_THE_FILE
    )
    return html.Aside(
        [
            html.Section([html.H2(text("Data")), pane("datasets"), chooser, pane("size")]),
            html.Section([html.H2(text("Method")), pane("methods")], className="of-method"),
            html.Section(
                [
                    heading_with_help(text("Parameters")),
                    pane("parameters"),
                    reveal("folded", text("More settings"), "unfold"),
                    pane("about", className="about"),
                ],
                className="of-method",
            ),
            data.settings(),
        ],
        className="sidebar",
        **attributes(aria_label=text("Settings")),
    )


def _status() -> Node:
    phrases = attributes(
        data_working=text("Working…"),
        data_uploading=text("Uploading {name}: {percent}%", name="{name}", percent="{percent}"),
        data_pasted=text("Pasted table"),
        data_unsent=text(
            "The file could not be sent. Check that it is a file and not a folder, and try again."
        ),
        data_failed=text("Eigenlens did not answer, so that may not have been done. Try again."),
        data_unreachable=text("Eigenlens does not answer. Is it still running? This page keeps trying."),
    )
    return pane(
        "status",
        [html.Span(className="spinner"), pane("status-text", text("Starting…"))],
        role="status",
        **attributes(data_status="running"),
        **phrases,
    )
