"""A flat Plotly figure as a PNG or a PDF, drawn by Matplotlib, for a file that is made without a browser."""

import io
import re
import warnings
from base64 import b64decode
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from html import unescape
from typing import Any, Literal

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator, PercentFormatter
from PIL import Image

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.figures.common import Figure, Trace, limits_of, unpacked
from eigenlens.figures.labels import text_width
from eigenlens.figures.printing.cells import rectangles
from eigenlens.figures.printing.printed_legend import MOST_ENTRIES_IN_A_COLUMN, Section
from eigenlens.figures.printing.theme import themed, variables

PIXELS_PER_INCH, SHARPNESS = 96, 3
POINTS = 72 / PIXELS_PER_INCH
"""In one of Plotly's pixels."""
LATIN = ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans")
CHINESE = (
    *("Microsoft YaHei", "SimHei", "PingFang SC", "Hiragino Sans GB", "Arial Unicode MS"),
    *("Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Micro Hei"),
)
MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "P", "x": "X", "triangle-up": "^"}
MOST_LEGEND_LINES = 28
"""So many fit on the page, under the plot."""
DASHES = {"dash": "--", "dot": ":"}

Colour = tuple[float, float, float, float]
Part = Mapping[str, Any]
"""Of a Plotly figure."""


@dataclass(frozen=True)
class Raster:
    content: bytes
    inches: float
    """Its width."""
    undrawn: str
    """The letters that no font on this machine has."""


def rasterised(figure: Figure, width: int, height: int, kind: Literal["png", "pdf"] = "png") -> Raster:
    """`width` and `height` are the pixels within the axes, for which the names were placed."""
    figure = themed(figure, variables("light"))
    layout, installed = figure["layout"], set(font_manager.fontManager.get_font_names())
    fonts = [name for name in (*LATIN, *CHINESE) if name in installed]
    style = {"font.family": fonts, "font.size": 11 * POINTS, "text.parse_math": False, "text.usetex": False}
    with mpl.rc_context(style), warnings.catch_warnings():  # type: ignore[arg-type]
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        canvas = Canvas((width / PIXELS_PER_INCH, height / PIXELS_PER_INCH))
        plot = canvas.add_axes((0, 0, 1, 1))
        for image in layout.get("images", ()):
            _image(plot, image)
        for order, trace in enumerate(figure["data"], 2):
            (_cells if trace["type"] == "heatmap" else _trace)(plot, trace, order)
        for annotation in layout.get("annotations", ()):
            _annotation(plot, annotation)
        _axes(plot, layout)
        _legend(plot, layout, width, height)
        letters = {letter for each in canvas.findobj(Text) for letter in each.get_text()}
        # Journals ask for TrueType, which the usual Chinese fonts are not.
        mpl.rcParams["pdf.fonttype"] = 42 if max(letters, default="") < "\u2e80" else 3
        undated = {"CreationDate": None} if kind == "pdf" else None
        file, dpi = io.BytesIO(), SHARPNESS * PIXELS_PER_INCH
        canvas.savefig(file, format=kind, dpi=dpi, bbox_inches="tight", metadata=undated)
    for name in fonts:
        known = font_manager.get_font(font_manager.findfont(name)).get_charmap()
        letters = {each for each in letters if ord(each) not in known and each.isprintable()}
    inches = (Image.open(file).width / SHARPNESS if kind == "png" else width) / PIXELS_PER_INCH
    return Raster(file.getvalue(), inches, "".join(sorted(letters)))


def notes_on_fonts(rasters: Iterable[Raster]) -> tuple[Message, ...]:
    undrawn = sorted({letter for each in rasters for letter in each.undrawn})
    note = message(
        "The figures show boxes for {letters}. Install a font that has them, such as Noto Sans CJK, where "
        "Eigenlens runs, or paste in the Export menu’s PNG image.",
        letters=listing(undrawn),
    )
    return (note,) if undrawn else ()


def _colour(css: str) -> Colour:
    if not css.startswith("rgb"):
        return to_rgba(css)
    red, green, blue, *alpha = map(float, re.findall(r"[\d.]+", css))
    return red / 255, green / 255, blue / 255, alpha[0] if alpha else 1


