"""The Data view."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

import numpy as np
from dash import Dash
from flask import Flask, Response, request

from eigenlens.callbacks import data_columns
from eigenlens.callbacks.data_columns import find_columns, reading_of, role_settings, spell_settings
from eigenlens.callbacks.requests import json_response, visiting
from eigenlens.callbacks.visit import Command, Scene, Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.parameters import Number
from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Table
from eigenlens.datasets.options import PREPARATION, READING
from eigenlens.datasets.selection import roles_of
from eigenlens.jobs.compute import read_table
from eigenlens.jobs.job import Job, Task
from eigenlens.jobs.overview import Glimpse, glimpse, order_rows, plan_preparation, summarise
from eigenlens.layouts import data, data_table, explore, sidebar
from eigenlens.layouts.controls import Node
from eigenlens.layouts.data_table import Columns
from eigenlens.layouts.link import View

COMMANDS: dict[str, Command] = {"roles": data_columns.set_roles, "features": data_columns.pick_features}
MOST_ROWS_SENT = 500
SECONDS_TO_SORT = 60
PAGE = Number(
    name="data.page",
    label=message("Page of columns"),
    help=message("A wide table is shown a page of columns at a time."),
    minimum=1,
    integer=True,
    slider=(1, 10),
)


def show_data(visit: Visit, scene: Scene) -> None:
    """Whatever fails, as much is drawn as is known: this is where the user mends it."""
    view = visit.view
    scene.shape["mended"] = ""
    try:
        reading = reading_of(visit)
        read, seen = visit.run(Task(read_table, reading), Task(glimpse, replace(reading, annotations=None)))
        file = seen.result or Glimpse()
        if seen.finished:
            scene.panes["data-reading"] = data.guesses(view, dict.fromkeys(file.options), file.sheets)
        if read.result:
            _show_table(visit, scene, reading)
        elif read.error and seen.finished:
            _show_unread(visit, scene, reading, file, read.error)
        else:
            scene.saying = explore.working(read.progress)
    except InputError:
        # A mangled link must not leave another table on show.
        scene.panes = {
            "data-reading": data.guesses(view, {}, ()),
            **dict.fromkeys(("data-table", "data-picker", "data-report", "data-search")),
            "data-steps": data.steps(view, None, {}, None),
            "data-annotations": data.annotations(view, None, None),
            **scene.panes,
        }
        raise


def _show_unread(visit: Visit, scene: Scene, reading: Reading, file: Glimpse, error: InputError) -> None:
    """The table without the annotations that failed to join it, or else the file's first lines."""
    alone = replace(reading, annotations=None)
    [read] = visit.run(Task(read_table, alone))
    if read.error:
        scene.panes["data-table"] = data_table.first_lines(reading.source.name, file.lines)
        raise error
    scene.saying = explore.working(read.progress)
    if read.finished:
        _show_table(visit, scene, alone, joined=False)
    if scene.status == "ready":
        scene.plan = None
        raise error


def _show_table(visit: Visit, scene: Scene, reading: Reading, *, joined: bool = True) -> None:
    """Unless `joined`, the link names annotations that `reading` leaves out."""
    view = visit.view
    table = scene.table = visit.workspace.table(reading)
    scene.panes["data-reading"] = data.guesses(view, table.reading, table.sheets)
    chosen, stale = role_settings(view, table)
    columns = _columns(view, table)
    summaries, prepared, *sorting = jobs = visit.run(
        Task(summarise, (reading, columns.shown)),
        Task(plan_preparation, (reading, _preparation(view, table, chosen))),
        *_sorting(reading, columns),
    )
    if waiting := next((job for job in jobs if not job.finished), None):
        scene.saying = explore.working(waiting.progress)
        if not prepared.finished:
            scene.panes["data-steps"] = data.steps(view, None, {}, None)
        return

    scene.plan, notes = prepared.result or (None, ())
    notes = [*table.notes, *notes]
    failure = next((job.error for job in (summaries, *sorting, prepared) if job.error), None)
    # A reading that leads nowhere is likely to be taken back, so it costs the user no roles.
    if stale and joined and not failure:
        notes.insert(0, _drop_stale_names(visit, scene, chosen, stale))
    roles, second = roles_of(table, chosen), visit.sources()[1]
    if table.roles and not columns.found:
        cells = data_table.nothing_found()
    elif summaries.error:
        cells = None
    else:
        link = _link_of_rows(view, reading)
        cells = data_table.grid(table, columns, roles, scene.plan, summaries.result, link)
    size = sidebar.size_line(table, scene.plan) if scene.plan else None
    scene.panes |= {
        "data-search": data_table.search(view, columns, roles),
        "data-picker": data_table.picker(table, columns, roles, scene.plan),
        "data-table": cells,
        "data-report": [data_table.pager(columns), data.report(size, table, notes)],
        "data-steps": data.steps(view, scene.plan, roles, failure.setting if failure else None),
        "data-annotations": data.annotations(
            view, second.name if second else None, table if joined else None
        ),
    }
    if failure and joined:
        raise failure
    scene.status, scene.saying = "ready", text("Ready")


