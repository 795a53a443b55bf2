"""What stands around the heatmap, and the rows that are picked in it."""

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import compute
from eigenlens.analysis.groups.grouping import grouping_column, groupings
from eigenlens.analysis.groups.heatmap import heat_of
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.explore.gestures import Gesture
from eigenlens.callbacks.explore.work import analysis_of, explore_recipe
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Integers
from eigenlens.figures.heatmap import heatmap
from eigenlens.layouts.components.controls import Children, Node
from eigenlens.layouts.explore.heatmap import heatmap_legend, heatmap_tools


def around_heatmap(context: RequestContext, analysis: Analysis) -> tuple[list[Node], Children, list[Message]]:
    """Its tools, its legend and its notes."""
    if (drawn := heatmap(analysis, context.window)) is None:
        return [], None, []
    tools = heatmap_tools(context.state, groupings(analysis), grouping_column(analysis), *drawn.features)
    how = message("Drag over lines to select their rows, or click a group’s bar. Scroll to zoom.")
    return tools, heatmap_legend(drawn.keys), [*drawn.notes, how]


def rows_in_band(context: RequestContext, gesture: Gesture) -> Integers:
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
