"""The Compare view's callback."""

from dash import Dash, Input

from eigenlens.callbacks.compare.side_by_side import show_compare
from eigenlens.callbacks.context import PageRequest
from eigenlens.callbacks.navigation import fit_to_cards
from eigenlens.callbacks.views import Outputs, respond, view_outputs
from eigenlens.server.workspace import Workspace


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=view_outputs(
            fitted=["compare"],
            panes=["compare-tools", "compare-panels", "compare-findings", "compare-legend", "compare-notes"],
            attributes=["compare", "editing"],
        ),
        inputs=[Input("compare-request", "data")],
        prevent_initial_call=True,
    )
    def update_compare(request: PageRequest | None) -> Outputs:
        return respond(workspace, request, show_compare)

    fit_to_cards(app, "compare")
