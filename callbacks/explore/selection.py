"""Picking points, and what can be done with those that are picked."""

import itertools

import numpy as np

from eigenlens.analysis.display_options import BY_GROUPS, FIND, GROUP, POINT, SELECTED
from eigenlens.analysis.groups.given_groups import disagreements_task, given_grouping
from eigenlens.analysis.rows.outliers import fitted_check
from eigenlens.analysis.rows.polygon import inside
from eigenlens.analysis.rows.search import searching
from eigenlens.callbacks.context import Command, RequestContext
from eigenlens.callbacks.explore.gestures import Gesture, on_screen, row_at
from eigenlens.callbacks.explore.heatmap import rows_in_band
from eigenlens.callbacks.explore.pointer import cloud_on_screen, in_panel
from eigenlens.callbacks.explore.work import explore_recipe, finished_analysis
from eigenlens.core.messages import text
from eigenlens.core.rows import format_rows
from eigenlens.core.table import Integers, Table
from eigenlens.data.options import OMIT
from eigenlens.server.url_state import Changes

LONGEST_GROUP_NAME = 40


def open_point(context: RequestContext, click: Gesture) -> Changes:
    """A click beside the points closes the open one, or else the search."""
    cloud = cloud_on_screen(context, click.get("frame"))
    row = row_at(cloud, click) if cloud else None
    if row is not None:
        return {POINT.name: str(row + 1)}
    return {POINT.name: None} if context.state.display.point else {FIND.name: None}


def select_outline(context: RequestContext, gesture: Gesture) -> Changes:
    cloud = cloud_on_screen(context, gesture.get("frame"))
    if cloud is None:
        return {}
    x, y, _ = on_screen(cloud, gesture["screen"])
    rows = cloud.rows[inside(x, y, np.array(gesture["outline"], float))]
    return _select(context, rows, add=gesture.get("add", False))


def select_lines(context: RequestContext, gesture: Gesture) -> Changes:
    """Of the heatmap."""
    return _select(context, rows_in_band(context, gesture), add=gesture.get("add", False))


def select_in_panel(context: RequestContext, gesture: Gesture) -> Changes:
    return select_outline(in_panel(context, gesture), gesture)


def open_in_panel(context: RequestContext, click: Gesture) -> Changes:
    return open_point(in_panel(context, click), click)


def select_outliers(context: RequestContext, _: object) -> Changes:
    analysis = finished_analysis(context)
    check = fitted_check(analysis)
    return _select(context, analysis.result.plan.rows[check.outlier]) if check else {}


def select_disagreeing(context: RequestContext, _: object) -> Changes:
    analysis = finished_analysis(context)
    found = context.workspace.result(disagreements_task(analysis, given_grouping(analysis)))
    return _select(context, analysis.result.plan.rows[found.rows])


def select_focus(context: RequestContext, _: object) -> Changes:
    """The legend's way to select, which needs no mouse."""
    cloud = cloud_on_screen(context)
    if cloud is None:
        return {}
    colouring, group = cloud.colouring, cloud.colouring.in_focus(context.state.display.focus)
    return _select(context, cloud.rows[colouring.codes == colouring.groups.index(group)]) if group else {}


def select_found(context: RequestContext, _: object) -> Changes:
    analysis = finished_analysis(context)
    return _select(context, context.workspace.result(searching(analysis))) if analysis.display.find else {}


def name_group(context: RequestContext, typed: str) -> Changes:
    """A name that is taken gets a number, so that no group is lost."""
    # The page takes a star in a key for "any ending".
    wanted = " ".join(str(typed).replace("*", "∗").split())[:LONGEST_GROUP_NAME]
    taken = dict(context.state.display.groups)
    names = (
        (wanted if number == 1 else f"{wanted} ({number})")
        if wanted
        else text("Group {number}", number=number)
        for number in itertools.count(1)
    )
    name = next(each for each in names if each not in taken)
    rows = context.state.display.selected
    return (
        {GROUP + name: rows, SELECTED.name: None, "color": BY_GROUPS, "focus": None, "by": None}
        if rows
        else {}
    )


def select_group(context: RequestContext, name: str) -> Changes:
    return _select(context, context.state.display.named_groups(_table(context)).get(name, np.arange(0)))


def remove_group(context: RequestContext, name: str) -> Changes:
    last = set(dict(context.state.display.groups)) <= {name} and context.state.display.color == BY_GROUPS
    return {GROUP + name: None, **({"color": None, "focus": None} if last else {})}


def leave_out(context: RequestContext, _: object) -> Changes:
    return _omit(context, context.state.display.selected_rows(_table(context)))


def project_alone(context: RequestContext, _: object) -> Changes:
    table = _table(context)
    return _omit(context, np.delete(np.arange(len(table.frame)), context.state.display.selected_rows(table)))


def _select(context: RequestContext, rows: Integers, *, add: bool = False) -> Changes:
    rows = np.r_[rows, context.state.display.selected_rows(_table(context))] if add else rows
    return {SELECTED.name: format_rows(rows) or None, **dict.fromkeys(("focus", POINT.name, FIND.name))}


def _omit(context: RequestContext, rows: Integers) -> Changes:
    before = OMIT.positions(context.state.options.get(OMIT.name, ""), len(_table(context).frame))
    return {OMIT.name: format_rows(np.r_[before, rows]) or None, SELECTED.name: None}


def _table(context: RequestContext) -> Table:
    return context.workspace.table(explore_recipe(context).reading)


COMMANDS: dict[str, Command] = {
    each.__name__: each
    for each in (
        *(open_point, select_outline, select_lines, select_in_panel, select_focus, select_found),
        *(open_in_panel, select_outliers, select_disagreeing),
        *(name_group, select_group, remove_group),
        *(leave_out, project_alone),
    )
}
