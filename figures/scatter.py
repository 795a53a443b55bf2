"""The projection: in 2D, in 3D, along a single axis, and as a grid of panels."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import Colouring, css
from eigenlens.figures.common import Figure, Trace, axis, layout, packed, plain, shorten
from eigenlens.figures.density import Window
from eigenlens.figures.marks import MOST_MARKERS, Cloud, axis_id, edge_lines, markers, marks

MOST_POINTS_IN_3D = 200_000
MOST_LANES = 12


def scatter(cloud: Cloud, revision: str = "", window: Window | None = None) -> Figure:
    """The user's zoom and camera last for as long as `revision` stays the same."""
    if len(cloud.axes) == 3:
        return _in_space(cloud, revision)
    curves, lanes = _distributions(cloud) if len(cloud.axes) == 1 else ([], {})
    cloud = flat(cloud)
    drawn = marks(cloud, window if window and window.revision == revision else None)
    return {
        "data": [*curves, *drawn.traces],
        "layout": layout(
            xaxis=axis(cloud.titles[0]),
            yaxis=axis(cloud.titles[1], **lanes, **({"scaleanchor": "x"} if cloud.one_scale else {})),
            images=drawn.images,
            margin={"l": 62, "r": 16, "t": 12, "b": 46},
            dragmode="pan",
            hovermode="closest",
            uirevision=revision,
            # The browser then asks for each new window, and for the row under the pointer.
            meta={"dense": len(cloud.rows) > MOST_MARKERS},
        ),
    }


def panels(clouds: Sequence[Cloud | None]) -> Figure:
    """One figure for all panels, since a page has few WebGL contexts. The page lays the subplots out."""
    figure: Figure = {
        "data": [],
        "layout": layout(images=[], margin=dict.fromkeys("lrtb", 0), hovermode=False),
    }
    for panel, cloud in enumerate(clouds, 1):
        x, y = axis_id("x", panel), axis_id("y", panel)
        hidden = {"visible": False, "fixedrange": True}
        figure["layout"][axis_id("xaxis", panel)] = {**hidden, "anchor": y}
        figure["layout"][axis_id("yaxis", panel)] = {**hidden, "anchor": x}
        if cloud is not None:
            cloud = flat(cloud)
            drawn = marks(cloud, panels=len(clouds), panel=panel)
            figure["data"] += drawn.traces
            figure["layout"]["images"] += drawn.images
            figure["layout"][axis_id("yaxis", panel)] |= {"scaleanchor": x} if cloud.one_scale else {}
    return figure


def flat(cloud: Cloud) -> Cloud:
    """A single axis is spread into a strip for each group."""
    if len(cloud.axes) > 1:
        return cloud
    jitter = np.random.default_rng(0).uniform(-0.24, -0.06, len(cloud.rows))
    heights = jitter - _lanes(cloud.colouring)
    return replace(cloud, axes=(cloud.axes[0], heights), titles=(cloud.titles[0], ""), one_scale=False)


def _lanes(colouring: Colouring) -> Integers:
    present = np.array([group.count > 0 for group in colouring.groups])
    if colouring.ends or not 1 < present.sum() <= MOST_LANES:
        return np.zeros(len(colouring.codes), int)
    return np.asarray(np.cumsum(present)[colouring.codes] - 1)


def _distributions(cloud: Cloud) -> tuple[list[Trace], dict[str, object]]:
    """Each group's density curve, and the settings of the axis that names them."""
    lanes, values = _lanes(cloud.colouring), cloud.axes[0]
    groups = [group for group in cloud.colouring.groups if group.count] if lanes.any() else []
    margin = np.ptp(values) * 0.1 or 1
    bins = np.linspace(values.min() - margin, values.max() + margin, 257)
    densities = [_density(values[lanes == lane], bins) for lane in range(lanes.max() + 1)]
    curves = []
    for lane, density in enumerate(densities):
        colour = css(groups[lane].colour) if groups else "var(--accent)"
        heights = np.r_[0, 0.62 * density / density.max(), 0] - lane
        curves.append(
            {
                "type": "scatter",
                "mode": "lines",
                "x": packed(np.r_[bins[0], (bins[1:] + bins[:-1]) / 2, bins[-1]]),
                "y": packed(heights),
                "fill": "toself",
                "line": {"width": 1.5, "color": colour},
                "opacity": 0.6,
                "hoverinfo": "skip",
            }
        )
    names = {
        "tickvals": [-lane for lane in range(len(groups))],
        "ticktext": [plain(g.name, 18) for g in groups],
    }
    return curves, {**names, "zeroline": False, "showgrid": False, "automargin": True, "fixedrange": True}


def _density(values: Floats, bins: Floats) -> Floats:
    """A histogram smoothed by a Gaussian of Silverman's width."""
    width = max(1.0, 1.06 * values.std() * len(values) ** -0.2 / (bins[1] - bins[0]))
    kernel = np.exp(-0.5 * (np.arange(-100, 101) / width) ** 2)
    return np.convolve(np.histogram(values, bins)[0], kernel, "same")


def _in_space(cloud: Cloud, revision: str) -> Figure:
    count = len(cloud.rows)
    if count > MOST_POINTS_IN_3D:
        problem = message(
            "3D shows up to {limit:,} rows, and this table has {rows:,}. 2D shows them all.",
            limit=MOST_POINTS_IN_3D,
            rows=count,
        )
        raise InputError(problem, "dims")
    traces = [] if cloud.edges is None else [edge_lines(cloud, cloud.edges)]
    traces.append(markers(cloud, np.arange(count), float(np.clip(11 / count**0.18, 1.2, 5))))
    walls = {"showbackground": False, "showspikes": False, "gridcolor": "var(--hairline)", "nticks": 6}
    scene = {f"{letter}axis": axis(**walls) for letter in "xyz"}
    for settings, title in zip(scene.values(), cloud.titles, strict=True):
        # WebGL draws titles as they are, with no entities; only a tag needs breaking up.
        settings["title"]["text"] = shorten(title, 40).replace("<", "‹").replace("var(--", "var (--")
    spans = np.array([np.ptp(values) or 1 for values in cloud.axes]) if cloud.one_scale else np.ones(3)
    ratios = 1.9 * spans / np.linalg.norm(spans)
    view = {
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", ratios.tolist(), strict=True)),
        "camera": {"eye": {"x": 0.75, "y": -2.15, "z": 0.65}, "center": {"x": 0, "y": 0, "z": -0.12}},
    }
    return {
        "data": [{"type": "scatter3d", **trace} for trace in traces],
        "layout": layout(scene=scene | view, margin=dict.fromkeys("lrtb", 0), uirevision=revision),
    }
