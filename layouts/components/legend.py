"""The key to the points' colours and shapes."""

from collections.abc import Iterable, Sequence
from typing import Literal

from dash import html

from eigenlens.core.messages import plural, text
from eigenlens.figures.colours import Colouring, Group, css
from eigenlens.figures.labels import text_width, words_in
from eigenlens.figures.projection.marks import Cloud
from eigenlens.layouts.components.controls import Children, Node, attributes, button, command, select

Place = Literal["above", "beside", "wide"]

LINE_PIXELS, ENTRY_PIXELS, RAMP_PIXELS = 450, 26, 170
NARROW_NAME_PIXELS, LONGEST_NAME_PIXELS = 80, 160
FEWEST_TO_SEARCH, MOST_ENTRIES = 25, 100
"""Groups. The page draws the entries anew at every click, and hundreds would hold that up."""


def full_legend(cloud: Cloud, focus: str | None) -> Children:
    """With the shapes' key, and a way to select the group in focus."""
    parts = legend(cloud.colouring, focus) or []
    group = cloud.colouring.in_focus(focus)
    names = {each.value: each.name for each in cloud.colouring.present if each.value is not None}
    if len(names) >= FEWEST_TO_SEARCH:
        options = {"": text("All {count:,} groups", count=len(names)), **names}
        parts.insert(1, select("focus", options, (group and group.value) or "", text("Find a group")))
    if group:
        said = text("Select the rows of {name}", name=group.name)
        parts.append(
            command(text("Select"), "select_focus", aria_label=said, title=said, className="pill pick")
        )
    for title, symbols in cloud.symbol_keys:
        entries = [
            html.Div([html.I(className=symbol), html.Span(name)], className="entry", title=name)
            for name, symbol in symbols.items()
        ]
        head = _title(title) if title else None
        parts.append(html.Div([head, *entries], className="entries shapes"))
    return parts or None


def place_of(cloud: Cloud) -> Place:
    keys = [each for each in (cloud.colouring, cloud.shapes) if each]
    return place_of_keys(keys, cloud.extras.hollow.sets if cloud.extras.hollow else ())


def place_of_keys(keys: Sequence[Colouring], more_names: Iterable[str] = ()) -> Place:
    """In a line "above" the plot, or else in a column "beside" it, which long names make "wide"."""
    widths = [1.05 * text_width(group.name) for key in keys for group in key.present]
    widths += [1.05 * text_width(name) for name in more_names]
    titles = [1.05 * text_width(key.title) for key in keys]
    line = sum(min(width, LONGEST_NAME_PIXELS) + ENTRY_PIXELS for width in (*titles, *widths))
    if line + RAMP_PIXELS * bool(keys[0].ends) <= LINE_PIXELS:
        return "above"
    return "wide" if max(widths, default=0) > NARROW_NAME_PIXELS else "beside"


def legend(colouring: Colouring, focus: str | None) -> list[Node] | None:
    if not colouring.title:
        return None
    parts: list[Node] = [_title(colouring.title)]
    if colouring.ends:
        shades = ", ".join(colouring.ramp)
        ramp = html.Span(className="ramp", style={"background": f"linear-gradient(to right, {shades})"})
        parts.append(
            html.Div([html.Span(colouring.ends[0]), ramp, html.Span(colouring.ends[1])], className="scale")
        )
    focus = focus if colouring.in_focus(focus) else None
    groups = colouring.present
    listed = [
        group for place, group in enumerate(groups) if place < MOST_ENTRIES or group.value in (None, focus)
    ]
    entries = [_entry(group, focus) for group in listed]
    if rest := len(groups) - len(listed):
        more = plural("and {count} more group", "and {count} more groups", rest)
        entries.append(html.Small(str(more), className="help"))
    return [*parts, html.Div(entries, className="entries")]


def _title(title: str) -> html.H3:
    return html.H3(title, title=title, **attributes(aria_level=2))


def entry_face(group: Group, count: str) -> list[Node]:
    # A browser breaks no line at an underscore, unless an unseen space follows it.
    name = (
        "\u200b".join(words_in(group.name))
        if text_width(group.name) > 1.4 * NARROW_NAME_PIXELS
        else group.name
    )
    return [html.I(style={"background": css(group.colour)}), html.Span(name), html.Small(count)]


def _entry(group: Group, focus: str | None) -> Node:
    face = entry_face(group, f"{group.count:,}")
    said = f"{group.name} · {group.count:,}"
    if not group.can_focus:
        return html.Div(face, className="entry")
    pressed = group.value == focus
    display = "entry faded" if focus is not None and not pressed else "entry"
    return button(
        face,
        "focus",
        None if pressed else group.value,
        className=display,
        aria_pressed=pressed,
        title=said,
        aria_label=said,
    )
