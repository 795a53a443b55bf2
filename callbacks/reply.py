"""Answers the page's one question: given this link, what should I show now?"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import xxhash

from eigenlens.callbacks import reopening, share_menu
from eigenlens.callbacks.compare.side_by_side import show_compare
from eigenlens.callbacks.context import RequestContext, Scene
from eigenlens.callbacks.data.inspection import refused_upload, show_data
from eigenlens.callbacks.explore.plot import show_explore
from eigenlens.callbacks.grid.sweeps import show_grid
from eigenlens.callbacks.http import to_json
from eigenlens.callbacks.learn.lesson_steps import show_learn, shows_table
from eigenlens.core.errors import InputError
from eigenlens.core.messages import current_language
from eigenlens.layouts.components import sidebar
from eigenlens.layouts.explore import refusal
from eigenlens.server.jobs.backend import FAULT
from eigenlens.server.jobs.runner import Superseded
from eigenlens.server.url_state import VIEW, query_of

VIEWS: Mapping[str, Callable[[RequestContext, Scene], None]] = {
    "explore": show_explore,
    "compare": show_compare,
    "grid": show_grid,
    "data": show_data,
    "learn": show_learn,
}

logger = logging.getLogger(__name__)


def reply(context: RequestContext, held: Mapping[str, str], on_trial: bool) -> dict[str, Any]:
    """`held` has a fingerprint of each part that the page shows, so that only changes travel.

    A link `on_trial` names a new upload, which replaces the current table only if it proves usable.
    """
    if reopens := reopening.asked_for(context):
        context = reopening.reopened(context, reopens)
    # A view that shows no table is no test of one.
    tried = _in_data_view(context) if on_trial and not shows_table(context) else context
    with context.workspace.lists.about(context.dataset):
        scene = _scene(tried)
        works = scene.plan is not None or scene.status == "ready"
        if works and shows_table(tried):
            share_menu.mark_shown(context)
        if works and not scene.error:
            reopening.remember(context)
        if works and tried is not context:
            scene = _scene(context)
    if accepted := works or not on_trial:
        _add_frame(context, scene)
    else:
        scene = Scene(scene.status, refused_upload(context, scene.error) if scene.error else scene.saying)
    return {
        "accepted": accepted,
        "link": query_of(context.state.link) if reopens else None,
        "status": scene.status,
        "again": scene.status == "running" or (scene.status == "ready" and context.more_to_come),
        "shape": scene.shape,
        "language": current_language(),
        "frames": scene.frames,
        "panes": _changed(scene.panes | {"status-text": scene.saying}, held),
        "figures": _changed(scene.figures, held),
    }


def _in_data_view(context: RequestContext) -> RequestContext:
    return replace(context, state=replace(context.state, display=context.state.display | {VIEW.name: "data"}))


def _scene(context: RequestContext) -> Scene:
    state = context.state
    scene = Scene(shape={"view": state.display[VIEW.name]})
    try:
        if state.problem:
            raise state.problem
        VIEWS[state.display[VIEW.name]](context, scene)
    except InputError as error:
        scene.error = error
    except Superseded:
        raise
    except Exception:
        logger.exception("A view could not be drawn")
        scene.error = InputError(FAULT)
    context.drop_other_work()
    if scene.error:
        scene.status, scene.saying = "error", refusal(scene.error, state)
        scene.shape.pop("show", None)
    return scene


def _add_frame(context: RequestContext, scene: Scene) -> None:
    """The header and the left pane, which every view shares."""
    state, at_fault = scene.subject or context.state, scene.error.setting if scene.error else None
    method_plan = scene.plan if scene.planned_method == state.method.name else None
    shared = {
        "views": sidebar.views(context.state),
        "datasets": sidebar.gallery(context.workspace.tiles(context.dataset), context.dataset),
        "size": sidebar.size(state, scene.table, scene.plan, scene.varied),
        "methods": sidebar.method_choices(state),
        "parameters": sidebar.parameters(state, method_plan, scene.varied, at_fault),
    }
    scene.panes = shared | scene.panes
    share_menu.say_how_long(context, scene)


def _changed(parts: Mapping[str, object], held: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    encoded = {name: to_json(part) for name, part in parts.items()}
    fingerprints = {name: xxhash.xxh3_64_hexdigest(json.encode()) for name, json in encoded.items()}
    return {name: (mark, encoded[name]) for name, mark in fingerprints.items() if mark != held.get(name)}
