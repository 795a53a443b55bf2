"""The strokes and the kinds of panel from which the lessons' figures are made."""

from collections.abc import Container, Mapping, Sequence
from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import Colouring
from eigenlens.figures.common import Trace, axis, line_trace, plain, png
from eigenlens.figures.labels import fit_name, text_width
from eigenlens.figures.projection.marks import Cloud, edge_lines, markers
from eigenlens.figures.sheet import HIDDEN, Margins, Panel

INK, MUTED, ACCENT, RIVAL, FAINT = (f"var(--{name})" for name in ("ink", "muted", "accent", "warning", "bar"))
HALO = ", ".join(["0 0 3px var(--surface)"] * 4)
MOST_NUMBERED_CELLS = 13
NAME_PIXELS, TICK_PIXELS = 138, 22
"""What fits into the margins that 8-learn.css leaves for names and for ticks."""
Words = Message | str
Names = Sequence[Words]


class PanelOptions(TypedDict, total=False):
    one_scale: bool
    remark: Words | None
    secret: bool


def dots(points: Floats, colouring: Colouring, size: float | None = None) -> Trace:
    rows = np.arange(len(points))
    size = size or float(np.clip(22 / len(rows) ** 0.2, 4, 9))
    return {
        "type": "scatter",
        **markers(Cloud(tuple(points.T[:2]), (), rows, colouring, point_size=size), rows, len(rows)),
    }


def line(x: ArrayLike, y: ArrayLike, colour: str = ACCENT, width: float = 2, dash: str = "solid") -> Trace:
    return line_trace(np.asarray(x, float), np.asarray(y, float), colour, width, dash=dash)


def links(points: Floats, pairs: Integers, colour: str | None = None, width: float = 1) -> Trace:
    """A line between each pair of points; without a colour, as faint as the edges of a graph."""
    cloud = Cloud(tuple(points.T[:2]), (), np.arange(len(points)), Colouring.for_legend())
    display = {"line": {"color": colour, "width": width}} if colour else {}
    return {"type": "scatter", **edge_lines(cloud, pairs), **display}


def spots(points: ArrayLike, colour: str = INK, size: float = 11, symbol: str = "circle") -> Trace:
    x, y = np.atleast_2d(points).T[:2].tolist()
    rim = {"width": 1.5, "color": "var(--surface)"}
    marker = {"color": colour, "size": size, "symbol": symbol, "line": rim}
    return {"type": "scatter", "mode": "markers", "x": x, "y": y, "marker": marker, "cliponaxis": False}


def room_for(points: Floats) -> Trace:
    """Nothing to see: it keeps the axes wide enough for these points, so that they hold still."""
    return spots([points.min(axis=0), points.max(axis=0)]) | {"opacity": 0}


def words(points: ArrayLike, names: Names, colour: str = INK, position: str = "top center") -> Trace:
    x, y = np.atleast_2d(points).T[:2].tolist()
    shadow = "none" if position == "middle center" else HALO
    font = {"color": colour, "size": 13, "weight": 600, "shadow": shadow}
    # Once Plotly has drawn an empty text, it leaves that place blank in the next step's figure too.
    written = {"text": [plain(name, 24) or " " for name in names], "textfont": font, "cliponaxis": False}
    return {"type": "scatter", "mode": "text", "x": x, "y": y, "textposition": position, **written}


def arrow(tip: Floats, name: Words, colour: str = ACCENT, tail: Floats | None = None) -> list[Trace]:
    start = np.zeros(2) if tail is None else tail
    shaft = line([start[0], tip[0]], [start[1], tip[1]], colour, 3)
    head = {"symbol": "arrow", "angleref": "previous", "size": 14, "color": colour, "opacity": [0, 1]}
    side = "middle right" if tip[0] >= start[0] else "middle left"
    return [shaft | {"mode": "lines+markers", "marker": head}, words(tip, [f" {name} "], colour, side)]


def ruler(
    direction: Floats, reach: float, name: Words = "", colour: str = INK, dash: str = "solid"
) -> list[Trace]:
    """An axis through the origin."""
    end = direction / np.linalg.norm(direction) * reach * (1 if direction[1] >= 0 else -1)
    return [line([-end[0], end[0]], [-end[1], end[1]], colour, 2.5, dash), words(end, [name], colour)]


def plane(
    title: Words,
    traces: Sequence[Trace],
    names: Names = (),
    reach: float | None = None,
    **options: Unpack[PanelOptions],
) -> Panel:
    """Both axes have one scale. They are drawn if they have `names`, and hold still if given a `reach`."""
    held = {"range": [-reach, reach]} if reach else {}
    if names:
        x, y = (axis(fit_name(str(name), 1.7 * NAME_PIXELS), nticks=6, **held) for name in names)
    else:
        x = y = {**HIDDEN, **held}
    options.setdefault("one_scale", True)
    return Panel(title, traces, x, y, margins="axes" if names else "none", **options)


def chart(
    title: Words, traces: Sequence[Trace], across: Words, up: Mapping[str, object] | None = None, **x: object
) -> Panel:
    y = {"rangemode": "tozero", "nticks": 6, **(up or {})}
    return Panel(title, traces, axis(across, showgrid=False, zeroline=False, **x), y, margins="axes")


