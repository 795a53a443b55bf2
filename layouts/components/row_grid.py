"""The page's grids. Those of a table's rows ask for the rows in sight, and show a page of columns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from dash import html
from dash_ag_grid import AgGrid

from eigenlens.core.messages import message, text
from eigenlens.core.table import Table
from eigenlens.figures.labels import text_width
from eigenlens.layouts.components.controls import Node, icon_button, search_box
from eigenlens.layouts.components.frames import grid_words

COLUMNS_ON_A_PAGE = 50
ROW_PIXELS = 26
HOW_TO_FIND = message(
    "Part of a name; or names, patterns such as MT-* and ranges such as A1:O5, separated by commas."
)


@dataclass(frozen=True)
class Columns:
    """Those that the search finds, and how the table shows them."""

    found: Sequence[str]
    page: int
    sort: tuple[str, bool] | None
    """The column, or "" for the rows' names; and whether it rises."""
    scope: str = "data"
    """What the link's keys for all this start with."""

    @property
    def pages(self) -> int:
        return max(1, -(-len(self.found) // COLUMNS_ON_A_PAGE))

    @property
    def first(self) -> int:
        return (self.page - 1) * COLUMNS_ON_A_PAGE

    @property
    def shown(self) -> tuple[str, ...]:
        return tuple(self.found[self.first : self.first + COLUMNS_ON_A_PAGE])


def infinite_grid(
    name: Literal["cells", "columns", "rows"],
    link: str,
    rows: int,
    columns: Sequence[object],
    listeners: Mapping[str, list[str]] | None = None,
    **options: object,
) -> AgGrid:
    """It keeps its rows, and the place that the user has scrolled to, for as long as its `link` stays."""
    return AgGrid(
        id={"grid": name, "link": link},
        rowModelType="infinite",
        columnDefs=columns,
        dashGridOptions={
            "rowHeight": ROW_PIXELS,
            "infiniteInitialRowCount": rows,
            "maxBlocksInCache": 10,
            "maxConcurrentDatasourceRequests": 1,  # Dash answers only the newest
            "blockLoadDebounceMillis": 40 if rows > 1000 else 0,
            "ensureDomOrder": True,
            "animateRows": False,
            "enableBrowserTooltips": True,
            "suppressMovableColumns": True,
            "suppressMultiSort": True,
            "localeText": grid_words(),
            **options,
        },
        eventListeners={"newColumnsLoaded": ["refreshCells(params.api)"], **(listeners or {})},
        className="data-grid",
        style={"height": "100%"},
    )


def finite_grid(
    columns: Sequence[object],
    rows: Sequence[object],
    listeners: Mapping[str, list[str]],
    spare_pixels: int = 36,
    **options: object,
) -> AgGrid:
    """It holds all its rows, and is as high as they and its headings need."""
    return AgGrid(
        columnDefs=columns,
        rowData=rows,
        dashGridOptions={
            "rowHeight": 25,
            "headerHeight": 32,
            "animateRows": False,
            "localeText": grid_words(),
            **options,
        },
        eventListeners=dict(listeners),
        className="data-grid loadings",
        style={"height": f"{spare_pixels + 25 * len(rows)}px"},
    )


def column_definitions(table: Table, columns: Columns, kinds: Mapping[str, str]) -> list[dict[str, object]]:
    """Of the rows' names, of each column on the page, and last of one that sorts from another page."""
    sorted_by, rising = columns.sort or (None, True)
    direction = "asc" if rising else "desc"

    def column(field: int, name: str, title: str, kind: str) -> dict[str, object]:
        return {
            "colId": f":{name}",
            "field": str(field),
            "headerName": title,
            "sort": direction if name == sorted_by else None,
            "cellClass": [kind] if field else [kind, "row-name"],
            "cellClassRules": {"gap": "params.value === null"},
        }

    title = str(table.frame.index.name or text("Row name")) if table.named_rows else text("Row")
    width = max(68, 28 + 8 * len(str(len(table.frame))))
    if table.named_rows:
        widest = max((text_width(str(name)[:40]) for name in table.frame.index[:100]), default=0)
        width = min(max(124, round(1.1 * widest) + 22), 164)
    # Lines that were not split at all are row names, and get the whole width.
    room = {"pinned": "left", "initialWidth": width} if columns.shown else {"flex": 1}
    definitions = [
        column(0, "", title, "text" if table.named_rows else "number") | room | {"tooltipField": "0"},
        *(column(at, name, table.title(name), kinds[name]) for at, name in enumerate(columns.shown, 1)),
    ]
    if sorted_by and sorted_by not in columns.shown:
        definitions.append({"colId": f":{sorted_by}", "sort": direction, "hide": True})
    return definitions


def sort_listener(columns: Columns) -> dict[str, list[str]]:
    return {"sortChanged": [f"writeSort(params, '{columns.scope}.sort')"]}


def column_finder(scope: str, query: str, hint: str, className: str = "") -> Node:
    label, clears = text("Find columns"), [f"{scope}.page"]
    return search_box(f"{scope}.find", query, label, hint, clears, className, title=HOW_TO_FIND)


def pager(columns: Columns) -> html.Div | None:
    if columns.pages == 1:
        return None
    place = text(
        "Columns {first:,}–{last:,} of {all:,}",
        first=columns.first + 1,
        last=columns.first + len(columns.shown),
        all=len(columns.found),
    )
    before, after = (
        icon_button(style, label, f"{columns.scope}.page", str((columns.page - 1 + step) % columns.pages + 1))
        for step, style, label in (
            (-1, "before", text("Previous columns")),
            (1, "after", text("Next columns")),
        )
    )
    return html.Div([before, html.Span(place), after], className="pager")
