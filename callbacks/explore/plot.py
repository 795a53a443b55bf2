"""What the Explore view shows: the picture, and the panes around it."""

from collections.abc import Mapping

import numpy as np

from eigenlens.analysis.compute import compute, compute_extras
from eigenlens.analysis.scoring import as_shown, compute_quality
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext, Update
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


def show_picture(context: RequestContext, update: Update) -> None:
    """The figure, and how the page makes room for it. A run's frames are pulled by the browser."""
    state, recipe = context.state, explore_recipe(context)
    [job] = context.run(Task(compute, recipe))
    if job.error:
        raise job.error
    if job.plan is None:
        return
    table = context.workspace.table(recipe.reading)
    if not job.finished:
        if picture := _newest_frame(state, table, job):
            update.attributes |= {"show": "projection", "legend": legend.place_of(picture.cloud)}
        return
    _later_work(context, recipe, job.result)  # or waiting for an answer would cancel it
    answers, awaited = ask_follow_ups(context, recipe, job.result)
    show = update.attributes["show"] = _chosen(state, _offered(state, table, job.result))
    if show == "traces":
        update.attributes["legend"], update.figures["projection"] = "above", _traces(state, table, job.result)
    elif show in ("projection", "raw"):
        picture = full_picture(state, table, job.result, answers)
        update.attributes["legend"] = legend.place_of(picture.cloud)
        update.figures["projection"] = picture.figure(context, recipe)
    update.status = "running" if awaited else "ready"


def show_panes(context: RequestContext, update: Update) -> None:
    recipe = explore_recipe(context)
    [job] = context.run(Task(compute, recipe))
    update.take_plan(context.workspace, job)
    if not job.finished:
        _show_run(context, update, job)
        return
    if job.error:
        raise job.error
    statistics = dict(job.result.reduction.statistics)
    # Only a few notes are in sight: the method's own doubts, then the latest steps before it.
    own = job.result.reduction.notes
    notes = [*own, *(note for note in reversed(job.result.notes) if note not in own)]
    shown, extras, scoring = _later_work(context, recipe, job.result)
    if extras:
        statistics |= extras.result or {}
        notes += [extras.error.message] if extras.error else []
    show_quality(context.state, update, scoring, shown)
    answers, awaited = ask_follow_ups(context, recipe, job.result)
    table = context.workspace.table(recipe.reading)
    show = _show_result(context.state, update, table, job.result, answers, statistics, notes)
    _show_findings(update, table, job.result, shown, statistics)
    if awaited:
        update.message = explore.working(awaited.progress) if awaited.progress else text("Working…")
        return
    update.frames = len(job.frames) if show == "projection" else 0
    update.status, update.message = "ready", text("Ready")


def _later_work(
    context: RequestContext, recipe: Recipe, result: Result
) -> tuple[list[int], Job | None, Job | None]:
    """The components in sight, and the jobs of the costly statistics and of the scores, once finished."""
    method = context.state.method
    shown = axes_of(context.state, result.plan, result.reduction.coordinates.shape[1]).components
    extras = (
        context.later(Task(compute_extras, recipe)) if method.extras and not method.extras_by_row else None
    )
    return shown, extras, context.later(Task(compute_quality, as_shown(recipe, result, shown)))


def _offered(state: UrlState, table: Table, result: Result) -> list[str]:
    """What the main pane can show."""
    offered = {
        "projection": True,
        "raw": True,
        "traces": state.method.traces or table.sequence,
        "tables": tables.by_feature(result, result.reduction.statistics),
        "rows": state.display[SHOW.name] == "rows" and state.display[SELECTED.name],
    }
    return [name for name, available in offered.items() if available]


def _chosen(state: UrlState, offered: list[str]) -> str:
    return str(state.display[SHOW.name]) if state.display[SHOW.name] in offered else "projection"


def _newest_frame(state: UrlState, table: Table, job: Job) -> Picture | None:
    frame = job.frames[-1].frame if job.frames and state.display[SHOW.name] == "projection" else None
    return projected(state, table, job.plan, frame) if job.plan and frame is not None else None


def _show_run(context: RequestContext, update: Update, job: Job) -> None:
    """The browser pulls the frames by itself; this is what stands around them."""
    state, update.message = context.state, explore.working(job.progress)
    if not (update.table and (picture := _newest_frame(state, update.table, job))):
        return
    update.frames, newest = len(job.frames), job.frames[-1]
    _surround(state, update, update.table, picture, ["projection", "raw"], has_edges=False)
    show_quality(state, update, None)
    update.panes |= dict.fromkeys(("report", "details", "statistics", "scree-head", "cumulative-head"))
    update.figures |= {"scree": None, "cumulative": None}
    if job.curve:
        steps, values = zip(*job.curve, strict=True)
        update.panes["scree-head"] = findings.diagnostic_heading(state.method.cost or newest.stage, None)
        update.figures["scree"] = charts.curve(steps, np.array(values), newest.total)


