"""A figure of the page, made to stand alone: on white, with its own legend and titles."""

from collections.abc import Mapping
from typing import Any

from eigenlens.core.messages import Message, message
from eigenlens.figures.common import Figure, Trace, axis, plain
from eigenlens.figures.density import Window
from eigenlens.figures.labels import text_width
from eigenlens.figures.marks import axis_id
from eigenlens.figures.printed_legend import Section, key_in_columns
from eigenlens.figures.theme import themed, variables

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
    meta = layout.get("meta") or {}
    columns, beside = key_in_columns(figure, height) if height else ([], 0)
    key = [] if columns else meta.get("key") or []
    for name, words in meta.get("titles", {}).items():
        layout[name] = {**layout[name], "title": axis(words)["title"]}
    data += [trace for number, each in enumerate(key) for trace in _key_traces(number, each, layout)]
    layout |= {
        "font": {"family": FONT, "size": 12, "color": "var(--ink)"},
        "margin": {"l": 16, "r": 16, "t": 48 if title else 16, "b": 16},
        "showlegend": any(trace.get("showlegend") for trace in data),
        "legend": {"itemclick": False, "itemdoubleclick": False, "maxheight": 1, **layout.get("legend", {})},
    }
    if any("ramp" in section for section in key):
        layout["legend"] |= {"y": 0.45, "yanchor": "top"}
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
    return Window(tuple(x or (0, 1)), tuple(y or (0, 1)), width, height, "" if x and y else None)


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


def _key_traces(number: int, section: Section, layout: Mapping[str, Any]) -> list[Trace]:
    """Traces with no points, which only draw the legend."""
    empty: Trace = {"type": "scatter", "mode": "markers", "x": [None], "y": [None], "hoverinfo": "skip"}
    if "scene" in layout:
        empty |= {"type": "scatter3d", "z": [None]}
    heading = {"text": section["title"], "font": {"size": 13}}
    traces = [
        {
            **empty,
            "name": entry["name"],
            "marker": {"color": entry["color"], "symbol": entry.get("symbol", "circle"), "size": 9},
            "showlegend": True,
            "legendgroup": str(number),
            **({} if "ramp" in section else {"legendgrouptitle": heading}),
        }
        for entry in section["entries"]
    ]
    if ramp := section.get("ramp"):
        ticks = {"tickvals": [0, 1], "ticktext": [plain(end) for end in section["ends"]]}
        bar = {"title": heading, "thickness": 12, "len": 0.5, "y": 1, "yanchor": "top", "outlinewidth": 0}
        scale = [[step / (len(ramp) - 1), colour] for step, colour in enumerate(ramp)]
        marker = {"color": [0], "cmin": 0, "cmax": 1, "colorscale": scale, "colorbar": bar | ticks}
        traces.append({**empty, "marker": marker | {"showscale": True}})
    return traces


def light_theme() -> dict[str, str]:
    return {**variables("light"), "--font": FONT}
