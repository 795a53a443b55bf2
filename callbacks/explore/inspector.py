"""Fills the panes that say what the picked points are."""

import numpy as np

from eigenlens.callbacks.context import Update
from eigenlens.callbacks.explore.follow_ups import rebuild_counts
from eigenlens.callbacks.explore.full_picture import Answers
from eigenlens.callbacks.explore.picture import named_groups, place_among, selected_rows
from eigenlens.core.result import Result
from eigenlens.core.table import Table
from eigenlens.data.options import OMIT
from eigenlens.layouts.explore import point, selection
from eigenlens.server.url_state import FIND, SELECTED, UrlState


def show_inspector(state: UrlState, update: Update, table: Table, result: Result, answers: Answers) -> None:
    plan, row, sections = result.plan, answers.point, []
    if row is not None and place_among(plan.rows, row) is None:
        sections.append(point.absent(table, plan, row))
    elif row is not None:
        rebuild = None
        if result.reduction.reconstruct:
            rebuild = point.rebuild(
                table, plan, answers.rebuilt, *rebuild_counts(state, result), state.dragging
            )
        sections.append(point.opened(table, plan, row, answers.neighbours, rebuild))
    if answers.matches is not None and (row is None or len(answers.matches) > 1):
        sections.append(point.matches(table, plan, state.display[FIND.name], answers.matches))
    if state.display[SELECTED.name]:
        rows = selected_rows(state, table)
        sections.append(
            selection.selected(state, table, plan, rows[np.isin(rows, plan.rows)], answers.contrast)
        )
    omitted = (
        len(OMIT.positions(state.options[OMIT.name], len(table.frame))) if OMIT.name in state.options else 0
    )
    update.panes["inspector"] = sections or None
    update.panes["kept"] = [selection.left_out(omitted), selection.groups(state, named_groups(state, table))]
