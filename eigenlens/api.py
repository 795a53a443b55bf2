"""Python's way in: `project`, `load` and `compare`."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from cachetools import LRUCache

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import compute
from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import NEW_ROWS
from eigenlens.analysis.recipes import build_recipe, recipe_for
from eigenlens.analysis.saved import saved_view
from eigenlens.analysis.scores.comparison import Methods, ranking
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result, ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source, file_source
from eigenlens.projection import Projection

_tables = TableCache()
_results: LRUCache[Recipe, Result] = LRUCache(16)
_results_lock = threading.Lock()


def project(
    source: object,
    method: str | None = None,
    components: float | None = None,
    scale: str | None = None,
    features: Iterable[object] | None = None,
    exclude: Iterable[object] = (),
    label: object = None,
    transpose: bool = False,
    seed: int = 0,
    cache: bool = True,
    *,
    annotations: object = None,
    kind: str | None = None,
    component_names: Iterable[str | None] | None = None,
    **parameters: object,
) -> Projection:
    """Project a table: a built-in's name, a path, a DataFrame or a 2-D array.

    The `kind` of table is recognised unless given, and names the `method` unless that is.
    `parameters` are those of the method and the further options of reading and preparing, all listed by
    `eigenlens project --help`. `annotations` is a second table, joined by row name. `component_names` name
    the components or factors, in order. `cache=False` reuses nothing from an earlier call.
    Raises `InputError` for anything the caller can mend.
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
        "kind": kind,
        **parameters,
    }
    joined = None if annotations is None else as_source(annotations)
    tables = _tables if cache else TableCache()
    recipe = recipe_for(as_source(source), options, joined, tables)
    with _results_lock:
        result = _results.get(recipe) if cache else None
    result = result or compute(recipe, tables=tables)
    if cache:
        with _results_lock:
            _results[recipe] = result
    analysis = Analysis(recipe, result, tables.read(recipe.reading), tables=tables)
    return Projection(analysis.as_seen({"component_names": component_names}))


def load(path: str | os.PathLike[str]) -> Projection:
    """Reopens a saved analysis, with the result that it holds."""
    source = file_source(Path(path).expanduser())
    options, view = saved_view(source)
    recipe = build_recipe(source, options)
    result = compute(recipe, tables=_tables)
    table, new_rows = _tables.read(recipe.reading), source if NEW_ROWS in view else None
    return Projection(Analysis(recipe, result, table, Display.parse(view), _tables, new_rows=new_rows))


def compare(source: object, methods: Methods = None, **options: object) -> pd.DataFrame:
    """A row for each method, with its rank by neighbours kept, its quality scores and its notes.

    Each of `methods` is a name, or a dict of options such as `{"method": "tsne", "perplexity": 5}`. Left out,
    all are tried. `options` are those of `project`, and apply to each.
    """
    return ranking(source, methods, options, ignore_progress)
