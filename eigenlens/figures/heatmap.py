"""The heatmap: lines of rows by features, with bars that describe the rows, and the trees that order them.

All of it lies on one pair of axes, where a cell is 1 × 1 and the last line is at 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.grouping import Grouping, grouping_of, groupings
from eigenlens.analysis.heatmap import Heat, heat_of
from eigenlens.core.messages import Message, message, plural, text
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.figures.colours import SHADES, Colouring, colour_by, css
from eigenlens.figures.common import Figure, Trace, axis, figure_number, layout, packed, plain, shorten
from eigenlens.figures.density import Window
from eigenlens.figures.labels import text_width
from eigenlens.figures.marks import Cloud
from eigenlens.figures.palettes import BLUE_WHITE_RED, Colour, blended, shades
from eigenlens.figures.points import colouring_of, row_name
from eigenlens.figures.printed_legend import key_of

STRONGEST_Z = 2.5
MOST_BARS, MOST_IN_FURTHER_BAR = 4, 6
PARTS_OF_A_BAR = 12
"""A line's piece of a bar is divided among its rows' colours."""
BAR_PIXELS, TREE_PIXELS, USUAL_PANE = 14, 40, (680, 600)
SMALLEST_TYPE, LARGEST_TYPE = 8, 11
LONGEST_NAME = 30
HUES: tuple[Colour, ...] = ((74, 20, 134), (0, 90, 50), (127, 60, 4))


@dataclass(frozen=True)
class Heatmap:
    figure: Figure
    keys: Sequence[Colouring]
    """Of the cells, and then of the bars whose groups are not named beside them."""
    notes: tuple[Message, ...]
    available: int
    """How many features it could show."""


def heatmap(analysis: Analysis, window: Window | None = None) -> Heatmap | None:
    """None while its numbers are still to come. As many names are written as fit the `window`."""
    grouping, heat = grouping_of(analysis), heat_of(analysis)
    if heat is None:
        return None
    table, rows = full_table(analysis, grouping and grouping.column), analysis.result.plan.rows
    (count, across), sizes = heat.values.shape, np.bincount(heat.lines)
    colouring = colouring_of(analysis.display, table, analysis.result.plan)
    bars, features = list(_bars(analysis, table, grouping, colouring)), list(map(table.title, heat.features))
    revision = str(hash((analysis.recipe, heat.features, heat.lines.tobytes())))
    zoomed = window if window and window.revision in (revision, "") else None
    width, height = (window.width, window.height) if window else USUAL_PANE

    below = min(max(_width(name) for name in (*features, *(bar.title for bar in bars))), height / 3) + 12
    tall = max(60, height - below - 8)
    top = (
        count - 0.5 + (0 if heat.feature_tree is None else count * TREE_PIXELS / max(60, tall - TREE_PIXELS))
    )
    line_pixels = tall / abs(np.subtract(*zoomed.y) if zoomed else top + 0.5)
    described, beside, of_groups = _line_names(heat, grouping, table, rows, line_pixels)
    left = max((_width(name) for _, name in beside), default=0) + 12
    taken = BAR_PIXELS * (len(bars) + 1) + (0 if heat.line_tree is None else TREE_PIXELS)
    pixel = across / max(60, width - left - 8 - taken)
    # The first place is that of the selection, so that making one moves nothing.
    edges = -0.5 - pixel * BAR_PIXELS * (np.arange(len(bars) + 1, 0, -1))
    right = across - 0.5 + (0 if heat.line_tree is None else TREE_PIXELS * pixel)
    column_pixels = abs((right - edges[0]) / np.subtract(*zoomed.x) if zoomed else 1) / pixel

    scale, (low, high) = _scale(analysis.table.kind, heat.values)
    cells = _cells(heat.values, 0, 1, scale.palette, low, high)
    traces = [
        cells | {"hovertemplate": f"%{{y}}<br>%{{x}}<br>{plain(scale.title)}: %{{z:.2f}}<extra></extra>"}
    ]
    below_bars = [
        (edge + pixel * BAR_PIXELS * 0.4, bar.title) for edge, bar in zip(edges[1:], bars, strict=True)
    ]
    for edge, bar in zip(edges[1:], bars, strict=True):
        traces.append(_bar(_parts(bar.codes, heat.lines), edge, pixel, list(map(css, bar.palette))))
    if colouring.faded is not None:
        picked = np.ceil(PARTS_OF_A_BAR * np.bincount(heat.lines, ~colouring.faded) / sizes)
        parts = np.where(np.arange(PARTS_OF_A_BAR) < picked[:, None], 0, np.nan)
        veil = _cells(
            np.where(picked[:, None], np.nan, 0), across / 2 - 0.5, across, ["var(--surface)"], 0, 1
        )
        traces += [_bar(parts, edges[0], pixel, ["var(--ink)"]), veil | {"opacity": 0.6}]
        below_bars.insert(0, (edges[0] + pixel * BAR_PIXELS * 0.4, text("Selected")))
    traces += _rules_and_trees(heat, edges[1] if bars else -0.5, right, top, pixel)

    xaxis = _axis(
        edges[0], right, [*below_bars, *enumerate(features)], column_pixels, dict(enumerate(features))
    )
    yaxis = _axis(-0.5, top, beside, line_pixels, dict(enumerate(reversed(described))), of_groups)
    all_named = of_groups and len(yaxis["tickvals"]) == len(beside)
    keys = [scale, *(bars[1:] if all_named else bars)]
    plan = layout(
        xaxis=xaxis | {"tickangle": -90},
        yaxis=yaxis,
        margin={"l": left, "r": 8, "t": 8, "b": below},
        dragmode="pan",
        hovermode="closest",
        uirevision=revision,
        meta={
            "key": [section for each in keys for section in key_of(Cloud((), (), rows, each))],
            # The browser then takes a drag for a band of lines.
            "lines": count,
            "follows": True,
            "fitted": [width, height],
        },
    )
    notes = (*heat.notes, _explanation(analysis, heat))
    return Heatmap({"data": traces, "layout": plan}, keys, notes, heat.available)


def _explanation(analysis: Analysis, heat: Heat) -> Message:
    if analysis.table.kind in ("distances", "correlations"):
        return message("The heatmap shows the matrix itself, ordered by Ward’s clustering of its rows.")
    if heat.blocks is not None and analysis.display.lines == "groups":
        return message(
            "A cell is a group’s mean, in standard deviations from the mean of all rows. "
            "Ward’s clustering of these values sets the order."
        )
    return message(
        "A cell is a value as prepared, in standard deviations from its feature’s mean. "
        "Ward’s clustering of these values sets the order."
    )


def _width(name: str) -> float:
    return text_width(shorten(name, LONGEST_NAME))


def _scale(kind: str, values: Floats) -> tuple[Colouring, tuple[float, float]]:
    largest, codes = float(np.abs(values).max()) or 1.0, np.arange(0)
    if kind == "distances":
        ends = ("0", figure_number(largest))
        return Colouring(codes, shades("standard", SHADES), text("Distance"), (), ends), (0, largest)
    limit = 1 if kind == "correlations" else min(STRONGEST_Z, np.ceil(2 * largest) / 2)
    ends = (
        f"{'≤ ' * bool(values.min() < -limit)}−{limit:g}",
        f"{'≥ ' * bool(values.max() > limit)}{limit:g}",
    )
    title = text("Correlation") if kind == "correlations" else text("z-score")
    return Colouring(codes, blended(BLUE_WHITE_RED, SHADES), title, (), ends), (-limit, limit)


def _bars(
    analysis: Analysis, table: Table, grouping: Grouping | None, colouring: Colouring
) -> Iterator[Colouring]:
    """The groups and the plot's colours as the plot has them, then other columns in a hue each."""
    rows, first = analysis.result.plan.rows, grouping and grouping.column
    if first and first != colouring.column:
        yield colour_by(table, first, rows, palette=analysis.display.palette)
    clash = first and first != colouring.column and not colouring.ends
    further = (
        name for name in groupings(analysis) if name in table.roles and name not in (first, colouring.column)
    )
    plain_bars = (
        colour_by(table, name, rows) for name in further if name not in analysis.result.plan.columns
    )
    few = (bar for bar in plain_bars if 1 < len(bar.present) <= MOST_IN_FURTHER_BAR)
    hues = iter(HUES)
    if colouring.title:
        yield (
            _in_hue(colouring, next(hues))
            if clash and len(colouring.present) <= MOST_IN_FURTHER_BAR
            else colouring
        )
    for _, hue, bar in zip(range(MOST_BARS - 2), hues, few, strict=False):
        yield _in_hue(bar, hue)


