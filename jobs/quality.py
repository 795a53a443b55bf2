"""The tasks that score a result. An `About`'s detail holds the indices of the components on the axes."""

from collections.abc import Iterable
from typing import cast

import numpy as np

from eigenlens.analysis.quality import PointErrors, Quality, point_errors, score
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Result, ignore_progress
from eigenlens.core.table import Floats
from eigenlens.jobs.compute import pose
from eigenlens.jobs.job import About
from eigenlens.jobs.tables import Tables


def as_shown(recipe: Recipe, result: Result, components: Iterable[int] | None = None) -> About:
    """Without `components`, those that the recipe asked for. Their order changes no distance."""
    shown = range(result.reduction.components) if components is None else components
    return About(recipe, result, tuple(sorted(set(shown))))


def components_of(about: About) -> tuple[int, ...]:
    return cast(tuple[int, ...], about.detail)


def picture_of(about: About) -> Floats:
    return np.ascontiguousarray(about.result.reduction.coordinates[:, list(components_of(about))], float)


def compute_quality(about: About, on_progress: OnProgress, tables: Tables) -> Quality:
    problem, _ = pose(about.recipe, ignore_progress, tables)
    return score(
        problem.data.values, picture_of(about), on_progress, problem.shared, about.result.plan.metric
    )


def compute_point_errors(about: About, on_progress: OnProgress, tables: Tables) -> PointErrors:
    problem, _ = pose(about.recipe, ignore_progress, tables)
    return point_errors(
        problem.data.values, picture_of(about), on_progress, problem.shared, about.result.plan.metric
    )
