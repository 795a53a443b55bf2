"""The cells of the Data view's table: which columns, in what order, and the rows in sight."""

from collections.abc import Sequence
from functools import partial
from typing import Any
from urllib.parse import urlencode

import numpy as np
from dash import Dash
from flask import Flask, Response, request

from eigenlens.analysis.compute import read_table
from eigenlens.analysis.overview import order_rows
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.data.columns import find_columns, reading_of
from eigenlens.callbacks.http import json_response, request_context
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


def register(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.post("/api/rows")
    def rows() -> Response:
        """A stretch of the rows that the link's page of columns has, each after its name or number."""
        asked = request.get_json()
        with request_context(workspace, asked) as context:
            reading = reading_of(context)
            workspace.result(Task(read_table, reading))
            table = workspace.table(reading)
            columns, start = columns_of(context.state, table), max(0, int(asked["start"]))
            positions = np.arange(start, min(int(asked["stop"]), start + MOST_ROWS_SENT, len(table.frame)))
            for task in sorting_tasks(reading, columns):
                positions = workspace.result(task)[positions]
            return json_response({"rows": _cells(table, positions, columns.shown)})


def columns_of(state: UrlState, table: Table) -> Columns:
    own = state.scoped("data")
    found = find_columns(list(table.roles), own.get("find", ""), table)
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


def link_of_rows(state: UrlState, reading: Reading) -> str:
    """The part of the link that decides the cells, so that the grid keeps them while the rest changes."""
    keys = {"dataset", *reading.options, *(["annotations"] if reading.annotations else [])}
    return urlencode(
        {key: value for key, value in state.link.items() if key in keys or key.startswith("data.")}
    )


def _cells(table: Table, positions: Integers, names: Sequence[str]) -> list[tuple[Any, ...]]:
    frame = table.frame
    columns = [frame.index[positions].map(str).tolist() if table.named_rows else (positions + 1).tolist()]
    for name in names:
        cells = frame[name].iloc[positions]
        if table.titles and cells.dtype == "category":
            cells = cells.map(partial(table.title, name), na_action="ignore")
        formatted = cells if cells.dtype.kind == "f" else cells.astype("str").str.slice(0, LONGEST_CELL)
        columns.append(formatted.tolist())  # a gap is NaN, which travels as null
    return list(zip(*columns, strict=True))
