"""Fills the panes that say what the picked points are."""

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.display_options import FIND, POINT
from eigenlens.analysis.follow_ups import Answers, rebuild_counts, row_meant
from eigenlens.callbacks.context import Update
from eigenlens.core.kinds import SQUARE
from eigenlens.core.rows import place_among
from eigenlens.layouts.explore import point, reconstruction, selection
from eigenlens.server.url_state import UrlState


def show_inspector(state: UrlState, update: Update, analysis: Analysis, answers: Answers) -> None:
    table, result = full_table(analysis), analysis.result
    plan, row, sections = result.plan, answers.point, []
    # A search that opens a row by itself would open it again.
    clears = [POINT.name, *([] if row_meant(analysis, answers.matches) is None else [FIND.name])]
    if row is not None and place_among(plan.rows, row) is None:
        sections.append(point.absent(table, plan, row, clears))
    elif row is not None:
        rebuild = None
        if result.reduction.reconstruct:
            rebuild = reconstruction.rebuild(
                table, plan, answers.rebuilt, *rebuild_counts(analysis), state.dragging
            )
        sections.append(point.opened(table, plan, row, answers.neighbours, rebuild, clears))
    if answers.matches is not None and answers.matches[:2].tolist() != [row]:
        sections.append(point.matches(table, plan, state.display.find or "", answers.matches))
    if state.display.selected:
        sections.append(selection.selected(state, table, plan, analysis.selection, answers.contrast))
    groups = {name: analysis.in_picture(rows) for name, rows in analysis.groups.items()}
    update.panes["inspector"] = sections or None
    shown = None if plan.kind in SQUARE else state.display.left_out
    update.panes["kept"] = [selection.left_out(len(analysis.omitted), shown), selection.groups(state, groups)]
