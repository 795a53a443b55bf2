"""A figure of the page, made to stand alone: on white, with its own legend and titles."""

from collections.abc import Mapping

from eigenlens.core.messages import Message, message
from eigenlens.figures.common import Figure, Trace, axis, limits_of, plain
from eigenlens.figures.labels import text_width
from eigenlens.figures.printing.cells import as_shapes
from eigenlens.figures.printing.printed_legend import Section, key_in_columns
from eigenlens.figures.printing.theme import themed, variables
from eigenlens.figures.projection.density import Window
from eigenlens.figures.projection.marks import axis_id

CONFIG = {"showSendToCloud": False, "displaylogo": False, "responsive": True}
# The page's own font would not travel with the file.
FONT = "Helvetica, Arial, PingFang SC, Microsoft YaHei, Noto Sans CJK SC, sans-serif"
PANEL_TITLE_PIXELS, PIXELS_PER_LETTER = 36, 6.2


def for_print(figure: Figure, title: str = "", *, vector: bool = True, height: float = 0) -> Figure:
    """WebGL would put a bitmap into an SVG file; without `vector` it stays, to keep zooming smooth.

    With the `height` of an image, a long legend is set in columns. Otherwise it scrolls.
    """
    layout = {**figure["layout"], "paper_bgcolor": "#ffffff", "plot_bgcolor": "#ffffff"}
    data = [
        {**trace, "type": "scatter"} if vector and trace.get("type") == "scattergl" else trace
        for trace in figure["data"]
    ]
    if vector and (cells := [trace for trace in data if trace.get("type") == "heatmap"]):
        layout["shapes"] = [shape for trace in cells for shape in as_shapes(trace)]
        data = [trace for trace in data if trace.get("type") != "heatmap"]
        layout |= {name: layout[name] | {"range": limits_of(layout[name])} for name in ("xaxis", "yaxis")}
    meta = layout.get("meta") or {}
    columns, beside = key_in_columns(figure, height) if height else ([], 0)
    key = meta.get("key") or []
    ramps = [section for section in key if "ramp" in section]
    length = 0.25 if "lines" in meta else 0.5
    for name, words in meta.get("titles", {}).items():
        layout[name] = {**layout[name], "title": axis(words)["title"]}
    data += [_ramp(each, 1 - at * length, length, layout) for at, each in enumerate(ramps)]
    data += [trace for at, each in enumerate(() if columns else key) for trace in _entries(at, each, layout)]
    layout |= {
        "font": {"family": FONT, "size": 12, "color": "var(--ink)"},
        "margin": {"l": 16, "r": 16, "t": 48 if title else 16, "b": 16},
        "showlegend": any(trace.get("showlegend") for trace in data),
        "legend": {"itemclick": False, "itemdoubleclick": False, "maxheight": 1, **layout.get("legend", {})},
    }
    if ramps:
        layout["legend"] |= {"y": 0.95 - len(ramps) * length, "yanchor": "top"}
    if columns:
        layout["annotations"], layout["margin"]["r"] = [*layout.get("annotations", ()), *columns], beside
    if title:
        layout["title"] = {"text": plain(title, 120), "x": 0.5, "font": {"size": 15}}
    for name in [name for name in layout if name[1:].startswith("axis")]:
        layout[name] = {**layout[name], "automargin": True}
    shown = [{"showlegend": False, **trace} for trace in data]
    return themed({"data": shown, "layout": layout}, light_theme())


def pane_in_print(figure: Figure, size: Mapping[str, float]) -> Window:
    """About what the legend leaves of an image, and the part of the plane that the user zoomed to."""
    layout, (columns, beside) = figure["layout"], key_in_columns(figure, size["height"])
    if not columns:
        names = (entry["name"] for section in layout["meta"]["key"] for entry in section["entries"])
        beside = 50 + max(map(text_width, names), default=50)
    x, y = (layout[name].get("range") for name in ("xaxis", "yaxis"))
    width, height = max(1, int(size["width"] - beside + 30)), int(size["height"])
    if x and y:
        return Window((x[0], x[1]), (y[0], y[1]), width, height, "")
    return Window((0, 1), (0, 1), width, height)


