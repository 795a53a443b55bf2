"""The tasks that score a result."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from eigenlens.analysis.compute import build_problem, measured_problem
from eigenlens.analysis.scores.quality import PointErrors, Quality, point_errors, score
from eigenlens.analysis.tasks import ResultRef
from eigenlens.core.messages import message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Result, ignore_progress
from eigenlens.core.table import Floats
from eigenlens.data.cache import TableCache
from eigenlens.reducers.methods.via import measured


def as_shown(recipe: Recipe, result: Result, components: Iterable[int] | None = None) -> ResultRef:
    """Without `components`, those that the recipe asked for. Their order changes no distance."""
    shown = range(result.reduction.components) if components is None else components
    return ResultRef(recipe, result, tuple(sorted(set(shown))))


def picture_of(ref: ResultRef) -> Floats:
    return np.ascontiguousarray(ref.result.reduction.coordinates[:, list(ref.components)], float)


def compute_quality(ref: ResultRef, on_progress: OnProgress, tables: TableCache) -> Quality:
    whole, _ = build_problem(ref.recipe, ignore_progress, tables)
    problem = measured(whole)
    found = score(
        problem.data.values, picture_of(ref), on_progress, problem.data.shared, ref.result.plan.metric
    )
    among = message(
        "Distances in the data are those in its first {count:,} principal components.",
        count=len(problem.data.features),
    )
    return found if problem is whole else replace(found, caveats=(among, *found.caveats))


def compute_point_errors(ref: ResultRef, on_progress: OnProgress, tables: TableCache) -> PointErrors:
    problem, metric = measured_problem(ref.recipe, tables)
    return point_errors(problem.data.values, picture_of(ref), on_progress, problem.data.shared, metric)
