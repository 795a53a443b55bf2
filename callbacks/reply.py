"""Answers the page's one question: given this link, what should I show now?"""

import logging
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import xxhash

from eigenlens.callbacks import reopening, sharing
from eigenlens.callbacks.compare import show_compare
from eigenlens.callbacks.data import refused_upload, show_data
from eigenlens.callbacks.explore import show_explore
from eigenlens.callbacks.grid import show_grid
from eigenlens.callbacks.learn import show_learn, shows_table
from eigenlens.callbacks.requests import to_json
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.core.errors import InputError
from eigenlens.core.messages import current_language
from eigenlens.jobs.backend import FAULT
from eigenlens.jobs.runner import Superseded
from eigenlens.layouts import sidebar
from eigenlens.layouts.explore import refusal
from eigenlens.layouts.link import VIEW, query_of

VIEWS: Mapping[str, Callable[[Visit, Scene], None]] = {
    "explore": show_explore,
    "compare": show_compare,
    "grid": show_grid,
    "data": show_data,
    "learn": show_learn,
}

logger = logging.getLogger(__name__)


def reply(visit: Visit, held: Mapping[str, str], on_trial: bool) -> dict[str, Any]:
    """`held` has a fingerprint of each part that the page shows, so that only changes travel.

    A link `on_trial` names a new upload, which replaces the current table only if it proves usable.
    """
    if reopens := reopening.asked_for(visit):
        visit = reopening.reopened(visit, reopens)
    # A view that shows no table is no test of one.
    tried = _in_data_view(visit) if on_trial and not shows_table(visit) else visit
    with visit.workspace.lists.about(visit.dataset):
        scene = _scene(tried)
        works = scene.plan is not None or scene.status == "ready"
        if works and shows_table(tried):
            sharing.mark_shown(visit)
        if works and not scene.error:
            reopening.remember(visit)
        if works and tried is not visit:
            scene = _scene(visit)
    if accepted := works or not on_trial:
        _add_frame(visit, scene)
    else:
        scene = Scene(scene.status, refused_upload(visit, scene.error) if scene.error else scene.saying)
    return {
        "accepted": accepted,
        "link": query_of(visit.view.link) if reopens else None,
        "status": scene.status,
        "again": scene.status == "running" or (scene.status == "ready" and visit.more_to_come),
        "shape": scene.shape,
        "language": current_language(),
        "frames": scene.frames,
        "panes": _changed(scene.panes | {"status-text": scene.saying}, held),
        "figures": _changed(scene.figures, held),
    }


def _in_data_view(visit: Visit) -> Visit:
    return replace(visit, view=replace(visit.view, look=visit.view.look | {VIEW.name: "data"}))


def _scene(visit: Visit) -> Scene:
    view = visit.view
    scene = Scene(shape={"view": view.look[VIEW.name]})
    try:
        if view.problem:
            raise view.problem
        VIEWS[view.look[VIEW.name]](visit, scene)
    except InputError as error:
        scene.error = error
    except Superseded:
        raise
    except Exception:
        logger.exception("A view could not be drawn")
        scene.error = InputError(FAULT)
    visit.drop_other_work()
    if scene.error:
        scene.status, scene.saying = "error", refusal(scene.error, view)
        scene.shape.pop("show", None)
    return scene


def _add_frame(visit: Visit, scene: Scene) -> None:
    """The header and the left pane, which every view shares."""
    view, at_fault = scene.subject or visit.view, scene.error.setting if scene.error else None
    method_plan = scene.plan if scene.planned_method == view.method.name else None
    shared = {
        "views": sidebar.views(visit.view),
        "datasets": sidebar.gallery(visit.workspace.tiles(visit.dataset), visit.dataset),
        "size": sidebar.size(view, scene.table, scene.plan, scene.varied),
        "methods": sidebar.method_choices(view),
        "parameters": sidebar.parameters(view, method_plan, scene.varied, at_fault),
    }
    scene.panes = shared | scene.panes
    sharing.say_how_long(visit, scene)


def _changed(parts: Mapping[str, object], held: Mapping[str, str]) -> dict[str, tuple[str, str]]:
    encoded = {name: to_json(part) for name, part in parts.items()}
    fingerprints = {name: xxhash.xxh3_64_hexdigest(json.encode()) for name, json in encoded.items()}
    return {name: (mark, encoded[name]) for name, mark in fingerprints.items() if mark != held.get(name)}
