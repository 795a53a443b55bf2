"""The structure check: Explore's picture beside other seeds and shuffled copies."""

from eigenlens.analysis.compute import compute
from eigenlens.analysis.scores.reruns import Rerun, Trial, conclude, reruns, run_trial
from eigenlens.analysis.scores.scoring import as_shown
from eigenlens.analysis.scores.structure import is_supervised
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.explore.work import analysis_of, explore_recipe
from eigenlens.callbacks.panel_runs import cloud_of, show_legend, table_of
from eigenlens.core.messages import Message, listing, message, plural, text
from eigenlens.core.table import Table
from eigenlens.figures.projection.marks import Cloud
from eigenlens.figures.projection.scatter import panels
from eigenlens.layouts import compare, explore
from eigenlens.layouts.compare import structure_check
from eigenlens.layouts.components.panels import arranged, usual_columns
from eigenlens.server.jobs.job import Job

COPIES_SHOWN = 3


def show_check(context: RequestContext, update: Update) -> None:
    state = context.state
    recipe = explore_recipe(context)
    [real] = context.run(Task(compute, recipe))
    update.take_plan(context.workspace, real)
    if real.error:
        raise real.error
    update.panes["compare-findings"] = structure_check.pending()
    if not real.finished:
        update.message = explore.working(real.progress)
        update.panes["compare-panels"] = arranged([structure_check.card(text("Your data"), "", real, "real")])
        update.figures["compare"] = None
        return

    result = real.result
    axes = analysis_of(context, recipe, result).axes
    runs = reruns(as_shown(recipe, result, axes.components))
    shown = [run for run in runs if (run.copy or 0) < COPIES_SHOWN]
    jobs = context.run(*(Task(run_trial, run) for run in runs))
    done = sum(job.finished for job in jobs)
    update.message = text("{done} of {total} runs done", done=done, total=len(jobs))
    notes: list[Message] = [*result.notes]
    if not is_supervised(result.reduction):
        notes.append(
            message("A copy keeps each column’s values, so a gap within one column shows there too.")
        )
    if done == len(jobs):
        update.status = "ready"
        verdict = conclude(runs, [job.error or job.result for job in jobs])
        update.panes["compare-findings"] = structure_check.verdict(verdict)
        notes += verdict.notes
    if failed := [job.error.message for job in jobs if job.error]:
        uncounted = plural(
            "{count} run failed and is not counted. {reason}",
            "{count} runs failed and are not counted. {reason}",
            len(failed),
        )
        notes.append(uncounted.given(reason=failed[0]))
    pairs = list(zip(shown, jobs, strict=False))
    # A trial's columns are in the components' order, and the panels are flat.
    drawn = [sorted(set(axes.components)).index(each) for each in axes.components[:2]]
    names = str(listing(axes.options[number] for number in axes.chosen[:2]))
    if len(axes.components) > 2:
        notes.append(message("The check judges all three axes; the panels show the first two."))
    table = table_of(context, real)
    clouds = [_cloud(context, table, job, drawn) for _, job in pairs]
    titles = [_title(run, names) for run in shown]
    update.figures["compare"] = panels(clouds, titles, usual_columns(len(clouds)))
    cards = [
        structure_check.card(*title, job, "real" if run.copy is None else "copy")
        for title, (run, job) in zip(titles, pairs, strict=True)
    ]
    update.panes["compare-panels"] = arranged(cards)
    back = compare.link(text("Back to Explore"), state.href(**dict.fromkeys(("view", compare.MODE.name))))
    colour = show_legend(context, update, "compare", real)
    update.panes["compare-tools"] = compare.tools("check", [back, colour])
    update.panes["compare-notes"] = explore.report(None, notes)


def _cloud(context: RequestContext, table: Table, job: Job[Trial], drawn: list[int]) -> Cloud | None:
    if job.result is None:
        return None
    picture = job.result.picture[:, [at for at in drawn if at < job.result.picture.shape[1]] or [0]]
    return cloud_of(context.state, table, job.result.plan, picture)


def _title(run: Rerun, axes: str) -> tuple[str, str]:
    if run.copy is not None:
        by_label = is_supervised(run.about.result.reduction)
        how = text("The label shuffled") if by_label else text("Each column shuffled")
        return text("Copy {number}", number=run.copy + 1), how
    return text("Your data"), axes if run.seed is None else text("With seed {seed}", seed=run.seed)
