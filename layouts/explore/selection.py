"""The selected rows: what they are, what sets them apart, and what can be done with them."""

from collections.abc import Mapping

from dash import html

from eigenlens.analysis.display_options import BY_GROUPS, LEFT_OUT, SELECTED
from eigenlens.analysis.groups.markers import Contrast
from eigenlens.core.messages import plural, text
from eigenlens.core.result import Plan
from eigenlens.core.table import Integers, Table
from eigenlens.data.limits import FEWEST_ROWS
from eigenlens.figures.colours import colour_by, css
from eigenlens.layouts.components.controls import Node, button, command, text_field
from eigenlens.layouts.components.frames import heading
from eigenlens.layouts.components.legend import entry_face
from eigenlens.layouts.components.parameter_controls import parameter_control
from eigenlens.layouts.components.refusal import bring_back
from eigenlens.layouts.explore import markers
from eigenlens.layouts.explore.point import first_rows, panel
from eigenlens.server.url_state import UrlState

MOST_IN_MAKE_UP = 4


def selected(state: UrlState, table: Table, plan: Plan, rows: Integers, contrast: Contrast | None) -> Node:
    """`rows` are those of the selection that the picture holds."""
    title = str(plural("{count:,} row selected", "{count:,} rows selected", len(rows)))
    parts: list[Node] = [
        html.P(text("The selected rows are all left out of this picture."), className="help")
    ]
    if len(rows):
        described = dict.fromkeys((state.display.color, plan.label))
        parts = [
            _actions(state, len(rows), len(plan.rows)),
            *(
                _make_up(table, name, rows, state.display.palette)
                for name in described
                if name and name in table.roles
            ),
            markers.contrast(state, table, contrast) if len(rows) < len(plan.rows) else None,
            first_rows(table, plan, rows, "selected"),
        ]
    return panel("selection", title, [SELECTED.name], text("Clear the selection"), parts)


def left_out(count: int, shown: bool | None) -> html.Section | None:
    """`shown` is None where they cannot be."""
    if not count:
        return None
    show = None if shown is None else parameter_control(LEFT_OUT, None, shown)
    said = plural("{count:,} row is left out.", "{count:,} rows are left out.", count)
    return html.Section([html.Span(str(said)), bring_back(), show], className="left-out")


def groups(state: UrlState, named: Mapping[str, Integers]) -> html.Section | None:
    if not named:
        return None
    lines = []
    for name, rows in named.items():
        pick, drop = text("Select {name}", name=name), text("Remove {name}", name=name)
        face = [html.Span(name), html.Small(f"{len(rows):,}")]
        lines += [
            command(face, "select_group", name, "entry", title=pick, aria_label=pick),
            command(None, "remove_group", name, "icon close", title=drop, aria_label=drop),
        ]
    colour = button(text("Colour by these"), "color", BY_GROUPS, clears=["focus"], className="link")
    head = heading(text("Named groups"), None if state.display.color == BY_GROUPS else colour)
    return html.Section([head, html.Div(lines, className="named")])


def _actions(state: UrlState, count: int, total: int) -> html.Div:
    name = text_field("group-name", text("Group name"), text("Group name"))
    save = html.Button(text("Save as group"), id="save-group", type="button", className="pill")
    return html.Div(
        [
            command(text("Project alone"), "project_alone") if FEWEST_ROWS <= count < total else None,
            command(text("Leave out"), "leave_out") if total - count >= FEWEST_ROWS else None,
            html.A(text("Download"), href=f"api/export/selection.csv{state.href()}", className="pill"),
            html.Div([name, save], className="naming"),
        ],
        className="doings",
    )


def _make_up(table: Table, label: str, rows: Integers, palette: str) -> Node:
    colouring = colour_by(table, label, rows, palette=palette)
    if colouring.ends:
        return html.H3(
            text(
                "{label}: from {low} to {high}",
                label=colouring.title,
                low=colouring.ends[0],
                high=colouring.ends[1],
            )
        )
    present = sorted(colouring.present, key=lambda group: -group.count)
    bar = [html.Span(style={"background": css(each.colour), "flex": each.count}) for each in present]
    lines: list[Node] = [
        html.Div(entry_face(each, f"{each.count:,} · {each.count / len(rows):.0%}"), className="entry")
        for each in present[:MOST_IN_MAKE_UP]
    ]
    if (others := len(present) - MOST_IN_MAKE_UP) > 0:
        lines.append(
            html.P(str(plural("and {count} more group", "and {count} more groups", others)), className="help")
        )
    return html.Div(
        [html.H3(colouring.title), html.Div(bar, className="shares"), *lines], className="make-up"
    )
