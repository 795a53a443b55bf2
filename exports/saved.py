"""Writes a saved analysis. docs/exporting.md describes the format, which every later release must open."""

import io
import json
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd

from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Result
from eigenlens.core.table import Table
from eigenlens.datasets.limits import check_size
from eigenlens.datasets.names import unique_names
from eigenlens.datasets.saved import COLUMNS, CONTENTS, FORMAT, SUFFIX, TABLE, VERSION
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.jobs.recipes import GENERAL
from eigenlens.jobs.saved import GROUP
from eigenlens.reducers import methods


def saved_analysis(analysis: Analysis) -> Export:
    name, parts = analysis.recipe.reading.source.name, dict[str, bytes]()
    check_size(8 * analysis.table.frame.size, name + SUFFIX, unpacked=True)
    results = dict([(analysis.recipe, analysis.result), *analysis.panels])
    contents = {
        "format": FORMAT,
        "version": VERSION,
        "written_by": version("eigenlens"),
        "source": name,
        "recipe": spelled(analysis.recipe),
        "view": {key: value for key, value in analysis.view.items() if not key.startswith(GROUP)},
        "groups": {group: analysis.view[GROUP + group] for group in analysis.groups},
        "results": [
            _result(recipe, result, _Arrays(parts, f"result-{number}"))
            for number, (recipe, result) in enumerate(results.items(), 1)
        ],
    }
    # The contents come first, which is how the file is recognised under another name.
    parts = {CONTENTS: _json(contents), **_table(analysis.table), **parts}
    check_size(sum(map(len, parts.values())), name + SUFFIX, unpacked=True)
    file = io.BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for part, content in parts.items():
            archive.writestr(part, content)
    return Export(file.getvalue())


def spelled(recipe: Recipe) -> dict[str, str]:
    """A recipe's options as a link spells them. Those of reading have done their work on a saved table."""
    chosen = {"method": recipe.method, **recipe.preparation, **recipe.parameters}
    chosen |= {"seed": recipe.seed} if recipe.seed else {}
    declared = {each.name: each for each in (*GENERAL, *methods()[recipe.method].parameters)}
    spellings = {name: declared[name].spell(value) for name, value in chosen.items()}
    # A link rounds to twelve digits, which would make another recipe of a longer number.
    return {
        name: spelling if declared[name].parse(spelling) == chosen[name] else repr(chosen[name])
        for name, spelling in spellings.items()
    }


def has_index(table: Table) -> bool:
    """It is then stored as the last column."""
    return table.named_rows or not table.frame.index.equals(pd.RangeIndex(len(table.frame)))


def _table(table: Table) -> dict[str, bytes]:
    frame, index = table.frame, table.frame.index
    about = {
        "index": None,
        "index_name": _words(index.name),
        "named_rows": table.named_rows,
        "roles": dict(table.roles),
        "categories": {
            name: list(kind.categories) for name, kind in frame.dtypes.items() if kind == "category"
        },
        "scale": table.scale,
        "image_shape": table.image_shape,
        "sequence": table.sequence,
        "notes": list(map(str, table.notes)),
    }
    if has_index(table):
        about["index"] = unique_names([*frame.columns, "row name"])[0][-1]
        names = index if index.dtype.kind in "iufM" else pd.Index(map(str, index), dtype="str")
        frame = pd.concat([frame.reset_index(drop=True), pd.Series(names, name=about["index"])], axis=1)
    return {COLUMNS: _json(about), TABLE: frame.to_parquet(index=False, compression=None)}


class _Arrays:
    """Stores an array as a part of the file, and gives that part's name."""

    def __init__(self, parts: dict[str, bytes], folder: str) -> None:
        self._parts, self._folder = parts, folder

    def __call__(self, name: str, values: Any) -> str | None:
        if values is None:
            return None
        file, part = io.BytesIO(), f"{self._folder}/{name}.npy"
        np.save(file, values, allow_pickle=False)
        self._parts[part] = file.getvalue()
        return part


def _result(recipe: Recipe, result: Result, array: _Arrays) -> dict[str, Any]:
    plan, reduction = result.plan, result.reduction
    spectrum, diagnostic = reduction.spectrum, reduction.diagnostic
    return {
        "recipe": spelled(recipe),
        "settings": {
            name: value for name, value in plan.settings.items() if isinstance(value, str | int | float)
        },
        "rows": array("rows", plan.rows),
        "features": plan.features,
        "label": plan.label,
        "components": reduction.components,
        "coordinates": array("coordinates", reduction.coordinates),
        "axis_shares": array("axis_shares", reduction.axis_shares),
        "loadings": array("loadings", reduction.loadings),
        "edges": array("edges", reduction.edges),
        "spectrum": spectrum
        and {
            "title": str(spectrum.title),
            "values": array("spectrum", spectrum.values),
            "shares": array("spectrum_shares", spectrum.shares),
            "shares_title": _words(spectrum.shares_title),
        },
        "diagnostic": diagnostic
        and {
            "title": str(diagnostic.title),
            "help": str(diagnostic.help),
            "values": array("diagnostic", diagnostic.values),
            "steps": array("diagnostic_steps", diagnostic.steps),
        },
        "statistics": {
            name: {
                "label": str(each.label),
                "help": _words(each.help),
                "value": array(f"statistics/{name}", each.value),
                "dimensions": each.dimensions,
                "share": each.share,
            }
            for name, each in reduction.statistics.items()
        },
        "summary": str(reduction.summary),
        "notes": list(map(str, result.notes)),
        "method_notes": list(map(str, reduction.notes)),
        "places_new_rows": reduction.transform is not None,
        "rebuilds_table": reduction.reconstruct is not None,
    }


def _words(said: object) -> str | None:
    return None if said is None else str(said)


def _json(contents: Mapping[str, Any]) -> bytes:
    return json.dumps(contents, ensure_ascii=False, indent=1, default=np.generic.item).encode()
