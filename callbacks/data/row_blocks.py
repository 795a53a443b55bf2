"""The rows in sight in a grid, and which columns the Data view's table shows, in what order."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, TypedDict
from urllib.parse import urlencode

import numpy as np
from dash import MATCH, Dash, Input, Output, State
from dash.exceptions import PreventUpdate

from eigenlens.analysis.compute import read_table
from eigenlens.analysis.overview import in_order, order_rows
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.data.column_search import found_in
from eigenlens.callbacks.explore.linked_table import listing_in
from eigenlens.callbacks.http import request_context
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.parameters import Number
from eigenlens.core.recipe import Reading
from eigenlens.core.table import Integers, Table
from eigenlens.layouts.components.row_grid import Columns
from eigenlens.server.url_state import UrlState
from eigenlens.server.workspace import Workspace

MOST_ROWS_SENT = 500
LONGEST_CELL = 300
PAGE = Number(
    name="data.page",
    label=message("Page of columns"),
    help=message("A wide table is shown a page of columns at a time."),
    minimum=1,
    integer=True,
    slider=(1, 10),
)


class SortKey(TypedDict):
    colId: str
    sort: Literal["asc", "desc"]


class RowsRequest(TypedDict):
    startRow: int
    endRow: int
    sortModel: list[SortKey]


def register(app: Dash, workspace: Workspace) -> None:
    grid = {"grid": MATCH, "link": MATCH}

    @app.callback(
        Output(grid, "getRowsResponse"),
        Input(grid, "getRowsRequest"),
        State(grid, "id"),
        prevent_initial_call=True,
    )
    def send_rows(asked: RowsRequest | None, id: dict[str, str]) -> dict[str, object]:
        if asked is None:
            raise PreventUpdate
        start = max(0, asked["startRow"])
        block = slice(start, min(asked["endRow"], start + MOST_ROWS_SENT))
        with request_context(workspace, {"search": id["link"]}) as context:
            reading = context.reading()
            workspace.result(Task(read_table, reading))
            table = workspace.table(reading)
            if id["grid"] == "columns":
                found = found_in(context.state, table)
                lines = [{"name": name, "title": table.title(name)} for name in found[block]]
                return {"rowData": lines, "rowCount": len(found)}
            if id["grid"] == "rows":
                listing = listing_in(context)
                shown, rows, columns = listing.table, listing.rows, listing.columns
            else:
                shown, rows, columns = table, np.arange(len(table.frame)), columns_of(context.state, table)
            for key in asked["sortModel"]:
                name, rising = key["colId"].removeprefix(":"), key["sort"] == "asc"
                if name in shown.roles and name not in table.roles:  # no worker has a derived column
                    rows = rows[in_order(shown.column(name).iloc[rows], rising)]
                else:
                    order = workspace.result(Task(order_rows, (reading, name, rising)))
                    rows = order[np.isin(order, rows, kind="table")]
            return {"rowData": _cells(shown, rows[block], columns.shown), "rowCount": len(rows)}


def columns_of(state: UrlState, table: Table) -> Columns:
    own = state.scoped("data")
    found = found_in(state, table)
    direction, _, name = own.get("sort", "").partition(":")
    if "sort" in own and (direction not in ("up", "down") or (name and name not in table.roles)):
        raise InputError(
            message("The table cannot be sorted by “{name}”.", name=own["sort"][:60]), "data.sort"
        )
    page = int(PAGE.parse(own.get("page", 1)))
    columns = Columns(found, page, (name, direction == "up") if direction else None)
    if page > columns.pages:
        problem = message(
            "There is no page {page:,} of columns: the last is {last:,}.", page=page, last=columns.pages
        )
        raise InputError(problem, PAGE.name)
    return columns


def sorting_tasks(reading: Reading, columns: Columns) -> list[Task]:
    return [Task(order_rows, (reading, *columns.sort))] if columns.sort else []


def link_of_rows(state: UrlState, reading: Reading, *own: str) -> str:
    """The part of the link that decides a grid's rows, so that it keeps them while the rest changes."""
    keys = {
        "dataset",
        "lang",
        "data.find",
        *own,
        *reading.options,
        *(["annotations"] if reading.annotations else []),
    }
    return urlencode({key: value for key, value in state.link.items() if key in keys})


def _cells(table: Table, positions: Integers, names: Sequence[str]) -> list[tuple[object, ...]]:
    """Each row's name, its cells, and its number."""
    frame = table.cells(names, positions)
    columns = [frame.index.map(str).tolist() if table.named_rows else (positions + 1).tolist()]
    for name in names:
        cells = frame[name]
        if table.titles and cells.dtype == "category":
            cells = cells.map(partial(table.title, name), na_action="ignore")
        formatted = cells if cells.dtype.kind == "f" else cells.astype("str").str.slice(0, LONGEST_CELL)
        columns.append(formatted.tolist())  # a gap is NaN, which travels as null
    return list(zip(*columns, (positions + 1).tolist(), strict=True))
