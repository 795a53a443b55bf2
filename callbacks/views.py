"""What the callbacks of all views share: their common outputs, and the way from a request to those."""

import logging
from collections.abc import Callable, Iterable

import xxhash
from dash import Output, ctx, no_update
from dash.exceptions import PreventUpdate

from eigenlens.analysis.recipes import METHOD
from eigenlens.callbacks import recovery, reopening, share_menu
from eigenlens.callbacks.context import PageRequest, RequestContext, Update
from eigenlens.callbacks.http import request_context, to_json
from eigenlens.callbacks.learn.lesson_steps import shows_table
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS
from eigenlens.core.messages import current_language
from eigenlens.figures.common import BLANK
from eigenlens.figures.for_page import for_page
from eigenlens.layouts.components import sidebar
from eigenlens.layouts.components.gallery import gallery
from eigenlens.layouts.components.method_picker import method_picker
from eigenlens.server.jobs.backend import FAULT
from eigenlens.server.jobs.runner import Superseded
from eigenlens.server.url_state import query_of
from eigenlens.server.workspace import Workspace

Show = Callable[[RequestContext, Update], None]
Outputs = dict[str, object]

SIDEBAR = ("views", "datasets", "size", "methods", "parameters", "about")
WITH_SLIDERS = ("size", "parameters", "data-steps", "lesson-controls")

logger = logging.getLogger(__name__)


def view_outputs(
    *,
    graphs: Iterable[str] = (),
    fitted: Iterable[str] = (),
    panes: Iterable[str] = (),
    attributes: Iterable[str] = (),
) -> dict[str, Output]:
    """A view's own outputs, with the left pane and the reply from which the page takes its status."""
    return {
        **{
            f"data-{name}": Output("app", f"data-{name}", allow_duplicate=True)
            for name in ("view", *attributes)
        },
        **{id: Output(id, "figure") for id in graphs},
        **{id: Output(f"{id}-figure", "data") for id in fitted},
        **{id: Output(id, "children") for id in panes},
        **{id: Output(id, "children", allow_duplicate=True) for id in SIDEBAR},
        "reply": Output("reply", "data", allow_duplicate=True),
    }


def respond(workspace: Workspace, request: PageRequest | None, show: Show) -> Outputs:
    """The values of the current callback's `view_outputs`, as `show` finds them."""
    if request is None:
        raise PreventUpdate
    with request_context(workspace, request) as context:
        if table := reopening.asked_for(context):
            update = Update(redirect=query_of(reopening.reopened(context, table).state.link))
        else:
            update = _update(context, request, show)
        outputs, digests = changed_outputs(update, request) if update.redirect is None else ({}, {})
        outputs["reply"] = {
            "ticket": context.ticket,
            "language": current_language(),
            "status": update.status,
            "message": update.message,
            "accepted": update.accepted or not request.get("trial"),
            "again": update.status == "running" or (update.status == "ready" and context.more_to_come),
            "frames": update.frames,
            "redirect": update.redirect,
            "notes": list(map(str, update.notes)),
            "digests": digests,
        }
    return {name: outputs.get(name, no_update) for name in ctx.outputs_grouping}


def attempt(context: RequestContext, show: Show) -> Update:
    state, start = context.state, KINDS[context.state.kind].start
    if METHOD.name not in state.options and start[METHOD.name] != METHOD.default:
        # Written out, the link says in full what is drawn, to every callback and export.
        return Update(redirect=query_of({name: str(value) for name, value in start.items()} | state.link))
    update = Update(attributes={"view": state.view})
    try:
        if context.state.problem:
            raise context.state.problem
        show(context, update)
    except InputError as error:
        update.error = error
    except Superseded:
        raise
    except Exception:
        logger.exception("A view could not be drawn")
        update.error = InputError(FAULT)
    if state.table is None and (table := context.table_in_hand()):
        # The view took it for measurements while it was being read.
        state.table = table
        if table.kind != "measurements":
            return attempt(context, show)
    if update.error:
        update.status = "error"
        update.attributes.pop("show", None)
    return update


def changed_outputs(update: Update, request: PageRequest) -> tuple[Outputs, dict[str, str]]:
    """Those that differ from what the page holds, with the digests of all."""
    if request.get("trial"):  # it is shown once the link names it, or a reload would lose what is in sight
        return {}, {}
    theme = request.get("theme")
    held, still = request.get("held") or {}, WITH_SLIDERS if request.get("dragging") else ()
    values: Outputs = {
        **{f"data-{name}": value for name, value in update.attributes.items()},
        **{id: for_page(figure, theme) if figure else BLANK for id, figure in update.figures.items()},
        **{id: children for id, children in update.panes.items() if id not in still},
    }
    digests = {name: xxhash.xxh3_64_hexdigest(to_json(value).encode()) for name, value in values.items()}
    return {name: values[name] for name in values if digests[name] != held.get(name)}, held | digests


def _update(context: RequestContext, request: PageRequest, show: Show) -> Update:
    update = attempt(context, show)
    context.drop_other_work()
    if update.accepted and shows_table(context):
        share_menu.mark_shown(context)
    if update.accepted and not update.error and not context.state.dragging:
        reopening.remember(context)
    if update.error:
        recovery.recover(context, request, update)
    _add_sidebar(context, update)
    return update


def _add_sidebar(context: RequestContext, update: Update) -> None:
    state, at_fault = update.subject or context.state, update.error.setting if update.error else None
    plan = update.plan if update.planned_method == state.method.name else None
    tiles = context.workspace.tiles(context.dataset)
    update.panes |= {
        "views": sidebar.views(context.state),
        "datasets": [gallery(tiles, context.dataset), share_menu.how_long(context)],
        "size": sidebar.size(state, update.table, update.plan, update.varied),
        "methods": method_picker(state),
        "parameters": sidebar.parameters(state, plan, update.varied, at_fault),
        "about": sidebar.about(state, None if update.varied else plan),
    }
