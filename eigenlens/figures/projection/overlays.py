"""What is drawn over the points when asked for: ellipses, arrows, names, and one point's neighbours."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import Group, css
from eigenlens.figures.common import Trace, line_trace, packed, plain, positions
from eigenlens.figures.labels import NO_POINTS, Label, Page, place_labels
from eigenlens.figures.projection.marks import (
    FADED_OPACITY,
    FEW_POINTS,
    MOST_SVG_MARKERS,
    SIZE_IN_3D,
    Arrows,
    Categories,
    Cloud,
    Guide,
    Hollow,
    marker_style,
    trace_type,
)
from eigenlens.figures.projection.name_choice import (
    crowd_of,
    group_names,
    points_to_keep_clear,
    points_to_name,
)

COVERAGE = 0.95
SUPPLEMENTARY_COLOUR = "var(--supplementary)"
FEW_SITES = 40
OPEN_RADIUS, FOUND_RADIUS, NEIGHBOUR_RADIUS = 8.5, 6.5, 5.5
_TURN = np.linspace(0, 2 * np.pi, 97)


@dataclass
class Overlays:
    traces: list[Trace] = field(default_factory=list)
    shapes: list[dict[str, object]] = field(default_factory=list)
    annotations: list[dict[str, object]] = field(default_factory=list)


def overlays(cloud: Cloud, page: Page) -> Overlays:
    """On a flat plot these are shapes and annotations where they must lie over WebGL points or an image."""
    drawn, asked, labels = Overlays(), cloud.extras, list[Label]()
    groups = members(cloud) if asked.ellipses or asked.centres else []
    faded = cloud.colouring.faded
    strong = [(group, at) for group, at in groups if faded is None or not faded[at].all()]
    if asked.ellipses:
        in_front = {group for group, _ in strong}
        drawn.traces += [
            _ellipse(group, cloud.at(at)) | ({} if group in in_front else _receding(cloud))
            for group, at in groups
            if has_ellipse(cloud, len(at))
        ]
    for arrows in filter(None, (asked.fitted_arrows, asked.arrows)):
        labels += _add_arrows(drawn, cloud, arrows)
    clear = points_to_keep_clear(cloud, page) if asked.names or asked.named else NO_POINTS
    for label in labels if asked.fitted_arrows else ():  # No name lies across an arrow.
        shaft = np.linspace(label.place if label.away_from is None else label.away_from, label.place, 24)[:-2]
        clear = np.vstack([clear, np.column_stack(page.pixels(shaft.T))])
    for guide in reversed(asked.guides):
        labels += _add_guide(drawn, guide)
    labels += [Label(name, place, led=True) for name, place in asked.named]
    if hollow := asked.hollow:
        drawn.traces += _hollow_points(cloud, hollow)
        if hollow.opened is not None:
            _add_neighbourhood(drawn, hollow.places[[hollow.opened]])
        some = hollow.places[:FEW_POINTS]
        clear = np.vstack([clear, np.column_stack(page.pixels(some.T))])
        labels += [Label(*each) for each in zip(hollow.names, some, strict=False) if asked.names]
    for categories in filter(None, (asked.fitted_centres, asked.categories)):
        labels += _add_categories(drawn, cloud, categories)
        clear = np.vstack([clear, np.column_stack(page.pixels(categories.places.T))])
    if asked.point is not None:
        _add_neighbourhood(drawn, cloud.at(np.r_[asked.point, asked.neighbours].astype(int)))
    mark, marks = (_frame, drawn.annotations) if len(cloud.axes) == 3 else (_ring, drawn.shapes)
    marks += [mark(cloud.at(at).tolist(), FOUND_RADIUS, "var(--accent)") for at in asked.found]
    if asked.centres:
        labels += group_names(cloud, page, strong)
    if asked.names:
        for at in points_to_name(cloud, page):
            optional = at != asked.point and not cloud.strays[at]
            labels.append(Label(asked.names(int(cloud.rows[at])), cloud.at(at), optional=optional))
        if asked.categories and len(cloud.rows) <= FEW_SITES:  # only a category can be named from afar
            labels.sort(key=lambda label: label.led)
    drawn.annotations += place_labels(labels, page, clear, crowd_of(cloud, page) if asked.centres else None)
    return drawn


def members(cloud: Cloud) -> list[tuple[Group, Integers]]:
    """Each group's points. Where the colours are not groups, all points are one group without a name."""
    colouring = cloud.colouring
    if colouring.ends or not colouring.groups:
        return [(Group("", colouring.palette[0], len(cloud.rows)), np.arange(len(cloud.rows)))]
    ends = np.cumsum([group.count for group in colouring.groups])
    parts = np.split(np.argsort(colouring.codes, kind="stable"), ends[:-1])
    return [
        (each, at) for each, at in zip(colouring.groups, parts, strict=True) if each.can_focus and len(at)
    ]


