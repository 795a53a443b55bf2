"""The markers of the groups."""

from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.groups.grouping import grouping_column, grouping_of, groupings
from eigenlens.analysis.groups.marker_tables import found_markers
from eigenlens.analysis.groups.markers import markers_of
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.explore.work import answer_later
from eigenlens.core.errors import InputError
from eigenlens.figures.colours import colour_by
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.components.frames import waiting
from eigenlens.layouts.explore import markers
from eigenlens.layouts.explore.marker_table import table_tools, whole_table
from eigenlens.server.url_state import UrlState


def fill_markers(context: RequestContext, analysis: Analysis) -> Children:
    offered, column = groupings(analysis), grouping_column(analysis)
    if column is None:
        return markers.head(offered, None) if offered else None
    try:
        grouping = grouping_of(analysis)
        found = answer_later(context, markers_of(analysis, grouping.split)) if grouping else None
    except InputError as error:  # the menu stays, to choose other groups
        return [markers.head(offered, column), html.P(str(error.message), className="help")]
    if not (grouping and found):
        return [markers.head(offered, column), waiting()]
    table, rows = full_table(analysis, column), analysis.result.plan.rows
    colouring = colour_by(table, column, rows, palette=analysis.display.palette)
    return [
        markers.head(offered, column),
        *markers.short_list(context.state, table, grouping, found, colouring),
    ]


def marker_table(state: UrlState, analysis: Analysis) -> Children:
    if (found := found_markers(analysis)) is None:
        return waiting()
    tools = table_tools(state, groupings(analysis), *found)
    return [tools, *whole_table(state, analysis.table, *found)]
