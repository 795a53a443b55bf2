"""The cells of the Data view's table: which columns, in what order, and the rows in sight."""

from collections.abc import Sequence
from functools import partial
from typing import Literal, TypedDict
from urllib.parse import urlencode

import numpy as np
from dash import MATCH, Dash, Input, Output, State
from dash.exceptions import PreventUpdate

from eigenlens.analysis.compute import read_table
from eigenlens.analysis.overview import order_rows
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.data.columns import found_in
from eigenlens.callbacks.http import request_context
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.parameters import Number
from eigenlens.core.recipe import Reading
from eigenlens.core.table import Integers, Table
from eigenlens.layouts.data.data_table import Columns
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
            columns = columns_of(context.state, table)
            if id["grid"] == "columns":
                lines = [{"name": name, "title": table.title(name)} for name in columns.found[block]]
                return {"rowData": lines, "rowCount": len(columns.found)}
            positions: Integers = np.array(range(len(table.frame))[block], np.intp)
            for key in asked["sortModel"]:
                order = (reading, key["colId"].removeprefix(":"), key["sort"] == "asc")
                positions = workspace.result(Task(order_rows, order))[block]
            return {"rowData": _cells(table, positions, columns.shown), "rowCount": len(table.frame)}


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
    frame = table.cells(names, positions)
    columns = [frame.index.map(str).tolist() if table.named_rows else (positions + 1).tolist()]
    for name in names:
        cells = frame[name]
        if table.titles and cells.dtype == "category":
            cells = cells.map(partial(table.title, name), na_action="ignore")
        formatted = cells if cells.dtype.kind == "f" else cells.astype("str").str.slice(0, LONGEST_CELL)
        columns.append(formatted.tolist())  # a gap is NaN, which travels as null
    return list(zip(*columns, strict=True))
