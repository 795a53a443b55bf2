"""The markers of the groups, and the heatmap."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import compute
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.groups.grouping import grouping_column, grouping_of, groupings
from eigenlens.analysis.groups.heatmap import heat_of
from eigenlens.analysis.groups.marker_tables import found_markers
from eigenlens.analysis.groups.markers import markers_of
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.explore.work import analysis_of, explore_recipe
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Integers
from eigenlens.figures.colours import colour_by
from eigenlens.figures.heatmap import heatmap
from eigenlens.layouts.components.controls import Children, Node
from eigenlens.layouts.explore import markers
from eigenlens.layouts.explore.point import waiting
from eigenlens.server.url_state import UrlState


def fill_markers(context: RequestContext, analysis: Analysis) -> Children:
    offered, column = groupings(analysis), grouping_column(analysis)
    if column is None:
        return markers.head(offered, None) if offered else None
    try:
        grouping = grouping_of(analysis)
        job = context.later(markers_of(analysis, grouping.split)) if grouping else None
        if job and job.error:
            raise job.error
    except InputError as error:  # the menu stays, to choose other groups
        return [markers.head(offered, column), html.P(str(error.message), className="help")]
    if not (grouping and job):
        return [markers.head(offered, column), waiting()]
    table, rows = full_table(analysis, column), analysis.result.plan.rows
    colouring = colour_by(table, column, rows, palette=analysis.display.palette)
    return [
        markers.head(offered, column),
        *markers.short_list(context.state, table, grouping, job.result, colouring),
    ]


def marker_table(state: UrlState, analysis: Analysis) -> Children:
    if (found := found_markers(analysis)) is None:
        return waiting()
    tools = markers.table_tools(state, groupings(analysis), *found)
    return [tools, *markers.whole_table(state, analysis.table, *found)]


def around_heatmap(context: RequestContext, analysis: Analysis) -> tuple[list[Node], Children, list[Message]]:
    """Its tools, its legend and its notes."""
    if (drawn := heatmap(analysis, context.window)) is None:
        return [], None, []
    tools = markers.heatmap_tools(
        context.state, groupings(analysis), grouping_column(analysis), *drawn.features
    )
    how = message("Drag over lines to select their rows, or click a group’s bar. Scroll to zoom.")
    return tools, markers.heatmap_legend(drawn.keys), [*drawn.notes, how]


def rows_in_band(context: RequestContext, gesture: Mapping[str, Any]) -> Integers:
    """Those of the heatmap's lines that an `outline` spans, or that a click is `at`.

    A click left of the cells takes the line's whole group.
    """
    recipe = explore_recipe(context)
    job = context.workspace.runner.find(Task(compute, recipe))
    analysis = analysis_of(context, recipe, job.result) if job and job.result else None
    heat = heat_of(analysis) if analysis else None
    if analysis is None or heat is None:
        return np.arange(0)
    screen, pixels = (
        np.array(gesture["screen"], float),
        np.array(gesture.get("outline") or [gesture["at"]], float),
    )
    x, y = ((pixels - screen[:2, 3]) / screen.diagonal()[:2]).T
    lines = np.arange(len(heat.values))
    heights = lines[::-1]
    chosen = (heights >= y.min().round()) & (heights <= y.max().round())
    if "at" in gesture and x[0] < -0.5 and heat.blocks is not None:
        chosen = np.isin(heat.blocks, heat.blocks[chosen])
    return np.asarray(analysis.result.plan.rows[chosen[heat.lines]])
