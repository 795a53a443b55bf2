"""`eigenlens.compare` and `eigenlens compare`: several methods on one table, scored and ranked."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from eigenlens.analysis import comparison
from eigenlens.analysis.quality import SCORES
from eigenlens.analysis.recipes import build_recipe
from eigenlens.cli.terminal import progress_bar, text_destination
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.result import OnProgress, ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source
from eigenlens.exports.coordinates import write_csv
from eigenlens.reducers.methods import methods as every_method

Methods = str | Iterable[str | Mapping[str, Any]] | None


def compare(source: Any, methods: Methods = None, **options: Any) -> pd.DataFrame:
    """A row for each method, with its rank by neighbours kept, its quality scores and its notes.

    Each of `methods` is a name, or a dict of options such as `{"method": "tsne", "perplexity": 5}`. Left out,
    all are tried. `options` are those of `project`, and apply to each.
    """
    return _ranking(source, methods, options, ignore_progress)


def print_ranking(source: str, methods: str | None, **options: Any) -> None:
    with progress_bar() as on_progress:
        ranking = _ranking(source, methods, options, on_progress)
    with text_destination(None, []) as file:
        write_csv(ranking.drop(columns="notes").reset_index(), file)
    for note, names in (
        ranking["notes"].explode().dropna().reset_index().groupby("notes", sort=False)["method"]
    ):
        own = message("{label}: {value}", label=listing(names, most=len(ranking)), value=note)
        print(own if len(names) < len(ranking) else note, file=sys.stderr)


def _ranking(source: Any, methods: Methods, options: dict[str, Any], on_progress: OnProgress) -> pd.DataFrame:
    listed = methods.replace(",", " ").split() if isinstance(methods, str) else methods
    choices = [{"method": each} if isinstance(each, str) else each for each in listed or every_method()]
    table, annotations = as_source(source), options.pop("annotations", None)
    joined = None if annotations is None else as_source(annotations)
    recipes = [build_recipe(table, {**options, **choice}, joined) for choice in choices]
    rows = [
        {
            "method": " ".join(
                [recipe.method, *(f"{key}={choice[key]}" for key in choice if key != "method")]
            ),
            "rank": standing.rank,
            **(standing.quality.scores if standing.quality else {}),
            "notes": [str(note) for note in _notes(standing)],
        }
        for choice, recipe, standing in zip(
            choices, recipes, comparison.compare(recipes, on_progress, TableCache()), strict=True
        )
    ]
    ranking = pd.DataFrame(rows, columns=["method", "rank", *SCORES, "notes"]).set_index("method")
    return ranking.astype({"rank": "Int64"}).sort_values("rank", kind="stable")


def _notes(standing: comparison.Standing) -> list[Message]:
    remarks = [standing.remark] if standing.remark else []
    if standing.about and standing.quality:
        return [*remarks, *standing.about.result.notes, *standing.quality.notes]
    return remarks
