"""The table under the plot. It lists the rows that stand out there."""

import math
from collections.abc import Collection
from dataclasses import dataclass

from dash import html

from eigenlens.core.messages import message, text
from eigenlens.core.parameters import Switch
from eigenlens.core.table import Integers, Table
from eigenlens.data.column_types import type_of
from eigenlens.data.inference.prose import prose_columns
from eigenlens.figures.labels import text_width
from eigenlens.layouts.components import row_grid
from eigenlens.layouts.components.controls import Node, attributes, button, icon_button
from eigenlens.layouts.components.row_grid import COLUMNS_ON_A_PAGE, Columns
from eigenlens.server.url_state import UrlState

OPEN_TABLE = Switch(
    name="rows.open", label=message("Table of rows"), help=message("The rows that stand out in the plot.")
)
PROSE_PIXELS, WIDEST_COLUMN = 360, 240


@dataclass(frozen=True, eq=False)
class Listing:
    title: str
    table: Table
    """With the derived columns and the plot's axes."""
    rows: Integers
    columns: Columns
    worked_out: Collection[str]
    """The columns that were not read."""


def toggle(is_open: bool) -> Node:
    said = str(OPEN_TABLE.label)
    return button(
        None,
        OPEN_TABLE.name,
        OPEN_TABLE.format(not is_open),
        className="icon table-toggle",
        aria_label=said,
        aria_pressed=is_open,
        title=said,
    )


def linked_table(state: UrlState, listing: Listing, link: str, point: int | None) -> list[Node]:
    table, columns, query = listing.table, listing.columns, state.scoped("rows").get("find", "")
    wide = query or len(table.roles) > COLUMNS_ON_A_PAGE
    bar = [
        html.H3(listing.title, title=listing.title),
        row_grid.column_finder("rows", query, text("Find columns"), "finder") if wide else None,
        row_grid.pager(columns),
        icon_button("close", text("Close the table"), OPEN_TABLE.name, "false"),
    ]
    kinds = {name: type_of(table, name) for name in columns.shown}
    definitions, prose = row_grid.column_definitions(table, columns, kinds), prose_columns(table)
    for definition, name in zip(definitions, ("", *columns.shown), strict=False):
        # Each row ends in its number.
        definition["cellClassRules"] = {"open": f"isRow(params.data, {0 if point is None else point + 1})"}
        if not name:
            continue
        width = PROSE_PIXELS if name in prose else _width(table, name)
        definition |= {"initialFlex": 1, "minWidth": width, "headerTooltip": table.title(name)}
        definition["headerName"] = table.short_title(name)
        if name in prose:
            definition["tooltipField"] = definition["field"]
        if kinds[name] == "number":
            definition["valueFormatter"] = {"function": f"spell(params.value, {_decimals(listing, name)})"}
            definition["headerClass"] = "ag-right-aligned-header"
    listeners = row_grid.sort_listener(columns) | {
        event: ["openRow(params)"] for event in ("cellClicked", "cellKeyDown")
    }
    grid = row_grid.infinite_grid(
        "rows",
        link,
        len(listing.rows),
        definitions,
        listeners,
        headerHeight=28,
        enableCellTextSelection=True,
        tabToNextCell={"function": "false"},
        tabToNextHeader={"function": "false"},
    )
    region = attributes(aria_label=OPEN_TABLE.label)
    return [html.Div(bar, className="bar"), html.Div(grid, className="cells", role="region", **region)]


def _decimals(listing: Listing, name: str) -> str:
    """What was read keeps its digits, and what was worked out gets four."""
    largest = listing.table.column(name).abs().max() if name in listing.worked_out else 0
    return str(max(0, 3 - math.floor(math.log10(largest)))) if 1e-6 < largest < 1e15 else "null"


def _width(table: Table, name: str) -> int:
    """For its title, and for its longest group of the first few."""
    kind = table.dtypes[name]
    groups = [table.title(name, str(each)) for each in kind.categories[:100]] if kind == "category" else []
    widest = 1.1 * max(text_width(each[:50]) for each in (table.short_title(name) + "   ", *groups))
    return round(min(WIDEST_COLUMN, max(150 if kind.kind == "M" else 88, widest + 22)))