def _show_result(
    state: UrlState,
    update: Update,
    table: Table,
    result: Result,
    answers: Answers,
    statistics: Mapping[str, Statistic],
    notes: list[Message],
) -> str:
    """Returns what the main pane shows."""
    reduction, by_feature = result.reduction, tables.by_feature(result, statistics)
    show = _chosen(state, shows := _offered(state, table, result))
    if show == "tables":
        chosen = state.display["table"] if state.display["table"] in by_feature else next(iter(by_feature))
        features = result.plan.features
        titles = tuple(map(table.title, features))
        found = find_columns(features, state.values.get(FIND_FEATURE, ""), table)
        tools = tables.table_tools(state, by_feature, chosen, len(features))
        update.panes["toolbar"] = explore.toolbar(shows, show, tools)
        update.panes["tables"] = tables.tables(
            result, titles, statistics, by_feature[chosen], state, set(found)
        )
    elif show == "rows":
        update.panes["toolbar"] = explore.toolbar(shows, show, [])
        update.panes["tables"] = selection.rows_table(table, selected_rows(state, table))
    elif show == "traces":
        update.panes |= {"toolbar": explore.toolbar(shows, show, []), "legend": None}
    else:
        picture = full_picture(state, table, result, answers)
        _surround(state, update, table, picture, shows, has_edges=reduction.edges is not None)
        notes = [*picture.notes, *notes]
    if state.ignored:
        notes.append(message("Ignored in the link: {names}.", names=listing(state.ignored)))
    update.panes["report"] = explore.report(
        reduction.summary, map(table.titled, notes), next_step(state, table, result, statistics)
    )
    update.panes["find"] = explore.find_box(state)
    show_inspector(state, update, table, result, answers)
    return show


def _surround(
    state: UrlState, update: Update, table: Table, picture: Picture, shows: list[str], has_edges: bool
) -> None:
    cloud = picture.cloud
    tools = explore.plot_tools(state, table, cloud, picture.axes)
    update.panes["display"] = explore.display_menu(state, table, cloud, has_edges)
    update.panes["toolbar"] = explore.toolbar(shows, _chosen(state, shows), tools)
    update.panes["legend"] = legend.full_legend(cloud, state.display["focus"])


def _traces(state: UrlState, table: Table, result: Result) -> Figure:
    reduction, plan = result.reduction, result.plan
    names = state.method.axis_names(min(reduction.components, MOST_TRACES))
    recorded = [name for name in plan.features if name in table.roles] if table.sequence else []
    given = [(table.title(name), table.frame[name].to_numpy()[plan.rows]) for name in recorded[:MOST_TRACES]]
    return signals(plan.rows, list(zip(names, reduction.coordinates.T, strict=False)), given)


def _show_findings(
    update: Update, table: Table, result: Result, shown: list[int], statistics: Mapping[str, Statistic]
) -> None:
    update.panes["details"] = findings.loadings_section(table, result, list(dict.fromkeys(shown)))
    update.panes["statistics"] = findings.statistics_section(statistics)
    spectrum, diagnostic = result.reduction.spectrum, result.reduction.diagnostic
    update.panes |= {"scree-head": None, "cumulative-head": None}
    update.figures |= {"scree": None, "cumulative": None}
    if spectrum:
        references = [each for each in statistics.values() if each.dimensions == ("spectrum",)]
        joint = methods()[result.method].axes == "joint"
        update.panes["scree-head"] = findings.scree_heading(spectrum, references, joint)
        lit = range(result.reduction.components) if joint else shown
        update.figures["scree"] = charts.scree(spectrum, lit, references)
        if added := charts.accumulation(result.reduction, joint):
            update.panes["cumulative-head"] = findings.cumulative_heading(added)
            update.figures["cumulative"] = charts.cumulative(added.shares, added.thresholds)
    elif diagnostic:
        update.panes["scree-head"] = findings.diagnostic_heading(diagnostic.title, diagnostic.help)
        if diagnostic.steps is None:
            update.figures["scree"] = charts.bars(diagnostic.values, shown)
        else:
            update.figures["scree"] = charts.curve(diagnostic.steps.tolist(), diagnostic.values)
