"""The Data view's table and its list of features. Both are grids that ask for the rows in sight."""

import json
from collections.abc import Mapping, Sequence

from dash import html

from eigenlens.analysis.display_options import AXES
from eigenlens.analysis.overview import Summary
from eigenlens.core.messages import listing, plural, text
from eigenlens.core.result import Plan
from eigenlens.core.table import Role, Table, label_in
from eigenlens.figures.labels import text_width
from eigenlens.layouts.components.controls import (
    Children,
    Node,
    attributes,
    button,
    command,
    select,
)
from eigenlens.layouts.components.frames import labelled
from eigenlens.layouts.components.row_grid import (
    Columns,
    column_definitions,
    column_finder,
    infinite_grid,
    sort_listener,
)
from eigenlens.layouts.data.column_types import ORDERED, menu_for_all, type_names, types_of
from eigenlens.server.url_state import ROLE_KEYS, UrlState


def _unused(roles: Mapping[str, Role], plan: Plan | None) -> set[str]:
    """The features that preparation leaves out."""
    if plan is None:
        return set()
    used = set(plan.columns)
    return {name for name, role in roles.items() if role == "feature" and name not in used}


def grid(
    table: Table,
    columns: Columns,
    roles: Mapping[str, Role],
    plan: Plan | None,
    summaries: Sequence[Summary],
    link: str,
) -> html.Div:
    kinds, rows, unused = types_of(table), len(table.frame), _unused(roles, plan)
    definitions = column_definitions(table, columns, kinds)

    def add_head(definition: dict[str, object], name: str, **head: object) -> None:
        label = text("Sort by {name}", name=definition["headerName"])
        definition |= {
            "headerComponent": "ColumnHead",
            "headerComponentParams": {"name": name, "sortLabel": label, **head},
            "suppressHeaderKeyboardEvent": {"function": "leftToBrowser(params.event)"},
        }

    add_head(definitions[0], "")
    for place, (name, summary) in enumerate(zip(columns.shown, summaries, strict=True)):
        title, kind = table.title(name), kinds[name]
        too_empty = name in unused and summary.gaps > rows / 2
        head = _head(table, name, kind, summary)
        head |= _role_choice(title, kind, roles[name], too_empty, summary.gaps < rows)
        narrowest = min(210, max(128 if kind == "number" else 146, 28 + round(1.15 * text_width(title))))
        add_head(definition := definitions[place + 1], name, place=columns.first + place, **head)
        definition |= {"initialFlex": 1, "initialWidth": narrowest, "minWidth": narrowest, "maxWidth": 260}
        if kind == "number":
            definition["valueFormatter"] = {
                "function": f"spell(params.value, {json.dumps(summary.decimals)})"
            }
    cells = infinite_grid(
        "cells",
        link,
        rows,
        definitions,
        sort_listener(columns),
        headerHeight=128,
        enableCellTextSelection=True,
    )
    return html.Div(cells, role="region", **attributes(aria_label=text("The table")))


def _head(table: Table, name: str, kind: str, summary: Summary) -> dict[str, object]:
    share = summary.gaps / len(table.frame)
    if not summary.gaps:
        gaps = text("no gaps")
    elif summary.gaps < 1000:
        gaps = str(plural("{count:,} gap", "{count:,} gaps", summary.gaps))
    else:
        gaps = text("{share} gaps", share=f"{share:.0%}" if 0.01 <= share <= 0.99 else f"{share:.1%}")
    if kind not in ("number", "date"):
        ends = [str(plural("{count:,} value", "{count:,} different", summary.distinct))]
        counted = (
            f"{table.title(name, value)[:40]} ({count:,})"
            for value, count in zip(summary.commonest, summary.bars, strict=True)
        )
        spread = (
            str(listing(counted)) if kind == ORDERED else text("Commonest: {values}", values=listing(counted))
        )
    else:
        ends = list(summary.ends)
        spread = (
            text("From {least} to {greatest}", least=ends[0], greatest=ends[1]) if ends else text("Empty")
        )
    return {
        "type": kind,
        "types": [*([("date", text("Date"))] if kind == "date" else []), *type_names().items()],
        "typeLabel": text("Type of {name}", name=table.title(name)),
        "gaps": gaps,
        "hasGaps": summary.gaps > 0,
        "bars": summary.bars,
        "ends": ends,
        "spread": spread,
    }


