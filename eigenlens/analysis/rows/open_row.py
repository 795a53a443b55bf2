"""The tasks about one open row: its neighbours and its reconstruction. A row is its position in the table."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.tasks import Query, Task, query_task
from eigenlens.core.method import Problem
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Result
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats, Integers
from eigenlens.data.cache import TableCache
from eigenlens.reducers.methods.via import measured

NEIGHBOURS = 10


@dataclass(frozen=True, eq=False)
class Neighbours:
    rows: Integers
    distances: Floats
    components: int | None = None
    """How many principal components they were measured in, unless in the prepared data."""


def neighbours_of(recipe: Recipe, result: Result, row: int) -> Task[Neighbours]:
    plan = result.plan
    reducing = {name: value for name, value in recipe.parameters.items() if name in ("via", "via_components")}
    asked = (row, Settings(reducing, metric=plan.metric))
    return query_task(_find_neighbours, recipe, result, asked, asked)


def _find_neighbours(
    query: Query[tuple[int, Settings]], on_progress: OnProgress, tables: TableCache
) -> Neighbours:
    from eigenlens.reducers.numerics.neighbors import exact_neighbors

    whole, (row, settings) = query.data(tables), query.given
    data, metric = measured(Problem(whole, settings, report=on_progress)).data, settings["metric"]
    place, count = np.searchsorted(data.rows, [row]), min(NEIGHBOURS, len(data.rows) - 1)
    found = exact_neighbors(data.values, place, count, metric=metric, report=on_progress)
    components = None if data is whole else len(data.features)
    return Neighbours(data.rows[found.indices[0]], found.distances[0], components)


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


def rebuilding(recipe: Recipe, result: Result, row: int, count: int) -> Task[Rebuilt]:
    reduction = result.reduction
    assert reduction.reconstruct
    # Within the loadings at hand the map is linear and needs one row. Past them it is fitted to the table.
    alone = reduction.loadings is not None and count <= reduction.loadings.shape[1]
    return query_task(
        _rebuild, recipe, result, (recipe, row, count), (reduction.reconstruct, row, count, alone)
    )


def _rebuild(
    query: Query[tuple[Callable[[Floats, int], Floats], int, int, bool]],
    on_progress: OnProgress,
    tables: TableCache,
) -> Rebuilt:
    data, (reconstruct, row, count, alone) = query.data(tables), query.given
    place = np.searchsorted(data.rows, [row])
    values = data.matrix
    rebuilt = reconstruct(values[place], count) if alone else reconstruct(data.values, count)[place]
    pair = np.vstack([values[place], rebuilt])
    mean = values.moments[0] if isinstance(values, SparseMatrix) else values.mean(axis=0)
    return Rebuilt(pair - mean, data.steps.undo(pair, place))
