"""What surrounds the plot: its toolbar, legend, report and hover card."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from dash import html

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, plural, text
from eigenlens.core.result import Progress
from eigenlens.core.table import Table
from eigenlens.figures.colours import SHADES, Colouring, Group, cell_text, css
from eigenlens.figures.thumbnails import row_image
from eigenlens.layouts.controls import (
    Node,
    action,
    attributes,
    button,
    field,
    labelled,
    menu,
    pane,
    parameter_control,
    plot,
    segmented,
    select,
)
from eigenlens.layouts.view import AXES, DIMS, EDGES, SHOW, STRETCH, View

MOST_VALUES_ON_CARD = 14


@dataclass(frozen=True)
class AxisChoice:
    """What may go on the axes, by its key in the link, and what does."""

    options: Mapping[str, str]
    chosen: Sequence[str]
    can_be_3d: bool


def section() -> Node:
    canvas = [
        plot("projection", text("Scatter plot of the rows")),
        pane("legend", className="legend floating"),
        action("unzoom", text("Reset zoom"), "pill"),
        pane("tables"),
    ]
    return html.Section(
        [
            pane("toolbar", className="toolbar"),
            html.Div(canvas, className="canvas"),
            _player(),
            pane("report", className="report", tabIndex=0),
        ],
        className="view explore",
    )


def _player() -> Node:
    return pane(
        "player",
        [
            action("play", text("Play or pause the run")),
            field("range", None, **attributes(aria_label=text("Step of the run"))),
            html.Span(className="step", **attributes(data_end=text("Final picture"))),
            action("slow", text("Slow"), "pill"),
        ],
    )


def toolbar(shows: Sequence[str], show: str, tools: Sequence[Node]) -> Node:
    changes_axes = {option: AXES if "raw" in (option, show) else () for option in shows}
    return [segmented(SHOW, show, shows, changes_axes), html.Div(list(tools), className="tools")]


def plot_tools(view: View, table: Table, colour: str | None, axes: AxisChoice, has_edges: bool) -> list[Node]:
    tools = [colour_choice(table, colour)]
    if len(axes.options) > 1:
        pairs = zip(AXES, axes.chosen, strict=False)
        tools += [
            labelled(key, select(key, axes.options, value, text("{axis} axis", axis=key)), "inline axis")
            for key, value in pairs
        ]
    if axes.can_be_3d:
        too_few = view.method.axes == "map" or view.options.get("components") in ("1", "2")
        clears = {
            "2": (*AXES, "components") if view.method.axes == "map" else ("z",),
            "3": ("components",) if too_few else (),
        }
        tools.append(segmented(DIMS, str(max(2, len(axes.chosen))), DIMS.options, clears))
    switches = [
        parameter_control(each, None, view.look[each.name]) for each in (STRETCH, *([EDGES] * has_edges))
    ]
    return [*tools, menu("display", text("Display"), switches)]


def colour_choice(table: Table, colour: str | None) -> Node:
    described_first = sorted(table.roles, key=lambda name: table.roles[name] == "feature")
    options = {"": text("None"), **{name: name for name in described_first}}
    return labelled(text("Colour"), select("color", options, colour or "", text("Colour"), clears=["focus"]))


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
        _entry(group, focus if colouring.faded is not None else None)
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
        face, "focus", None if pressed else group.name, className=look, aria_pressed=pressed, title=group.name
    )


def report(summary: Message | None, notes: Iterable[Message | str]) -> Node:
    items = [html.Li(note) for note in notes]
    return [html.P(summary, className="summary") if summary else None, html.Ul(items, className="notes")]


def hover_card(table: Table, row: int, first: Iterable[str]) -> Node:
    """`first` names the columns that must be among those shown."""
    frame, roles = table.frame, table.roles
    name = str(frame.index[row]) if table.named_rows else text("Row {number:,}", number=row + 1)
    features = [column for column, role in roles.items() if role == "feature"]
    described = [column for column, role in roles.items() if role != "feature"]
    rest = described if table.image_shape else [*described[:4], *features, *described[4:]]
    columns = list(dict.fromkeys([*first, *rest]))
    shown = columns[:MOST_VALUES_ON_CARD]
    values = [part for each in shown for part in (html.Dt(each), html.Dd(cell_text(frame[each].iloc[row])))]
    parts = [html.H3(name), html.Dl(values)]
    if table.image_shape:
        pixels = frame[features].iloc[row].to_numpy()
        parts.insert(
            1, html.Img(src=row_image(pixels, table.image_shape, (0, 0, 0)), alt=name, className="pixels")
        )
    if len(columns) > len(shown):
        parts.append(
            html.Small(
                plural("and {count:,} more column", "and {count:,} more columns", len(columns) - len(shown))
            )
        )
    return parts


def working(progress: Progress | None) -> Node:
    if progress is None:
        return text("Waiting for a free worker…")
    if not progress.total:
        return text("{stage}…", stage=progress.stage)
    bar = html.Progress(value=str(progress.done), max=progress.total, **attributes(aria_hidden=True))
    return [text("{stage}…", stage=progress.stage), bar]


def refusal(error: InputError, view: View) -> Node:
    """The message, and one click that leads back to a picture."""
    if error.setting in view.link:
        way_out = button(text("Reset it"), error.setting, None, className="pill")
    else:
        way_out = html.A(text("Start again"), href="?", className="pill") if view.link else None
    return [html.Span(error.message), way_out]
