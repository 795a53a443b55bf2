"""The key to the points' colours and shapes."""

from dash import html

from eigenlens.core.messages import text
from eigenlens.figures.colours import SHADES, Colouring, Group, css
from eigenlens.figures.labels import text_width
from eigenlens.figures.marks import SYMBOLS, Cloud
from eigenlens.layouts.controls import Node, button, command

LINE_PIXELS, LONGEST_NAME_PIXELS = 450, 160


def full_legend(cloud: Cloud, focus: str | None) -> Node:
    """With the shapes' key, and a way to select the group in focus."""
    parts = legend(cloud.colouring, focus) or []
    if _in_focus(cloud.colouring, focus):
        said = text("Select the rows of {name}", name=focus)
        parts.append(
            command(text("Select"), "select_focus", aria_label=said, title=said, className="pill pick")
        )
    if cloud.shapes:
        present = (group for group in cloud.shapes.groups if group.count)
        entries = [
            html.Div([html.I(className=symbol), html.Span(group.name)], className="entry", title=group.name)
            for group, symbol in zip(present, SYMBOLS, strict=False)
        ]
        title = html.H3(cloud.shapes.title, title=cloud.shapes.title)
        parts.append(html.Div([title, *entries], className="entries shapes"))
    return parts or None


def fits_one_line(cloud: Cloud) -> bool:
    keys = [each for each in (cloud.colouring, cloud.shapes) if each]
    names = [name for key in keys for name in (key.title, *(each.name for each in key.groups if each.count))]
    return (
        sum(min(1.05 * text_width(name), LONGEST_NAME_PIXELS) + 26 for name in names)
        + 170 * bool(cloud.colouring.ends)
        <= LINE_PIXELS
    )


def legend(colouring: Colouring, focus: str | None) -> Node:
    if not colouring.title:
        return None
    parts = [html.H3(colouring.title, title=colouring.title)]
    if colouring.ends:
        shades = ", ".join(map(css, colouring.palette[:SHADES:7]))
        ramp = html.Span(className="ramp", style={"background": f"linear-gradient(to right, {shades})"})
        parts.append(
            html.Div([html.Span(colouring.ends[0]), ramp, html.Span(colouring.ends[1])], className="scale")
        )
    entries = [
        _entry(group, focus if _in_focus(colouring, focus) else None)
        for group in colouring.groups
        if group.count
    ]
    return [*parts, html.Div(entries, className="entries")]


def _entry(group: Group, focus: str | None) -> Node:
    face = [
        html.I(style={"background": css(group.colour)}),
        html.Span(group.name),
        html.Small(f"{group.count:,}"),
    ]
    if not group.can_focus:
        return html.Div(face, className="entry")
    pressed = group.name == focus
    look = "entry faded" if focus is not None and not pressed else "entry"
    return button(
        face,
        "focus",
        None if pressed else group.name,
        className=look,
        aria_pressed=pressed,
        title=f"{group.name} · {group.count:,}",
    )


def _in_focus(colouring: Colouring, focus: str | None) -> bool:
    return any(group.can_focus and group.name == focus for group in colouring.groups)
