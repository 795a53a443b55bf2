"""A figure's legend as plain data. The page draws its own in HTML; an exported figure is given this one."""

from collections.abc import Mapping
from typing import Any

from eigenlens.figures.colours import SHADES, Colouring, css
from eigenlens.figures.common import plain

Section = dict[str, Any]


def key_of(colouring: Colouring) -> list[Section]:
    if not colouring.title:
        return []
    entries = [
        {"name": plain(group.name, 40), "color": css(group.colour)}
        for group in colouring.groups
        if group.count
    ]
    section: Section = {"title": plain(colouring.title, 40), "entries": entries}
    if colouring.ends:
        section |= {"ramp": [css(each) for each in colouring.palette[:SHADES:7]], "ends": colouring.ends}
    return [section]


def shape_key(title: str, symbols: Mapping[str, str]) -> Section:
    """`symbols` has Plotly's name of each group's marker."""
    entries = [
        {"name": plain(name, 40), "color": "var(--muted)", "symbol": symbol}
        for name, symbol in symbols.items()
    ]
    return {"title": plain(title, 40), "entries": entries}
