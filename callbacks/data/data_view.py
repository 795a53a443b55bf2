"""The Data view's callback."""

from dash import Dash, Input

from eigenlens.callbacks.context import PageRequest
from eigenlens.callbacks.data.inspection import show_data
from eigenlens.callbacks.views import Outputs, respond, view_outputs
from eigenlens.server.workspace import Workspace


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=view_outputs(
            panes=[
                "data-reading",
                "data-table",
                "data-report",
                "data-search",
                "data-picker",
                "data-annotations",
                "data-steps",
            ]
        ),
        inputs=[Input("data-request", "data")],
        prevent_initial_call=True,
    )
    def update_data(request: PageRequest | None) -> Outputs:
        return respond(workspace, request, show_data)
