"""The lessons in their order, and the tasks that work out a step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain
from typing import cast

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message, speaking
from eigenlens.core.method import SPARE_COMPONENTS
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Plan
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.jobs.compute import pose
from eigenlens.jobs.tables import Tables
from eigenlens.lessons import eigenmaps, factors, ica, kernels, lda, pca_steps, pca_vs_tsne, reading_tsne, svd
from eigenlens.lessons.lab import Lab
from eigenlens.lessons.lesson import Exhibit, Lesson, Outline

MOST_FEATURES_LISTED = 13

LESSONS: Mapping[str, Lesson] = {
    module.LESSON.name: module.LESSON
    for module in (pca_steps, svd, kernels, ica, factors, lda, eigenmaps, pca_vs_tsne, reading_tsne)
}


@dataclass(frozen=True)
class Attempt:
    """Everything that decides what a step shows."""

    lesson: str
    number: int
    recipe: Recipe | None
    controls: Settings
    """As the link spells them."""
    language: str


def outline(recipe: Recipe, on_progress: OnProgress, tables: Tables) -> Outline:
    problem, plan = pose(recipe, on_progress, tables)
    if "outline" not in problem.shared:
        problem.shared["outline"] = _outline(problem.data.values, plan)
    return cast(Outline, problem.shared["outline"])


def _outline(values: Floats, plan: Plan) -> Outline:
    variances = values.var(axis=0)
    # Rounded, so that standardised features tie and keep their order.
    ranked = np.argsort(-(variances / (variances.max() or 1)).round(9), kind="stable")[:MOST_FEATURES_LISTED]
    listed = [at for at in sorted(ranked) if variances[at]]
    rank = np.linalg.matrix_rank(np.corrcoef(values[:, listed].T), 1e-10) if len(listed) > 1 else 1
    if rank < 2:
        problem = message(
            "This table varies in only one direction, and the lessons need two. Choose another."
        )
        raise InputError(problem, "dataset")
    return Outline(plan, tuple(plan.features[at] for at in listed), min(int(rank), SPARE_COMPONENTS))


def exhibit(attempt: Attempt, on_progress: OnProgress, tables: Tables) -> Exhibit:
    step, given = LESSONS[attempt.lesson].steps[attempt.number - 1], attempt.controls
    known = outline(attempt.recipe, on_progress, tables) if attempt.recipe else None
    settings = {
        each.name: each.parse(given[each.name]) if each.name in given else each.default
        for each in chain(step.parameters(known), *step.cells)
    }
    lab = Lab(settings, on_progress, tables, attempt.recipe, known)
    with speaking(attempt.language):
        shown = step.show(lab)
        notes = {str(note): note for note in (*shown.notes, *lab.notes)}
    return replace(shown, legend=shown.legend or lab.legend, notes=tuple(notes.values()))