def _trace(plot: Axes, trace: Trace, order: int) -> None:
    x, y, mode = unpacked(trace["x"]), unpacked(trace["y"]), trace.get("mode", "")
    line, marker = trace.get("line", {}), trace.get("marker", {})
    if trace["type"] == "bar":
        plot.bar(x, y, 0.78, color=list(map(_colour, marker["color"])), zorder=order)
    elif mode == "markers":
        _markers(plot, trace, order)
    elif mode == "none":
        plot.update_datalim(np.column_stack([x, y]))
    else:
        plot.plot(
            x,
            y,
            DASHES.get(line.get("dash"), "-") + ("o" if marker else ""),
            color=(colour := _colour(line["color"])),
            alpha=trace.get("opacity"),
            linewidth=line["width"] * POINTS,
            markersize=marker.get("size", 0) * POINTS,
            label=unescape(trace["name"]) if trace.get("showlegend") else None,
            zorder=order,
        )
        if trace.get("fill"):
            wash = _colour(trace["fillcolor"]) if "fillcolor" in trace else (*colour[:3], 0.3)
            plot.fill(x, y, color=wash, linewidth=0, zorder=order)


def _cells(plot: Axes, trace: Trace, order: int) -> None:
    for colour, corners in rectangles(trace):
        outline = Path.make_compound_path_from_polys(corners[:, [[0, 1], [2, 1], [2, 3], [0, 3]]])
        alpha = trace.get("opacity")
        plot.add_artist(PathPatch(outline, color=colour, alpha=alpha, lw=0 if alpha else 0.2, zorder=order))


def _markers(plot: Axes, trace: Trace, order: int) -> None:
    x, y, marker = unpacked(trace["x"]), unpacked(trace["y"]), trace["marker"]
    if "colorscale" in marker:
        palette, codes = [css for _, css in marker["colorscale"]], unpacked(marker["color"])
    else:
        distinct, codes = np.unique(np.atleast_1d(marker["color"]), return_inverse=True)
        palette = distinct.tolist()
    colours = np.array([_colour(css) for css in palette])[codes] * np.ones((len(x), 1))
    colours[:, 3] *= marker.get("opacity", 1)
    symbols = np.broadcast_to(marker.get("symbol", "circle"), len(x))
    for symbol in np.unique(symbols):
        at, (shape, hollow) = symbols == symbol, _shape(symbol)
        plot.scatter(
            x[at],
            y[at],
            (marker["size"] * POINTS) ** 2,
            marker=shape,
            facecolors="none" if hollow else colours[at],
            edgecolors=colours[at],
            linewidths=POINTS * hollow,
            zorder=order,
        )


def _shape(symbol: str) -> tuple[str, bool]:
    """Matplotlib's name for it, and whether it is hollow."""
    return MARKERS[symbol.removesuffix("-open")], symbol.endswith("-open")


def _image(plot: Axes, image: Part) -> None:
    pixels = Image.open(io.BytesIO(b64decode(image["source"].partition(",")[2])))
    extent = (image["x"], image["x"] + image["sizex"], image["y"] - image["sizey"], image["y"])
    plot.imshow(pixels, extent=extent, aspect="auto", zorder=1.9)


def _annotation(plot: Axes, note: Part) -> None:
    place, write = (note["x"], note["y"]), partial(plot.annotate, zorder=1000, annotation_clip=False)
    if note.get("axref"):
        arrow = {"arrowstyle": "-|>", "color": _colour(note["arrowcolor"]), "lw": note["arrowwidth"] * POINTS}
        write("", place, (note["ax"], note["ay"]), arrowprops=arrow | {"shrinkA": 0})
        plot.update_datalim([place])
        return
    led, badge = note["showarrow"], note.get("bgcolor")
    across, up = (note["ax"], -note["ay"]) if led else (note["xshift"], note["yshift"])
    write(
        unescape(note["text"].replace("<br>", "\n")),
        place,
        (across * POINTS, up * POINTS),
        textcoords="offset points",
        ha="center",
        va="center",
        color=_colour(note["font"]["color"]),
        fontsize=note["font"].get("size", 11) * POINTS,
        bbox={"fc": "white", "ec": "none", "pad": 0.5, "alpha": 0.9} if badge else None,
        arrowprops={"arrowstyle": "-", "color": _colour(note["arrowcolor"]), "lw": 0.5, "shrinkA": 0}
        if led
        else None,
        path_effects=[withStroke(linewidth=2, foreground="white")],
    )


