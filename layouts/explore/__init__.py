"""What surrounds the plot: its toolbar, player and report."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from dash import dcc, html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import DERIVED, full_table, offered_columns
from eigenlens.analysis.display import Axes
from eigenlens.analysis.display_options import (
    ARROWS,
    AXES,
    BY_CLUSTERS,
    BY_GROUPS,
    CATEGORIES,
    CENTRES,
    DIMS,
    EDGES,
    ELLIPSES,
    FIND,
    NAMES,
    OPACITY,
    PALETTE,
    POINT,
    POINT_SIZE,
    SHAPE,
    SHOW,
    STRETCH,
    STRONGEST,
)
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, message, text
from eigenlens.core.notes import warnings_in
from eigenlens.core.parameters import Choice
from eigenlens.core.result import Progress
from eigenlens.core.table import Table
from eigenlens.figures.colours import Colouring
from eigenlens.figures.palettes import RAMPS, ramp_name
from eigenlens.figures.projection.category_map import mapped_features
from eigenlens.figures.projection.marks import SYMBOLS, Cloud, marker_style
from eigenlens.layouts.components.controls import Children, Node, action, attributes, box, segmented, select
from eigenlens.layouts.components.frames import labelled, menu, pane, plot
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.layouts.components.remedies import note_list
from eigenlens.server.url_state import UrlState


def section() -> html.Section:
    drags = [
        action("pan", text("Drag to pan")),
        action("lasso", text("Drag to select (or hold Shift)")),
    ]
    canvas = [
        html.Div([html.Div(drags, className="segmented drags"), pane("find")], className="pickers"),
        pane("legend", className="legend", tabIndex=0),
        pane("display"),
        plot("projection", text("Scatter plot of the rows")),
        unzoom(),
        pane("tables"),
    ]
    return html.Section(
        [
            pane("toolbar", className="toolbar"),
            html.Div(canvas, className="canvas"),
            _player(),
            pane("rows"),
            pane("report", className="report", tabIndex=0),
        ],
        className="view explore",
    )


def unzoom() -> Node:
    """It follows its plot, and shows while that is zoomed."""
    return action("unzoom", text("Reset zoom"), "pill")


def _player() -> Node:
    return pane(
        "player",
        [
            action("play", text("Play or pause the run")),
            html.Label(
                [
                    html.Span(text("Step of the run"), className="unseen"),
                    dcc.Input(type="range", min=0, step=1),
                ]
            ),
            html.Span(className="step", **attributes(data_end=text("Final picture"))),
            action("slow", text("Slow"), "pill"),
        ],
    )


def toolbar(shows: Sequence[str], show: str, tools: Sequence[Node]) -> list[Node]:
    changes_axes = {option: AXES if "raw" in (option, show) else () for option in shows}
    return [segmented(SHOW, show, shows, changes_axes), html.Div(list(tools), className="tools")]


def plot_tools(
    state: UrlState, table: Table, cloud: Cloud, axes: Axes, analysis: Analysis | None
) -> list[Node]:
    tools = [colour_choice(state, table, cloud.colouring, analysis)] if cloud.of_rows else []
    # A map that shows all its axes has none to choose.
    whole_map = state.method.axes == "map" and list(axes.options) == list(axes.chosen)
    if len(axes.options) > 1 and (state.display.raw or not whole_map):
        pairs = zip(AXES, axes.chosen, strict=False)
        tools += [
            labelled(key, select(key, axes.options, value, text("{axis} axis", axis=key)), "inline axis")
            for key, value in pairs
        ]
    if axes.can_be_3d:
        too_few = state.method.axes == "map" or state.options.get("components") in ("1", "2")
        clears = {
            "2": (*AXES, "components") if state.method.axes == "map" else ("z",),
            "3": ("components",) if too_few else (),
        }
        tools.append(segmented(DIMS, str(max(2, len(axes.chosen))), DIMS.options, clears))
    return tools


def display_menu(state: UrlState, table: Table, cloud: Cloud, analysis: Analysis | None) -> Node:
    """Only what this picture can show. A frame of a run has no `analysis` yet."""
    rows, colouring = cloud.of_rows, cloud.colouring
    planar, mapped = (
        rows and len(cloud.axes) > 1,
        analysis and mapped_features(analysis) and not state.display.raw,
    )
    planar = planar and not cloud.extras.guides
    shape, table = state.display.shape or "", full_table(analysis) if analysis else table
    groupings = [
        name
        for name, role in table.roles.items()
        if name == shape or (role != "feature" and _few_groups(table, name))
    ]
    options = {"": message("None"), **{name: message("{name}", name=table.title(name)) for name in groupings}}
    offered = [
        (CATEGORIES, mapped),
        (STRONGEST, cloud.extras.categories),
        (ARROWS, planar and not state.display.raw and table.kind not in SQUARE),
        (Choice(name=SHAPE.name, label=SHAPE.label, help=SHAPE.help, options=options), rows and groupings),
        (ELLIPSES, planar),
        (CENTRES, planar and colouring.groups and not colouring.ends),
        (NAMES, rows),
        (EDGES, analysis and analysis.result.reduction.edges is not None),
        (STRETCH, len(cloud.axes) > 1 and not cloud.extras.guides),
    ]
    used = vars(state.display) | {CENTRES.name: cloud.extras.centres, SHAPE.name: shape}
    controls = [parameter_control(each, None, used[each.name]) for each, can in offered if can]
    return menu("display", text("Display"), [*_marker_controls(state, cloud), *controls])


def _marker_controls(state: UrlState, cloud: Cloud) -> list[Node]:
    choice, palette = PALETTE, state.display.palette
    if cloud.colouring.ends:
        choice = replace(PALETTE, options={name: PALETTE.options[name] for name in RAMPS})
        palette = ramp_name(palette)
    styles = zip((POINT_SIZE, OPACITY), marker_style(cloud), strict=True) if cloud.of_rows else ()
    return [
        parameter_control(choice, None, palette),
        *(parameter_control(each, state.values.get(each.name), round(used, 2)) for each, used in styles),
    ]


def _few_groups(table: Table, name: str) -> bool:
    first = table.cells([name], slice(2000))[name]
    if first.dtype == "category":
        return 1 < len(first.cat.categories) <= len(SYMBOLS)
    return first.dtype.kind == "f" and first.nunique() <= len(SYMBOLS) and not (first.dropna() % 1).any()


def colour_choice(
    state: UrlState, table: Table, colouring: Colouring, analysis: Analysis | None = None
) -> Node:
    """The columns that describe the rows come first, then the derived ones, then features."""
    at_hand = {BY_GROUPS: state.display.groups, BY_CLUSTERS: state.display.clusters}
    named = {name: DERIVED[name].title for name, there in at_hand.items() if there}
    more = {name: str(title) for name, title in (offered_columns(analysis) if analysis else named).items()}
    colour = state.display.color or ""
    colour = colour if colour in more else colouring.column
    described = [name for name, role in table.roles.items() if role != "feature"]
    options = {"": text("None"), **{name: table.title(name) for name in described}, **more}
    options |= {name: table.title(name) for name in (*table.roles, colour) if name not in options}
    return labelled(
        text("Colour"),
        select("color", options, colour, text("Colour"), ["focus"], place=state.view),
    )


def find_box(state: UrlState) -> Node:
    words, label = state.display.find or "", str(FIND.label)
    return box(
        FIND.name, words, label, [POINT.name, "focus"], placeholder=label, className="finder", title=FIND.help
    )


def report(
    summary: Message | str | None, notes: Iterable[Message | str], advice: Children = None
) -> list[Node]:
    """Warnings come first, since few lines are in sight."""
    notes = list(notes)
    warnings = warnings_in(note for note in notes if isinstance(note, Message))
    return [
        note_list(warnings, "notes warnings") if warnings else None,
        html.P(str(summary), className="summary") if summary else None,
        html.Div(advice, className="advice") if advice else None,
        note_list(note for note in notes if note not in warnings),
    ]


def working(progress: Progress | None) -> Children:
    if progress is None:
        return text("Waiting for a free worker…")
    if not progress.total:
        return text("{stage}…", stage=progress.stage)
    bar = html.Progress(value=str(progress.done), max=progress.total, **attributes(aria_hidden=True))
    return [text("{stage}…", stage=progress.stage), bar]
