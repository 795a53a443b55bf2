"""A link's follow-up questions about a result: on the open row, the selection and the features."""

from typing import Any

import numpy as np

from eigenlens.analysis import queries
from eigenlens.analysis.queries import query_task
from eigenlens.analysis.scoring import as_shown, compute_point_errors
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.explore.full_picture import Answers, wants_correlations
from eigenlens.callbacks.explore.picture import axes_of, place_among, selected_rows
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.core.table import Table
from eigenlens.layouts.explore.scores import BY_ERROR
from eigenlens.server.jobs.job import Job
from eigenlens.server.url_state import FIND, POINT, REBUILD, SELECTED, UrlState

# The picture is not final without these. The other answers only fill the findings.
FOR_THE_PICTURE = ("matches", "neighbours", "errors", "correlations")


def ask_follow_ups(context: RequestContext, recipe: Recipe, result: Result) -> tuple[Answers, Job | None]:
    """The answers after a short wait, and a job that the picture still waits for, if there is one."""
    state, table = context.state, context.workspace.table(recipe.reading)
    answers, open_jobs = dict[str, Any](), dict[str, Job]()

    def collect(tasks: dict[str, Task]) -> None:
        for name, job in zip(tasks, context.run(*tasks.values()) if tasks else (), strict=True):
            if not job.finished:
                open_jobs[name] = job
            # A row that cannot be rebuilt says so in its place, and the rest goes on.
            elif job.error and name != "rebuilt":
                raise job.error
            else:
                answers[name] = job.error.message if job.error else job.result

    if words := state.display[FIND.name]:
        collect({"matches": Task(queries.find_rows, (recipe.reading, words))})
    point = _open_row(state, table, answers.get("matches", ()))
    collect(follow_ups(state, table, recipe, result, point))
    context.more_to_come |= bool(open_jobs)
    awaited = next((open_jobs[name] for name in FOR_THE_PICTURE if name in open_jobs), None)
    return Answers(point=point, **answers), awaited


def rebuild_counts(state: UrlState, result: Result) -> tuple[int, int]:
    """How many components rebuild the open row, and how many could."""
    kept = result.reduction.components
    most = int(result.plan.limits["components"]) if state.method.axes == "nested" else kept
    return state.display[REBUILD.name] or kept, most


def _open_row(state: UrlState, table: Table, matches: Any) -> int | None:
    """The link's own, or the one row that a search plainly means."""
    if number := state.display[POINT.name]:
        if number > len(table.frame):
            problem = message(
                "There is no row {row:,}: the table has {count:,}.", row=number, count=len(table.frame)
            )
            raise InputError(problem, POINT.name)
        return int(number) - 1
    if len(matches) > 1:
        words = state.display[FIND.name].strip().lower()
        matches = [row for row in matches[:2] if str(table.frame.index[row]).lower() == words]
    return int(matches[0]) if len(matches) == 1 else None


def follow_ups(
    state: UrlState, table: Table, recipe: Recipe, result: Result, point: int | None
) -> dict[str, Task]:
    """By the names of their answers in `Answers`."""
    plan, reduction, tasks = result.plan, result.reduction, dict[str, Task]()
    shown = axes_of(state, plan, reduction.coordinates.shape[1]).components
    if state.display["color"] == BY_ERROR:
        tasks["errors"] = Task(compute_point_errors, as_shown(recipe, result, shown))
    if wants_correlations(state, reduction):
        axes = [reduction.coordinates[:, at] for at in shown]
        tasks["correlations"] = query_task(queries.find_correlations, recipe, result, (recipe, *shown), axes)
    if point is not None and place_among(plan.rows, point) is not None:
        tasks["neighbours"] = queries.neighbours_of(recipe, result, point)
        if reduction.reconstruct:
            count = min(rebuild_counts(state, result))
            tasks["rebuilt"] = queries.rebuilding(recipe, result, point, count)
    if formatted := state.display[SELECTED.name]:
        chosen = np.isin(plan.rows, selected_rows(state, table))
        if chosen.any() and not chosen.all():
            tasks["contrast"] = query_task(queries.find_contrast, recipe, result, formatted, chosen)
    return tasks