def _in_hue(bar: Colouring, hue: Colour) -> Colouring:
    named = [at for at, group in enumerate(bar.groups) if group.can_focus and group.count]
    palette = list(bar.palette)
    for at, strength in zip(named, np.linspace(0.2, 1, len(named)), strict=True):
        red, green, blue = (round(255 + strength * (channel - 255)) for channel in hue)
        palette[at] = (red, green, blue)
    groups = (replace(each, colour=colour) for each, colour in zip(bar.groups, palette, strict=True))
    return replace(bar, palette=tuple(palette), groups=tuple(groups))


def _line_names(
    heat: Heat, grouping: Grouping | None, table: Table, rows: Integers, line_pixels: float
) -> tuple[list[str], list[tuple[float, str]], bool]:
    """What each line is; the names to write beside them, by height; and whether those are of groups."""
    sizes, count = np.bincount(heat.lines), len(heat.values)
    firsts = rows[np.unique(heat.lines, return_index=True)[1]].tolist()
    names = [
        row_name(table, row) if size == 1 else str(plural("{count:,} row", "{count:,} rows", size))
        for row, size in zip(firsts, sizes.tolist(), strict=True)
    ]
    own = [(count - 1.0 - line, name) for line, name in enumerate(names)] if sizes.max() == 1 else []
    if grouping is None or heat.blocks is None:
        return names, own if table.named_rows or line_pixels >= SMALLEST_TYPE else [], False
    groups = [*grouping.names, table.title(grouping.column or "", "") or text("missing")]
    names = [f"{groups[block]} · {name}" for block, name in zip(heat.blocks, names, strict=True)]
    if own and table.named_rows and line_pixels >= SMALLEST_TYPE:
        return names, own, False
    largest_first = sorted(_spans(heat.blocks), key=lambda span: span[0] - span[1])
    return (
        names,
        [(count - (start + stop + 1) / 2, groups[heat.blocks[start]]) for start, stop in largest_first],
        True,
    )


