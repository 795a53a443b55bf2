"""The clusters of an analysis, as the user has named and merged them."""

import re
import zlib
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.algorithms import Clusters, Rows, cluster
from eigenlens.analysis.clusters.holding import Holding, holding
from eigenlens.analysis.clusters.options import CLUSTER, Clustering
from eigenlens.analysis.clusters.stored import saved_clusters
from eigenlens.analysis.compute import build_problem
from eigenlens.analysis.display import names_in_order
from eigenlens.analysis.display_options import LONGEST_NAME
from eigenlens.analysis.groups.markers import cluster_names
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.saved import saved_view
from eigenlens.analysis.tasks import Query, Task, query_task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Plan, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers
from eigenlens.data.cache import TableCache
from eigenlens.data.inference.names import unique_names
from eigenlens.data.readers.archive import is_saved
from eigenlens.reducers.methods.via import VIA_COMPONENTS, measured

IN_NO_CLUSTER = message("in no cluster")


@dataclass(frozen=True, eq=False)
class NamedClusters:
    found: Clusters
    own: Mapping[int, str]
    """By a found cluster's number, from 1, the user's name for it or "+n" to merge it with another."""
    merged: Integers
    """What each found cluster has become, and last −1 for the rows in none."""
    names: list[str]
    """Of what they have become: the user's, or else the number and the markers."""

    @property
    def codes(self) -> Integers:
        return self.merged[self.found.codes]

    @property
    def values(self) -> pd.Categorical:
        return pd.Categorical.from_codes(self.codes, pd.Index(self.names, dtype="str"))


def name_prefix(found: Clusters) -> str:
    """The link's names belong to one division of the rows, so that they never pass to other clusters."""
    return f"{CLUSTER}{zlib.crc32(found.codes.astype('<i4').tobytes()):08x}."


def clusters_of(analysis: Analysis) -> NamedClusters | None:
    """None if none are asked for, or they are still to come."""
    asked = analysis.display.clustering
    if not asked:
        return None
    key = asked, _distance(analysis.result.plan)
    task = query_task(_find, analysis.recipe, analysis.result, key, (analysis.recipe, asked))
    if not (found := analysis.answer(task)):
        return None
    keys = {number: f"{name_prefix(found)}{number}" for number in range(1, found.count + 1)}
    typed = {number: " ".join(analysis.display.link.get(key, "").split()) for number, key in keys.items()}
    own = {number: name[:LONGEST_NAME] for number, name in typed.items() if name}
    firsts, merged = np.unique(_merges(own, found.count), return_inverse=True)
    merged = np.r_[merged, -1]
    chosen = {merged[at - 1]: name for at, name in reversed(own.items()) if merged_into(name) is None}
    numbered = NamedClusters(found, own, merged, [str(first + 1) for first in firsts])
    needed = len(firsts) > max(1, len(chosen))
    if (marks := cluster_names(analysis, numbered.values) if needed else [""] * len(firsts)) is None:
        return None
    usual = (_cut(" · ".join(filter(None, pair))) for pair in zip(numbered.names, marks, strict=True))
    return replace(numbered, names=unique_names([chosen.get(at, name) for at, name in enumerate(usual)])[0])


def merged_into(name: str) -> int | None:
    return int(name) if re.fullmatch(r"\+[0-9]+", name) else None


def _merges(own: Mapping[int, str], count: int) -> Integers:
    """For each cluster, the first of those that it is one with: by "+n", or by having the same name."""
    firsts, named = np.arange(count), dict[str, int]()
    for number, name in own.items():
        if (other := merged_into(name) or named.setdefault(name, number)) <= count:
            pair = firsts[[number - 1, other - 1]]
            firsts[firsts == pair.max()] = pair.min()
    return firsts


def holding_task(analysis: Analysis, clusters: NamedClusters) -> Task[Holding]:
    key = analysis.display.clustering, _distance(analysis.result.plan), tuple(clusters.merged.tolist())
    given = analysis.recipe, clusters.found, clusters.merged
    return query_task(_hold, analysis.recipe, analysis.result, key, given)


def with_names(analysis: Analysis, names: object) -> Analysis:
    """`names` are in the clusters' order, or by their numbers."""
    clusters = clusters_of(analysis)
    if clusters is None:
        raise InputError(message("There are no clusters to name. Find some first."), "cluster_names")
    count, prefix = clusters.found.count, name_prefix(clusters.found)
    pairs: Iterable[tuple[object, object]] = (
        names.items() if isinstance(names, Mapping) else enumerate(names_in_order(names, "cluster_names"), 1)
    )
    given = {str(number): str(name) for number, name in pairs if name}
    numbers = [*given, *(str(other) for name in given.values() if (other := merged_into(name)) is not None)]
    if unknown := [each for each in numbers if each not in map(str, range(1, count + 1))]:
        problem = message("There is no cluster {number}: they run from 1 to {count}.")
        raise InputError(problem.given(number=unknown[0], count=count), "cluster_names")
    link = {key: value for key, value in analysis.display.link.items() if not key.startswith(prefix)}
    link |= {prefix + number: name for number, name in given.items()}
    return analysis.with_display(replace(analysis.display, link=Settings(link)))


def _distance(plan: Plan) -> tuple[str, int | None]:
    """All of a method that its clusters depend on, so that other methods share them."""
    return plan.metric, plan.settings.get(VIA_COMPONENTS.name)


def _rows(recipe: Recipe, on_progress: OnProgress, tables: TableCache) -> Rows:
    problem, plan = build_problem(recipe, ignore_progress, tables)
    # Not the user's seed: another picture of the same data has the same clusters.
    problem = measured(replace(problem, seed=0, report=on_progress))
    return Rows(replace(problem, settings=Settings(metric=plan.metric)))


def _find(query: Query[tuple[Recipe, Clustering]], on_progress: OnProgress, tables: TableCache) -> Clusters:
    recipe, asked = query.given
    if is_saved(source := recipe.reading.source) and (stored := saved_clusters(source, asked)):
        first = build_recipe(source, saved_view(source)[0])
        _, plan = build_problem(first, ignore_progress, tables)
        # They serve every method that has the same data and the same distance.
        if query == Query(first.reading, plan.preparation, (asked, _distance(plan)), query.given):
            return stored
    rows = _rows(recipe, on_progress, tables)
    found, features = cluster(rows, asked), rows.problem.data.features
    reduced = message(
        "The distances are those on the first {count} principal components.", count=len(features)
    )
    return found if features == query.data(tables).features else replace(found, notes=(reduced, *found.notes))


def _hold(
    query: Query[tuple[Recipe, Clusters, Integers]], on_progress: OnProgress, tables: TableCache
) -> Holding:
    recipe, found, merged = query.given
    return holding(_rows(recipe, on_progress, tables), found, merged)


def _cut(name: str) -> str:
    """A long question keeps its end, where the arrow says whether the answers are high or low."""
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 13]}…{name[-12:]}"
