"""The Learn view's callback."""

from dash import Dash, Input

from eigenlens.callbacks.context import PageRequest, RequestContext, Update
from eigenlens.callbacks.data.inspection import show_data
from eigenlens.callbacks.learn.lesson_steps import show_learn, shows_table
from eigenlens.callbacks.navigation import fit_to_cards
from eigenlens.callbacks.share_menu import mark_shown
from eigenlens.callbacks.views import Outputs, respond, view_outputs
from eigenlens.server.workspace import Workspace


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output=view_outputs(
            graphs=["lesson-space"],
            fitted=["lesson"],
            panes=[
                "lesson-bar",
                "lesson-words",
                "lesson-controls",
                "lesson-turn",
                "lesson-cards",
                "lesson-space-head",
                "lesson-report",
            ],
            attributes=["learn", "present"],
        ),
        inputs=[Input("learn-request", "data")],
        prevent_initial_call=True,
    )
    def update_learn(request: PageRequest | None) -> Outputs:
        return respond(workspace, request, _try_upload if request and request.get("trial") else show_learn)

    fit_to_cards(app, "lesson")


def _try_upload(context: RequestContext, update: Update) -> None:
    """A step that shows no table is no test of one."""
    if shows_table(context):
        show_learn(context, update)
        return
    show_data(context, update)
    if update.accepted:
        mark_shown(context)
