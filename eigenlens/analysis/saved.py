"""A saved analysis's view and results, written and read. A stored result is never computed again."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import is_dataclass, replace
from functools import partial
from typing import Any
from zipfile import ZipFile

import numpy as np

from eigenlens.analysis.display_options import GROUP
from eigenlens.analysis.recipes import GENERAL, build_recipe, method_parameter_names
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message
from eigenlens.core.method import Problem
from eigenlens.core.notes import Note, Remedy, warning, warnings_in
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import Diagnostic, Plan, Reduction, Result, Spectrum, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.preprocessing.saved_choices import saved_choices
from eigenlens.data.readers.archive import array_part, as_said, open_saved, read_array, require, write_archive
from eigenlens.reducers.methods import methods
from eigenlens.reducers.methods.principal import variance_summary

Refit = Callable[[], Reduction]
"""A fitted model is code, which a file must not hold, so placing or rebuilding rows fits it anew."""


def save(
    table: Table,
    results: Mapping[Recipe, Result],
    view: dict[str, str],
    groups: dict[str, str],
    found: Mapping[str, object],
    parts: Mapping[str, bytes],
) -> bytes:
    """The file opens on the first of the `results`, and `found` is what else was worked out about that.

    The view and the groups are spelled as in a link.
    """
    first, arrays = next(iter(results)), dict(parts)
    contents = {
        "recipe": _formatted(first),
        "view": view,
        "groups": groups,
        "results": [
            _as_json(_result_entry(recipe, result), f"result-{number}", arrays)
            for number, (recipe, result) in enumerate(results.items(), 1)
        ],
        **{name: _as_json(entry, name, arrays) for name, entry in found.items()},
    }
    return write_archive(first.reading.source.name, contents, table, arrays)


def _formatted(recipe: Recipe) -> dict[str, str]:
    """A recipe's options as a link spells them. Those of reading have done their work on a saved table."""
    chosen = {"method": recipe.method, **recipe.preparation, **recipe.parameters}
    chosen |= {"seed": recipe.seed} if recipe.seed else {}
    declared = {each.name: each for each in (*GENERAL, *methods()[recipe.method].parameters)}
    spellings = {name: declared[name].format(value) for name, value in chosen.items()}
    # A link rounds to twelve digits, which would make another recipe of a longer number.
    return {
        name: formatted if declared[name].parse(formatted) == chosen[name] else repr(chosen[name])
        for name, formatted in spellings.items()
    }


def _result_entry(recipe: Recipe, result: Result) -> dict[str, object]:
    plan, reduction, steps = result.plan, result.reduction, result.steps
    return {
        "recipe": _formatted(recipe),
        "settings": {
            name: value for name, value in plan.settings.items() if isinstance(value, str | int | float)
        },
        "encoding": {"columns": steps.columns, "categories": steps.categories},
        "rows": plan.rows,
        "features": plan.features,
        "label": plan.label,
        "components": reduction.components,
        "coordinates": reduction.coordinates,
        "axis_shares": reduction.axis_shares,
        "loadings": reduction.loadings,
        "edges": reduction.edges,
        "spectrum": reduction.spectrum,
        "diagnostic": reduction.diagnostic,
        "statistics": {
            name: replace(each, value=np.asarray(each.value)) for name, each in reduction.statistics.items()
        },
        "summary": reduction.summary,
        "notes": list(map(str, result.notes)),
        "warnings": [_warning_entry(note) for note in warnings_in(result.notes)],
        "method_notes": list(map(str, reduction.notes)),
        "places_new_rows": reduction.transform is not None,
        "rebuilds_table": reduction.reconstruct is not None,
    }


def _warning_entry(note: Note) -> dict[str, object]:
    remedy = note.remedy and {"label": str(note.remedy.label), "options": dict(note.remedy.options)}
    return {"words": str(note), "remedy": remedy}


