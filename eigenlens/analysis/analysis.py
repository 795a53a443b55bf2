"""A result with its table and its display, from which every figure and every export is made."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.analysis.compute import build_problem
from eigenlens.analysis.display import Axes, Display
from eigenlens.analysis.display_options import AXIS_KEYS, NEW_ROWS
from eigenlens.analysis.scores.quality import Quality
from eigenlens.analysis.scores.scoring import as_shown, compute_quality
from eigenlens.analysis.tasks import Answer, Task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import SOURCE_LANGUAGE, Message, message, use_language
from eigenlens.core.method import Method, Problem
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import Dimension, OnProgress, Result, Statistic, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.cache import TableCache
from eigenlens.data.options import OMIT
from eigenlens.data.sources import as_source
from eigenlens.reducers.methods import methods


@dataclass(eq=False)
class Analysis:
    recipe: Recipe
    result: Result
    table: Table
    display: Display = field(default_factory=Display)
    tables: TableCache = field(default_factory=TableCache)
    plotted: bool = False
    """Its files and scores follow the plot's axes. Otherwise they follow the recipe's components."""
    panels: Sequence[tuple[Recipe, Result]] = ()
    """The other results in the same view."""
    language: str = SOURCE_LANGUAGE
    """That of the file being written. Python's own results keep English names, since code refers to them."""
    on_progress: OnProgress = ignore_progress
    runner: Callable[[Task], Any] | None = None
    """The page's way to a task's answer, which gives None while the job is open."""
    new_rows: Source | None = None
    """A second table, whose rows are placed in the picture without changing it."""
    _answers: dict[Task, Any] = field(default_factory=dict)

    def answer(self, task: Task[Answer]) -> Answer | None:
        """From the runner, or else worked out here and now, once."""
        if self.runner:
            answer: Answer | None = self.runner(task)
            return answer
        return self.worked_out(task)

    def worked_out(self, task: Task[Answer]) -> Answer:
        if task not in self._answers:
            self._answers[task] = task.function(task.argument, self.on_progress, self.tables)
        answer: Answer = self._answers[task]
        return answer

    def with_display(self, display: Display) -> Analysis:
        """It keeps all that it has already worked out."""
        changed = copy(self)
        changed.display = display
        return changed

    def as_seen(self, options: Mapping[str, object], *, drawn: bool = False) -> Analysis:
        """With these display options, and with the axes that they name or that a drawing would show."""
        seen = self.with_display(self.display.with_options(options))
        seen.new_rows = self.new_rows if options.get(NEW_ROWS) is None else as_source(options[NEW_ROWS])
        seen.plotted = self.plotted or drawn or any(key in seen.display.link for key in AXIS_KEYS)
        vars(seen).pop("quality", None)  # it may be of other axes
        if seen.plotted and len(seen.axes.chosen) < 3 and options.get("z") is not None:
            raise InputError(message("There is no third axis here. Ask for 3 components."), "z")
        count = self.result.reduction.coordinates.shape[1]
        if options.get("component_names") is not None and any(
            int(number) > count for number, _ in seen.display.component_names
        ):
            problem = message("There are more names than the {count} components.", count=count)
            raise InputError(problem, "component_names")
        return seen

    @property
    def categories(self) -> Statistic | None:
        """Where the features lie among the rows, if they are categories. One that is a number has NaN."""
        return self.result.reduction.statistics.get("categories")

    @property
    def axes(self) -> Axes:
        count = self.result.reduction.coordinates.shape[1]
        return self.display.component_axes(self.method, self.result.plan, count)

    @property
    def method(self) -> Method:
        return methods()[self.recipe.method]

    @property
    def components(self) -> int:
        """How many a file holds: those that were asked for, and on to the last one in sight."""
        return max(self.result.reduction.components, max(self.shown) + 1)

    @property
    def coordinates(self) -> Floats:
        return self.result.reduction.coordinates[:, : self.components]

    @property
    def shown(self) -> Sequence[int]:
        """The components that the scores are of."""
        return sorted(set(self.axes.components)) if self.plotted else range(self.result.reduction.components)

    @property
    def summary(self) -> Message:
        """The result's own sentence. Where it tells a share, it counts every leading axis in sight."""
        reduction, count = self.result.reduction, len(self.shown)
        said, shares = reduction.summary, reduction.axis_shares
        more = count > reduction.components and max(self.shown) < count
        if more and shares is not None and "share" in dict(said.arguments):
            return said.given(count=count, share=float(shares[:count].sum()))
        return said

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
        rows = self.recipe.preparation.get(OMIT.name, "")
        return OMIT.positions(rows, len(self.table.frame) if rows else 0)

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

    @property
    def groups(self) -> dict[str, Integers]:
        """The rows of each named group, as positions in the table."""
        return self.display.named_groups(self.table)

    def in_picture(self, rows: Integers) -> Integers:
        """Without those that are left out."""
        return rows[np.isin(rows, self.result.plan.rows)]

    @property
    def selection(self) -> Integers:
        """The selected rows that the picture holds."""
        rows = self.display.selected_rows(self.table)
        return self.in_picture(rows) if len(rows) else rows

    def labelled(self, value: Any, dimensions: Sequence[Dimension]) -> Any:
        """The caller's own copy of a figure of the result, cut to its `components`."""
        if not dimensions or "spectrum" in dimensions:
            return value.copy() if isinstance(value, np.ndarray) else value
        names = [self.names(dimension) for dimension in dimensions]
        kept = np.array(value[tuple(slice(len(each)) for each in names)], dtype=float)
        return pd.Series(kept, names[0]) if len(names) == 1 else pd.DataFrame(kept, *names, copy=False)

    def axis_names(self, count: int) -> list[str]:
        return self.display.axis_names(self.method, count)

    def names(self, dimension: Dimension) -> pd.Index:
        if dimension == "row":
            return self.table.frame.index[self.result.plan.rows]
        if dimension == "feature":
            return pd.Index(self.result.plan.features)
        if dimension == "column":
            return pd.Index(self.result.plan.columns).unique()
        with use_language(self.language):
            return pd.Index(self.axis_names(self.components))
