"""The Explore view."""

from collections.abc import Mapping

import numpy as np

from eigenlens.analysis.compute import compute, compute_extras
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext, Scene
from eigenlens.callbacks.data.columns import find_columns
from eigenlens.callbacks.explore.advice import next_step
from eigenlens.callbacks.explore.follow_ups import ask_follow_ups
from eigenlens.callbacks.explore.full_picture import Answers, full_picture
from eigenlens.callbacks.explore.inspector import show_inspector
from eigenlens.callbacks.explore.picture import Picture, axes_of, explore_recipe, projected, selected_rows
from eigenlens.callbacks.explore.scores import show_quality
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Table
from eigenlens.figures import charts
from eigenlens.figures.common import Figure
from eigenlens.figures.signals import signals
from eigenlens.layouts import explore
from eigenlens.layouts.components import legend
from eigenlens.layouts.explore import findings, selection, tables
from eigenlens.reducers.methods import methods
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import FIND_FEATURE, SELECTED, SHOW, UrlState

MOST_TRACES = 10


def show_explore(context: RequestContext, scene: Scene) -> None:
    recipe = explore_recipe(context)
    [job] = context.run(Task(compute, recipe))
    scene.take_plan(context.workspace, job)
    if not job.finished:
        _show_run(context, scene, recipe, job)
        return
    if job.error:
        raise job.error
    statistics = dict(job.result.reduction.statistics)
    # Only a few notes are in sight: the method's own doubts, then the latest steps before it.
    own = job.result.reduction.notes
    notes = [*own, *(note for note in reversed(job.result.notes) if note not in own)]
    method = context.state.method
    if method.extras and not method.extras_by_row and (extras := context.later(Task(compute_extras, recipe))):
        statistics |= extras.result or {}
        notes += [extras.error.message] if extras.error else []
    shown = axes_of(context.state, job.result.plan, job.result.reduction.coordinates.shape[1]).components
    show_quality(context, scene, recipe, job.result, shown)
    answers, awaited = ask_follow_ups(context, recipe, job.result)
    _show_result(context, scene, recipe, job.result, answers, statistics, notes)
    _show_findings(scene, context.workspace.table(recipe.reading), job.result, shown, statistics)
    if awaited:
        scene.saying = explore.working(awaited.progress) if awaited.progress else text("Working…")
        return
    scene.frames = len(job.frames) if scene.shape["show"] == "projection" else 0
    scene.status, scene.saying = "ready", text("Ready")


def _show_run(context: RequestContext, scene: Scene, recipe: Recipe, job: Job) -> None:
    """The browser pulls the frames by itself; this is what stands around them."""
    state, scene.saying = context.state, explore.working(job.progress)
    if not (job.frames and scene.table and scene.plan) or state.display[SHOW.name] != "projection":
        return
    newest = job.frames[-1]
    assert newest.frame is not None
    picture = projected(state, scene.table, scene.plan, newest.frame)
    scene.frames, scene.shape["show"] = len(job.frames), "projection"
    _surround(state, scene, scene.table, picture, ["projection", "raw"], has_edges=False)
    show_quality(context, scene, recipe, None)
    scene.panes |= {"report": None, "details": None, "statistics": None}
    scene.figures |= {"scree": None, "cumulative": None}
    if job.curve:
        steps, values = zip(*job.curve, strict=True)
        scene.panes["scree-head"] = findings.diagnostic_heading(state.method.cost or newest.stage, None)
        scene.figures["scree"] = charts.curve(steps, np.array(values), newest.total)


