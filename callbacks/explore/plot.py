"""What the Explore view shows: the picture, and the panes around it."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import compute, compute_extras
from eigenlens.analysis.follow_ups import Answers
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.scores.scoring import as_shown, compute_quality
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.data.column_search import find_columns
from eigenlens.callbacks.explore.advice import next_step
from eigenlens.callbacks.explore.clusters import move_names
from eigenlens.callbacks.explore.explain import show_tabs
from eigenlens.callbacks.explore.heatmap import around_heatmap
from eigenlens.callbacks.explore.inspector import show_inspector
from eigenlens.callbacks.explore.linked_table import show_linked_table
from eigenlens.callbacks.explore.markers import marker_table
from eigenlens.callbacks.explore.work import analysis_of, ask_follow_ups, explore_recipe
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.result import Statistic
from eigenlens.core.table import Table
from eigenlens.figures import charts
from eigenlens.figures.heatmap import heatmap
from eigenlens.figures.line_figures import line_figures
from eigenlens.figures.projection.picture import full_picture
from eigenlens.figures.projection.points import Picture, projected
from eigenlens.figures.shepard import shepard
from eigenlens.figures.signals import traces
from eigenlens.figures.spectra import spectra_figures
from eigenlens.layouts import explore
from eigenlens.layouts.components import legend
from eigenlens.layouts.explore import findings, naming, tables
from eigenlens.layouts.explore.scores import SHEPARD, scores
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import FIND_FEATURE, UrlState


def try_table(context: RequestContext, update: Update) -> None:
    update.status = "ready" if context.planned(Task(compute, explore_recipe(context))) else "running"


def show_picture(context: RequestContext, update: Update) -> None:
    """The figure, and how the page makes room for it. A run's frames are pulled by the browser."""
    state, recipe = context.state, explore_recipe(context)
    [job] = context.run(Task(compute, recipe))
    if job.error:
        raise job.error
    if job.plan is None:
        return
    if not job.finished:
        if picture := _newest_frame(state, context.workspace.table(recipe.reading), job):
            update.attributes |= {"show": "projection", "legend": legend.place_of(picture.cloud)}
        return
    analysis = analysis_of(context, recipe, job.result)
    answers, awaited = ask_follow_ups(context, analysis)
    show = state.display.show
    show = update.attributes["show"] = show if show == "projection" else _chosen(state, _offered(analysis))
    if show == "traces":
        update.attributes["legend"], update.figures["projection"] = "above", traces(analysis)
    elif show == "heatmap":
        if drawn := heatmap(analysis, context.window):
            places = {legend.place_of_keys([key]) for key in drawn.keys}
            update.attributes["legend"] = "wide" if "wide" in places else "beside"
            update.figures["projection"] = drawn.figure
    elif draw := line_figures(analysis).get(show):
        lines = draw(analysis)
        update.attributes["legend"] = legend.place_of_keys([lines.colouring])
        update.figures["projection"] = lines.figure
    elif show in ("projection", "raw") or (show == "outliers" and not awaited):
        picture = full_picture(analysis, answers)
        update.attributes["legend"] = legend.place_of(picture.cloud)
        update.figures["projection"] = picture.figure(recipe, context.window)
    update.status = "running" if awaited else "ready"


def show_panes(context: RequestContext, update: Update) -> None:
    recipe = explore_recipe(context)
    [job] = context.run(Task(compute, recipe))
    update.take_plan(context.workspace, job)
    update.attributes["axes"] = context.state.method.axes
    if not job.finished:
        show_tabs(context, update, None)
        _show_run(context, update, job)
        return
    if job.error:
        raise job.error
    statistics = dict(job.result.reduction.statistics)
    # Only a few notes are in sight: the method's own doubts, then the latest steps before it.
    own = job.result.reduction.notes
    notes = [*own, *(note for note in reversed(job.result.notes) if note not in own)]
    analysis = analysis_of(context, recipe, job.result)
    has_loadings = analysis.categories or job.result.reduction.loadings is not None
    update.attributes["loadings"] = "some" if has_loadings else "none"
    notes = [*move_names(context, update, analysis), *notes]
    extras, scoring = _later_work(context, analysis)
    if extras:
        statistics |= extras.result or {}
        notes += [extras.error.message] if extras.error else []
    _show_quality(
        context.state, update, scoring, [analysis.axes.options[each] for each in analysis.axes.chosen]
    )
    show_tabs(context, update, analysis)
    answers, awaited = ask_follow_ups(context, analysis)
    show = _show_result(context, update, analysis, answers, statistics, notes)
    update.panes["details"] = [findings.loadings_section(analysis, context.theme), naming.section(analysis)]
    update.panes["statistics"] = findings.statistics_section(statistics)
    drawn = charts.charts_of(analysis, statistics)
    for name in ("scree", "cumulative"):
        update.panes[f"{name}-head"] = findings.chart_heading(drawn[name]) if name in drawn else None
        update.figures[name] = drawn[name].figure if name in drawn else None
    if awaited:
        update.message = explore.working(awaited.progress) if awaited.progress else text("Working…")
        return
    show_linked_table(context.state, update, analysis, answers)
    update.frames = len(job.frames) if show == "projection" else 0
    update.status, update.message = "ready", text("Ready")


def _later_work(context: RequestContext, analysis: Analysis) -> tuple[Job | None, Job | None]:
    """The jobs of the costly statistics and of the scores, once finished."""
    method, recipe = analysis.method, analysis.recipe
    extras = (
        context.later(Task(compute_extras, recipe)) if method.extras and not method.extras_by_row else None
    )
    return extras, context.later(Task(compute_quality, as_shown(recipe, analysis.result, analysis.shown)))


