"""The heatmap: lines of rows by features, with bars that describe the rows, and the trees that order them.

All of it lies on one pair of axes, where a cell is 1 × 1 and the last line is at 0.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import full_table
from eigenlens.analysis.groups.grouping import Grouping, grouping_of, groupings
from eigenlens.analysis.groups.heatmap import Heat, heat_of
from eigenlens.core.kinds import SQUARE, Kind
from eigenlens.core.messages import Message, message, plural, text
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.figures.colours import SHADES, Colouring, colour_by, css
from eigenlens.figures.common import (
    Figure,
    Trace,
    axis,
    figure_number,
    layout,
    line_trace,
    packed,
    plain,
)
from eigenlens.figures.dendrogram import branches
from eigenlens.figures.labels import fit_name, text_width
from eigenlens.figures.palettes import BLUE_WHITE_RED, Colour, blended, shades
from eigenlens.figures.printing.printed_legend import colour_key
from eigenlens.figures.projection.density import Window
from eigenlens.figures.projection.points import colouring_of, row_name

STRONGEST_Z = 2.5
MOST_BARS, MOST_IN_HUE, MOST_IN_LABEL = 4, 6, 12
PARTS_OF_A_BAR = 12
"""A line's piece of a bar is divided among its rows' colours."""
BAR_PIXELS, TREE_PIXELS, MARGIN, USUAL_PANE = 14, 32, 8, (680, 600)
SMALLEST_TYPE, LARGEST_TYPE = 8, 11
WIDEST_NAME = 220
HUES: tuple[Colour, ...] = ((74, 20, 134), (0, 90, 50), (127, 60, 4))


@dataclass(frozen=True)
class Heatmap:
    figure: Figure
    keys: Sequence[Colouring]
    """Of the cells, and then of the bars whose groups are not named beside them."""
    notes: tuple[Message, ...]
    features: tuple[int, int]
    """How many it shows, and how many it could."""


def heatmap(analysis: Analysis, window: Window | None = None) -> Heatmap | None:
    """None while its numbers are still to come. As many names are written as fit the `window`."""
    grouping, heat = grouping_of(analysis), heat_of(analysis)
    if heat is None:
        return None
    table, rows = full_table(analysis, grouping.column if grouping else None), analysis.result.plan.rows
    colouring = colouring_of(analysis.display, table, analysis.result.plan)
    bars, features = list(_bars(analysis, table, grouping, colouring)), list(map(table.title, heat.features))
    revision = str(hash((analysis.recipe, heat.features, heat.lines.tobytes())))
    zoomed = window if window and window.revision in (revision, "") else None
    (count, across), (width, height) = (
        heat.values.shape,
        (window.width, window.height) if window else USUAL_PANE,
    )

    titles = [text("Selected"), *(bar.title for bar in bars)]
    titles += map(table.short_title, heat.features)
    under = [fit_name(name, min(height / 3.5, WIDEST_NAME)) for name in titles]
    below = _room_for(under)
    tall, crown = max(60, height - below - MARGIN), TREE_PIXELS * (heat.feature_tree is not None)
    top = count * tall / (tall - crown) - 0.5
    line_pixels = tall / abs(np.subtract(*zoomed.y) if zoomed else top + 0.5)
    described, beside, of_groups = _line_names(heat, grouping, table, rows, line_pixels)
    beside = [(place, fit_name(name, min(width / 3.5, WIDEST_NAME))) for place, name in beside]
    left, tree = _room_for([name for _, name in beside]), TREE_PIXELS * (heat.line_tree is not None)
    pixel = across / max(60, width - left - MARGIN - tree - BAR_PIXELS * (len(bars) + 1))
    # The first place is that of the selection, so that making one moves nothing.
    edges = -0.5 - pixel * BAR_PIXELS * np.arange(len(bars) + 1, 0, -1)
    right = across - 0.5 + tree * pixel
    column_pixels = abs((right - edges[0]) / np.subtract(*zoomed.x) if zoomed else 1) / pixel

    scale, (low, high) = _scale(analysis.table.kind, heat.values)
    hover = f"%{{y}}<br>%{{x}}<br>{plain(scale.title)}: %{{z:.2f}}<extra></extra>"
    traces = [_cells(heat.values, 0, 1, scale.palette, low, high) | {"hovertemplate": hover}]
    for edge, bar in zip(edges[1:], bars, strict=True):
        traces.append(_bar(_parts(bar.codes, heat.lines), edge, pixel, bar.palette))
    if colouring.faded is None:
        under[0] = ""
    else:
        traces += _selection(heat, ~colouring.faded, edges[0], pixel)
    traces += _rules_and_trees(heat, edges[1] if bars else -0.5, right, top, pixel)

    places = [*(edges + 0.4 * BAR_PIXELS * pixel), *range(across)]
    xaxis = _axis((edges[0], right), list(zip(places, under, strict=True)), column_pixels, features)
    yaxis = _axis((-0.5, top), beside, line_pixels, described[::-1])
    keys = [scale, *(bars[1:] if of_groups and len(yaxis["tickvals"]) == len(beside) else bars)]
    plan = layout(
        xaxis=xaxis | {"tickangle": -90},
        yaxis=yaxis,
        margin={"l": left, "r": MARGIN, "t": MARGIN, "b": below},
        dragmode="pan",
        hovermode="closest",
        uirevision=revision,
        meta={
            "key": [section for each in keys for section in colour_key(each)],
            # The browser then takes a drag for a band of lines.
            "lines": count,
            "follows": True,
            "fitted": [width, height],
        },
    )
    notes = (*heat.notes, _explanation(analysis, heat))
    return Heatmap({"data": traces, "layout": plan}, keys, notes, (across, heat.available))


def _explanation(analysis: Analysis, heat: Heat) -> Message:
    if analysis.table.kind in SQUARE:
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


def _room_for(names: Sequence[str]) -> float:
    return max(map(text_width, names), default=0) + MARGIN


def _scale(kind: Kind, values: Floats) -> tuple[Colouring, tuple[float, float]]:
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
    analysis: Analysis, table: Table, grouping: Grouping | None, shown: Colouring
) -> Iterator[Colouring]:
    """The groups in the plot's palette, then the colour, the label and other columns, each in its own."""
    plan, hues, first = analysis.result.plan, cycle(HUES), grouping.column if grouping else shown.column
    if first:
        yield (
            shown
            if first == shown.column
            else colour_by(table, first, plan.rows, None, analysis.display.palette)
        )
    others = (name for name in groupings(analysis) if name not in plan.columns)
    names = [
        name
        for name in dict.fromkeys((first, shown.column, *others))
        if name in table.roles and name != first
    ]
    room = MOST_BARS - bool(first)
    for name in names:
        bar = (
            shown if name == shown.column and shown.ends else colour_by(table, name, plan.rows, None, "muted")
        )
        size = len(bar.present)
        if name == shown.column or 1 < size <= (MOST_IN_LABEL if name == plan.label else MOST_IN_HUE):
            yield bar if bar.ends or size > MOST_IN_HUE else _in_hue(bar, next(hues))
            if not (room := room - 1):
                return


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
    ends: tuple[float, float],
    names: Sequence[tuple[float, str]],
    unit_pixels: float,
    described: Sequence[str],
) -> dict[str, Any]:
    """The earlier names choose first. Those that find no room show on hover, and after zooming in."""
    gaps = np.diff(sorted(place for place, _ in names)) * unit_pixels
    size = float(np.clip(gaps.min(initial=np.inf), SMALLEST_TYPE, LARGEST_TYPE))
    written: dict[float, str] = {}
    for place, name in names:
        if name and all(abs(place - other) * unit_pixels >= size - 0.01 for other in written):
            written[place] = plain(name)
    return axis(
        tickvals=sorted(written),
        ticktext=[written[place] for place in sorted(written)],
        tickfont={"size": size, "color": "var(--ink)"},
        ticks="",
        ticklabelstandoff=3,
        hoverformat="d",
        labelalias={str(place): plain(name) for place, name in enumerate(described)},
        autorangeoptions={"minallowed": ends[0], "maxallowed": ends[1]},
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
    return np.asarray(ranked[sizes.cumsum(axis=0) - sizes + within], float)


def _bar(parts: Floats, edge: float, pixel: float, colours: Sequence[Colour | str]) -> Trace:
    part = (BAR_PIXELS - 2) * pixel / PARTS_OF_A_BAR
    return _cells(parts, edge + part / 2, part, colours, 0, max(1, len(colours) - 1))


def _selection(heat: Heat, chosen: NDArray[np.bool_], edge: float, pixel: float) -> list[Trace]:
    """A bar of each line's share of chosen rows, in which even one shows; and a veil over the other lines."""
    picked = np.ceil(PARTS_OF_A_BAR * np.bincount(heat.lines, chosen) / np.bincount(heat.lines))[:, None]
    across, parts = heat.values.shape[1], np.where(np.arange(PARTS_OF_A_BAR) < picked, 0, np.nan)
    veil = _cells(np.where(picked, np.nan, 0), across / 2 - 0.5, across, ["var(--surface)"], 0, 1)
    return [
        _bar(parts, edge, pixel, ["var(--ink)"]),
        veil | {"opacity": 0.6, "hovertemplate": "", "hoverinfo": "skip"},
    ]


def _rules_and_trees(heat: Heat, left: float, right: float, top: float, pixel: float) -> Iterator[Trace]:
    count, across = heat.values.shape
    spans = np.array(
        [(line, line + 1) for line in range(count)] if heat.blocks is None else _spans(heat.blocks)
    )
    if heat.blocks is not None and 1 < len(spans) < count:
        heights = np.repeat(count - 0.5 - spans[1:, 0], 3)
        yield line_trace(
            np.tile([left, across - 0.5, np.nan], len(spans) - 1), heights, "var(--surface)", 1.5
        )
    if heat.line_tree is not None:
        places, depths = _tree(heat.line_tree, count - (spans.sum(axis=1) + 1) / 2)
        start = across - 0.5 + 2 * pixel
        yield line_trace(start + depths * (right - start - pixel), places, "var(--muted)", 0.8)
    if heat.feature_tree is not None:
        places, depths = _tree(heat.feature_tree, np.arange(across, dtype=float))
        yield line_trace(
            places, count - 0.5 + (0.04 + 0.93 * depths) * (top - count + 0.5), "var(--muted)", 0.8
        )


def _tree(tree: Floats, leaves: Floats) -> tuple[Floats, Floats]:
    """The corners of a dendrogram whose leaves lie at these places: along it, and from 0 to 1 across."""
    places, heights = branches(tree, leaves)
    return places.ravel(), heights.ravel() / (tree[:, 2].max() or 1)