def _spans(blocks: Integers) -> list[tuple[int, int]]:
    """The first line of each block, and the one past its last."""
    starts = np.flatnonzero(np.diff(blocks, prepend=-1)).tolist()
    return list(zip(starts, [*starts[1:], len(blocks)], strict=True))


def _axis(
    low: float,
    high: float,
    names: Sequence[tuple[float, str]],
    unit_pixels: float,
    described: dict[int, str],
    spread: bool = False,
) -> dict[str, Any]:
    """The earlier names choose first. Those that find no room show on hover, and after zooming in."""
    gaps = np.diff(sorted(place for place, _ in names)) * unit_pixels
    size = float(np.clip(gaps.min(initial=np.inf) - 1, SMALLEST_TYPE + spread, LARGEST_TYPE))
    written: dict[float, str] = {}
    for place, name in names:
        if all(abs(place - other) * unit_pixels >= size for other in written):
            written[place] = plain(name, LONGEST_NAME)
    return axis(
        tickvals=sorted(written),
        ticktext=[written[place] for place in sorted(written)],
        tickfont={"size": size, "color": "var(--ink)"},
        ticks="",
        ticklabelstandoff=3,
        hoverformat="d",
        labelalias={str(place): plain(name) for place, name in described.items()},
        autorangeoptions={"minallowed": low, "maxallowed": high},
        showgrid=False,
        zeroline=False,
    )