def _drop_stale_names(visit: Visit, scene: Scene, chosen: Mapping[str, Any], stale: Sequence[str]) -> Message:
    """Reading a table another way may rename its columns. The browser takes the mended link for its own."""
    shorten = visit.workspace.lists.shorten
    kept = {key: value and shorten(value) for key, value in spell_settings(chosen).items()}
    scene.shape["mended"] = visit.view.href(**kept)
    return message(
        "Forgot the roles of columns that this table does not have: {names}.", names=listing(stale)
    )


def _preparation(view: View, table: Table, chosen: Mapping[str, Any]) -> Settings:
    """As `pose` spells it, so that a projection finds the prepared data waiting."""
    steps = {
        each.name: each.parse(view.options[each.name]) for each in data.STEPS if each.name in view.options
    }
    defaults = {each.name: each.default for each in PREPARATION}
    changed = {name: value for name, value in (steps | dict(chosen)).items() if value != defaults[name]}
    return Settings({"scale": view.method.scale or table.scale, **changed})


def _columns(view: View, table: Table) -> Columns:
    own = view.scoped("data")
    found = find_columns(list(table.roles), own.get("find", ""))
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


def _sorting(reading: Reading, columns: Columns) -> list[Task]:
    return [Task(order_rows, (reading, *columns.sort))] if columns.sort else []


def _link_of_rows(view: View, reading: Reading) -> str:
    """The part of the link that decides the cells, so that the grid keeps them while the rest changes."""
    keys = {"dataset", *reading.options, *(["annotations"] if reading.annotations else [])}
    return urlencode(
        {key: value for key, value in view.link.items() if key in keys or key.startswith("data.")}
    )


def refused_upload(visit: Visit, error: InputError) -> Node:
    """The message, and the way to the Data view where a setting there might mend the file."""
    mendable = error.setting in {"annotations", *(each.name for each in READING)}
    try:
        mendable = mendable or visit.workspace.peek(reading_of(visit)) is not None
    except InputError:
        mendable = False
    return data.refused_upload(error.message, visit.view if mendable else None)


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.post("/api/rows")
    def rows() -> Response:
        """A stretch of the rows that the link's page of columns has, each after its name or number."""
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            reading = reading_of(visit)
            _finish(workspace, Task(read_table, reading))
            table = workspace.table(reading)
            columns, start = _columns(visit.view, table), max(0, int(asked["start"]))
            positions = np.arange(start, min(int(asked["stop"]), start + MOST_ROWS_SENT, len(table.frame)))
            for task in _sorting(reading, columns):
                positions = _finish(workspace, task).result[positions]
            return json_response({"rows": _cells(table, positions, columns.shown)})


def _finish(workspace: Workspace, task: Task) -> Job:
    """The scene has had it done, so this waits only if the server has forgotten it since."""
    job = workspace.runner.finish(task, SECONDS_TO_SORT)
    if job.result is None:
        raise job.error or InputError(message("The server is busy. Reload the page in a moment."))
    return job


def _cells(table: Table, positions: Integers, names: Sequence[str]) -> list[tuple[Any, ...]]:
    frame = table.frame
    columns = [frame.index[positions].map(str).tolist() if table.named_rows else (positions + 1).tolist()]
    for name in names:
        cells = frame[name].iloc[positions]
        spelled = cells if cells.dtype.kind == "f" else cells.astype("str").str.slice(0, 300)
        columns.append(spelled.tolist())  # a gap is NaN, which travels as null
    return list(zip(*columns, strict=True))
