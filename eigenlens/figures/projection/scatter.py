"""The projection: in 2D, in 3D, along a single axis, and as a grid of panels."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import Colouring, css, places_among_present
from eigenlens.figures.common import (
    MARGIN,
    Figure,
    Trace,
    axis,
    layout,
    line_trace,
    plain,
    shorten,
)
from eigenlens.figures.labels import Page, fit_name
from eigenlens.figures.printing.printed_legend import key_of
from eigenlens.figures.projection.density import Window
from eigenlens.figures.projection.marks import MOST_MARKERS, Cloud, Marks, axis_id, edge_lines, markers, marks
from eigenlens.figures.projection.overlays import overlays

MOST_POINTS_IN_3D = 200_000
MOST_ROUND_POINTS_IN_3D = 10_000
MOST_LANES = 12
USUAL_PIXELS, SMALLEST_PLOT, TITLE_PIXELS = (680, 500), 60, 240
EYE = (0.75, -2.15, 0.65)
BARE = {
    "showticklabels": False,
    "showgrid": False,
    "zeroline": False,
    "showline": True,
    "linecolor": "var(--edge)",
}
"""The axes of a map."""


def scatter(cloud: Cloud, revision: str = "", window: Window | None = None) -> Figure:
    """The user's zoom and camera last for as long as `revision` stays the same.

    The `window` has the size of the whole pane.
    """
    pane = [window.width, window.height] if window else [0, 0]
    window = window and _within_margins(window)
    if len(cloud.axes) == 3:
        figure = _in_space(cloud, revision, window)
        figure["layout"]["meta"]["fitted"] = pane
        return figure
    curves, lanes = _distributions(cloud) if len(cloud.axes) == 1 else ([], {})
    cloud = flat(cloud)
    zoomed = window if window and window.revision == revision else None
    drawn, over = (
        marks(cloud, zoomed) if cloud.of_rows else Marks(),
        overlays(cloud, _page(cloud, window, zoomed)),
    )
    dense, extras = len(cloud.rows) > MOST_MARKERS, cloud.extras
    bare = BARE if cloud.is_map else {}
    sides = (window.width, window.height) if window else USUAL_PIXELS
    across, up = (
        fit_name(title, max(side, TITLE_PIXELS)) for title, side in zip(cloud.titles, sides, strict=True)
    )
    fitted = extras.fitted_arrows or extras.fitted_centres
    labelled = bool(
        extras.names or extras.centres or extras.arrows or extras.categories or fitted or extras.guides
    )
    return {
        "data": [*curves, *drawn.traces, *over.traces],
        "layout": layout(
            xaxis=axis(across, **bare),
            yaxis=axis(up, **(lanes or bare), **({"scaleanchor": "x"} if cloud.one_scale else {})),
            images=drawn.images,
            shapes=over.shapes,
            annotations=over.annotations,
            margin=MARGIN,
            dragmode="pan",
            hovermode="closest",
            uirevision=revision,
            meta={
                # The browser then asks the server for the row under the pointer.
                "dense": dense,
                # The browser then asks for the figure again after each zoom.
                "follows": dense or labelled,
                # The pixels that it was made for, where they matter.
                "fitted": pane if labelled or (dense and zoomed) else None,
                # An exported image then places the names anew, for its own size.
                "groups_named": bool(extras.centres or extras.categories or fitted),
                # The browser brings it into sight.
                "open": None if extras.point is None else cloud.at(extras.point).tolist(),
                "key": key_of(cloud),
            },
        ),
    }


def _within_margins(pane: Window) -> Window:
    width, height = pane.width - MARGIN["l"] - MARGIN["r"], pane.height - MARGIN["t"] - MARGIN["b"]
    return replace(pane, width=max(width, SMALLEST_PLOT), height=max(height, SMALLEST_PLOT))


def _page(cloud: Cloud, pane: Window | None, zoomed: Window | None) -> Page:
    """Close to what Plotly will make of the axes; in space, as the camera first sees them."""
    size = np.array((pane.width, pane.height) if pane else USUAL_PIXELS)
    ends = np.array([zoomed.x, zoomed.y], float) if zoomed else _ends(cloud)
    spans = np.ptp(ends, axis=1) * (1 if zoomed else 1.12)
    spans[spans == 0] = spans.max() or 1
    if len(spans) == 3:
        across = np.cross((0, 0, 1), EYE)
        facing = np.array([across, np.cross(EYE, across)])
        per_unit = (
            facing / np.linalg.norm(facing, axis=1, keepdims=True) * _box(cloud, pane) / spans * size[1] / 2
        )
    else:
        per_unit = np.eye(2) * ((size / spans).min() if cloud.one_scale else size / spans)
    return Page(ends.mean(axis=1), per_unit, *size)


def _ends(cloud: Cloud) -> Floats:
    """The lowest and the highest place on each axis."""
    places = np.array([(each.min(), each.max()) for each in cloud.axes], float).T
    for categories in filter(None, (cloud.extras.categories, cloud.extras.fitted_centres)):
        places = np.vstack([places, categories.places])
    if cloud.extras.hollow:
        places = np.vstack([places, cloud.extras.hollow.places])
    places = np.vstack([places, *(np.array([0 * each.reach, each.reach]) for each in cloud.extras.guides)])
    return np.column_stack([np.nanmin(places, axis=0), np.nanmax(places, axis=0)])


def _box(cloud: Cloud, pane: Window | None) -> Floats:
    """The sides of the 3D box. The camera fits the pane's height, so a narrow pane needs a smaller one."""
    room = min(1, max(0.5, round(0.75 * pane.width / pane.height, 1))) if pane else 1
    spans = np.array([np.ptp(ends) or 1 for ends in _ends(cloud)]) if cloud.one_scale else np.ones(3)
    return np.asarray(spans * room * min(1.9 / np.linalg.norm(spans), 1.6 / spans.max()))