def _show_result(
    context: RequestContext,
    scene: Scene,
    recipe: Recipe,
    result: Result,
    answers: Answers,
    statistics: Mapping[str, Statistic],
    notes: list[Message],
) -> None:
    state, table, reduction = context.state, context.workspace.table(recipe.reading), result.reduction
    by_feature = tables.by_feature(result, statistics)
    offered = {
        "projection": True,
        "raw": True,
        "traces": state.method.traces or table.sequence,
        "tables": by_feature,
        "rows": state.display[SHOW.name] == "rows" and state.display[SELECTED.name],
    }
    shows = [name for name, available in offered.items() if available]
    show = scene.shape["show"] = (
        state.display[SHOW.name] if state.display[SHOW.name] in shows else "projection"
    )
    if show == "tables":
        chosen = state.display["table"] if state.display["table"] in by_feature else next(iter(by_feature))
        features = result.plan.features
        titles = tuple(map(table.title, features))
        found = find_columns(features, state.values.get(FIND_FEATURE, ""), table)
        tools = tables.table_tools(state, by_feature, chosen, len(features))
        scene.panes["toolbar"] = explore.toolbar(shows, show, tools)
        scene.panes["tables"] = tables.tables(
            result, titles, statistics, by_feature[chosen], state, set(found)
        )
    elif show == "rows":
        scene.panes["toolbar"] = explore.toolbar(shows, show, [])
        scene.panes["tables"] = selection.rows_table(table, selected_rows(state, table))
    elif show == "traces":
        scene.shape["legend"] = "above"
        scene.panes |= {"toolbar": explore.toolbar(shows, show, []), "legend": None}
        scene.figures["projection"] = _traces(state, table, result)
    else:
        picture = full_picture(state, table, result, answers)
        _surround(state, scene, table, picture, shows, has_edges=reduction.edges is not None)
        # While the scores are awaited, a million rows need not be drawn at each asking.
        if not context.drawn:
            scene.figures["projection"] = picture.figure(context, recipe)
        notes = [*picture.notes, *notes]
    if state.ignored:
        notes.append(message("Ignored in the link: {names}.", names=listing(state.ignored)))
    scene.panes["report"] = explore.report(
        reduction.summary, map(table.titled, notes), next_step(state, table, result, statistics)
    )
    scene.panes["find"] = explore.find_box(state)
    show_inspector(state, scene, table, result, answers)


def _surround(
    state: UrlState, scene: Scene, table: Table, picture: Picture, shows: list[str], has_edges: bool
) -> None:
    cloud = picture.cloud
    tools = explore.plot_tools(state, table, cloud, picture.axes)
    scene.panes["display"] = explore.display_menu(state, table, cloud, has_edges)
    scene.panes["toolbar"] = explore.toolbar(shows, scene.shape["show"], tools)
    scene.panes["legend"] = legend.full_legend(cloud, state.display["focus"])
    scene.shape["legend"] = legend.place_of(cloud)


def _traces(state: UrlState, table: Table, result: Result) -> Figure:
    reduction, plan = result.reduction, result.plan
    names = state.method.axis_names(min(reduction.components, MOST_TRACES))
    recorded = [name for name in plan.features if name in table.roles] if table.sequence else []
    given = [(table.title(name), table.frame[name].to_numpy()[plan.rows]) for name in recorded[:MOST_TRACES]]
    return signals(plan.rows, list(zip(names, reduction.coordinates.T, strict=False)), given)


def _show_findings(
    scene: Scene, table: Table, result: Result, shown: list[int], statistics: Mapping[str, Statistic]
) -> None:
    scene.panes["details"] = findings.loadings_section(table, result, list(dict.fromkeys(shown)))
    scene.panes["statistics"] = findings.statistics_section(statistics)
    spectrum, diagnostic = result.reduction.spectrum, result.reduction.diagnostic
    scene.figures |= {"scree": None, "cumulative": None}
    if spectrum:
        references = [each for each in statistics.values() if each.dimensions == ("spectrum",)]
        joint = methods()[result.method].axes == "joint"
        scene.panes["scree-head"] = findings.scree_heading(spectrum, references, joint)
        lit = range(result.reduction.components) if joint else shown
        scene.figures["scree"] = charts.scree(spectrum, lit, references)
        if added := charts.accumulation(result.reduction, joint):
            scene.panes["cumulative-head"] = findings.cumulative_heading(added)
            scene.figures["cumulative"] = charts.cumulative(added.shares, added.thresholds)
    elif diagnostic:
        scene.panes["scree-head"] = findings.diagnostic_heading(diagnostic.title, diagnostic.help)
        if diagnostic.steps is None:
            scene.figures["scree"] = charts.bars(diagnostic.values, shown)
        else:
            scene.figures["scree"] = charts.curve(diagnostic.steps.tolist(), diagnostic.values)
