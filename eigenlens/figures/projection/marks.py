"""The points of a scatter plot, as markers or as a density image."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.messages import text
from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import Colouring, css, places_among_present
from eigenlens.figures.common import Trace, packed, png, positions
from eigenlens.figures.projection.density import LONE_OPACITY, Window, density_image

MOST_SVG_MARKERS = 400
MOST_MARKERS = 20_000
FADED_OPACITY = 0.16
FEW_POINTS = 200
"""Up to so many, each single point matters to the reader."""
STRAY_NEIGHBOURS = 3
SCREEN_PIXELS_PER_CELL = 2
SIZE_IN_3D = 0.57
"""Plotly draws a marker larger in space."""
# Those that Plotly has both on the flat and in space.
SYMBOLS = ("circle", "square", "diamond", "cross", "x", "circle-open", "square-open", "diamond-open")


@dataclass(frozen=True, eq=False)
class Arrows:
    names: Sequence[str]
    tips: Floats
    """Features × the plot's axes."""
    circle: bool = False
    """They are correlations, drawn within their unit circle."""
    colour: str | None = None
    """Set for those of supplementary columns. They are correlations too, and need no circle."""


@dataclass(frozen=True, eq=False)
class Categories:
    """In order of their contributions to the plot's axes."""

    names: Sequence[str]
    places: Floats
    """Categories × the plot's axes."""
    alone: bool = False
    """They are the cloud's own points, in place of the rows."""
    colours: Sequence[str] = ()
    """Set for those of supplementary columns."""
    short_names: Sequence[str] = ()
    """Written on the plot in place of the names, which show under the pointer."""


@dataclass(frozen=True, eq=False)
class Hollow:
    """Rows that took no part in the fit."""

    names: Sequence[str]
    tips: Sequence[str]
    """What the pointer shows."""
    places: Floats
    """Rows × the plot's axes."""
    colours: Sequence[str]
    sets: Mapping[str, tuple[str, Integers]]
    """The symbol and the rows of each, by its name in the legend."""
    rows: Integers
    """A left-out row's position in the table, and -1 for a row of another."""
    opened: int | None = None


@dataclass(frozen=True, eq=False)
class Guide:
    """Limits on both axes, as two lines out to the `reach`."""

    name: str
    limits: tuple[float, float]
    reach: Floats
    dash: str


@dataclass(frozen=True, eq=False)
class Extras:
    """What to draw over the points. A point is its index in the cloud."""

    ellipses: bool = False
    centres: bool = False
    names: Callable[[int], str] | None = None
    """From a row to its name."""
    arrows: Arrows | None = None
    categories: Categories | None = None
    fitted_arrows: Arrows | None = None
    fitted_centres: Categories | None = None
    hollow: Hollow | None = None
    guides: Sequence[Guide] = ()
    named: Sequence[tuple[str, Floats]] = ()
    """Names to write, each with its place, even if no others are."""
    point: int | None = None
    neighbours: Sequence[int] = ()
    found: Sequence[int] = ()
    """A search's hits, where they are few enough to be ringed."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Points to draw."""

    axes: tuple[Floats, ...]
    """One, two or three columns of positions."""
    titles: tuple[str, ...]
    rows: Integers
    """Each point's position in the table."""
    colouring: Colouring
    edges: Integers | None = None
    one_scale: bool = True
    shapes: Colouring | None = None
    """A second grouping, whose groups take the `SYMBOLS` in turn."""
    extras: Extras = Extras()
    point_size: float | None = None
    """In pixels. Like the opacity, it otherwise suits the number of points."""
    opacity: float | None = None
    is_map: bool = False
    """The numbers along its axes mean nothing."""

    def at(self, points: Integers | int) -> Floats:
        """Points × axes."""
        return np.stack([values[points] for values in self.axes], axis=-1).astype(float)

    @property
    def of_rows(self) -> bool:
        return not (self.extras.categories and self.extras.categories.alone)

    @cached_property
    def strays(self) -> NDArray[np.bool_]:
        """In a small cloud, the points whose nearest are all of other groups, as a swapped sample's are."""
        count, codes = len(self.rows), self.colouring.codes
        if self.colouring.ends or not STRAY_NEIGHBOURS < count <= FEW_POINTS:
            return np.zeros(count, bool)
        distances = reduce(np.hypot, (np.subtract.outer(values, values) for values in self.axes), np.zeros(1))
        np.fill_diagonal(distances, np.inf)
        nearest = np.argpartition(distances, STRAY_NEIGHBOURS)[:, :STRAY_NEIGHBOURS]
        return np.asarray((codes[nearest] != codes[:, None]).all(axis=1))

    @property
    def symbols(self) -> dict[str, str]:
        """Plotly's name of each shape, by its group's name."""
        names = [group.name for group in self.shapes.present] if self.shapes else []
        return dict(zip(names, SYMBOLS, strict=False))

    @property
    def symbol_keys(self) -> list[tuple[str, dict[str, str]]]:
        """What the legend says of shapes: titles, each with its symbols by name."""
        keys = [(self.shapes.title, self.symbols)] if self.shapes else []
        if hollow := self.extras.hollow:
            fitted = {} if keys or self.colouring.title else {text("Fitted rows"): "circle"}
            keys.append(("", fitted | {name: symbol for name, (symbol, _) in hollow.sets.items()}))
        return keys


