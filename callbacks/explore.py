"""The Explore view."""

from collections.abc import Mapping

import numpy as np

from eigenlens.callbacks.picture import Picture, explore_recipe, projected, raw
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.core.messages import Message, listing, message, plural, text
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Table
from eigenlens.figures import charts
from eigenlens.figures.common import Figure
from eigenlens.figures.traces import traces
from eigenlens.jobs.compute import compute, compute_extras
from eigenlens.jobs.job import Job, Task
from eigenlens.layouts import explore, findings, tables
from eigenlens.layouts.view import DIMS, HIDE, SHOW, View

MOST_TRACES = 10


def show_explore(visit: Visit, scene: Scene) -> None:
    recipe = explore_recipe(visit)
    [job] = visit.run(Task(compute, recipe))
    if job.plan:
        scene.plan, scene.table = job.plan, visit.workspace.table(recipe.reading)
    if not job.finished:
        _show_run(visit.view, scene, job)
        return
    if job.error:
        raise job.error
    statistics = dict(job.result.reduction.statistics)
    notes = list(job.result.notes)
    if visit.view.method.extras and (extras := visit.later(Task(compute_extras, recipe))):
        statistics |= extras.result or {}
        notes += [extras.error.message] if extras.error else []
    _show_result(visit, scene, recipe, job.result, statistics, notes)
    scene.frames = len(job.frames) if scene.shape["show"] == "projection" else 0
    scene.status, scene.saying = "ready", text("Ready")


def _show_run(view: View, scene: Scene, job: Job) -> None:
    """The browser pulls the frames by itself; this is what stands around them."""
    scene.saying = explore.working(job.progress)
    if not (job.frames and scene.table and scene.plan) or view.look[SHOW.name] != "projection":
        return
    newest = job.frames[-1]
    assert newest.frame is not None
    picture = projected(view, scene.table, scene.plan, newest.frame)
    scene.frames, scene.shape["show"] = len(job.frames), "projection"
    _surround(view, scene, scene.table, picture, ["projection", "raw"], has_edges=False)
    scene.panes |= {"report": None, "details": None}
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
    }
    shows = [name for name, available in offered.items() if available]
    show = scene.shape["show"] = view.look[SHOW.name] if view.look[SHOW.name] in shows else "projection"
    projection = projected(view, table, result.plan, reduction.coordinates, reduction)
    if show == "tables":
        chosen = view.look["table"] if view.look["table"] in by_feature else next(iter(by_feature))
        scene.panes["toolbar"] = explore.toolbar(shows, show, tables.table_tools(view, by_feature, chosen))
        scene.panes["tables"] = tables.tables(result, statistics, by_feature[chosen], view.look[HIDE.name])
    elif show == "traces":
        scene.panes |= {"toolbar": explore.toolbar(shows, show, []), "legend": None}
        scene.figures["projection"] = _traces(view, table, result)
    else:
        picture = raw(view, table, result.plan, reduction) if show == "raw" else projection
        _surround(view, scene, table, picture, shows, has_edges=reduction.edges is not None)
        scene.figures["projection"] = picture.figure(visit, recipe)
        notes += _notes_on_drawing(view, result, picture)
    if view.ignored:
        notes.append(message("Ignored in the link: {names}.", names=listing(view.ignored)))
    scene.panes["report"] = explore.report(reduction.summary, notes)
    scene.panes["details"] = findings.details(result, list(dict.fromkeys(projection.components)), statistics)
    _show_charts(scene, result, projection.components, statistics)


def _surround(
    view: View, scene: Scene, table: Table, picture: Picture, shows: list[str], has_edges: bool
) -> None:
    colouring = picture.cloud.colouring
    tools = explore.plot_tools(view, table, colouring.title, picture.axes, has_edges)
    scene.panes["toolbar"] = explore.toolbar(shows, scene.shape["show"], tools)
    scene.panes["legend"] = explore.legend(colouring, view.look["focus"])


def _notes_on_drawing(view: View, result: Result, picture: Picture) -> list[Message]:
    notes = []
    if view.look[DIMS.name] == "3" and len(picture.cloud.axes) < 3:
        notes.append(message("There is no third axis here, so the plot stays flat."))
    if undrawn := len(result.plan.rows) - len(picture.cloud.rows):
        notes.append(
            plural(
                "{count:,} row has a gap in these columns and is not drawn.",
                "{count:,} rows have a gap in these columns and are not drawn.",
                undrawn,
            )
        )
    return notes


def _traces(view: View, table: Table, result: Result) -> Figure:
    reduction, plan = result.reduction, result.plan
    names = view.method.axis_names(min(reduction.components, MOST_TRACES))
    recorded = [name for name in plan.features if name in table.roles] if table.sequence else []
    given = [(name, table.frame[name].to_numpy()[plan.rows]) for name in recorded[:MOST_TRACES]]
    return traces(plan.rows, list(zip(names, reduction.coordinates.T, strict=False)), given)


def _show_charts(scene: Scene, result: Result, shown: list[int], statistics: Mapping[str, Statistic]) -> None:
    spectrum, diagnostic = result.reduction.spectrum, result.reduction.diagnostic
    scene.figures |= {"scree": None, "cumulative": None}
    if spectrum:
        references = [each for each in statistics.values() if each.dimensions == ("spectrum",)]
        scene.panes["scree-head"] = findings.scree_heading(spectrum, references)
        scene.figures["scree"] = charts.scree(spectrum, shown, references)
        if spectrum.shares is not None:
            scene.panes["cumulative-head"] = findings.cumulative_heading(spectrum, spectrum.shares)
            scene.figures["cumulative"] = charts.cumulative(spectrum.shares)
    elif diagnostic:
        scene.panes["scree-head"] = findings.diagnostic_heading(diagnostic.title, diagnostic.help)
        if diagnostic.steps is None:
            scene.figures["scree"] = charts.bars(diagnostic.values, shown)
        else:
            scene.figures["scree"] = charts.curve(diagnostic.steps.tolist(), diagnostic.values)