def _role_choice(name: str, kind: str, role: Role, too_empty: bool, has_values: bool) -> dict[str, object]:
    options = (
        {"feature": text("Feature") if kind in ("number", ORDERED) else text("One-hot feature")}
        if kind != "date"
        else {}
    )
    if too_empty:
        options = {"feature": text("Too empty")} | ({"keep": text("Feature anyway")} if has_values else {})
    options |= {"label": text("Label"), "annotation": text("Annotation")}
    return {
        "role": role,
        "roles": list(options.items()),
        "roleLabel": text("Role of {name}", name=name),
        "used": not too_empty,
    }


def search(state: UrlState, columns: Columns, roles: Mapping[str, Role]) -> list[Node]:
    query = state.scoped("data").get("find", "")
    hint = text("Find: name, 950-1500") if state.kind == "spectra" else text("Find: name, MT-*, A1:O5")
    box = column_finder("data", query, hint)
    if not query:
        guess = button(
            text("As guessed"), "features", None, clears=[*ROLE_KEYS, "focus", *AXES], className="pill"
        )
        actions = [
            command(
                text("Numbers"),
                "features",
                "numbers",
                title=text("Make every column of numbers a feature, and no other"),
            ),
            command(text("None"), "features", "remove"),
            guess,
        ]
    else:
        labels = {"only": text("Only these"), "add": text("Add"), "remove": text("Remove")}
        actions = (
            [command(label, "features", verb) for verb, label in labels.items()] if columns.found else []
        )
    ticked = sum(roles[name] == "feature" for name in columns.found)
    count = text(
        "{ticked:,} of {found:,} ticked. Shift-click for a range.", ticked=ticked, found=len(columns.found)
    )
    types = menu_for_all(len(columns.found)) if query and columns.found else None
    return [box, html.Div(actions, className="tools"), types, html.P(count, className="help")]


def picker(
    table: Table, columns: Columns, roles: Mapping[str, Role], plan: Plan | None, link: str
) -> Children:
    kinds, unused = types_of(table), _unused(roles, plan)
    tags = {
        "label": text("label"),
        "unused": text("left out"),
        "one-hot": text("one-hot"),
        "text": text("text"),
        "date": text("date"),
        "category": text("category"),
        ORDERED: text("ordered"),
        "number": "",
    }
    codes = {tag: str(code) for code, tag in enumerate(tags)}

    def tag(name: str) -> str:
        if roles[name] == "feature":
            return (
                "unused"
                if name in unused
                else "one-hot"
                if kinds[name] in ("category", "text")
                else kinds[name]
            )
        return "label" if roles[name] == "label" else kinds[name]

    # A character for each column keeps 100,000 of them small.
    marks = {
        "ticks": "".join(
            "1" if roles[name] == "feature" else "-" if kinds[name] == "date" else "0"
            for name in columns.found
        ),
        "tags": "".join(codes[tag(name)] for name in columns.found),
        "words": list(tags.values()),
    }
    line = {
        "headerName": text("Features"),
        "flex": 1,
        "sortable": False,
        "cellRenderer": "FeatureLine",
        "cellRendererParams": marks,
        "suppressKeyboardEvent": {"function": "tickOnSpace(params.event)"},
    }
    count = len(columns.found)
    lines = infinite_grid("columns", link, count, [line], headerHeight=0, suppressHeaderFocus=True)
    checklist = html.Div(
        lines if count else None,
        className="checklist",
        role="group",
        style={"--lines": count},
        **attributes(aria_label=text("Features")),
    )
    label = label_in(roles) or ""
    options = {"": text("None")} | {
        name: table.title(name) for name, role in roles.items() if role != "feature"
    }
    return [
        checklist,
        labelled(text("Label"), select("label", options, label, text("Label"), clears=["color", "focus"])),
    ]


def nothing_found() -> html.Div:
    again = button(text("Show all columns"), "data.find", None, className="pill")
    return html.Div([html.P(text("No column has such a name.")), again], className="unread empty")


def first_lines(name: str, lines: Sequence[str]) -> html.Div:
    if not lines:
        return html.Div(html.P(text("“{name}” could not be read.", name=name)), className="unread empty")
    title = html.P(text("“{name}” could not be read. It starts like this:", name=name))
    return html.Div([title, html.Ol([html.Li(line) for line in lines])], className="unread", tabIndex=0)