def _notes(stored: Mapping[str, Any]) -> tuple[Message, ...]:
    """The stored sentences, with their remedies. The first files have none."""
    remedies = {each["words"]: each["remedy"] for each in stored.get("warnings", ())}

    def restored(words: str) -> Message:
        if not (remedy := remedies.get(words)):
            return warning(as_said(words)) if words in remedies else as_said(words)
        options = {
            name: tuple(each) if isinstance(each, list) else each for name, each in remedy["options"].items()
        }
        require(options.keys() <= {each.name for each in GENERAL} | method_parameter_names())
        return warning(as_said(words), Remedy(as_said(remedy["label"]), Settings(options)))

    return tuple(map(restored, stored["notes"]))


def _as_json(value: object, path: str, arrays: dict[str, bytes]) -> object:
    """Each array goes into `arrays` as a part of the file, and that part's name takes its place."""
    if isinstance(value, np.ndarray):
        arrays[f"{path}.npy"] = array_part(value)
        return f"{path}.npy"
    if isinstance(value, Message):
        return str(value)
    fields = vars(value) if is_dataclass(value) else value
    if isinstance(fields, dict):
        return {name: _as_json(each, f"{path}/{name}", arrays) for name, each in fields.items()}
    return value


def saved_view(source: Source) -> tuple[dict[str, str], dict[str, str]]:
    """The options of the recipe that it opens on, and the rest of its link: the look and the named groups."""
    with open_saved(source) as (_, contents):
        groups = {GROUP + name: rows for name, rows in contents["groups"].items()}
        options, view = contents["recipe"], contents["view"] | groups
        require(all(isinstance(value, str) for value in (options | view).values()))
        return options, view


def saved_settings(recipe: Recipe, table: Table) -> dict[str, object] | None:
    """The values that this very recipe used, if a saved analysis holds its result."""
    choices = (each for each in saved_choices(table) if _spells(each.recipe, recipe))
    return next((_settings(each.settings, recipe) for each in choices), None)


def saved_result(recipe: Recipe, problem: Problem, plan: Plan, refit: Refit) -> Result | None:
    """The stored result of this very recipe, if the saved analysis that is its source has one."""
    with open_saved(recipe.reading.source) as (archive, contents):
        for stored in contents["results"]:
            if _spells(stored["recipe"], recipe):
                return Result(
                    method=recipe.method,
                    plan=plan,
                    reduction=_reduction(archive, stored, recipe.method, plan, refit),
                    steps=problem.data.steps,
                    notes=_notes(stored),
                )
    return None


def saved_places(recipe: Recipe) -> tuple[Integers, Floats] | None:
    """The new and left-out rows that were placed in this very recipe's picture, and their coordinates."""
    with open_saved(recipe.reading.source) as (archive, contents):
        if not ((stored := contents.get("placed")) and _spells(contents["recipe"], recipe)):
            return None
        rows, placed = (
            read_array(archive, stored["rows"], "i"),
            read_array(archive, stored["coordinates"], "f"),
        )
        fitted = read_array(archive, contents["results"][0]["coordinates"], "f")
        require(rows.ndim == 1 and placed.shape == (len(rows), fitted.shape[1]))
        return rows, placed


def _spells(options: Mapping[str, str], recipe: Recipe) -> bool:
    try:
        return build_recipe(recipe.reading.source, options) == recipe
    except InputError:
        # A method that this release lacks spoils only its own panel.
        return False


def _settings(stored: Mapping[str, object], recipe: Recipe) -> dict[str, object]:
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


def _reduction(
    archive: ZipFile, stored: Mapping[str, Any], method: str, plan: Plan, refit: Refit
) -> Reduction:
    def array(name: str | None, kinds: str = "f") -> Any:
        return None if name is None else read_array(archive, name, kinds)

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
        # Only its words are stored. That of a PCA is said anew, so that it can follow the axes in sight.
        summary=variance_summary(axis_shares, int(stored["components"]))
        if method in ("pca", "ipca")
        else as_said(stored["summary"]),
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
    value, dimensions = read_array(archive, stored["value"], "fiub"), tuple(stored["dimensions"])
    require(value.ndim == len(dimensions))
    return Statistic(
        as_said(stored["label"]),
        value if dimensions else value.item(),
        _if_said(stored["help"]),
        dimensions,
        bool(stored["share"]),
        bool(stored.get("p_value")),  # the first files lack it
    )


def _if_said(words: str | None) -> Message | None:
    return None if words is None else as_said(words)
