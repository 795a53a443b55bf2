"""The Data view's callback."""

from dash import Dash, Input

from eigenlens.callbacks.context import Command, PageRequest
from eigenlens.callbacks.data.column_types import move_answer, set_type
from eigenlens.callbacks.data.columns import pick_features, set_roles
from eigenlens.callbacks.data.dropped_files import open_together
from eigenlens.callbacks.data.inspection import show_data
from eigenlens.callbacks.views import Outputs, respond, view_outputs
from eigenlens.server.workspace import Workspace

COMMANDS: dict[str, Command] = {
    "roles": set_roles,
    "features": pick_features,
    "type": set_type,
    "order": move_answer,
    "files": open_together,
}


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
                "data-columns",
                "data-steps",
            ]
        ),
        inputs=[Input("data-request", "data")],
        prevent_initial_call=True,
    )
    def update_data(request: PageRequest | None) -> Outputs:
        return respond(workspace, request, show_data)
