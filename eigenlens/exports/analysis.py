"""A result together with all that is known about it, which is what every export starts from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.analysis.compute import build_problem
from eigenlens.analysis.quality import Quality
from eigenlens.analysis.saved import GROUP, save
from eigenlens.analysis.scoring import as_shown, compute_quality
from eigenlens.core.messages import SOURCE_LANGUAGE, Message, use_language
from eigenlens.core.method import Method, Problem
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Dimension, OnProgress, Result, Statistic, ignore_progress
from eigenlens.core.rows import Rows, format_rows
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.cache import TableCache
from eigenlens.data.options import OMIT
from eigenlens.figures.common import Figure
from eigenlens.figures.image_size import HEIGHT, WIDTH
from eigenlens.reducers.methods import methods


@dataclass(frozen=True)
class Export:
    content: bytes
    notes: tuple[Message, ...] = ()
    """What its user should know about the file, such as a part that did not fit."""


@dataclass(eq=False)
class Analysis:
    recipe: Recipe
    result: Result
    tables: TableCache
    view: Mapping[str, str] = field(default_factory=dict)
    """The keys of a link that are no part of the recipe: the look, the selection and the named groups."""
    axes: Sequence[int] = ()
    """The indices of the components on the plot's axes; none where there is no plot."""
    picture: Figure | None = None
    """The projection as the page would show it, for the formats that draw it."""
    caption: Sequence[Message] = ()
    """Notes on how the picture is drawn."""
    panels: Sequence[tuple[Recipe, Result]] = ()
    """The other results in the same view."""
    language: str = SOURCE_LANGUAGE
    """That of the file being written. Python's own results keep English names, since code refers to them."""
    on_progress: OnProgress = ignore_progress
    image_size: tuple[object, object] = (WIDTH.default, HEIGHT.default)

    @property
    def method(self) -> Method:
        return methods()[self.recipe.method]

    @property
    def components(self) -> int:
        """How many a file holds: those that were asked for, and on to the last one in sight."""
        return max(self.result.reduction.components, max(self.axes, default=0) + 1)

    @property
    def coordinates(self) -> Floats:
        return self.result.reduction.coordinates[:, : self.components]

    @property
    def shown(self) -> Sequence[int]:
        """The components that the scores are of."""
        return sorted(set(self.axes)) or range(self.components)

    @cached_property
    def table(self) -> Table:
        return self.tables.read(self.recipe.reading)

    @cached_property
    def problem(self) -> Problem:
        return build_problem(self.recipe, self.on_progress, self.tables)[0]

    @cached_property
    def statistics(self) -> dict[str, Statistic]:
        """The method's own figures, the costly ones included."""
        extras = self.method.extras(self.problem) if self.method.extras else {}
        return {**self.result.reduction.statistics, **extras}

    @cached_property
    def quality(self) -> Quality:
        about = as_shown(self.recipe, self.result, self.shown)
        return compute_quality(about, self.on_progress, self.tables)

    @property
    def omitted(self) -> Integers:
        return OMIT.positions(self.recipe.preparation.get(OMIT.name, ""), len(self.table.frame))

    @cached_property
    def settings(self) -> Settings:
        """As they turned out: a share of variance has become a count, and a default may have adapted.

        The seed, the label and the statistics that are single numbers are among them.
        """
        plan, reduction = self.result.plan, self.result.reduction
        found = {name: each.value for name, each in reduction.statistics.items() if not each.dimensions}
        rest = {"components": reduction.components, "seed": self.recipe.seed, "label": plan.label}
        rest["continuous_label"] = self.problem.data.label_values is not None
        return Settings({**plan.settings, **found, **rest})

    @cached_property
    def groups(self) -> dict[str, Integers]:
        """The rows of each named group, as positions in the table."""
        return {key.removeprefix(GROUP): self.rows_of(key) for key in self.view if key.startswith(GROUP)}

    def rows_of(self, key: str) -> Integers:
        rows = Rows(name=key, label=Message("{key}", (("key", key),)), help=Message(""))
        return rows.positions(self.view.get(key, ""), len(self.table.frame))

    def labelled(self, value: Any, dimensions: Sequence[Dimension]) -> Any:
        """The caller's own copy of a figure of the result, cut to its `components`."""
        if not dimensions or "spectrum" in dimensions:
            return value.copy() if isinstance(value, np.ndarray) else value
        names = [self.names(dimension) for dimension in dimensions]
        kept = np.array(value[tuple(slice(len(each)) for each in names)], dtype=float)
        return pd.Series(kept, names[0]) if len(names) == 1 else pd.DataFrame(kept, *names, copy=False)

    def names(self, dimension: Dimension) -> pd.Index:
        if dimension == "row":
            return self.table.frame.index[self.result.plan.rows]
        if dimension == "feature":
            return pd.Index(self.result.plan.features)
        with use_language(self.language):
            return pd.Index(self.method.axis_names(self.components))


def saved_analysis(analysis: Analysis) -> Export:
    results = dict([(analysis.recipe, analysis.result), *analysis.panels])
    groups = {name: format_rows(rows) for name, rows in analysis.groups.items()}
    display = {key: value for key, value in analysis.view.items() if not key.startswith(GROUP)}
    return Export(save(analysis.table, results, display, groups))
