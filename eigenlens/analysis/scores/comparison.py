"""Ranks recipes by score, where their scores can be compared."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_reading, build_recipe
from eigenlens.analysis.scores.quality import SCORES, Quality
from eigenlens.analysis.scores.scoring import as_shown, compute_quality
from eigenlens.analysis.scores.structure import is_supervised
from eigenlens.analysis.tasks import ResultRef
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS, Kind
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress
from eigenlens.data.cache import TableCache
from eigenlens.data.options import PREPARATION
from eigenlens.data.preprocessing.coded_columns import CODING
from eigenlens.data.sources import as_source
from eigenlens.reducers.methods import methods as every_method
from eigenlens.reducers.numerics.metrics import METRICS

Methods = str | Iterable[str | Mapping[str, object]] | None

USUAL_SCORE = "neighbors_kept"
DECIMALS = 3
"""Scores that read the same share a rank."""


@dataclass(frozen=True, eq=False)
class Standing:
    about: ResultRef | None = None
    """None for a recipe that failed, or is still running."""
    quality: Quality | None = None
    rank: int | None = None
    remark: Message | None = None
    """Why it has no rank, or what to bear in mind."""


def ranked(standings: Sequence[Standing], by: str = USUAL_SCORE) -> list[Standing]:
    """In the order given. The largest set that shares its rows, preparation and distance gets ranks."""
    scored = {
        at: (each.about, round(each.quality.scores[by], DECIMALS))
        for at, each in enumerate(standings)
        if each.about and each.quality and not math.isnan(each.quality.scores[by])
    }
    sets: list[list[int]] = []
    for at, (about, _) in scored.items():
        if alike := next((each for each in sets if not _difference(about, scored[each[0]][0])), None):
            alike.append(at)
        else:
            sets.append([at])
    rivals, placed = max(sets, key=len, default=[]), list(standings)
    for at, (about, score) in scored.items():
        if at not in rivals:
            placed[at] = replace(placed[at], remark=_difference(about, scored[rivals[0]][0]))
            continue
        rank = 1 + sum(scored[other][1] > score for other in rivals) if len(rivals) > 1 else None
        placed[at] = replace(placed[at], rank=rank, remark=_caveat(about))
    return placed


def compare(recipes: Sequence[Recipe], on_progress: OnProgress, tables: TableCache) -> list[Standing]:
    """Computes, scores and ranks the recipes in this process. It raises if none can be computed."""
    standings, errors = [], []
    for recipe in recipes:
        try:
            about = as_shown(recipe, compute(recipe, on_progress, tables))
            standings.append(Standing(about, compute_quality(about, on_progress, tables)))
        except InputError as error:
            standings.append(Standing(remark=error.message))
            errors.append(error)
    if len(errors) == len(recipes):
        raise errors[0]
    return ranked(standings)


def _difference(about: ResultRef, other: ResultRef) -> Message | None:
    plan, others = about.result.plan, other.result.plan
    if about.recipe.reading != other.recipe.reading or not np.array_equal(plan.rows, others.rows):
        return message("Not ranked: it uses other rows.")
    if plan.features != others.features:
        return message("Not ranked: it uses other features.")
    # The choice of rows and columns is settled above, however it was made.
    shaping = [
        each
        for each in (*PREPARATION, CODING)
        if each.name not in ("features", "include", "exclude", "label")
    ]
    changed = [
        each.label for each in shaping if plan.settings.get(each.name) != others.settings.get(each.name)
    ]
    if changed:
        return message("Not ranked: it is prepared differently ({names}).", names=listing(changed))
    if plan.metric != others.metric:
        return message("Not ranked: it is scored by another distance ({name}).", name=METRICS[plan.metric])
    return None


def _caveat(about: ResultRef) -> Message | None:
    if is_supervised(about.result.reduction):
        return message("It is fitted to the label.")
    if (count := len(about.components)) != 2:
        return plural("Scored on {count} axis.", "Scored on {count} axes.", count)
    return None


def all_methods(kind: Kind) -> list[str]:
    """Those that are compared unless some are named. A coding has its own distance, and so few rivals."""
    usual = KINDS[kind].start["method"]
    able = {name: method for name, method in every_method().items() if not method.refusal(kind)}
    return [name for name, method in able.items() if not method.suits or name == usual]


def ranking(
    source: object, methods: Methods, options: dict[str, object], on_progress: OnProgress
) -> pd.DataFrame:
    listed = methods.replace(",", " ").split() if isinstance(methods, str) else methods
    table, annotations = as_source(source), options.pop("annotations", None)
    joined = None if annotations is None else as_source(annotations)
    tables, given = TableCache(), {name: each for name, each in options.items() if each is not None}
    listed = listed or all_methods(tables.read(build_reading(table, given, joined)).kind)
    choices = [{"method": each} if isinstance(each, str) else each for each in listed]
    recipes = [build_recipe(table, {**options, **choice}, joined) for choice in choices]
    standings, rows = compare(recipes, on_progress, tables), []
    for choice, recipe, standing in zip(choices, recipes, standings, strict=True):
        name = " ".join([recipe.method, *(f"{key}={choice[key]}" for key in choice if key != "method")])
        scores, notes = standing.quality.scores if standing.quality else {}, list(map(str, _notes(standing)))
        rows.append({"method": name, "rank": standing.rank, **scores, "notes": notes})
    scored = pd.DataFrame(rows, columns=["method", "rank", *SCORES, "notes"]).set_index("method")
    return scored.astype({"rank": "Int64"}).sort_values("rank", kind="stable")


def _notes(standing: Standing) -> list[Message]:
    remarks = [standing.remark] if standing.remark else []
    if standing.about and standing.quality:
        return [*remarks, *standing.about.result.notes, *standing.quality.notes]
    return remarks