def has_ellipse(cloud: Cloud, count: int) -> bool:
    return count > len(cloud.axes)


def _ellipse(group: Group, points: Floats) -> Trace:
    """The normal data ellipse of Fox and Weisberg, as R's `car` and `ggplot2` draw it."""
    from scipy.special import fdtri

    count, dims = points.shape
    centre = points.mean(axis=0)
    _, lengths, directions = np.linalg.svd(points - centre, full_matrices=False)
    radius = np.sqrt(dims * fdtri(dims, count - 1, COVERAGE) / (count - 1))
    outline = centre + _rings(dims) @ (radius * lengths[:, None] * directions)
    if not group.name:
        return _lines(outline, "var(--muted)", 1.5)
    wash = {"fill": "toself", "fillcolor": "rgba({},{},{},0.07)".format(*group.colour)} if dims == 2 else {}
    return _lines(outline, css(group.colour), 1.5) | wash


def _receding(cloud: Cloud) -> Trace:
    return {"opacity": FADED_OPACITY} if len(cloud.axes) == 2 else {"line": {"color": "var(--edge)"}}


def _rings(dims: int) -> Floats:
    """The unit circle in the plane of each two axes, with a gap after each."""
    rings = []
    for first, second in itertools.combinations(np.eye(dims), 2):
        rings += [
            np.outer(np.cos(_TURN), first) + np.outer(np.sin(_TURN), second),
            np.full((1, dims), np.nan),
        ]
    return np.vstack(rings[:-1])


def _lines(points: Floats, colour: str, width: float, **style: str) -> Trace:
    x, y, *z = points.T
    trace = line_trace(x, y, colour, 2 * width if z else width, **style)
    return trace | {"type": "scatter3d", "z": packed(z[0])} if z else trace


def _spokes(hub: Floats, ends: Floats) -> Floats:
    return np.stack(np.broadcast_arrays(hub, ends, np.nan), axis=1).reshape(-1, len(hub))


def _add_arrows(drawn: Overlays, cloud: Cloud, arrows: Arrows) -> list[Label]:
    # The categories' origin is the rows' mean too, but in CA a weighted one.
    centre = np.array([0 if cloud.extras.categories else values.mean() for values in cloud.axes], float)
    colour = arrows.colour or "var(--ink)"
    reach = np.array([np.ptp(values) / 2 for values in cloud.axes])
    if cloud.extras.categories:
        reach = np.maximum(reach, np.ptp(cloud.extras.categories.places, axis=0) / 2)
    if arrows.circle or arrows.colour:
        # Correlations have no units, so on stretched axes the circle stretches back to look round.
        unit = np.full(len(reach), 0.35 * reach.max() + 0.65 * reach.min()) if cloud.one_scale else reach
        drawn.traces += [_lines(centre + unit * _rings(len(centre)), "var(--muted)", 1)] * arrows.circle
    else:
        room = np.maximum(reach, 0.6 * reach.max()) if cloud.one_scale else reach
        unit = np.full(len(reach), 0.85 / (np.abs(arrows.tips / room).max() or 1))
    tips = centre + unit * arrows.tips
    if len(centre) == 3:
        drawn.traces.append(_lines(_spokes(centre, tips), colour, 1.3))
    else:
        tail = {"ax": centre[0], "ay": centre[1], "axref": "x", "ayref": "y", "text": "", "opacity": 0.8}
        display = {"arrowhead": 2, "arrowwidth": 1.3, "arrowcolor": colour}
        drawn.annotations += [{"x": x, "y": y, **tail, **display} for x, y in tips.tolist()]
    named = zip(arrows.names, tips, strict=True)
    return [Label(name, tip, away_from=centre, colour=arrows.colour, bold=True) for name, tip in named]


def _add_categories(drawn: Overlays, cloud: Cloud, categories: Categories) -> list[Label]:
    places, solid = categories.places, len(cloud.axes) == 3
    # Where the rows are named too, the two kinds of name must be told apart.
    colour = "var(--muted)" if cloud.extras.names else None
    marker: Trace = {
        "symbol": "diamond" if solid else "triangle-up",
        "size": 5 if solid else 9,
        "color": colour or "var(--ink)",
    }
    if categories.colours:
        colour = SUPPLEMENTARY_COLOUR
        marker = {"symbol": "cross", "size": 7 if solid else 11, "color": list(categories.colours)}
        marker["line"] = {"color": "var(--ink)", "width": 0 if solid else 1}
    if categories.alone:
        marker["color"] = [css(cloud.colouring.palette[code]) for code in cloud.colouring.codes]
    drawn.traces.append(
        {
            "type": "scatter3d" if solid else trace_type(cloud),
            "mode": "markers",
            **positions(places.T),
            "marker": marker,
            "hovertext": list(map(plain, categories.names)),
            "hoverinfo": "text",
        }
    )
    named = zip(categories.short_names or categories.names, places, strict=True)
    return [
        Label(name, place, led=True, colour=colour, bold=bool(categories.colours)) for name, place in named
    ]


