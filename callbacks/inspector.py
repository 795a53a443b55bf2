"""Fills the panes that say what the picked points are."""

import numpy as np

from eigenlens.callbacks.follow_ups import rebuild_counts
from eigenlens.callbacks.overlays import Answers
from eigenlens.callbacks.picture import named_groups, place_among, selected_rows
from eigenlens.callbacks.visit import Scene
from eigenlens.core.result import Result
from eigenlens.core.table import Table
from eigenlens.datasets.options import OMIT
from eigenlens.layouts import point, selection
from eigenlens.layouts.link import FIND, SELECTED, View


def show_inspector(view: View, scene: Scene, table: Table, result: Result, answers: Answers) -> None:
    plan, row, sections = result.plan, answers.point, []
    if row is not None and place_among(plan.rows, row) is None:
        sections.append(point.absent(table, plan, row))
    elif row is not None:
        rebuild = None
        if result.reduction.reconstruct:
            rebuild = point.rebuild(table, plan, answers.rebuilt, *rebuild_counts(view, result))
        sections.append(point.opened(table, plan, row, answers.neighbours, rebuild))
    if answers.matches is not None and (row is None or len(answers.matches) > 1):
        sections.append(point.matches(table, plan, view.look[FIND.name], answers.matches))
    if view.look[SELECTED.name]:
        rows = selected_rows(view, table)
        sections.append(
            selection.selected(view, table, plan, rows[np.isin(rows, plan.rows)], answers.contrast)
        )
    omitted = (
        len(OMIT.positions(view.options[OMIT.name], len(table.frame))) if OMIT.name in view.options else 0
    )
    scene.panes["inspector"] = sections or None
    scene.panes["kept"] = [selection.left_out(omitted), selection.groups(view, named_groups(view, table))]
