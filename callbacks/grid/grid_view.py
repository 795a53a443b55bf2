"""The Grid view's callback."""

from dash import Dash, Input

from eigenlens.callbacks.context import PageRequest
from eigenlens.callbacks.grid.sweeps import show_grid
from eigenlens.callbacks.navigation import fit_to_cards
from eigenlens.callbacks.views import Outputs, respond, view_outputs
from eigenlens.server.workspace import Workspace


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=view_outputs(
            fitted=["grid"], panes=["grid-tools", "grid-panels", "grid-legend", "grid-notes"]
        ),
        inputs=[Input("grid-request", "data")],
        prevent_initial_call=True,
    )
    def update_grid(request: PageRequest | None) -> Outputs:
        return respond(workspace, request, show_grid)

    fit_to_cards(app, "grid")
