"""A figure's legend as plain data. The page draws its own in HTML; an exported figure is given this one."""

from typing import Any

from eigenlens.figures.colours import css
from eigenlens.figures.common import plain
from eigenlens.figures.marks import Cloud

Section = dict[str, Any]
LONGEST = 40


def key_of(cloud: Cloud) -> list[Section]:
    colouring, sections = cloud.colouring, list[Section]()
    if colouring.title:
        entries = [
            {"name": plain(each.name, LONGEST), "color": css(each.colour)} for each in colouring.present
        ]
        scale = {"ramp": colouring.ramp, "ends": colouring.ends} if colouring.ends else {}
        sections.append({"title": plain(colouring.title, LONGEST), "entries": entries, **scale})
    if cloud.shapes:
        entries = [
            {"name": plain(name, LONGEST), "color": "var(--muted)", "symbol": symbol}
            for name, symbol in cloud.symbols.items()
        ]
        sections.append({"title": plain(cloud.shapes.title, LONGEST), "entries": entries})
    return sections
