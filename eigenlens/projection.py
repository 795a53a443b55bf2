"""The Python door: `project`, and the `Projection` that it returns."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from cachetools import LRUCache

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.parameters import Number
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Dimension, Result, ignore_progress
from eigenlens.core.table import Floats
from eigenlens.datasets.sources import as_source
from eigenlens.jobs.compute import compute, pose
from eigenlens.jobs.recipes import build_recipe
from eigenlens.jobs.tables import Tables
from eigenlens.reducers import methods

_tables = Tables()
_results: LRUCache[Recipe, Result] = LRUCache(16)
_results_lock = threading.Lock()


def project(
    source: Any,
    method: str = "pca",
    components: float | None = None,
    scale: str | None = None,
    features: Iterable[Any] | None = None,
    exclude: Iterable[Any] = (),
    label: Any = None,
    transpose: bool = False,
    seed: int = 0,
    cache: bool = True,
    *,
    annotations: Any = None,
    **parameters: Any,
) -> Projection:
    """Project a table: a built-in's name, a path, a DataFrame or a 2-D array.

    `parameters` are those of the method and the further options of reading and preparing, all listed by
    `eigenlens project --help`. `annotations` is a second table, joined by row name. `cache=False` reuses
    nothing from an earlier call. Raises `InputError` for anything the caller can mend.
    """
    options = {
        "method": method,
        "components": components,
        "scale": scale,
        "features": features,
        "exclude": exclude,
        "label": label,
        "transpose": transpose,
        "seed": seed,
        **parameters,
    }
    joined = None if annotations is None else as_source(annotations)
    recipe = build_recipe(as_source(source), options, joined)
    if not cache:
        tables = Tables()
        return Projection(recipe, compute(recipe, tables=tables), tables)
    with _results_lock:
        result = _results.get(recipe)
    result = result or compute(recipe, tables=_tables)
    with _results_lock:
        _results[recipe] = result
    return Projection(recipe, result, _tables)


class Projection:
    """A result, as labelled tables. Each attribute is the caller's own copy."""

    def __init__(self, recipe: Recipe, result: Result, tables: Tables) -> None:
        self._recipe, self._result, self._reduction = recipe, result, result.reduction
        self._method = methods()[recipe.method]
        self._table = tables.read(recipe.reading)
        self._problem = pose(recipe, ignore_progress, tables)[0]

    def __repr__(self) -> str:
        size = f"{len(self._result.plan.rows):,} rows × {len(self.features):,} features"
        return f"<{self._method.title} of {size}: {self._reduction.summary}>"

    @cached_property
    def coordinates(self) -> pd.DataFrame:
        """A row for each observation used and a column for each component."""
        return self._labelled(self._reduction.coordinates, ("row", "component"))

    @property
    def features(self) -> list[str]:
        return list(self._result.plan.features)

    @property
    def label(self) -> str | None:
        return self._result.plan.label

    @property
    def spectrum(self) -> Floats | None:
        """The scree chart's values, reaching past the components."""
        spectrum = self._reduction.spectrum
        return spectrum.values.copy() if spectrum else None

    @property
    def variance_ratio(self) -> Floats | None:
        """The spectrum as shares of the total, where that has a meaning."""
        spectrum = self._reduction.spectrum
        return spectrum.shares.copy() if spectrum and spectrum.shares is not None else None

    @cached_property
    def loadings(self) -> pd.DataFrame | None:
        loadings = self._reduction.loadings
        return None if loadings is None else self._labelled(loadings, ("feature", "component"))

    @cached_property
    def statistics(self) -> dict[str, Any]:
        """The method's own figures. The costly ones are computed on this first look."""
        extras = self._method.extras(self._problem) if self._method.extras else {}
        found = {**self._reduction.statistics, **extras}
        return {name: self._labelled(each.value, each.dimensions) for name, each in found.items()}

    @property
    def notes(self) -> list[str]:
        """Sentences on everything dropped, filled, guessed or approximated."""
        return [str(note) for note in self._result.notes]

    def reconstruct(self, k: int) -> pd.DataFrame:
        """The table rebuilt from `k` components, in its original units."""
        if self._reduction.reconstruct is None:
            raise InputError(
                message("{method} cannot rebuild the table. Try PCA.", method=self._method.title)
            )
        most = (
            self._result.plan.limits["components"]
            if self._method.axes == "nested"
            else self._reduction.components
        )
        count = Number(
            name="k",
            label=message("k"),
            help=message("k"),
            minimum=1,
            maximum=most,
            integer=True,
            slider=(1, most),
        ).parse(k)
        rebuilt = self._reduction.reconstruct(self._problem.data.values, int(count))
        return self._labelled(self._result.steps.undo(rebuilt), ("row", "feature"))

    def transform(self, rows: Any) -> pd.DataFrame:
        """New rows, prepared as the table was and placed in the same projection."""
        if self._reduction.transform is None:
            problem = message(
                "{method} cannot place new rows. Try PCA or kernel PCA.", method=self._method.title
            )
            raise InputError(problem)
        placed = self._reduction.transform(self._result.steps.apply(rows))[:, : self._reduction.components]
        index = rows.index if isinstance(rows, pd.DataFrame) else None
        return pd.DataFrame(placed, index=index, columns=self._names("component"))

    def _labelled(self, value: Any, dimensions: Sequence[Dimension]) -> Any:
        if not dimensions or "spectrum" in dimensions:
            return value.copy() if isinstance(value, np.ndarray) else value
        names = [self._names(dimension) for dimension in dimensions]
        kept = np.array(value[tuple(slice(len(each)) for each in names)], dtype=float)
        return pd.Series(kept, names[0]) if len(names) == 1 else pd.DataFrame(kept, *names, copy=False)

    def _names(self, dimension: Dimension) -> pd.Index:
        if dimension == "row":
            return self._table.frame.index[self._result.plan.rows]
        if dimension == "feature":
            return pd.Index(self.features)
        return pd.Index(self._method.axis_names(self._reduction.components))