def _offered(analysis: Analysis) -> list[str]:
    """What the main pane can show."""
    display = analysis.display
    offered = {
        "projection": True,
        "raw": analysis.table.kind not in SQUARE and (display.raw or analysis.table.numbers),
        "heatmap": True,
        **spectra_figures(analysis),
        "outliers": display.show == "outliers" and outliers.in_use(analysis),
        "contributions": display.show == "contributions" and "contributions" in line_figures(analysis),
        "dendrogram": display.show == "dendrogram" and "dendrogram" in line_figures(analysis),
        "traces": analysis.method.traces or analysis.table.sequence,
        "tables": analysis.result.reduction.loadings is not None or tables.offered(analysis),
    }
    return [name for name, available in offered.items() if available]


def _chosen(state: UrlState, offered: list[str]) -> str:
    return state.display.show if state.display.show in offered else "projection"


def _newest_frame(state: UrlState, table: Table, job: Job) -> Picture | None:
    frame = job.frames[-1].frame if job.frames and state.display.show == "projection" else None
    return (
        projected(state.display, state.method, table, job.plan, frame)
        if job.plan and frame is not None
        else None
    )


def _show_run(context: RequestContext, update: Update, job: Job) -> None:
    """The browser pulls the frames by itself; this is what stands around them."""
    state, update.message = context.state, explore.working(job.progress)
    if not (update.table and (picture := _newest_frame(state, update.table, job))):
        return
    update.frames, newest = len(job.frames), job.frames[-1]
    _surround(state, update, update.table, picture, ["projection", "raw"], None)
    _show_quality(state, update, None)
    update.panes |= dict.fromkeys(("report", "details", "statistics", "scree-head", "cumulative-head"))
    update.figures |= {"scree": None, "cumulative": None}
    if job.curve:
        steps, values = zip(*job.curve, strict=True)
        update.panes["scree-head"] = findings.diagnostic_heading(state.method.cost or newest.stage, None)
        update.figures["scree"] = charts.curve(steps, np.array(values), newest.total)


def _show_result(
    context: RequestContext,
    update: Update,
    analysis: Analysis,
    answers: Answers,
    statistics: Mapping[str, Statistic],
    notes: list[Message],
) -> str:
    """Returns what the main pane shows."""
    state, table, result = context.state, analysis.table, analysis.result
    show = _chosen(state, shows := _offered(analysis))
    if show == "tables" and (chosen := tables.chosen_table(analysis)):
        offered, features = tables.offered(analysis), result.plan.features
        if chosen == "markers":
            update.panes["tables"] = marker_table(state, analysis)
        else:
            found = find_columns(features, state.values.get(FIND_FEATURE, ""), table)
            update.panes["tables"] = tables.tables(analysis, offered[chosen], state, set(found))
        update.panes["toolbar"] = explore.toolbar(
            shows, show, tables.table_tools(state, offered, chosen, len(features))
        )
    elif show == "heatmap":
        tools, update.panes["legend"], said = around_heatmap(context, analysis)
        update.panes |= {"toolbar": explore.toolbar(shows, show, tools), "display": None}
        notes = [*said, *notes]
    elif show == "traces":
        update.panes |= {"toolbar": explore.toolbar(shows, show, []), "legend": None}
    elif draw := line_figures(analysis).get(show):
        lines = draw(analysis)
        tools = [explore.colour_choice(state, table, lines.colouring, analysis)] if show == "spectra" else []
        update.panes |= {"toolbar": explore.toolbar(shows, show, tools), "display": None}
        update.panes["legend"], notes = (
            legend.legend(lines.colouring, state.display.focus),
            [*lines.notes, *notes],
        )
    else:
        picture = full_picture(analysis, answers)
        _surround(state, update, table, picture, shows, analysis)
        notes = [*picture.notes, *notes]
    if state.ignored:
        notes.append(message("Ignored in the link: {names}.", names=listing(state.ignored)))
    of_projection = show not in ("heatmap", "dendrogram", "outliers", "contributions")
    summary = analysis.summary if of_projection else None
    update.panes["report"] = explore.report(
        summary, map(table.titled, notes), next_step(state, table, result, statistics)
    )
    show_inspector(state, update, analysis, answers)
    return show


def _surround(
    state: UrlState,
    update: Update,
    table: Table,
    picture: Picture,
    shows: list[str],
    analysis: Analysis | None,
) -> None:
    cloud = picture.cloud
    tools = explore.plot_tools(state, table, cloud, picture.axes, analysis)
    update.panes["display"] = explore.display_menu(state, table, cloud, analysis)
    update.panes["toolbar"] = explore.toolbar(shows, _chosen(state, shows), tools)
    update.panes["legend"] = legend.full_legend(cloud, state.display.focus)


def _show_quality(state: UrlState, update: Update, job: Job | None, axes: Sequence[str] = ()) -> None:
    """The scores follow the picture, and never hold it up. Without a job, the section stands empty."""
    with_shepard = SHEPARD.parse(state.values.get(SHEPARD.name, False))
    found = (job.error.message if job.error else job.result) if job else None
    update.panes["quality"] = scores(state, axes, found, with_shepard)
    update.panes["shepard-about"] = str(SHEPARD.help) if with_shepard else None
    update.figures["shepard"] = shepard(job.result.shepard) if with_shepard and job and job.result else None