def _cells(
    values: Floats, first: float, width: float, colours: Sequence[Colour | str], low: float, high: float
) -> Trace:
    """`first` is the middle of the first column."""
    named = [each if isinstance(each, str) else css(each) for each in colours] * (1 + (len(colours) == 1))
    return {
        "type": "heatmap",
        "z": packed(values[::-1].ravel().astype(float)) | {"shape": "{},{}".format(*values.shape)},
        **{"x0": first, "dx": width, "y0": 0, "dy": 1, "zmin": low, "zmax": high},
        "colorscale": [[at / (len(named) - 1), colour] for at, colour in enumerate(named)],
        "showscale": False,
        "hoverongaps": False,
        "hovertemplate": "%{y}<extra></extra>",
    }


def _parts(codes: Integers, lines: Integers) -> Floats:
    """Lines × parts: the quantiles of each line's codes."""
    ranked, sizes = codes[np.lexsort((codes, lines))], np.bincount(lines)[:, None]
    within = (2 * np.arange(PARTS_OF_A_BAR) + 1) * sizes // (2 * PARTS_OF_A_BAR)
    return ranked[sizes.cumsum(axis=0) - sizes + within].astype(float)


def _bar(parts: Floats, edge: float, pixel: float, colours: Sequence[str]) -> Trace:
    part = (BAR_PIXELS - 2) * pixel / PARTS_OF_A_BAR
    return _cells(parts, edge + part / 2, part, colours, 0, max(1, len(colours) - 1))


def _rules_and_trees(heat: Heat, left: float, right: float, top: float, pixel: float) -> Iterator[Trace]:
    count, across = heat.values.shape
    spans = np.array(
        [(line, line + 1) for line in range(count)] if heat.blocks is None else _spans(heat.blocks)
    )
    if heat.blocks is not None and 1 < len(spans) < count:
        heights = np.repeat(count - 0.5 - spans[1:, 0], 3)
        yield _lines(np.tile([left, across - 0.5, np.nan], len(spans) - 1), heights, "var(--surface)", 1.5)
    if heat.line_tree is not None:
        places, depths = _tree(heat.line_tree, count - (spans.sum(axis=1) + 1) / 2)
        start = across - 0.5 + 2 * pixel
        yield _lines(start + depths * (right - start - pixel), places, "var(--muted)", 0.8)
    if heat.feature_tree is not None:
        places, depths = _tree(heat.feature_tree, np.arange(across, dtype=float))
        yield _lines(places, count - 0.5 + (0.04 + 0.93 * depths) * (top - count + 0.5), "var(--muted)", 0.8)


def _tree(tree: Floats, leaves: Floats) -> tuple[Floats, Floats]:
    """The corners of a dendrogram whose leaves lie at these places: along it, and from 0 to 1 across."""
    from scipy.cluster.hierarchy import leaves_list

    places, heights = np.empty(2 * len(leaves) - 1), np.r_[np.zeros(len(leaves)), tree[:, 2]]
    places[leaves_list(tree)], pairs = leaves, tree[:, :2].astype(np.intp)
    for node, pair in enumerate(pairs, len(leaves)):
        places[node] = places[pair].mean()
    gaps = np.full(len(tree), np.nan)
    away = np.column_stack([heights[pairs[:, 0]], tree[:, 2], tree[:, 2], heights[pairs[:, 1]], gaps])
    return np.c_[places[pairs].repeat(2, axis=1), gaps].ravel(), away.ravel() / (heights.max() or 1)


def _lines(x: Floats, y: Floats, colour: str, width: float) -> Trace:
    line = {"color": colour, "width": width}
    return {
        "type": "scatter",
        "mode": "lines",
        "x": packed(x),
        "y": packed(y),
        "line": line,
        "hoverinfo": "skip",
    }