def _axes(plot: Axes, layout: Part) -> None:
    plot.spines[["top", "right"]].set_visible(False)
    plot.use_sticky_edges = any(plot.containers)
    plot.margins(0.06)
    plot.autoscale()
    if layout["yaxis"].get("scaleanchor"):
        plot.set_aspect("equal", "datalim")
    for name, drawn, set_range in (
        ("xaxis", plot.xaxis, plot.set_xlim),
        ("yaxis", plot.yaxis, plot.set_ylim),
    ):
        axis, title = layout[name], layout.get("meta", {}).get("titles", {}).get(name)
        drawn.set_label_text(title or unescape(axis["title"]["text"]), fontsize=12 * POINTS)
        if axis.get("showgrid", True):
            drawn.grid(color="#ececec", linewidth=0.6)
        if axis.get("zeroline", True) and "scaleanchor" in layout["yaxis"]:
            (plot.axvline if name == "xaxis" else plot.axhline)(0, color="#c4c4c4", lw=0.7, zorder=1.6)
        if not axis.get("showticklabels", True):
            drawn.set_ticks([])
        elif "tickvals" in axis:
            drawn.set_ticks(axis["tickvals"], list(map(unescape, axis.get("ticktext", ()))) or None)
            drawn.set_tick_params(labelrotation=-axis.get("tickangle", 0))
        elif "range" in axis:
            drawn.set_major_locator(MaxNLocator("auto", integer=True, steps=[1, 2, 5, 10]))
        if "tickformat" in axis:
            drawn.set_major_formatter(PercentFormatter(1, 0))
        if axis.get("ticks") == "" and "tickfont" in axis:
            size, angle = axis["tickfont"]["size"] * POINTS, -axis.get("tickangle", 0)
            drawn.set_tick_params(length=0, labelsize=size, labelrotation=angle)
            plot.spines[:].set_visible(False)
        if limits := limits_of(axis):
            set_range(*limits)
    plot.set_axisbelow(True)


def _legend(plot: Axes, layout: Part, width: int, height: int) -> None:
    """Under the plot, so that the plot keeps the page's width."""
    meta = layout.get("meta", {})
    key: list[Section] = meta.get("key", [])
    length = 0.22 if "lines" in meta else 0.5
    below = layout["margin"]["b"] if "lines" in meta or "tickangle" in layout["xaxis"] else 42
    for at, section in enumerate(each for each in key if "ramp" in each):
        shades = ScalarMappable(cmap=LinearSegmentedColormap.from_list("", section["ramp"]))
        bar = plot.figure.colorbar(
            shades, cax=plot.inset_axes((1.02, 1 - (1.3 * at + 1) * length, 0.02, length))
        )
        assert bar.solids
        bar.solids.set(rasterized=False, edgecolor="face")
        bar.set_ticks([0, 1], labels=section["ends"])
        bar.set_label(unescape(section["title"]), labelpad=-8)
    if handles := [_handle(entry) for section in key for entry in section["entries"]]:
        scale = 1 if len(handles) <= MOST_ENTRIES_IN_A_COLUMN else 0.7
        widths = [scale * (0.85 * text_width(str(each.get_label())) + 30) for each in handles]
        fitting = (
            count
            for count in range(min(len(handles), 12), 1, -1)
            if sum(part.max() for part in np.array_split(widths, count)) <= 1.05 * width
        )
        columns = next(fitting, 1)
        if len(handles) > (room := MOST_LEGEND_LINES * columns):
            more = plural("and {count} more group", "and {count} more groups", len(handles) - room + 1)
            handles[room - 1 :] = [Line2D([], [], ls="", label=str(more))]
        plot.legend(
            handles=handles,
            title=" · ".join(unescape(each["title"]) for each in key if each["entries"] and each["title"]),
            loc="upper center",
            bbox_to_anchor=(0.5, -below / height),
            ncols=columns,
            fontsize=11 * POINTS * scale,
            markerscale=scale,
            labelspacing=0.5 * scale**2,
            frameon=False,
            handletextpad=0.1,
            columnspacing=0.8,
        )
    elif plot.get_legend_handles_labels()[0]:
        plot.legend(frameon=False)


def _handle(entry: Part) -> Line2D:
    shape, hollow = _shape(entry.get("symbol", "circle"))
    colour, fill = _colour(entry["color"]), "none" if hollow else None
    return Line2D([], [], ls="", marker=shape, ms=5, color=colour, mfc=fill, label=unescape(entry["name"]))