def panels(clouds: Sequence[Cloud | None], titles: Sequence[tuple[str, str]], columns: int) -> Figure:
    """One figure for all panels, since a page has few WebGL contexts.

    The page lays the subplots out. An export does so in `columns`, each under a title and a line of detail.
    """
    figure: Figure = {
        "data": [],
        "layout": layout(images=[], margin=dict.fromkeys("lrtb", 0), hovermode=False),
    }
    figure["layout"]["meta"] = {
        "key": next((key_of(cloud) for cloud in clouds if cloud), []),
        "panels": titles,
        "columns": columns,
    }
    for panel, cloud in enumerate(clouds, 1):
        x, y = axis_id("x", panel), axis_id("y", panel)
        across, up = {"visible": False, "anchor": y}, {"visible": False, "anchor": x}
        if cloud is not None:
            cloud = flat(cloud)
            drawn = marks(cloud, panels=len(clouds), panel=panel)
            figure["data"] += drawn.traces
            figure["layout"]["images"] += drawn.images
            # A panel keeps its zoom for as long as its points stay where they are.
            lasting = {"uirevision": str([float(np.abs(values).sum()) for values in cloud.axes])}
            across, up = across | lasting, up | lasting | ({"scaleanchor": x} if cloud.one_scale else {})
        figure["layout"] |= {axis_id("xaxis", panel): across, axis_id("yaxis", panel): up}
    return figure


def flat(cloud: Cloud) -> Cloud:
    """A single axis is spread into a strip for each group."""
    if len(cloud.axes) > 1:
        return cloud
    jitter = np.random.default_rng(0).uniform(-0.24, -0.06, len(cloud.rows))
    heights = jitter - _lanes(cloud.colouring)
    if categories := cloud.extras.categories:
        places = np.insert(categories.places, 1, 0, axis=1)
        cloud = replace(cloud, extras=replace(cloud.extras, categories=replace(categories, places=places)))
    if hollow := cloud.extras.hollow:
        places = np.insert(hollow.places, 1, -0.34, axis=1)
        cloud = replace(cloud, extras=replace(cloud.extras, hollow=replace(hollow, places=places)))
    return replace(cloud, axes=(cloud.axes[0], heights), titles=(cloud.titles[0], ""), one_scale=False)


