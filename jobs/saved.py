"""The results that a saved analysis holds, which are shown as they were and never computed again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from typing import Any
from zipfile import ZipFile

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message
from eigenlens.core.method import Problem
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import Diagnostic, Plan, Reduction, Result, Spectrum, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.datasets.saved import as_said, open_saved, read_part, require
from eigenlens.jobs.recipes import GENERAL, build_recipe
from eigenlens.reducers import methods

GROUP = "group."

Refit = Callable[[], Reduction]
"""A fitted model is code, which a file must not hold, so placing or rebuilding rows fits it anew."""


def saved_view(source: Source) -> tuple[dict[str, str], dict[str, str]]:
    """The options of the recipe that it opens on, and the rest of its link: the look and the named groups."""
    with open_saved(source) as (_, contents):
        groups = {GROUP + name: rows for name, rows in contents["groups"].items()}
        options, view = contents["recipe"], contents["view"] | groups
        require(all(isinstance(value, str) for value in (options | view).values()))
        return options, view


def saved_result(recipe: Recipe, problem: Problem, plan: Plan, refit: Refit) -> Result | None:
    """The stored result of this very recipe, if the saved analysis that is its source has one."""
    with open_saved(recipe.reading.source) as (archive, contents):
        for stored in _of_recipe(contents["results"], recipe):
            array = partial(_array, archive)
            rows = array(stored["rows"], "i")
            require(len(rows) and rows.min() >= 0 and rows.max() <= plan.rows.max())
            as_saved = Plan(
                rows=rows,
                features=tuple(map(str, stored["features"])),
                label=stored["label"],
                settings=Settings({**plan.settings, **_settings(stored["settings"], recipe)}),
                limits=plan.limits,
            )
            return Result(
                method=recipe.method,
                plan=as_saved,
                reduction=_reduction(archive, stored, as_saved, refit),
                steps=problem.data.steps,
                notes=tuple(map(as_said, stored["notes"])),
            )
    return None


def _of_recipe(results: list[dict[str, Any]], recipe: Recipe) -> Iterator[dict[str, Any]]:
    for stored in results:
        # A method that this release lacks spoils only its own panel.
        with suppress(InputError):
            if build_recipe(recipe.reading.source, stored["recipe"]) == recipe:
                yield stored


def _settings(stored: Mapping[str, Any], recipe: Recipe) -> dict[str, Any]:
    """The defaults as they were then. They are checked like any input, since scripts spell them out."""
    settings = {}
    for parameter in (*GENERAL, *methods()[recipe.method].parameters):
        with suppress(KeyError, InputError):
            settings[parameter.name] = parameter.parse(stored[parameter.name])
    return settings


def _transform(refit: Refit, rows: Floats) -> Floats:
    place = refit().transform
    assert place is not None
    return place(rows)


def _reconstruct(refit: Refit, values: Floats, count: int) -> Floats:
    rebuild = refit().reconstruct
    assert rebuild is not None
    return rebuild(values, count)


def _reduction(archive: ZipFile, stored: Mapping[str, Any], plan: Plan, refit: Refit) -> Reduction:
    def array(name: str | None, kinds: str = "f") -> Any:
        return None if name is None else _array(archive, name, kinds)

    coordinates, loadings = array(stored["coordinates"]), array(stored["loadings"])
    axis_shares, edges = array(stored["axis_shares"]), array(stored["edges"], "i")
    rows, columns = coordinates.shape
    require(
        rows == len(plan.rows) and 1 <= stored["components"] <= columns and np.isfinite(coordinates).all()
    )
    require(loadings is None or loadings.shape == (len(plan.features), columns))
    require(axis_shares is None or len(axis_shares) >= columns)
    require(edges is None or (edges.shape[1] == 2 and ((edges >= 0) & (edges < rows)).all()))
    spectrum, diagnostic = stored["spectrum"], stored["diagnostic"]
    return Reduction(
        coordinates=coordinates,
        kept=int(stored["components"]),
        summary=as_said(stored["summary"]),
        axis_shares=axis_shares,
        spectrum=spectrum
        and Spectrum(
            title=as_said(spectrum["title"]),
            values=array(spectrum["values"]),
            shares=array(spectrum["shares"]),
            shares_title=_if_said(spectrum["shares_title"]),
        ),
        diagnostic=diagnostic
        and Diagnostic(
            title=as_said(diagnostic["title"]),
            help=as_said(diagnostic["help"]),
            values=array(diagnostic["values"]),
            steps=array(diagnostic["steps"], "i"),
        ),
        loadings=loadings,
        statistics={name: _statistic(archive, each) for name, each in stored["statistics"].items()},
        notes=tuple(map(as_said, stored["method_notes"])),
        edges=edges,
        transform=partial(_transform, refit) if stored["places_new_rows"] else None,
        reconstruct=partial(_reconstruct, refit) if stored["rebuilds_table"] else None,
    )


def _statistic(archive: ZipFile, stored: Mapping[str, Any]) -> Statistic:
    value, dimensions = _array(archive, stored["value"], "fiub"), tuple(stored["dimensions"])
    require(value.ndim == len(dimensions))
    return Statistic(
        as_said(stored["label"]),
        value if dimensions else value.item(),
        _if_said(stored["help"]),
        dimensions,
        bool(stored["share"]),
    )


def _if_said(words: str | None) -> Message | None:
    return None if words is None else as_said(words)


def _array(archive: ZipFile, name: str, kinds: str) -> Any:
    array = np.load(read_part(archive, name), allow_pickle=False)
    require(array.dtype.kind in kinds)
    return array
