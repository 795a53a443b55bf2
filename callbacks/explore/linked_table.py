"""Which rows and columns the table under the plot lists."""

from dataclasses import replace
from urllib.parse import urlencode

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import DERIVED, full_table
from eigenlens.analysis.display_options import POINT, REBUILD
from eigenlens.analysis.follow_ups import Answers
from eigenlens.analysis.rows.search import searching
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.data.column_search import find_columns
from eigenlens.callbacks.explore.work import finished_analysis
from eigenlens.core.messages import message, plural, text
from eigenlens.core.table import Integers, Role, Table
from eigenlens.data.inference.prose import prose_columns
from eigenlens.figures.projection.points import colouring_of
from eigenlens.layouts import explore
from eigenlens.layouts.components.row_grid import Columns
from eigenlens.layouts.explore.linked_table import OPEN_TABLE, Listing, linked_table, toggle
from eigenlens.server.url_state import UrlState

KEEP_THE_ROWS = (POINT.name, REBUILD.name, "rows.sort")
"""The keys that may change while the table stays where it was scrolled to."""


def show_linked_table(state: UrlState, update: Update, analysis: Analysis, answers: Answers) -> None:
    """A selection or several hits open it, unless the user has closed it."""
    display, several = state.display, answers.matches is not None and len(answers.matches) > 1
    wanted = bool(display.selected or several or display.show == "rows") and display.show != "tables"
    is_open = OPEN_TABLE.parse(state.values.get(OPEN_TABLE.name, wanted))
    update.panes |= {"find": [toggle(is_open), explore.find_box(state)], "rows": None}
    if is_open:
        link = urlencode({key: value for key, value in state.link.items() if key not in KEEP_THE_ROWS})
        listing = _listing(state, analysis, answers.matches)
        update.panes["rows"] = linked_table(state, listing, link, answers.point)


def listing_in(context: RequestContext) -> Listing:
    analysis, result = finished_analysis(context), context.workspace.result
    return _listing(context.state, analysis, result(searching(analysis)) if analysis.display.find else None)


def _listing(state: UrlState, analysis: Analysis, matches: Integers | None) -> Listing:
    table = full_table(analysis)
    title, rows = _standing_out(analysis, table, matches)
    table, axes = _with_axes(table, analysis)
    display, own = analysis.display, state.scoped("rows")
    first = [*prose_columns(table), display.color, analysis.result.plan.label, display.shape, *DERIVED, *axes]
    described = (name for name, role in table.roles.items() if role != "feature")
    names = [
        name for name in dict.fromkeys([*first, *described, *table.roles]) if name and name in table.roles
    ]
    # Another method or colour may take a column away, and with it the sorting and the last page.
    direction, _, name = own.get("sort", "").partition(":")
    sort = (name, direction == "up") if direction and (not name or name in table.roles) else None
    columns = Columns(find_columns(names, own.get("find", ""), table), 1, sort, "rows")
    page = int(page) if (page := own.get("page", "")[:9]).isdecimal() else 1
    columns = replace(columns, page=min(max(page, 1), columns.pages))
    return Listing(title, table, rows, columns, table.roles.keys() - analysis.table.roles.keys())


def _standing_out(analysis: Analysis, table: Table, matches: Integers | None) -> tuple[str, Integers]:
    """As in the plot: the group in focus, or else the hits, or else the selection, or else all."""
    display, plan = analysis.display, analysis.result.plan
    colouring = colouring_of(display, table, plan) if display.focus is not None else None
    if colouring and (group := colouring.in_focus(display.focus)):
        count, code = plural("{count:,} row", "{count:,} rows", group.count), colouring.groups.index(group)
        return text("{label}: {value}", label=group.name, value=count), plan.rows[colouring.codes == code]
    if matches is not None:
        return str(plural("{count:,} row found", "{count:,} rows found", len(matches))), matches
    if len(rows := analysis.selection):
        return str(plural("{count:,} row selected", "{count:,} rows selected", len(rows))), rows
    return str(plural("{count:,} row", "{count:,} rows", len(plan.rows))), plan.rows


def _with_axes(table: Table, analysis: Analysis) -> tuple[Table, list[str]]:
    axes, result, added, titles = analysis.axes, analysis.result, {}, dict(table.titles)
    for number, component in zip(axes.chosen, axes.components, strict=True):
        values = added[f"@axis{number}"] = np.full(len(table.frame), np.nan)
        values[result.plan.rows] = result.reduction.coordinates[:, component]
        titles[f"@axis{number}", None] = message("{name}", name=axes.options[number])
    roles: dict[str, Role] = {**table.roles, **dict.fromkeys(added, "annotation")}
    return replace(table, frame=table.frame.assign(**added), roles=roles, titles=titles), list(added)
