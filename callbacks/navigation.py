"""The callbacks that no view owns: controls write the URL, which asks a view, whose reply sets the status.

Those that run in the browser are in assets/js, under the names given here.
"""

from collections.abc import Mapping
from typing import TypedDict

from dash import ALL, ClientsideFunction, Dash, Input, Output, no_update

from eigenlens.callbacks.context import Command, PageRequest
from eigenlens.callbacks.http import request_context
from eigenlens.core.errors import InputError
from eigenlens.server.url_state import VIEW
from eigenlens.server.workspace import Workspace


class CommandRequest(PageRequest):
    name: str
    detail: object


class Heartbeat(TypedDict):
    tab_id: str
    at: float


def in_browser(name: str) -> ClientsideFunction:
    return ClientsideFunction("eigenlens", name)


def register(app: Dash, workspace: Workspace, commands: Mapping[str, Command]) -> None:
    # It sets the URL by set_props. With an Output, Dash would also call it whenever a control is drawn.
    app.clientside_callback(
        in_browser("write"),
        Input({"control": ALL, "key": ALL, "also": ALL, "options": ALL, "place": ALL}, "value"),
        Input({"button": ALL, "place": ALL}, "n_clicks"),
        Input({"command": ALL, "detail": ALL}, "n_clicks"),
        prevent_initial_call=True,
    )
    app.clientside_callback(
        in_browser("ask"),
        [Output(f"{view}-request", "data") for view in VIEW.options],
        Input("url", "search"),
        Input("poll", "data"),
    )
    app.clientside_callback(in_browser("conclude"), Input("reply", "data"), prevent_initial_call=True)

    @app.callback(Output("command-result", "data"), Input("command", "data"), prevent_initial_call=True)
    def run_command(request: CommandRequest) -> dict[str, object]:
        with request_context(workspace, request) as context:
            try:
                changes = workspace.shortened(commands[request["name"]](context, request["detail"]))
            except InputError as error:
                return {"ticket": context.ticket, "problem": str(error.message)}
            return {"ticket": context.ticket, "changes": changes}

    app.clientside_callback(in_browser("obey"), Input("command-result", "data"), prevent_initial_call=True)

    app.clientside_callback(
        in_browser("heartbeat"),
        Output("heartbeat", "data"),
        Input("clock", "n_intervals"),
        prevent_initial_call=True,
    )

    @app.callback(Output("forgotten", "data"), Input("heartbeat", "data"), prevent_initial_call=True)
    def stay(heartbeat: Heartbeat) -> object:
        """Keeps the tab's jobs, or else says that it is too late for that."""
        return no_update if workspace.runner.stay(heartbeat["tab_id"]) else heartbeat["at"]

    app.clientside_callback(in_browser("recover"), Input("forgotten", "data"), prevent_initial_call=True)


def fit_to_cards(app: Dash, graph: str) -> None:
    """Hands the figure of a `fitted_plot` to its graph, with each subplot in the place of its card."""
    figure, resized = Input(f"{graph}-figure", "data"), Input("resized", "data")
    app.clientside_callback(
        in_browser("fit"), Output(graph, "figure"), figure, resized, prevent_initial_call=True
    )