def strip(title: Words, scores: Floats, colouring: Colouring, name: Words = "", **x: object) -> Panel:
    """Points along one axis, shaken apart so that all can be seen."""
    heights = np.random.default_rng(0).uniform(size=len(scores))
    points = dots(np.column_stack([scores, heights]), colouring)
    return chart(title, [points], name, {**HIDDEN, "range": [-0.15, 1.15]}, **x)


def dial(title: Words, at: float, *curves: tuple[Words, Floats, str]) -> Panel:
    """Curves with a value for each degree from 0, marked at the angle `at` and named at their peaks."""
    traces, last = [], len(curves[0][1]) - 1
    for name, values, colour in curves:
        peak, degrees = int(values.argmax()), np.arange(last + 1)
        side = "right" if peak < 0.2 * last else "left" if peak > 0.8 * last else "center"
        traces += [
            line(degrees, values, colour),
            words([peak, values[peak] * 1.02], [name], colour, f"top {side}"),
            spots([at, np.interp(at, degrees, values)], colour, 13),
        ]
    top = 1.15 * max(values.max() for _, values, _ in curves)
    up = {"range": [-0.03 * top, top]}
    return chart(title, traces, message("Angle"), up, range=[0, last], dtick=last / 3, ticksuffix="°")


def columns(title: Words, values: Floats, strong: Container[int], across: Words, **up: object) -> Panel:
    """Numbered bars. `strong` holds the indices of those that stand out."""
    colours = [ACCENT if at in strong else FAINT for at in range(len(values))]
    bars = {"type": "bar", "x0": 1, "dx": 1, "y": values.tolist(), "marker": {"color": colours}}
    if len(values) <= 6:
        bars |= {
            "texttemplate": "%{y:.1%}" if "tickformat" in up else "%{y:.3~g}",
            "textposition": "outside",
            "cliponaxis": False,
        }
    return chart(title, [bars], across, up, **({"dtick": 1} if len(values) <= 13 else {}))


def named_bars(
    title: Words, names: Names, values: Floats, colour: str | list[str] = ACCENT, **x: object
) -> Panel:
    bars = {"type": "bar", "orientation": "h", "x": values.tolist(), "marker": {"color": colour}}
    return Panel(
        title, [bars], axis(nticks=5, tickangle=0, **x), _named(names, autorange="reversed"), margins="names"
    )


def matrix(
    title: Words, values: Floats, rows: Names = (), heads: Names = (), top: float = 0, form: str = ".2f"
) -> Panel:
    """Blue above zero and orange below, at full strength at `top`."""
    has_numbers = max(values.shape) <= MOST_NUMBERED_CELLS
    # The strongest colours stay unused behind numbers, which could not be read on them.
    top = (top or float(np.abs(values).max()) or 1) * (1.5 if has_numbers else 1)
    cells: Trace = {
        "type": "heatmap",
        "z": values.round(4).tolist(),
        "colorscale": [[0, "var(--negative)"], [0.5, "var(--well)"], [1, "var(--positive)"]],
        "zmin": -top,
        "zmax": top,
        "showscale": False,
    }
    if has_numbers:
        cells |= {"xgap": 2, "ygap": 2}
    if has_numbers and form:
        cells |= {
            "text": [[f"{value:z{form}}".replace("-", "−") for value in row] for row in values],
            "texttemplate": "%{text}",
            "textfont": {"color": INK},  # with no size, Plotly fits the numbers to their cells
        }
    every = -(-len(rows) // MOST_NUMBERED_CELLS)
    rows = ["" if place % every else name for place, name in enumerate(rows)]
    long_names = any(text_width(str(name)) > TICK_PIXELS for name in rows)
    if long_names and len(heads) > 9:  # beside the names, two digits fit only over every other column
        heads = ["" if place % 2 else head for place, head in enumerate(heads)]
    x = _named(heads, constrain="domain", tickangle=0)
    y = _named(rows, constrain="domain", autorange="reversed")
    margins: Margins = "names" if long_names else "ticks" if rows else "none"
    return Panel(title, [cells], x, y, one_scale=not long_names, margins=margins)


def photograph(title: Words, greys: Floats, remark: Words | None = None) -> Panel:
    image = {"type": "image", "source": png(greys.clip(0, 255).round().astype(np.uint8))}
    return Panel(title, [image], remark=remark)


def waves(title: Words, signals: Floats, colours: Sequence[str], remark: Words | None = None) -> Panel:
    """Each column fills a lane of its own."""
    heights = 0.8 * (signals - signals.min(axis=0)) / np.ptp(signals, axis=0).clip(1e-300)
    lanes = [
        line(np.arange(len(signals)), values - lane, colours[lane % len(colours)], 1.6)
        for lane, values in enumerate(heights.T)
    ]
    return Panel(title, lanes, remark=remark)


def numbers(count: int) -> list[str]:
    return [str(number) for number in range(1, count + 1)]


def numbered(names: Names) -> list[str]:
    """For a matrix's rows, where its columns have room only for the numbers."""
    return [f"{name} · {number}" for number, name in enumerate(names, 1)]


def fitted(name: Words) -> str:
    return fit_name(str(name), NAME_PIXELS)


def _named(names: Names, **more: object) -> dict[str, object]:
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(fitted(name)) for name in names]}
    bare = {"showgrid": False, "zeroline": False, "ticks": "", "ticklabelstandoff": 4}
    return {"visible": bool(names), **bare, **ticks, **more}
