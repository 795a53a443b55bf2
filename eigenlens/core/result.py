"""What a method finds, as plain data that can be cached and sent between processes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, cast

from eigenlens.core.kinds import Kind
from eigenlens.core.messages import Message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared, Steps

Dimension = Literal["row", "feature", "column", "component", "spectrum"]
Metric = Literal[
    "euclidean", "cosine", "manhattan", "correlation", "braycurtis", "jaccard", "precomputed", "chord"
]


@dataclass(frozen=True, kw_only=True, eq=False)
class Spectrum:
    """The scree chart's values. They reach past the components that were asked for."""

    title: Message
    """What one value is, such as "Variance" or "Eigenvalue"."""
    values: Floats
    shares: Floats | None = None
    """The same as shares of the total; None where that has no meaning."""
    shares_title: Message | None = None
    """The cumulative chart's title, where the shares are not of variance."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Diagnostic:
    """The chart that stands in for the scree chart of a method without a spectrum."""

    title: Message
    help: Message
    values: Floats
    steps: Integers | None = None
    """The step of each value, drawn as a curve. None draws one bar per component."""


@dataclass(frozen=True, eq=False)
class Statistic:
    label: Message
    value: Any
    """A number, or an array with one axis for each of `dimensions`."""
    help: Message | None = None
    dimensions: tuple[Dimension, ...] = ()
    """A statistic along ("spectrum",) is drawn as a line on the scree chart."""
    share: bool = False
    """Shown as a percentage."""
    p_value: bool = False
    """Shown as "< 0.001" when it is, and so never as 0."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Reduction:
    coordinates: Floats
    """Rows × components. A nested method adds spare components, so that the page can change axes."""
    kept: int | None = None
    """How many components were asked for, where `coordinates` holds more."""
    summary: Message
    """One plain sentence on the result."""
    axis_shares: Floats | None = None
    """Each column's share of the variance, for the axis titles."""
    spectrum: Spectrum | None = None
    diagnostic: Diagnostic | None = None
    loadings: Floats | None = None
    """Features × the columns of `coordinates`."""
    statistics: Mapping[str, Statistic] = field(default_factory=dict)
    notes: tuple[Message, ...] = ()
    edges: Integers | None = None
    """The neighbour graph, one pair of rows for each edge."""
    transform: Callable[[Floats], Floats] | None = None
    """From prepared rows to the columns of `coordinates`. It must pickle: no lambda or closure."""
    reconstruct: Callable[[Floats, int], Floats] | None = None
    """From the prepared matrix and k to that matrix rebuilt from k components. It must pickle too."""

    @property
    def components(self) -> int:
        return self.kept or int(self.coordinates.shape[1])


@dataclass(frozen=True, kw_only=True, eq=False)
class Plan:
    """What is about to be computed, known as soon as the data are prepared."""

    rows: Integers
    features: tuple[str, ...]
    columns: tuple[str, ...]
    """The table's column behind each feature."""
    kind: Kind
    label: str | None
    preparation: Settings
    """The options that `TableCache.prepare` needs to give these data again."""
    settings: Settings
    """The preparation and the method's parameters, with their defaults filled in."""
    limits: Mapping[str, float]
    """The largest value that the data allow, by parameter."""

    @classmethod
    def of(
        cls, data: Prepared, preparation: Settings, settings: Settings, limits: Mapping[str, float]
    ) -> Plan:
        return cls(
            rows=data.rows,
            features=data.features,
            columns=data.columns,
            kind=data.kind,
            label=data.label,
            preparation=preparation,
            settings=Settings({**data.settings, **settings}),
            limits=limits,
        )

    @property
    def metric(self) -> Metric:
        """The method's distance, or else the kind's. The scores and the rows’ neighbours use it."""
        if self.kind == "vectors" and "metric" not in self.settings:
            return "cosine"
        return "chord" if self.kind == "correlations" else metric_of(self.settings)


def metric_of(settings: Settings) -> Metric:
    usual = "cosine" if settings.get("kernel") == "cosine" else "euclidean"
    return cast(Metric, settings.get("metric", usual))


@dataclass(frozen=True, kw_only=True, eq=False)
class Result:
    method: str
    plan: Plan
    reduction: Reduction
    steps: Steps
    notes: tuple[Message, ...]
    """The notes of reading, preparation and the method, in that order, and last any caution."""


@dataclass(frozen=True, eq=False)
class Progress:
    stage: Message
    done: int = 0
    total: int | None = None
    frame: Floats | None = None
    """The coordinates so far, as float32, for watching the run. The receiver keeps the array."""
    value: float | None = None
    """The diagnostic's value at this step, such as the KL divergence."""
    plan: Plan | None = None


OnProgress = Callable[[Progress], None]
"""Hears of a computation's progress, and cancels it by raising."""


def ignore_progress(progress: Progress) -> None:
    pass