@dataclass
class Marks:
    traces: list[Trace] = field(default_factory=list)
    images: list[dict[str, object]] = field(default_factory=list)


def marks(cloud: Cloud, window: Window | None = None, *, panels: int = 1, panel: int = 1) -> Marks:
    """`window` is what the user zoomed to. `panel` is which of `panels` subplots these marks belong to."""
    count, kind = len(cloud.rows), trace_type(cloud, panels)
    on = {"xaxis": axis_id("x", panel), "yaxis": axis_id("y", panel)}
    if count * panels <= MOST_MARKERS * min(panels, 2):
        lines = [] if cloud.edges is None else [{"type": kind, **edge_lines(cloud, cloud.edges), **on}]
        return Marks([*lines, {"type": kind, **markers(cloud, np.arange(count), count * panels), **on}])

    x, y = cloud.axes
    whole = _extent(cloud, round(840 / panels**0.5))
    # Unseen, but it keeps the automatic range on all of the points.
    corners = {"type": "scatter", "mode": "none", "x": whole.x, "y": whole.y, "hoverinfo": "skip", **on}
    inside = np.flatnonzero(window.holds(x, y)) if window else np.arange(count)
    if window and len(inside) <= MOST_MARKERS:
        return Marks([corners, {"type": "scattergl", **markers(cloud, inside, MOST_MARKERS // 4), **on}])
    return Marks([corners], [_image(cloud, inside if window else slice(None), window or whole, on)])


def trace_type(cloud: Cloud, panels: int = 1) -> str:
    return "scatter" if len(cloud.rows) * panels <= MOST_SVG_MARKERS * min(panels, 2) else "scattergl"


def axis_id(letter: str, panel: int) -> str:
    return letter if panel == 1 else f"{letter}{panel}"


def marker_style(cloud: Cloud, among: int | None = None) -> tuple[float, float]:
    """The size and the opacity: those asked for, or those that suit a point `among` so many."""
    count, solid = among or len(cloud.rows), len(cloud.axes) == 3
    # Plotly's 3D blends wrongly on a clear ground, so there the colours are solid unless asked otherwise.
    size, opacity = round(float(np.clip(19 / count**0.18, 2 if solid else 3, 9)), 1), 1 if solid else 0.85
    if among is None and count > MOST_MARKERS and not solid:
        size, opacity = SCREEN_PIXELS_PER_CELL, LONE_OPACITY
    elif cloud.extras.categories and count > FEW_POINTS:  # the rows recede behind them
        size, opacity = 0.8 * size, 1 if solid else 0.45
    return cloud.point_size or size, cloud.opacity or opacity


def markers(cloud: Cloud, chosen: Integers, among: int | None = None) -> Trace:
    """One trace in a fixed shuffled order, so that no group hides another. Strays lie on top."""
    colouring = cloud.colouring
    order = np.random.default_rng(0).permutation(chosen)
    order = order[np.argsort(cloud.strays[order], kind="stable")]
    colours = [css(colour) for colour in colouring.palette]
    (size, opacity), solid = marker_style(cloud, among), len(cloud.axes) == 3
    size *= SIZE_IN_3D if solid else 1
    marker: dict[str, object] = {"size": size, "opacity": opacity, "line": {"width": 0}}
    if colouring.faded is not None:
        order = order[np.argsort(~colouring.faded[order], kind="stable")]
        colours += [
            "var(--edge)" if solid else f"rgba({red},{green},{blue},{FADED_OPACITY})"
            for red, green, blue in colouring.palette
        ]
    if cloud.shapes:
        marker["symbol"] = np.array(SYMBOLS)[places_among_present(cloud.shapes)[order]].tolist()
        marker["size"] = size * 1.15
    if len(colours) == 1:
        marker["color"] = colours[0]
    else:
        stops = [[index / (len(colours) - 1), colour] for index, colour in enumerate(colours)]
        marker |= {
            "color": packed(_codes(colouring)[order]),
            "colorscale": stops,
            "cmin": 0,
            "cmax": len(colours) - 1,
        }
    return {
        "mode": "markers",
        **positions(values[order] for values in cloud.axes),
        "customdata": packed(cloud.rows[order]),
        "marker": marker,
        "hoverinfo": "none",
    }


def edge_lines(cloud: Cloud, edges: Integers) -> Trace:
    gaps = np.full((len(edges), 1), np.nan)
    return {
        "mode": "lines",
        **positions(np.hstack([values[edges], gaps]).ravel() for values in cloud.axes),
        "line": {"width": 1, "color": "var(--edge)" if len(cloud.axes) == 3 else "var(--edge-line)"},
        "hoverinfo": "skip",
    }


def _codes(colouring: Colouring) -> Integers:
    """Indices into the palette followed by its faded copy."""
    if colouring.faded is None:
        return colouring.codes
    count = len(colouring.palette)
    return np.asarray(colouring.codes + colouring.faded * np.array(count, np.min_scalar_type(2 * count)))


def _extent(cloud: Cloud, pixels: int) -> Window:
    spans = []
    for values in cloud.axes:
        low, high = float(values.min()), float(values.max())
        margin = (high - low) * 0.03 or 1
        spans.append((low - margin, high + margin))
    window = Window(spans[0], spans[1], pixels, pixels * 3 // 4)
    if not cloud.one_scale:
        return window
    width, height = (high - low for low, high in spans)
    per_unit = min(window.width / width, window.height / height)
    return replace(window, width=round(width * per_unit), height=round(height * per_unit))


def _image(cloud: Cloud, chosen: Integers | slice, window: Window, on: dict[str, str]) -> dict[str, object]:
    colouring = cloud.colouring
    strengths = (255,) if colouring.faded is None else (255, 255 * FADED_OPACITY**2)
    palette = np.array([(*colour, strength) for strength in strengths for colour in colouring.palette], float)
    size = cloud.point_size or SCREEN_PIXELS_PER_CELL
    cell = min(size, SCREEN_PIXELS_PER_CELL)
    width, height = (max(2, int(side / cell)) for side in (window.width, window.height))
    (x, y), cells = cloud.axes, replace(window, width=width, height=height)
    codes = _codes(colouring)[chosen]
    return {
        "source": png(density_image(x[chosen], y[chosen], codes, palette, cells, size / cell, cloud.opacity)),
        "xref": on["xaxis"],
        "yref": on["yaxis"],
        "x": window.x[0],
        "y": window.y[1],
        "sizex": window.x[1] - window.x[0],
        "sizey": window.y[1] - window.y[0],
        "sizing": "stretch",
        "layer": "below" if cloud.extras.categories else "above",
    }