def _hollow_points(cloud: Cloud, hollow: Hollow) -> list[Trace]:
    solid, many = len(cloud.axes) == 3, len(hollow.places) > MOST_SVG_MARKERS
    size = marker_style(cloud, len(hollow.places) if many else len(cloud.rows))[0]
    size = (cloud.point_size or max(size, 4 if many else 7)) + 1
    traces: list[Trace] = [
        {
            "type": "scatter3d" if solid else "scattergl" if many else trace_type(cloud),
            "mode": "markers",
            **positions(hollow.places[rows].T),
            "marker": {
                "symbol": symbol,
                "size": size * (1.25 * SIZE_IN_3D if solid else 1),
                "color": [hollow.colours[at] for at in rows],
                "line": {"width": 0 if solid else 1 if many else 1.8},
                "opacity": 0.5 if many and not solid else 1,
            },
            "hovertext": [plain(hollow.tips[at]) for at in rows],
            "hoverinfo": "text",
        }
        for symbol, rows in hollow.sets.values()
    ]
    if many:
        return traces
    unseen = {"hoverinfo": "skip", "hovertext": ""}
    if solid:  # WebGL draws a hairline whatever the width, so smaller rings thicken it.
        sizes = [size * share * SIZE_IN_3D for share in (0.95, 1.1)]
        inner = [each | unseen | {"marker": each["marker"] | {"size": at}} for each in traces for at in sizes]
        return [*inner, *traces]
    # A ring would vanish in a crowd of its own colour, so the crowd pales under it.
    pale = {"size": size + 2, "color": "var(--surface)", "opacity": 0.75, "line": {"width": 0}}
    grounds = [
        each | unseen | {"marker": pale | {"symbol": symbol.removesuffix("-open")}}
        for each, (symbol, _) in zip(traces, hollow.sets.values(), strict=True)
    ]
    return [*grounds, *traces]


def _add_guide(drawn: Overlays, guide: Guide) -> list[Label]:
    (x, y), (right, top) = guide.limits, guide.reach
    corners = np.array([(0, y), (right, y), (np.nan, np.nan), (x, 0), (x, top)])
    drawn.traces.append(_lines(corners, "var(--warning)", 1.2, dash=guide.dash))
    return [Label(guide.name, np.array([0.86 * right, y]))] if guide.name else []


def _add_neighbourhood(drawn: Overlays, points: Floats) -> None:
    """The first of the points is the open one."""
    hub, radii = points[0], [OPEN_RADIUS, *[NEIGHBOUR_RADIUS] * (len(points) - 1)]
    if len(hub) == 3:
        drawn.traces.append(_lines(_spokes(hub, points[1:]), "var(--ink)", 1))
        drawn.annotations += [
            _frame(place, radius) for place, radius in zip(points.tolist(), radii, strict=True)
        ]
        return
    (x0, y0), *others = points.tolist()
    line = {"type": "line", "x0": x0, "y0": y0, "opacity": 0.45, "line": {"color": "var(--ink)", "width": 1}}
    drawn.shapes += [{**line, "x1": x, "y1": y} for x, y in others]
    drawn.shapes += [_ring(place, radius) for place, radius in zip(points.tolist(), radii, strict=True)]


def _ring(place: Sequence[float], radius: float, colour: str = "var(--ink)") -> dict[str, object]:
    ring: dict[str, object] = {
        "type": "circle",
        "line": {"color": colour, "width": _stroke(radius)},
    }
    for letter, value in zip("xy", place, strict=True):
        ring |= {f"{letter}sizemode": "pixel", f"{letter}anchor": value}
        ring |= {f"{letter}0": -radius, f"{letter}1": radius}
    return ring


def _frame(place: Sequence[float], radius: float, colour: str = "var(--ink)") -> dict[str, object]:
    """In space a ring would hide among the points, while an annotation's border stays in front."""
    box = {
        "width": 1.4 * radius,
        "height": 1.4 * radius,
        "borderpad": 0,
        "xanchor": "center",
        "yanchor": "middle",
    }
    border = {"bordercolor": colour, "borderwidth": _stroke(radius)}
    return {**dict(zip("xyz", place, strict=True)), "text": "\u00a0", "showarrow": False, **box, **border}


def _stroke(radius: float) -> float:
    return {OPEN_RADIUS: 2.5, FOUND_RADIUS: 1.8}.get(radius, 1.2)
