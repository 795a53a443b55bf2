"""A figure's legend as plain data. The page draws its own in HTML; an exported figure is given this one."""

from html import unescape
from typing import NotRequired, TypedDict

from eigenlens.figures.colours import Colouring, css
from eigenlens.figures.common import Figure, plain
from eigenlens.figures.labels import SMALL_TYPE, TYPE_SIZE, text_width
from eigenlens.figures.projection.marks import SYMBOLS, Cloud

LONGEST = 50
MOST_ENTRIES_IN_A_COLUMN = 24
LINE_PIXELS, RAMP_PIXELS = 1.3 * SMALL_TYPE, 80.0
WIDEST_SHARE = 0.3
"""Of an image, that its legend may take."""
_GLYPHS = dict(zip(SYMBOLS, "●■◆✚✖○□◇", strict=True))


class Entry(TypedDict):
    name: str
    color: str
    symbol: NotRequired[str]


class Section(TypedDict):
    title: str
    entries: list[Entry]
    ramp: NotRequired[list[str]]
    """The colours of a continuous scale, and then the values at its two ends."""
    ends: NotRequired[tuple[str, str]]


def colour_key(colouring: Colouring) -> list[Section]:
    if not colouring.title:
        return []
    entries = [Entry(name=plain(each.name, LONGEST), color=css(each.colour)) for each in colouring.present]
    section = Section(title=plain(colouring.title, LONGEST), entries=entries)
    return [section | {"ramp": colouring.ramp, "ends": colouring.ends} if colouring.ends else section]


def key_of(cloud: Cloud) -> list[Section]:
    sections = colour_key(cloud.colouring)
    for title, symbols in cloud.symbol_keys:
        entries = [
            Entry(name=plain(name, LONGEST), color="var(--muted)", symbol=symbol)
            for name, symbol in symbols.items()
        ]
        sections.append({"title": plain(title, LONGEST), "entries": entries})
    return sections


def _long_key(figure: Figure) -> list[tuple[str, float]]:
    """The lines of a key that is too long for Plotly's own legend, each with its width."""
    key = (figure["layout"].get("meta") or {}).get("key") or []
    if sum(len(section["entries"]) for section in key) <= MOST_ENTRIES_IN_A_COLUMN:
        return []
    lines = []
    for section in (each for each in key if each["entries"]):
        lines.append((f"<b>{section['title']}</b>", section["title"]))
        for entry in section["entries"]:
            glyph = _GLYPHS.get(entry.get("symbol"), "●")
            lines.append(
                (f'<span style="color:{entry["color"]}">{glyph}</span> {entry["name"]}', entry["name"])
            )
    # Helvetica is narrower than the page's font.
    return [(line, 0.85 * text_width(unescape(words)) * SMALL_TYPE / TYPE_SIZE + 20) for line, words in lines]


def key_in_columns(figure: Figure, height: float) -> tuple[list[dict[str, object]], float]:
    """Annotations to the right of the plot, and their width. An image cannot scroll, so all are written."""
    lines, annotations = _long_key(figure), []
    left = RAMP_PIXELS * bool(lines and any("ramp" in each for each in figure["layout"]["meta"]["key"]))
    columns = -(-len(lines) // max(1, int((height - 40) / LINE_PIXELS)))
    length = -(-len(lines) // max(1, columns))
    corner = {"xref": "paper", "yref": "paper", "x": 1, "y": 1, "xanchor": "left", "yanchor": "top"}
    for column in range(columns):
        part = lines[column * length : (column + 1) * length]
        words = {"text": "<br>".join(line for line, _ in part), "font": {"size": SMALL_TYPE}, "align": "left"}
        annotations.append({**corner, **words, "xshift": left + 12, "showarrow": False})
        left += max((width for _, width in part), default=0)
    return annotations, left + 16


def with_room_for_key(figure: Figure, size: dict[str, float]) -> dict[str, float]:
    """The same image, laid out at a larger size if its legend would crowd the plot."""
    while _long_key(figure) and key_in_columns(figure, size["height"])[1] > WIDEST_SHARE * size["width"]:
        size = {"width": size["width"] * 1.04, "height": size["height"] * 1.04, "scale": size["scale"] / 1.04}
    return size
