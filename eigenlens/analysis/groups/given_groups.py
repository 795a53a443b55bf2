"""Checks of groups that came with the table: do they differ, and does every row fit its own?"""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.compute import measured_problem
from eigenlens.analysis.derived import DERIVED
from eigenlens.analysis.groups.disagreements import Disagreements, disagreements
from eigenlens.analysis.groups.grouping import Grouping, grouping_of, groupings
from eigenlens.analysis.groups.permanova import Permanova, permanova
from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Integers
from eigenlens.data.cache import TableCache
from eigenlens.reducers.numerics.metrics import METRICS

SIGNIFICANT = 0.05
NO_TEST = message("Groups that come from these same features differ by construction, so they get no p-value.")
HOW_LISTED = message(
    "A row is listed when most of its 10 nearest neighbours in the data share another label, and at most "
    "a fifth have its own. For a small class, fewer neighbours count."
)
_CLUSTERS = re.compile(r"cluster|leiden|louvain|k.?means|dbscan|snn.res|聚类|簇", re.IGNORECASE)


@dataclass(frozen=True)
class Grouped:
    recipe: Recipe
    key: Hashable
    codes: Integers = field(compare=False)
    tested: bool = True


def given_groupings(analysis: Analysis) -> dict[str, str]:
    return {name: title for name, title in groupings(analysis).items() if name not in DERIVED}


def given_column(analysis: Analysis) -> str | None:
    """The one that was chosen, or else the colour's, or else the label."""
    display, offered = analysis.display, given_groupings(analysis)
    if display.by and display.by not in DERIVED:
        return display.by
    return next((name for name in (display.color, analysis.result.plan.label) if name in offered), None)


def given_grouping(analysis: Analysis, by: object = None) -> Grouping:
    by = given_column(analysis) if by is None else by
    if by is None or not (grouping := grouping_of(analysis, by)):
        raise InputError(message("This table has no label of groups. Name a column that holds some."), "by")
    return grouping


def _was_found(analysis: Analysis, grouping: Grouping) -> bool:
    """In these same data: here, by the look of its name in another program, or as one of the features."""
    return grouping.column in (*DERIVED, *analysis.result.plan.columns) or bool(
        _CLUSTERS.search(grouping.title)
    )


def permanova_task(analysis: Analysis, grouping: Grouping, found: bool = False) -> Task[Permanova]:
    tested = not (found or _was_found(analysis, grouping))
    return Task(_permanova, Grouped(analysis.recipe, grouping.split.key, grouping.codes, tested))


def disagreements_task(analysis: Analysis, grouping: Grouping) -> Task[Disagreements]:
    return Task(_disagreements, Grouped(analysis.recipe, grouping.split.key, grouping.codes))


def _permanova(asked: Grouped, on_progress: OnProgress, tables: TableCache) -> Permanova:
    problem, metric = measured_problem(asked.recipe, tables)
    seed = asked.recipe.seed if asked.tested else None
    return permanova(problem.data.values, metric, asked.codes, seed, on_progress)


def _disagreements(asked: Grouped, on_progress: OnProgress, tables: TableCache) -> Disagreements:
    problem, metric = measured_problem(asked.recipe, tables)
    return disagreements(problem.data.values, metric, asked.codes, on_progress, problem.data.shared)


def permanova_verdict(found: Permanova, grouping: Grouping) -> Message:
    facts = {"name": grouping.title, "r2": found.r2, "p": found.p_value}
    if np.isnan(found.p_value):
        return message("{name} accounts for {r2:.1%} of the variation.", **facts)
    if found.p_value > SIGNIFICANT:
        return message(
            "{name} accounts for {r2:.1%} of the variation; chance is not ruled out (p = {p:.2f}).", **facts
        )
    return message(
        "{name} accounts for {r2:.1%} of the variation, more than chance would (p = {p:.3f}).", **facts
    )


def permanova_method(analysis: Analysis, found: Permanova) -> list[Message]:
    how = message("By {metric} distance in the prepared data.", metric=METRICS[analysis.result.plan.metric])
    test = message(
        "The p-value is from {shuffles:,} shuffles of the rows, which are taken as independent. Groups that "
        "differ only in their spread can also lower it.",
        shuffles=found.shuffles,
    )
    return [how, test] if found.shuffles else [how]


def permanova_caveats(analysis: Analysis, found: Permanova) -> list[Message]:
    gaps = len(analysis.result.plan.rows) - found.rows
    without = plural(
        "{count:,} row in no group is left out.", "{count:,} rows in no group are left out.", gaps
    )
    return [NO_TEST] * (not found.shuffles) + [without] * bool(gaps)


def disagreements_verdict(found: Disagreements, grouping: Grouping) -> Message:
    if len(found.scattered) == len(grouping.names):
        return message(
            "Neighbours do not reliably share their {name}, so no row stands out.", name=grouping.title
        )
    if not len(found.rows):
        return message("No row’s {name} disagrees with its neighbours’.", name=grouping.title)
    return plural(
        "{count:,} row lies among rows of another {name}.",
        "{count:,} rows lie among rows of another {name}.",
        len(found.rows),
        name=grouping.title,
    )


def disagreements_caveats(found: Disagreements, grouping: Grouping) -> list[Message]:
    names = listing((grouping.names[at] for at in found.scattered), most=4)
    unjudged = message("Too small or too scattered to judge: {names}.", names=names)
    return [*[unjudged] * (0 < len(found.scattered) < len(grouping.names)), *found.notes]
