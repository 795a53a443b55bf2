"""How a result is shown. A link, a saved analysis, Python and the command line all spell it alike."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from eigenlens.analysis.clusters.options import ALGORITHM, CLUSTERING, Clustering
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.method import Method
from eigenlens.core.parameters import Choice, Name, Names, Number, Parameter, Switch
from eigenlens.core.result import Plan
from eigenlens.core.rows import Rows
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Table
from eigenlens.data.inference.names import unique_names

AXES = ("x", "y", "z")
AXIS_KEYS = (*AXES, "dims")
GROUP = "group."
"""What the keys of the named groups start with."""
NAME = "name."
"""The same for the names of components: `name.1=Extraversion`."""
NEW_ROWS = "new_rows"
"""The key of a second table, whose rows are placed in the picture."""
LONGEST_NAME = 60
BY_GROUPS, BY_CLUSTERS, BY_ERROR = "@groups", "@clusters", "@error"
"""The values of `color` that stand for the named groups, the clusters, and each point's own error."""

SHOW = Choice(
    name="show",
    label=message("Show"),
    help=message("What the main pane shows."),
    default="projection",
    options={
        "projection": message("Projection"),
        "raw": message("Raw data"),
        "heatmap": message("Heatmap"),
        "traces": message("Traces"),
        "spectra": message("Spectra"),
        "loadings": message("Loadings"),
        "outliers": message("Outliers"),
        "contributions": message("Contributions"),
        "dendrogram": message("Dendrogram"),
        "tables": message("Tables"),
        "rows": message("Selected rows"),
    },
)
EXPLAIN = Choice(
    name="explain",
    label=message("Explain"),
    help=message("The question that the right pane answers."),
    default="axes",
    options={"axes": message("Axes"), "groups": message("Groups"), "outliers": message("Outliers")},
)
DIMS = Choice(
    name="dims",
    label=message("Dimensions"),
    help=message("Flat, or in space."),
    options={"2": message("2D"), "3": message("3D")},
)
EDGES = Switch(name="edges", label=message("Edges"), help=message("Draw the neighbour graph."))
STRETCH = Switch(
    name="stretch", label=message("Stretch the axes"), help=message("Fill the pane. Distances then mislead.")
)
ARROWS = Choice(
    name="arrows",
    label=message("Arrows"),
    help=message("Which way each feature grows."),
    default="none",
    options={"none": message("None"), "biplot": message("Biplot"), "circle": message("Correlation circle")},
)
CATEGORIES = Choice(
    name="categories",
    label=message("Categories or species"),
    help=message("Where the features lie among the rows."),
    default="over",
    options={"over": message("Over the rows"), "alone": message("Alone"), "none": message("Hidden")},
)
STRONGEST = Number(
    name="strongest",
    label=message("How many"),
    help=message("Those that contribute most to these axes."),
    default=30,
    minimum=1,
    maximum=1000,
    integer=True,
    slider=(1, 80),
)
SUPPLEMENTARY = Names(
    name="supplementary",
    label=message("Other columns"),
    help=message("Columns that are no features, as arrows and centres: their names, or true for all."),
)
ELLIPSES = Switch(
    name="ellipses", label=message("95% ellipses"), help=message("Where 95% of a normal group would lie.")
)
NAMES = Switch(name="names", label=message("Point names"), help=message("As many as fit. Zoom in for more."))
CENTRES = Switch(
    name="centres",
    label=message("Group names"),
    help=message("Name the groups on the plot, where there is room."),
    default=None,
)
SHAPE = Name(name="shape", label=message("Shape"), help=message("A second grouping, of up to eight groups."))
POINT_SIZE = Number(
    name="point_size",
    label=message("Point size"),
    help=message("In pixels across."),
    minimum=1,
    maximum=30,
    slider=(1, 16),
)
OPACITY = Number(
    name="opacity",
    label=message("Opacity"),
    help=message("Lower it to see where points pile up."),
    minimum=0.02,
    maximum=1,
    slider=(0.02, 1),
)
PALETTE = Choice(
    name="palette",
    label=message("Palette"),
    help=message("The colours of groups and of numbers."),
    default="standard",
    options={
        "standard": message("Standard"),
        "colourblind": message("Colour-blind safe"),
        "vivid": message("Vivid"),
        "muted": message("Muted"),
        "viridis": message("Viridis"),
        "cividis": message("Cividis (colour-blind safe)"),
        "plasma": message("Plasma"),
        "blue-red": message("Blue to red"),
    },
)
SELECTED = Rows(name="selected", label=message("Selection"), help=message("The selected rows."))
POINT = Number(
    name="point",
    label=message("Row"),
    help=message("The row that is open."),
    minimum=1,
    integer=True,
    slider=(1, 1),
)
REBUILD = Number(
    name="k",
    label=message("Rebuilt from"),
    help=message("How many components rebuild the open row."),
    minimum=1,
    integer=True,
    slider=(1, 64),
)
LEVEL = Number(
    name="level",
    label=message("Level"),
    help=message("The share of ordinary rows that lie within each limit for outliers."),
    default=0.99,
    minimum=0.8,
    maximum=0.999999,
    slider=(0.9, 0.999),
)
LEFT_OUT = Switch(
    name="left_out",
    label=message("Show the rows left out"),
    help=message("Place them as new rows, without refitting."),
)
FIND = Name(
    name="find",
    label=message("Find a row"),
    help=message("Words in any column, a row’s number, or a test such as age > 60."),
)
BY = Name(
    name="by",
    label=message("Groups"),
    help=message("The column whose groups are compared: by markers, the heatmap and PERMANOVA."),
)
LINES = Choice(
    name="lines",
    label=message("Lines"),
    help=message("What the heatmap’s lines are."),
    default="grouped",
    options={"grouped": message("Rows by group"), "rows": message("Rows"), "groups": message("Group means")},
)
MOST_FEATURES = Number(
    name="most_features",
    label=message("Features"),
    help=message("The most features that the heatmap shows. Default: all of up to 50, or else 30."),
    minimum=2,
    maximum=500,
    integer=True,
    slider=(2, 500),
)
DISPLAY: tuple[Parameter, ...] = (
    *(SHOW, DIMS, EDGES, STRETCH, ARROWS, ELLIPSES, NAMES, CENTRES, SHAPE, SELECTED, POINT, REBUILD, FIND),
    *(LEVEL, LEFT_OUT),
    *CLUSTERING,
    *(BY, LINES, MOST_FEATURES),
    *(EXPLAIN, CATEGORIES, STRONGEST, SUPPLEMENTARY, POINT_SIZE, OPACITY, PALETTE),
    *(Name(name=name, label=Message(name), help=Message(name)) for name in ("color", "focus", *AXES)),
)
OPTIONS = (
    *("color", "shape", *AXIS_KEYS, "arrows", "ellipses", "names", "centres", "edges", "stretch"),
    *("level", "left_out", NEW_ROWS),
    *(each.name for each in CLUSTERING),
    *("by", "lines", "most_features"),
    *("categories", "strongest", "supplementary", "component_names", "point_size", "opacity", "palette"),
)
"""What Python's figures and files take."""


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
        asked = self.clusters or any(sizes) or BY_CLUSTERS in (self.color, self.shape, self.link.get("by"))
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
