"""The tasks that answer questions about a picture's rows. A row is its position in the table."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from eigenlens.analysis.features import Distributions, correlations, distributions, effect_sizes
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.result import OnProgress, Result
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.jobs.job import Task
from eigenlens.jobs.tables import Tables

NEIGHBOURS = 10
MOST_CONTRASTS = 6


@dataclass(frozen=True)
class Inquiry:
    """A question about prepared data. Every method that shares them shares the answer."""

    reading: Reading
    preparation: Settings
    key: Hashable
    given: Any = field(default=None, compare=False)
    """What the answer needs besides, which `key` determines."""

    def data(self, tables: Tables) -> Prepared:
        return tables.prepare(self.reading, self.preparation)[0]


def inquire(
    function: Callable[[Inquiry, OnProgress, Tables], Any],
    recipe: Recipe,
    result: Result,
    key: Hashable,
    given: Any,
) -> Task:
    preparation = Settings({"scale": result.plan.settings["scale"], **recipe.preparation})
    return Task(function, Inquiry(recipe.reading, preparation, key, given))


@dataclass(frozen=True, eq=False)
class Neighbours:
    rows: Integers
    distances: Floats


def neighbours_of(recipe: Recipe, result: Result, row: int) -> Task:
    asked = (row, result.plan.metric)
    return inquire(_find_neighbours, recipe, result, asked, asked)


def _find_neighbours(inquiry: Inquiry, on_progress: OnProgress, tables: Tables) -> Neighbours:
    from eigenlens.reducers.common.neighbors import exact_neighbors

    data, (row, metric) = inquiry.data(tables), inquiry.given
    place, count = np.searchsorted(data.rows, [row]), min(NEIGHBOURS, len(data.rows) - 1)
    found = exact_neighbors(data.values, place, count, metric=metric, report=on_progress)
    return Neighbours(data.rows[found.indices[0]], found.distances[0])


@dataclass(frozen=True, eq=False)
class Contrast:
    sizes: Floats
    """Every feature's effect size."""
    strongest: dict[int, Distributions]
    """By the feature's index, in order of size."""


def find_contrast(inquiry: Inquiry, on_progress: OnProgress, tables: Tables) -> Contrast:
    """Given which of the prepared rows are selected."""
    values, chosen = inquiry.data(tables).values, inquiry.given
    sizes = effect_sizes(values, chosen)
    ranked = np.argsort(-np.abs(sizes), kind="stable")[:MOST_CONTRASTS].tolist()
    return Contrast(sizes, {at: distributions(values[:, at], chosen) for at in ranked if sizes[at]})


def find_correlations(inquiry: Inquiry, on_progress: OnProgress, tables: Tables) -> Floats:
    """Given the picture's axes."""
    return correlations(inquiry.data(tables).values, np.column_stack(inquiry.given))


@dataclass(frozen=True, eq=False)
class Rebuilt:
    """One row, as it is and from a few components."""

    prepared: Floats
    """Two rows: as it is, and rebuilt. Both are measured from the average row."""
    in_units: Floats
    """The same two in the table's own units."""

    @property
    def errors(self) -> tuple[float, float]:
        """The root mean square error of the rebuilt row, and that of the average row in its place."""
        row, rebuilt = self.prepared
        error, baseline = np.hypot.reduce([row - rebuilt, row], axis=1) / len(row) ** 0.5
        # What is left of a perfect fit is rounding.
        return (error if error > 1e-9 * baseline else 0), baseline


def rebuilding(recipe: Recipe, result: Result, row: int, count: int) -> Task:
    reduction = result.reduction
    # Within the loadings at hand the map is linear and needs one row. Past them it is fitted to the table.
    alone = reduction.loadings is not None and count <= reduction.loadings.shape[1]
    return inquire(_rebuild, recipe, result, (recipe, row, count), (reduction.reconstruct, row, count, alone))


def _rebuild(inquiry: Inquiry, on_progress: OnProgress, tables: Tables) -> Rebuilt:
    from eigenlens.datasets.steps import FittedSteps

    data, (reconstruct, row, count, alone) = inquiry.data(tables), inquiry.given
    place, steps = np.searchsorted(data.rows, [row]), data.steps
    rebuilt = reconstruct(data.values[place], count) if alone else reconstruct(data.values, count)[place]
    if isinstance(steps, FittedSteps) and steps.row_sizes is not None:
        steps = replace(steps, row_sizes=steps.row_sizes[place])
    pair = np.vstack([data.values[place], rebuilt])
    return Rebuilt(pair - data.values.mean(axis=0), steps.undo(pair))


def find_rows(asked: tuple[Reading, str], on_progress: OnProgress, tables: Tables) -> Integers:
    """The rows whose name holds the words, whole matches first. Unnamed rows go by their numbers."""
    table, words = tables.read(asked[0]), asked[1].strip().lower()
    if not table.named_rows:
        digits = "".join(filter(str.isdecimal, words))[:12]
        return np.array([int(digits) - 1] if digits and 0 < int(digits) <= len(table.frame) else [], int)
    names = table.frame.index.astype(str).str.lower()
    found = np.flatnonzero(names.str.contains(words, regex=False, na=False))
    return found[np.argsort(names[found] != words, kind="stable")]