def _lanes(colouring: Colouring) -> Integers:
    if colouring.ends or not 1 < len(colouring.present) <= MOST_LANES:
        return np.zeros(len(colouring.codes), int)
    return places_among_present(colouring)


def _distributions(cloud: Cloud) -> tuple[list[Trace], dict[str, object]]:
    """Each group's density curve, and the settings of the axis that names them."""
    lanes, values = _lanes(cloud.colouring), cloud.axes[0]
    groups = cloud.colouring.present if lanes.any() else []
    margin = np.ptp(values) * 0.1 or 1
    bins = np.linspace(values.min() - margin, values.max() + margin, 257)
    densities = [_density(values[lanes == lane], bins) for lane in range(lanes.max() + 1)]
    curves, along = [], np.r_[bins[0], (bins[1:] + bins[:-1]) / 2, bins[-1]]
    for lane, density in enumerate(densities):
        colour = css(groups[lane].colour) if groups else "var(--accent)"
        heights = np.r_[0, 0.62 * density / density.max(), 0] - lane
        curves.append(line_trace(along, heights, colour, 1.5) | {"fill": "toself", "opacity": 0.6})
    names = {
        "tickvals": [-lane for lane in range(len(groups))],
        "ticklabelstandoff": 8,
        "ticktext": [plain(group.name, 18) for group in groups],
    }
    return curves, {**names, "zeroline": False, "showgrid": False, "automargin": True, "fixedrange": True}


def _density(values: Floats, bins: Floats) -> Floats:
    """A histogram smoothed by a Gaussian of Silverman's width."""
    width = max(1.0, 1.06 * values.std() * len(values) ** -0.2 / (bins[1] - bins[0]))
    kernel = np.exp(-0.5 * (np.arange(-100, 101) / width) ** 2)
    return np.convolve(np.histogram(values, bins)[0], kernel, "same")


def _in_space(cloud: Cloud, revision: str, pane: Window | None) -> Figure:
    count = len(cloud.rows)
    if count > MOST_POINTS_IN_3D:
        problem = message(
            "3D shows up to {limit:,} rows, and this table has {rows:,}. 2D shows them all.",
            limit=MOST_POINTS_IN_3D,
            rows=count,
        )
        raise InputError(problem, "dims")
    traces = [] if cloud.edges is None else [edge_lines(cloud, cloud.edges)]
    points = markers(cloud, np.arange(count))
    if count > MOST_ROUND_POINTS_IN_3D:
        # Plotly builds a disc from many triangles and a square from two. At this size they look alike.
        points["marker"].setdefault("symbol", "square")
    traces += [points] if cloud.of_rows else []
    sides = _box(cloud, pane).tolist()
    walls = {"showbackground": False, "showspikes": False, "gridcolor": "var(--hairline)"}
    walls |= BARE if cloud.is_map else {}
    scene = {
        f"{letter}axis": axis(**walls, nticks=int(2 + 4 * side))
        for letter, side in zip("xyz", sides, strict=True)
    }
    for settings, title in zip(scene.values(), cloud.titles, strict=True):
        # WebGL draws titles as they are, with no entities; an unseen space breaks up tags and templates.
        settings["title"]["text"] = re.sub(r"(<|%|var\()", "\\1\u200b", shorten(title, 40))
    over = overlays(cloud, _page(cloud, pane, None))
    view = {
        **({"bgcolor": "var(--surface)"} if cloud.opacity else {}),
        "aspectmode": "manual",
        "aspectratio": dict(zip("xyz", sides, strict=True)),
        "camera": {"eye": dict(zip("xyz", EYE, strict=True)), "center": {"x": 0, "y": 0, "z": -0.12}},
        "annotations": over.annotations,
    }
    return {
        "data": [{"type": "scatter3d", **trace} for trace in (*traces, *over.traces)],
        "layout": layout(
            scene=scene | view,
            margin=dict.fromkeys("lrtb", 0),
            uirevision=revision,
            meta={"key": key_of(cloud), "camera": view["camera"]},
        ),
    }
