"""What Grid and Compare share: several recipes, run, scored and drawn as one figure."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from eigenlens.analysis.compute import compute
from eigenlens.analysis.derived import DERIVED, with_columns
from eigenlens.analysis.display_options import BY_CLUSTERS
from eigenlens.analysis.recipes import METHOD, applicable
from eigenlens.analysis.scores.comparison import USUAL_SCORE, Standing, ranked
from eigenlens.analysis.scores.scoring import as_shown, compute_quality
from eigenlens.analysis.tasks import ResultRef, Task
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.explore.work import analysis_of
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, text
from eigenlens.core.notes import warning, warnings_in
from eigenlens.core.result import Plan, Result
from eigenlens.core.table import Floats, Table
from eigenlens.figures.projection.marks import Cloud
from eigenlens.figures.projection.points import colouring_of, projected
from eigenlens.figures.projection.scatter import panels as subplots
from eigenlens.layouts import explore
from eigenlens.layouts.components.controls import Node
from eigenlens.layouts.components.legend import legend
from eigenlens.layouts.components.panels import Panel, arranged, usual_columns
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import GRID_KEYS, OF_THE_METHOD, UrlState


def run_panels(
    context: RequestContext,
    states: Sequence[UrlState],
    by: str = USUAL_SCORE,
    *,
    scores_first: bool = False,
) -> list[Panel]:
    """Scores follow the picture, unless it depends on them."""
    tasks: dict[int, Task[Result]] = {}
    errors: dict[int, InputError] = {}
    for at, state in enumerate(states):
        try:
            if state.problem:
                raise state.problem
            tasks[at] = Task(compute, context.recipe(state.options))
        except InputError as error:
            errors[at] = error
    done = (context.workspace.runner.find(task) for task in tasks.values() if scores_first)
    scoring = [Task(compute_quality, about) for job in done if (about := _about(job))]
    started = context.run(*tasks.values(), *scoring) if tasks else []
    jobs = dict(zip(tasks, started, strict=False))
    standings = ranked([_standing(context, jobs.get(at)) for at in range(len(states))], by)
    return [
        Panel(state, jobs.get(at), jobs[at].error if at in jobs else errors.get(at), standing)
        for at, (state, standing) in enumerate(zip(states, standings, strict=True))
    ]


def _about(job: Job[Result] | None) -> ResultRef | None:
    if job is None or job.result is None:
        return None
    return as_shown(job.task.argument, job.result, range(min(2, job.result.reduction.coordinates.shape[1])))


def _standing(context: RequestContext, job: Job[Result] | None) -> Standing:
    about = _about(job)
    scoring = context.later(Task(compute_quality, about)) if about else None
    if scoring is None:
        return Standing(about)
    return Standing(about, scoring.result, remark=scoring.error.message if scoring.error else None)


def with_options(state: UrlState, options: Mapping[str, str], prefix: str = "") -> UrlState:
    """The view of one panel. It leaves out the options that the panel's own values put out of use."""
    own = replace(state, options=dict(options), prefix=prefix)
    try:
        own.options[METHOD.name] = METHOD.parse(options.get(METHOD.name, METHOD.default))
    except InputError as error:
        own.options[METHOD.name], own.problem = METHOD.default, error
    with suppress(InputError):  # The recipe says what is wrong.
        applying = applicable(own.method, own.options)
        for parameter in own.method.parameters:
            if parameter not in applying:
                own.options.pop(parameter.name, None)
    return own


def in_explore(state: UrlState, own: UrlState, **more: str | None) -> str:
    """The link that opens the panel `own` of this view."""
    kept = GRID_KEYS if state.view == "grid" else ()
    dropped = dict.fromkeys(key for key in (*OF_THE_METHOD, "view", "show", "dims") if key not in kept)
    # What the panel shares with the view stays as it is in the link, which for a long list is a short key.
    changed = {
        name: value
        for name, value in own.options.items()
        if name in dropped or value != state.values.get(name)
    }
    return state.href(**{**dropped, **changed, **more})


def table_of(context: RequestContext, job: Job[Result]) -> Table:
    """With this job's clusters if the panels show some, so that all show the same ones."""
    display = context.state.display
    if job.result and BY_CLUSTERS in (display.color, display.shape):
        analysis = analysis_of(context, job.task.argument, job.result)
        return with_columns(analysis.table, {BY_CLUSTERS: DERIVED[BY_CLUSTERS].derive(analysis)})
    return context.workspace.table(job.task.argument.reading)


def cloud_of(state: UrlState, table: Table, plan: Plan, coordinates: Floats) -> Cloud:
    """The first two axes, with none of Explore's overlays."""
    return projected(state.display.of_panel, state.method, table, plan, coordinates).cloud


def draw(
    context: RequestContext,
    update: Update,
    name: str,
    panels: Sequence[Panel],
    titles: Sequence[tuple[str, str]],
    cards: Sequence[Node],
    columns: int | None = None,
) -> None:
    """Fills the figure `name`, and says how far it has come. Each panel has a title, a detail and a card."""
    done = sum(panel.finished for panel in panels)
    update.status = "ready" if done == len(panels) else "running"
    update.message = text("{done} of {total} panels drawn", done=done, total=len(panels))
    table = table_of(context, job) if (job := first_planned(panels)) else None
    clouds = [
        cloud_of(panel.state, table, about.result.plan, about.result.reduction.coordinates)
        if table and (about := panel.standing.about)
        else None
        for panel in panels
    ]
    headings = [
        (title, " · ".join(filter(None, [str(panel.error or detail), panel.kept])))
        for (title, detail), panel in zip(titles, panels, strict=True)
    ]
    update.figures[name] = subplots(clouds, headings, columns or usual_columns(len(panels)))
    update.panes[f"{name}-panels"] = arranged(cards, columns)


def first_planned(panels: Iterable[Panel]) -> Job[Result] | None:
    return next((panel.job for panel in panels if panel.plan), None)


def show_legend(context: RequestContext, update: Update, name: str, job: Job[Result] | None) -> Node:
    """The legend of this job's rows. Returns the control that chooses the colours."""
    if not (job and job.plan):
        return None
    table, display = table_of(context, job), context.state.display
    if BY_CLUSTERS in (display.color, display.shape) and job.result and BY_CLUSTERS not in table.roles:
        update.status = "running"
    colouring = colouring_of(display, table, job.plan)
    update.panes[f"{name}-legend"] = legend(colouring, context.state.display.focus)
    return explore.colour_choice(context.state, table, colouring)


def notes_of(titles: Sequence[str], panels: Sequence[Panel]) -> list[Message]:
    """What all panels say is said once; the rest is said under its panel's title."""
    said = [
        (title, dict.fromkeys(panel.standing.about.result.notes))
        for title, panel in zip(titles, panels, strict=True)
        if panel.standing.about
    ]
    shared = [note for note in (said[0][1] if said else ()) if all(note in notes for _, notes in said)]
    # A remedy is for the whole table, whichever panel met the need.
    warnings = warnings_in(note for _, notes in said for note in notes)
    shared = [*dict.fromkeys([*shared, *(note for note in warnings if note.remedy)])]
    own = [
        warning(titled) if note in warnings else titled
        for title, notes in said
        for note in notes
        if note not in shared
        for titled in [message("{panel}: {note}", panel=title, note=note)]
    ]
    sampled = (note for panel in panels if panel.standing.quality for note in panel.standing.quality.notes)
    return [*shared, *own, *dict.fromkeys(sampled)]
