"""The lessons in their order, and the tasks that work out a step."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np

from eigenlens.analysis.compute import build_problem
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message, use_language
from eigenlens.core.method import SPARE_COMPONENTS
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Plan
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Table
from eigenlens.data.cache import TableCache
from eigenlens.lessons import (
    eigenmaps,
    factors,
    kernel_trick,
    lda,
    low_rank,
    mca,
    pca_steps,
    pca_vs_tsne,
    reading_tsne,
    unmixing,
)
from eigenlens.lessons.lab import MOST_LISTED, MOST_OFFERED, Lab
from eigenlens.lessons.lesson import Exhibit, Lesson, Outline

LESSONS: Mapping[str, Lesson] = {
    module.LESSON.name: module.LESSON
    for module in (
        pca_steps,
        low_rank,
        kernel_trick,
        unmixing,
        factors,
        mca,
        lda,
        eigenmaps,
        pca_vs_tsne,
        reading_tsne,
    )
}


@dataclass(frozen=True)
class Attempt:
    """Everything that decides what a step shows."""

    lesson: str
    number: int
    recipe: Recipe | None
    controls: Settings
    """As text, from the link."""
    language: str


def outline(recipe: Recipe, on_progress: OnProgress, tables: TableCache) -> Outline:
    problem, plan = build_problem(recipe, on_progress, tables)
    return problem.data.once(
        "outline", lambda: _outline(tables.read(recipe.reading), problem.data.values, plan)
    )


def _outline(table: Table, values: Floats, plan: Plan) -> Outline:
    variances = values.var(axis=0)
    # In the table's own units, since standardised features all vary alike.
    raw = table.frame.var(numeric_only=True).reindex(plan.features).fillna(0).to_numpy()
    ranked = [at for at in np.argsort(-raw, kind="stable").tolist() if variances[at]]
    offered, leading = sorted(ranked[:MOST_OFFERED]), sorted(ranked[:MOST_LISTED])
    rank = np.linalg.matrix_rank(np.corrcoef(values[:, leading].T), 1e-10) if len(leading) > 1 else 1
    if rank < 2:
        problem = message(
            "This table varies in only one direction, and the lessons need two. Choose another."
        )
        raise InputError(problem, "dataset")
    names = tuple(plan.features[at] for at in offered)
    return Outline(
        plan=plan,
        features=names,
        titles=tuple(table.titles.get((name, None), message("{name}", name=name)) for name in names),
        leading=tuple(offered.index(at) + 1 for at in leading),
        components=min(int(rank), SPARE_COMPONENTS),
        variance=float(variances.sum()),
    )


def exhibit(attempt: Attempt, on_progress: OnProgress, tables: TableCache) -> Exhibit:
    step, given = LESSONS[attempt.lesson].steps[attempt.number - 1], attempt.controls
    known = outline(attempt.recipe, on_progress, tables) if attempt.recipe else None
    if known and len(known.features) < step.fewest_features:
        problem = message(
            "This step needs {fewest} features, and this table has {count}. Rerun it on another table, or go "
            "on to the next step.",
            fewest=step.fewest_features,
            count=len(known.features),
        )
        raise InputError(problem, "dataset")
    settings = {
        each.name: each.parse(given[each.name]) if each.name in given else each.default
        for each in chain(step.parameters(known), *step.cells)
    }
    lab = Lab(Settings(settings), on_progress, tables, attempt.recipe, known)
    with use_language(attempt.language):
        shown = step.show(lab)
        said = (*shown.notes, *(lab.table.titled(note) if lab.recipe else note for note in lab.notes))
        notes = {str(note): note for note in said}
    return replace(shown, legend=shown.legend or lab.legend, notes=tuple(notes.values()))
