"""The Explore view."""

from collections.abc import Mapping

import numpy as np

from eigenlens.callbacks.advice import next_step
from eigenlens.callbacks.data_columns import find_columns
from eigenlens.callbacks.follow_ups import ask_follow_ups
from eigenlens.callbacks.inspector import show_inspector
from eigenlens.callbacks.overlays import Answers, full_picture
from eigenlens.callbacks.picture import Picture, axes_of, explore_recipe, projected, selected_rows
from eigenlens.callbacks.quality import show_quality
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Table
from eigenlens.figures import charts
from eigenlens.figures.common import Figure
from eigenlens.figures.signals import signals
from eigenlens.jobs.compute import compute, compute_extras
from eigenlens.jobs.job import Job, Task
from eigenlens.layouts import explore, findings, legend, selection, tables
from eigenlens.layouts.link import FIND_FEATURE, SELECTED, SHOW, View
from eigenlens.reducers import methods

MOST_TRACES = 10


def show_explore(visit: Visit, scene: Scene) -> None:
    recipe = explore_recipe(visit)
    [job] = visit.run(Task(compute, recipe))
    scene.take_plan(visit.workspace, job)
    if not job.finished:
        _show_run(visit, scene, recipe, job)
        return
    if job.error:
        raise job.error
    statistics = dict(job.result.reduction.statistics)
    # Only a few notes are in sight: the method's own doubts, then the latest steps before it.
    own = job.result.reduction.notes
    notes = [*own, *(note for note in reversed(job.result.notes) if note not in own)]
    method = visit.view.method
    if method.extras and not method.extras_by_row and (extras := visit.later(Task(compute_extras, recipe))):
        statistics |= extras.result or {}
        notes += [extras.error.message] if extras.error else []
    shown = axes_of(visit.view, job.result.plan, job.result.reduction.coordinates.shape[1]).components
    show_quality(visit, scene, recipe, job.result, shown)
    answers, awaited = ask_follow_ups(visit, recipe, job.result)
    _show_result(visit, scene, recipe, job.result, answers, statistics, notes)
    _show_findings(scene, visit.workspace.table(recipe.reading), job.result, shown, statistics)
    if awaited:
        scene.saying = explore.working(awaited.progress) if awaited.progress else text("Working…")
        return
    scene.frames = len(job.frames) if scene.shape["show"] == "projection" else 0
    scene.status, scene.saying = "ready", text("Ready")


def _show_run(visit: Visit, scene: Scene, recipe: Recipe, job: Job) -> None:
    """The browser pulls the frames by itself; this is what stands around them."""
    view, scene.saying = visit.view, explore.working(job.progress)
    if not (job.frames and scene.table and scene.plan) or view.look[SHOW.name] != "projection":
        return
    newest = job.frames[-1]
    assert newest.frame is not None
    picture = projected(view, scene.table, scene.plan, newest.frame)
    scene.frames, scene.shape["show"] = len(job.frames), "projection"
    _surround(view, scene, scene.table, picture, ["projection", "raw"], has_edges=False)
    show_quality(visit, scene, recipe, None)
    scene.panes |= {"report": None, "details": None, "statistics": None}
    scene.figures |= {"scree": None, "cumulative": None}
    if job.curve:
        steps, values = zip(*job.curve, strict=True)
        scene.panes["scree-head"] = findings.diagnostic_heading(view.method.cost or newest.stage, None)
        scene.figures["scree"] = charts.curve(steps, np.array(values), newest.total)


def _show_result(
    visit: Visit,
    scene: Scene,
    recipe: Recipe,
    result: Result,
    answers: Answers,
    statistics: Mapping[str, Statistic],
    notes: list[Message],
) -> None:
    view, table, reduction = visit.view, visit.workspace.table(recipe.reading), result.reduction
    by_feature = tables.by_feature(result, statistics)
    offered = {
        "projection": True,
        "raw": True,
        "traces": view.method.traces or table.sequence,
        "tables": by_feature,
        "rows": view.look[SHOW.name] == "rows" and view.look[SELECTED.name],
    }
    shows = [name for name, available in offered.items() if available]
    show = scene.shape["show"] = view.look[SHOW.name] if view.look[SHOW.name] in shows else "projection"
    if show == "tables":
        chosen = view.look["table"] if view.look["table"] in by_feature else next(iter(by_feature))
        features = result.plan.features
        titles = tuple(map(table.title, features))
        found = find_columns(features, view.values.get(FIND_FEATURE, ""), table)
        tools = tables.table_tools(view, by_feature, chosen, len(features))
        scene.panes["toolbar"] = explore.toolbar(shows, show, tools)
        scene.panes["tables"] = tables.tables(
            result, titles, statistics, by_feature[chosen], view, set(found)
        )
    elif show == "rows":
        scene.panes["toolbar"] = explore.toolbar(shows, show, [])
        scene.panes["tables"] = selection.rows_table(table, selected_rows(view, table))
    elif show == "traces":
        scene.shape["legend"] = "above"
        scene.panes |= {"toolbar": explore.toolbar(shows, show, []), "legend": None}
        scene.figures["projection"] = _traces(view, table, result)
    else:
        picture = full_picture(view, table, result, answers)
        _surround(view, scene, table, picture, shows, has_edges=reduction.edges is not None)
        # While the scores are awaited, a million rows need not be drawn at each asking.
        if not visit.drawn:
            scene.figures["projection"] = picture.figure(visit, recipe)
        notes = [*picture.notes, *notes]
    if view.ignored:
        notes.append(message("Ignored in the link: {names}.", names=listing(view.ignored)))
    scene.panes["report"] = explore.report(
        reduction.summary, map(table.titled, notes), next_step(view, table, result, statistics)
    )
    scene.panes["find"] = explore.find_box(view)
    show_inspector(view, scene, table, result, answers)


def _surround(
    view: View, scene: Scene, table: Table, picture: Picture, shows: list[str], has_edges: bool
) -> None:
    cloud = picture.cloud
    tools = explore.plot_tools(view, table, cloud, picture.axes)
    scene.panes["display"] = explore.display_menu(view, table, cloud, has_edges)
    scene.panes["toolbar"] = explore.toolbar(shows, scene.shape["show"], tools)
    scene.panes["legend"] = legend.full_legend(cloud, view.look["focus"])
    scene.shape["legend"] = legend.place_of(cloud)


def _traces(view: View, table: Table, result: Result) -> Figure:
    reduction, plan = result.reduction, result.plan
    names = view.method.axis_names(min(reduction.components, MOST_TRACES))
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
