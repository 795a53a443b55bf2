"""The Explore view's callbacks. The first draws the picture, and the second, chained to it, all around it."""

from typing import NotRequired

from dash import Dash, Input, Output, ctx, no_update
from dash.exceptions import PreventUpdate

from eigenlens.callbacks import reopening
from eigenlens.callbacks.context import PageRequest, RequestContext, Update
from eigenlens.callbacks.explore.plot import show_panes, show_picture, try_table
from eigenlens.callbacks.http import request_context
from eigenlens.callbacks.navigation import in_browser
from eigenlens.callbacks.views import Outputs, attempt, changed_outputs, respond, view_outputs
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.layouts.explore.findings import TAB_PANES
from eigenlens.server.workspace import Workspace

PANES = (
    *("toolbar", "find", "legend", "display", "tables", "rows", "report", "inspector", "kept"),
    *("scree-head", "cumulative-head", "details", "statistics", "quality", "shepard-about"),
    *("explain", *TAB_PANES),
)


class Picture(PageRequest):
    """The request, and what became of its picture."""

    final: bool
    problem: NotRequired[str]
    setting: NotRequired[str | None]


def register(app: Dash, workspace: Workspace) -> None:
    @app.callback(
        output={
            # These size the graph, so they come with its figure.
            **{
                name: Output("app", name, allow_duplicate=True)
                for name in ("data-view", "data-show", "data-legend")
            },
            "projection": Output("projection", "figure"),
            "picture": Output("explore-picture", "data"),
        },
        inputs=[Input("explore-request", "data")],
        prevent_initial_call=True,
    )
    def draw_picture(request: PageRequest | None) -> Outputs:
        if request is None:
            raise PreventUpdate
        with request_context(workspace, request) as context:
            skip = context.drawn or reopening.asked_for(context)
            show = try_table if request.get("trial") else show_picture
            update = Update(status="ready") if skip else attempt(context, show)
            outputs, digests = changed_outputs(update, request)
            outputs["picture"] = {**request, "held": digests, "final": update.status == "ready"} | (
                {"problem": str(update.error.message), "setting": update.error.setting}
                if update.error
                else {}
            )
        return {name: outputs.get(name, no_update) for name in ctx.outputs_grouping}

    @app.callback(
        output=view_outputs(
            graphs=["scree", "cumulative", "shepard"], panes=PANES, attributes=["axes", "explain", "loadings"]
        ),
        # session.js passes the picture on once it is painted, or None to drop the panes of an older choice.
        inputs=[Input("explore-drawn", "data")],
        prevent_initial_call=True,
    )
    def fill_panes(picture: Picture | None) -> Outputs:
        if picture is None:
            raise PreventUpdate

        def show(context: RequestContext, update: Update) -> None:
            if not context.drawn:
                context.stop_waiting()
            show_panes(context, update)
            if "problem" in picture:  # one that only drawing meets
                raise InputError(message("{name}", name=picture["problem"]), picture.get("setting"))
            if update.status == "ready" and not picture["final"]:
                update.status = "running"

        return respond(workspace, picture, show)

    app.clientside_callback(
        in_browser("nameGroup"),
        Input("group-name", "n_submit", allow_optional=True),
        Input("save-group", "n_clicks", allow_optional=True),
        prevent_initial_call=True,
    )
