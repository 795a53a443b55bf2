"""How a result is shown. A link, a saved analysis, Python and the command line all spell it alike."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from eigenlens.analysis.clusters.options import ALGORITHM, CLUSTERING, Clustering
from eigenlens.analysis.display_options import (
    AXES,
    AXIS_KEYS,
    BY_CLUSTERS,
    CATEGORIES,
    DISPLAY,
    EXPLAIN,
    GROUP,
    LEVEL,
    LINES,
    LONGEST_NAME,
    NAME,
    NEW_ROWS,
    OPTIONS,
    PALETTE,
    SELECTED,
    STRONGEST,
    SUPPLEMENTARY,
)
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.method import Method
from eigenlens.core.result import Plan
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Table
from eigenlens.data.inference.names import unique_names


@dataclass(frozen=True)
class Axes:
    """What may go on the axes, by its key in the link, and what does."""

    options: Mapping[str, str]
    chosen: Sequence[str]
    can_be_3d: bool

    @property
    def components(self) -> list[int]:
        """The indices of the components on a projection's axes."""
        return [int(number) - 1 for number in self.chosen]


@dataclass(frozen=True, kw_only=True)
class Display:
    """Everything that changes a picture and never a result. The fields are named as in `DISPLAY`."""

    show: str = "projection"
    table: str | None = None
    """Which of the result's tables is asked for. Documents then hold it too."""
    level: float = LEVEL.default
    left_out: bool = False
    explain: Literal["axes", "groups", "outliers"] = EXPLAIN.default
    x: str | None = None
    y: str | None = None
    z: str | None = None
    dims: str | None = None
    stretch: bool = False
    color: str | None = None
    """None stands for the label, and "" for no colours."""
    focus: str | None = None
    shape: str | None = None
    point_size: float | None = None
    opacity: float | None = None
    palette: str = PALETTE.default
    arrows: Literal["none", "biplot", "circle"] = "none"
    supplementary: tuple[str, ...] = ()
    ellipses: bool = False
    names: bool = False
    centres: bool | None = None
    edges: bool = False
    categories: str = CATEGORIES.default
    strongest: int = STRONGEST.default
    component_names: tuple[tuple[str, str], ...] = ()
    """Each named component's number, and its name."""
    selected: str = ""
    groups: tuple[tuple[str, str], ...] = ()
    """Each named group and its rows."""
    clusters: str | None = None
    cluster_count: int | None = None
    resolution: float | None = None
    smallest: int | None = None
    point: int | None = None
    k: int | None = None
    find: str | None = None
    by: str | None = None
    lines: Literal["grouped", "rows", "groups"] = LINES.default
    most_features: int | None = None
    link: Settings = field(default_factory=Settings)
    """The keys that it was read from, the page's own among them. A saved analysis keeps these."""

    @staticmethod
    def parse(link: Mapping[str, str]) -> Display:
        given = {each.name: each.parse(link[each.name]) for each in DISPLAY if each.name in link}
        return Display(
            **given, groups=_scoped(link, GROUP), component_names=_scoped(link, NAME), link=Settings(link)
        )

    def with_options(self, options: Mapping[str, object]) -> Display:
        """Of the projection, with Python's or the command line's choices laid over it."""
        if unknown := [name for name in options if name not in OPTIONS]:
            problem = message(
                "A figure has no option “{name}”. It takes {names}.",
                name=unknown[0],
                names=listing(OPTIONS, most=20),
            )
            raise InputError(problem)
        given = {
            name: str(value) for name, value in options.items() if value is not None and name != NEW_ROWS
        }
        if isinstance(columns := options.get(SUPPLEMENTARY.name), Iterable):
            given[SUPPLEMENTARY.name] = SUPPLEMENTARY.format(columns)
        stale = ["show", *AXIS_KEYS] if self.raw else []
        if given.pop("component_names", None) is not None:
            stale += [NAME + number for number, _ in self.component_names]
            given |= _numbered(options["component_names"])
        if any(each.name in given for each in CLUSTERING):
            stale += [each.name for each in CLUSTERING if each.name != ALGORITHM.name]
        given |= {EXPLAIN.name: "outliers"} if LEVEL.name in given else {}
        kept = {key: value for key, value in self.link.items() if key not in stale}
        changed = Display.parse(kept | ({"dims": "3"} if "z" in given else {}) | given)
        return replace(changed, groups=self.groups)

    @property
    def clustering(self) -> Clustering | None:
        """To name the clusters as a colour is to ask for them."""
        sizes = self.cluster_count, self.resolution, self.smallest
        asked = self.clusters or any(sizes) or BY_CLUSTERS in (self.color, self.shape, self.by)
        return Clustering.of(self.clusters, *sizes) if asked else None

    @property
    def raw(self) -> bool:
        """The axes are the table's own columns."""
        return self.show == "raw"

    @property
    def of_projection(self) -> Display:
        flat = replace(self, x=None, y=None, z=None, dims=None) if self.raw else self
        return replace(flat, show="projection")

    @property
    def of_panel(self) -> Display:
        """The first two axes, with no overlays."""
        marks = Display(color=self.color, focus=self.focus, shape=self.shape, stretch=self.stretch)
        marks = replace(marks, point_size=self.point_size, opacity=self.opacity, palette=self.palette)
        return replace(marks, dims="2", selected=self.selected, groups=self.groups)

    def needs_third_component(self, method: Method) -> bool:
        """Only a nested method has spare components to turn to."""
        return self.dims == "3" and not self.raw and method.axes != "nested"

    def selected_rows(self, table: Table) -> Integers:
        return SELECTED.positions(self.selected, len(table.frame) if self.selected else 0)

    def named_groups(self, table: Table) -> dict[str, Integers]:
        return {
            name: replace(SELECTED, name=GROUP + name).positions(rows, len(table.frame))
            for name, rows in self.groups
        }

    def axis_names(self, method: Method, count: int) -> list[str]:
        """The user's, or else the method's. No two are alike, since they also head columns."""
        usual = method.axis_names(count)
        if not self.component_names:
            return usual
        own = {number: " ".join(name.split())[:LONGEST_NAME] for number, name in self.component_names}
        return unique_names([own.get(str(number)) or name for number, name in enumerate(usual, 1)])[0]

    def component_axes(self, method: Method, plan: Plan, count: int) -> Axes:
        """Which of `count` components the projection shows."""
        names = {str(number): name for number, name in enumerate(self.axis_names(method, count), 1)}
        can_be_3d = count >= 3 or (method.axes != "nested" and plan.limits.get("components", 3) >= 3)
        dims = int(self.dims or (count if method.axes == "map" else 2))
        return (Display() if self.raw else self).axes_among(names, dims, can_be_3d)

    def axes_among(self, options: Mapping[str, str], dims: int, can_be_3d: bool) -> Axes:
        named = [self.x, self.y, self.z][: min(dims, len(options))]
        for key, name in zip(AXES, named, strict=False):
            if name is not None and name not in options:
                problem = message(
                    "The {axis} axis cannot show “{name}”. It can show {names}.",
                    axis=key,
                    name=name,
                    names=listing(options),
                )
                raise InputError(problem, key)
        # An axis that is left open keeps its usual place, or takes the first that is free.
        chosen: list[str] = []
        for usual, name in zip(options, named, strict=False):
            free = (option for option in (usual, *options) if option not in (*named, *chosen))
            chosen.append(next(free) if name is None else name)
        return Axes(options, chosen, can_be_3d)


def _scoped(link: Mapping[str, str], start: str) -> tuple[tuple[str, str], ...]:
    return tuple((key.removeprefix(start), value) for key, value in link.items() if key.startswith(start))


def _numbered(names: object) -> dict[str, str]:
    """The link's keys for names in order. An empty one leaves the usual name."""
    listed = names_in_order(names, "component_names")
    return {f"{NAME}{number}": str(name) for number, name in enumerate(listed, 1) if name}


def names_in_order(names: object, option: str) -> list[object]:
    """From a list, or a line of CSV."""
    if isinstance(names, str):
        names = next(csv.reader(io.StringIO(names, newline=""), skipinitialspace=True), [])
    if isinstance(names, Mapping) or not isinstance(names, Iterable):
        raise InputError(message("Give the names as a list, in order."), option)
    return list(names)