def with_panels(figure: Figure, size: Mapping[str, float]) -> Figure:
    """Lays out the subplots, each framed and under its title and a line of detail, as the page's cards do."""
    layout = dict(figure["layout"])
    titles, columns = layout["meta"]["panels"], layout["meta"]["columns"]
    rows = -(-len(titles) // columns)
    gap, head = (10 / size["width"], 10 / size["height"]), PANEL_TITLE_PIXELS / size["height"]
    letters = max(8, int(0.82 * size["width"] / columns / PIXELS_PER_LETTER))
    annotations, frames = list(layout.get("annotations", [])), list(layout.get("shapes", []))
    for at, (name, detail) in enumerate(titles):
        row, column = divmod(at, columns)
        left, right = column / columns, (column + 1) / columns - gap[0]
        bottom = 1 - (row + 1) / rows + gap[1]
        top = max(1 - row / rows - head, bottom + gap[1])
        for letter, domain in (("x", [left, right]), ("y", [bottom, top])):
            key = axis_id(f"{letter}axis", at + 1)
            layout[key] = {**layout.get(key, {}), "domain": domain}
        paper = {"xref": "paper", "yref": "paper"}
        line = {"color": "var(--hairline)", "width": 1}
        frames.append(
            {"type": "rect", "x0": left, "x1": right, "y0": bottom, "y1": top, "line": line, **paper}
        )
        words = f"<b>{plain(name, letters)}</b><br>{plain(detail, letters) or ' '}"
        place = {"x": left, "y": top, "xanchor": "left", "yanchor": "bottom", "align": "left"}
        annotations.append({"text": words, "showarrow": False, "font": {"size": 11}, **place, **paper})
    return {**figure, "layout": layout | {"annotations": annotations, "shapes": frames}}


def bitmap_notes(figure: Figure) -> tuple[Message, ...]:
    """What an SVG file of this figure cannot hold as vectors."""
    if "scene" in figure["layout"]:
        return (message("A 3D plot is a bitmap inside the SVG file. Switch to 2D for vectors."),)
    if figure["layout"].get("images"):
        return (message("So many points are a bitmap inside the SVG file; its axes and text are vectors."),)
    return ()


def _empty(layout: Mapping[str, object]) -> Trace:
    """A trace with no points, which only draws the legend."""
    empty: Trace = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "hoverinfo": "skip"}
    return empty | ({"type": "scatter3d", "z": [None]} if "scene" in layout else {})


def _heading(section: Section) -> dict[str, object]:
    return {"text": section["title"], "font": {"size": 13}}


def _entries(number: int, section: Section, layout: Mapping[str, object]) -> list[Trace]:
    return [
        {
            **_empty(layout),
            "name": entry["name"],
            "marker": {"color": entry["color"], "symbol": entry.get("symbol", "circle"), "size": 9},
            "showlegend": True,
            "legendgroup": str(number),
            **({} if "ramp" in section else {"legendgrouptitle": _heading(section)}),
        }
        for entry in section["entries"]
    ]


def _ramp(section: Section, top: float, length: float, layout: Mapping[str, object]) -> Trace:
    ticks = {"tickvals": [0, 1], "ticktext": [plain(end) for end in section["ends"]]}
    place = {"thickness": 12, "len": length, "y": top, "yanchor": "top", "outlinewidth": 0}
    scale = [[step / (len(section["ramp"]) - 1), colour] for step, colour in enumerate(section["ramp"])]
    marker = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": scale, "showscale": True}
    return {**_empty(layout), "marker": marker | {"colorbar": {"title": _heading(section), **place, **ticks}}}


def light_theme() -> dict[str, str]:
    return {**variables("light"), "--font": FONT}
