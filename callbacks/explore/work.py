"""The work behind Explore's picture, as the runner does it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import compute
from eigenlens.analysis.derived import derive
from eigenlens.analysis.follow_ups import FOR_THE_PICTURE, Answers, ask
from eigenlens.analysis.groups.heatmap import heat_of
from eigenlens.analysis.groups.marker_tables import found_markers
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.analysis.tasks import Answer, Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.figures.contributions import contribution_lines
from eigenlens.layouts.explore.tables import chosen_table
from eigenlens.server.jobs.job import Job


def explore_recipe(context: RequestContext) -> Recipe:
    state = context.state
    third = state.display.needs_third_component(state.method)
    return context.recipe({"components": 3, **state.options} if third else state.options)


def analysis_of(context: RequestContext, recipe: Recipe, result: Result) -> Analysis:
    table = context.workspace.table(recipe.reading)
    return Analysis(
        recipe,
        result,
        table,
        context.state.display,
        plotted=True,
        runner=partial(_answer, context),
        new_rows=context.new_rows(),
    )


def finished_analysis(context: RequestContext) -> Analysis:
    """That of a picture already drawn. It waits only for work that the server has forgotten since."""
    recipe, result = explore_recipe(context), context.workspace.result
    return replace(analysis_of(context, recipe, result(Task(compute, recipe))), runner=result)


def answer_later(context: RequestContext, task: Task[Answer]) -> Answer | None:
    """The result of a job that starts after the picture is drawn, or None until it has finished."""
    job: Job[Answer] | None = context.later(task)
    if job is None:
        return None
    if job.error:
        raise job.error
    return job.result


def _answer(context: RequestContext, task: Task[Answer], open_jobs: list[Job] | None = None) -> Answer | None:
    """The result of a job that the picture needs, or None if a short wait does not bring it."""
    job: Job[Answer] = context.run(task, urgent=False)[0]
    if job.error:
        raise job.error
    context.more_to_come |= not job.finished
    if open_jobs is not None and not job.finished:
        open_jobs.append(job)
    return job.result


def ask_follow_ups(context: RequestContext, analysis: Analysis) -> tuple[Answers, Job | None]:
    """The answers after a short wait, and a job that the picture still waits for, if there is one."""
    deriving = list[Job]()
    derive(waiting := replace(analysis, runner=partial(_answer, context, open_jobs=deriving)))
    new_rows_of(waiting)
    if analysis.display.show in outliers.FIGURES:
        outliers.new_check(waiting)
    if analysis.display.show == "contributions" and analysis.table.kind == "spectra":
        contribution_lines(waiting)
    if analysis.display.show == "heatmap":
        heat_of(waiting)
    if analysis.display.show == "tables" and chosen_table(analysis) == "markers":
        found_markers(waiting)
    if deriving:
        return Answers(), deriving[0]
    open_jobs = dict[str, Job]()

    def run(tasks: Mapping[str, Task]) -> dict[str, object]:
        answers = {}
        for name, job in zip(tasks, context.run(*tasks.values(), urgent=False) if tasks else (), strict=True):
            if not job.finished:
                open_jobs[name] = job
            # A row that cannot be rebuilt says so in its place, and the rest goes on.
            elif job.error and name != "rebuilt":
                raise job.error
            else:
                answers[name] = job.error.message if job.error else job.result
        return answers

    answers = ask(analysis, run)
    context.more_to_come |= bool(open_jobs)
    return answers, next((open_jobs[name] for name in FOR_THE_PICTURE if name in open_jobs), None)
