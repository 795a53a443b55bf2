"""Which rows do not belong: Hotelling's T² within a PCA of the prepared data, and the residual Q."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import LEVEL
from eigenlens.analysis.rows.new_rows import asked_of, new_rows_of, require_features
from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import Values
from eigenlens.core.table import Floats, Integers
from eigenlens.data.cache import TableCache

if TYPE_CHECKING:
    from eigenlens.reducers.estimators.control_limits import Limits, Model

T2, Q = message("Hotelling’s T²"), message("Residual Q")
FIGURES = ("outliers", "contributions")
BY_T2, BY_Q = "@t2", "@q"
FEATURES_NAMED, BLOCK_CELLS = 3, 2**20
MOST_ITEMS = 5000
"""Of a matrix of distances, all of whose axes are needed."""


@dataclass(frozen=True, eq=False)
class Check:
    """Some rows against their limits."""

    t2: Floats
    q: Floats
    limits: Limits
    components: int
    features: Integers = field(default_factory=lambda: np.arange(0))
    """Rows × the few features that add most to whichever of T² and Q is further out."""
    shares: Floats = field(default_factory=lambda: np.zeros(0))
    """What each adds. It is negative where the feature is lower than expected."""

    @cached_property
    def ratios(self) -> Floats:
        """T² and Q, as multiples of their limits. Where the model leaves no residual, any is too much."""
        q, limits = self.q, self.limits
        return np.array([self.t2 / limits.t2, q / limits.q if limits.q else np.where(q > 0, np.inf, 0)])

    @property
    def outlier(self) -> NDArray[np.bool_]:
        return np.asarray(self.ratios.max(axis=0) > 1)

    @cached_property
    def ranked(self) -> Integers:
        """The furthest first."""
        return np.argsort(-self.ratios.max(axis=0), kind="stable")

    @property
    def flagged(self) -> Integers:
        return self.ranked[: self.outlier.sum()]


@dataclass(frozen=True)
class Checking:
    """The argument of a check. Every method on the same prepared data shares it."""

    reading: Reading
    preparation: Settings
    components: int
    level: float
    new_rows: Source | None = None
    left_out: bool = False
    frame: pd.DataFrame | None = field(default=None, compare=False)
    """The rows that those two stand for. Without any, the fitted rows are checked."""

    @staticmethod
    def of(analysis: Analysis, frame: pd.DataFrame | None = None) -> Checking:
        if reason := refusal(analysis):
            raise InputError(reason)
        result, asked = analysis.result, None if frame is None else asked_of(analysis)
        about = (analysis.recipe.reading, result.plan.preparation, result.reduction.components)
        new = (asked.new_rows, asked.left_out) if asked else (None, False)
        return Checking(*about, analysis.display.level, *new, frame)

    def model(self, on_progress: OnProgress, tables: TableCache) -> tuple[Model, Values | None]:
        """With the new rows, prepared."""
        from eigenlens.reducers.estimators.control_limits import Model
        from eigenlens.reducers.numerics.classical_scaling import classical_scaling

        on_progress(Progress(message("Looking for outliers")))
        data = tables.prepare(self.reading, self.preparation)
        if (key := ("outliers", self.components)) not in data.shared:
            values = data.matrix
            if data.kind == "distances":
                values = classical_scaling(data.values.copy(), len(values), on_progress)[1]
            data.shared[key] = Model(values, self.components, on_progress)
        return data.shared[key], None if self.frame is None else data.steps.apply(self.frame)


def refusal(analysis: Analysis) -> Message | None:
    kind, count = analysis.table.kind, len(analysis.result.plan.rows)
    if kind == "correlations":
        return message("A matrix of correlations has no rows to check for outliers.")
    if kind == "distances" and count > MOST_ITEMS:
        problem = message(
            "Outliers are found among up to {most:,} items of a matrix. This one has {count:,}."
        )
        return problem.given(most=MOST_ITEMS, count=count)
    return None


def in_use(analysis: Analysis) -> bool:
    """The display asks about outliers, so tables and files hold them too."""
    display = analysis.display
    shown = "outliers" in (display.explain, display.table) or display.show in FIGURES
    asked = shown or LEVEL.name in display.link or display.color in (BY_T2, BY_Q) or asked_of(analysis)
    return bool(asked) and not refusal(analysis)


def fitted_check(analysis: Analysis) -> Check | None:
    """None while it is still to come."""
    return analysis.answer(Task(check_rows, Checking.of(analysis)))


def new_check(analysis: Analysis) -> Check | None:
    """Of the new rows, if there are any."""
    new = new_rows_of(analysis)
    return (
        analysis.answer(Task(check_rows, Checking.of(analysis, new.frame))) if new and len(new.rows) else None
    )


def check_rows(asked: Checking, on_progress: OnProgress, tables: TableCache) -> Check:
    model, new = asked.model(on_progress, tables)
    check, rows = _check(model, new, asked.level, on_progress), model.values if new is None else new
    q = check.q
    by_q = check.ratios.argmax(axis=0)[:, None]
    named = 0 if tables.read(asked.reading).kind == "distances" else min(FEATURES_NAMED, rows.shape[1])
    features, shares = np.empty((len(q), named), np.int32), np.empty((len(q), named), np.float32)
    for part in spans(len(q), BLOCK_CELLS // rows.shape[1] + 1):
        on_progress(Progress(message("Looking for outliers"), part.start, len(q)))
        within, beside = model.contributions(rows[part])
        parts = np.where(by_q[part], beside, within)
        squares, each = parts**2, np.arange(len(parts))
        totals = squares.sum(axis=1).clip(np.finfo(float).tiny)
        for place in range(named):
            features[part, place] = at = squares.argmax(axis=1)
            shares[part, place] = np.copysign(squares[each, at] / totals, parts[each, at])
            squares[each, at] = -1
    return replace(check, features=features, shares=shares)


def _check(model: Model, new: Values | None, level: float, on_progress: OnProgress) -> Check:
    if new is None:
        return Check(*model.fitted, model.limits(level), model.components)
    return Check(*model.distances(new), model.new_limits(level, on_progress), model.components)


def check_values(analysis: Analysis, new: Values | None) -> Check:
    """Of new rows that are prepared already, or else of the fitted rows. It names no features."""
    model = Checking.of(analysis).model(analysis.on_progress, analysis.tables)[0]
    return _check(model, new, analysis.display.level, analysis.on_progress)


def contributions(analysis: Analysis, new: Values | None, statistic: str) -> Floats:
    require_features(analysis)
    if statistic not in ("t2", "q"):
        raise InputError(message("The statistic must be “t2” or “q”, not “{name}”.", name=statistic))
    model = Checking.of(analysis).model(analysis.on_progress, analysis.tables)[0]
    return model.contributions((model.values if new is None else new)[:])[statistic == "q"]


@dataclass(frozen=True)
class Tracing(Checking):
    rows: tuple[int, ...] = ()
    """Places among the rows that are checked."""


def _trace_rows(asked: Tracing, on_progress: OnProgress, tables: TableCache) -> tuple[Floats, Floats]:
    model, new = asked.model(on_progress, tables)
    rows = model.values if new is None else new
    return np.array(model.contributions(rows[np.array(asked.rows)])), model.usual_contributions


def contributions_of(
    analysis: Analysis, rows: Integers, frame: pd.DataFrame | None = None
) -> tuple[Floats, Floats] | None:
    """Of some fitted rows, or new ones: (T², Q) × rows × features. Then their usual size, by feature."""
    asked = Tracing(**vars(Checking.of(analysis, frame)), rows=tuple(rows.tolist()))
    return analysis.answer(Task(_trace_rows, asked))
