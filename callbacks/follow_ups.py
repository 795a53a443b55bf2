"""A link's follow-up questions about a result: on the open row, the selection and the features."""

from typing import Any

import numpy as np

from eigenlens.callbacks.overlays import Answers, wants_correlations
from eigenlens.callbacks.picture import axes_of, place_among, selected_rows
from eigenlens.callbacks.visit import Visit
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.core.table import Table
from eigenlens.jobs import inquiries
from eigenlens.jobs.inquiries import inquire
from eigenlens.jobs.job import Job, Task
from eigenlens.jobs.quality import as_shown, compute_point_errors
from eigenlens.layouts.link import FIND, POINT, REBUILD, SELECTED, View
from eigenlens.layouts.quality import BY_ERROR

# The picture is not final without these. The other answers only fill the findings.
FOR_THE_PICTURE = ("matches", "neighbours", "errors", "correlations")


def ask_follow_ups(visit: Visit, recipe: Recipe, result: Result) -> tuple[Answers, Job | None]:
    """The answers after a short wait, and a job that the picture still waits for, if there is one."""
    view, table = visit.view, visit.workspace.table(recipe.reading)
    answers, open_jobs = dict[str, Any](), dict[str, Job]()

    def collect(tasks: dict[str, Task]) -> None:
        for name, job in zip(tasks, visit.run(*tasks.values()) if tasks else (), strict=True):
            if not job.finished:
                open_jobs[name] = job
            # A row that cannot be rebuilt says so in its place, and the rest goes on.
            elif job.error and name != "rebuilt":
                raise job.error
            else:
                answers[name] = job.error.message if job.error else job.result

    if words := view.look[FIND.name]:
        collect({"matches": Task(inquiries.find_rows, (recipe.reading, words))})
    point = _open_row(view, table, answers.get("matches", ()))
    collect(follow_ups(view, table, recipe, result, point))
    visit.more_to_come |= bool(open_jobs)
    awaited = next((open_jobs[name] for name in FOR_THE_PICTURE if name in open_jobs), None)
    return Answers(point=point, **answers), awaited


def rebuild_counts(view: View, result: Result) -> tuple[int, int]:
    """How many components rebuild the open row, and how many could."""
    kept = result.reduction.components
    most = int(result.plan.limits["components"]) if view.method.axes == "nested" else kept
    return view.look[REBUILD.name] or kept, most


def _open_row(view: View, table: Table, matches: Any) -> int | None:
    """The link's own, or the one row that a search plainly means."""
    if number := view.look[POINT.name]:
        if number > len(table.frame):
            problem = message(
                "There is no row {row:,}: the table has {count:,}.", row=number, count=len(table.frame)
            )
            raise InputError(problem, POINT.name)
        return int(number) - 1
    if len(matches) > 1:
        words = view.look[FIND.name].strip().lower()
        matches = [row for row in matches[:2] if str(table.frame.index[row]).lower() == words]
    return int(matches[0]) if len(matches) == 1 else None


def follow_ups(
    view: View, table: Table, recipe: Recipe, result: Result, point: int | None
) -> dict[str, Task]:
    """By the names of their answers in `Answers`."""
    plan, reduction, tasks = result.plan, result.reduction, {}
    shown = axes_of(view, plan, reduction.coordinates.shape[1]).components
    if view.look["color"] == BY_ERROR:
        tasks["errors"] = Task(compute_point_errors, as_shown(recipe, result, shown))
    if wants_correlations(view, reduction):
        axes = [reduction.coordinates[:, at] for at in shown]
        tasks["correlations"] = inquire(inquiries.find_correlations, recipe, result, (recipe, *shown), axes)
    if point is not None and place_among(plan.rows, point) is not None:
        tasks["neighbours"] = inquiries.neighbours_of(recipe, result, point)
        if reduction.reconstruct:
            count = min(rebuild_counts(view, result))
            tasks["rebuilt"] = inquiries.rebuilding(recipe, result, point, count)
    if spelling := view.look[SELECTED.name]:
        chosen = np.isin(plan.rows, selected_rows(view, table))
        if chosen.any() and not chosen.all():
            tasks["contrast"] = inquire(inquiries.find_contrast, recipe, result, spelling, chosen)
    return tasks
