"""The Data view."""

from collections.abc import Mapping, Sequence
from typing import Any

from eigenlens.callbacks.data_columns import reading_of, role_settings, spell_settings
from eigenlens.callbacks.data_rows import columns_of, link_of_rows, sorting_tasks
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.datasets.options import PREPARATION, READING, TABLE_READING
from eigenlens.datasets.selection import roles_of
from eigenlens.jobs.compute import read_table
from eigenlens.jobs.job import Task
from eigenlens.jobs.overview import Glimpse, glimpse, plan_preparation, summarise
from eigenlens.layouts import data, data_table, explore, sidebar
from eigenlens.layouts.controls import Node
from eigenlens.layouts.link import View


def show_data(visit: Visit, scene: Scene) -> None:
    """Whatever fails, as much is drawn as is known: this is where the user mends it."""
    view = visit.view
    scene.shape["mended"] = ""
    try:
        reading = reading_of(visit)
        read, seen = visit.run(Task(read_table, reading), Task(glimpse, _alone(reading)))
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
            "data-annotations": data.annotations(view, None, None, Glimpse()),
            **scene.panes,
        }
        raise


def _alone(reading: Reading) -> Reading:
    own = {each.name: reading.options[each.name] for each in TABLE_READING if each.name in reading.options}
    return Reading(reading.source, Settings(own))


def _show_unread(visit: Visit, scene: Scene, reading: Reading, file: Glimpse, error: InputError) -> None:
    """The table without the annotations that failed to join it, or else the file's first lines."""
    alone = _alone(reading)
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
    columns = columns_of(view, table)
    second = reading_of(visit).annotations
    seen, summaries, prepared, *sorting = jobs = visit.run(
        Task(glimpse, Reading(second) if second else reading),
        Task(summarise, (reading, columns.shown)),
        Task(plan_preparation, (reading, _preparation(view, table, chosen))),
        *sorting_tasks(reading, columns),
    )
    if waiting := next((job for job in jobs if not job.finished), None):
        scene.saying = explore.working(waiting.progress)
        if not prepared.finished:
            scene.panes["data-steps"] = data.steps(view, None, {}, None)
        return

    scene.plan, notes = prepared.result or (None, ())
    notes = list(map(table.titled, (*table.notes, *notes)))
    failure = next((job.error for job in (summaries, *sorting, prepared) if job.error), None)
    # A reading that leads nowhere is likely to be taken back, so it costs the user no roles.
    if stale and joined and not failure:
        notes.insert(0, _drop_stale_names(visit, scene, chosen, stale))
    roles = roles_of(table, chosen)
    if table.roles and not columns.found:
        cells = data_table.nothing_found()
    elif summaries.error:
        cells = None
    else:
        link = link_of_rows(view, reading)
        cells = data_table.grid(table, columns, roles, scene.plan, summaries.result, link)
    size = sidebar.size_line(table, scene.plan) if scene.plan else None
    scene.panes |= {
        "data-search": data_table.search(view, columns, roles),
        "data-picker": data_table.picker(table, columns, roles, scene.plan),
        "data-table": cells,
        "data-report": [data_table.pager(columns), data.report(size, table, notes)],
        "data-steps": data.steps(view, scene.plan, roles, failure.setting if failure else None),
        "data-annotations": data.annotations(
            view, second.name if second else None, table if joined else None, seen.result or Glimpse()
        ),
    }
    if failure and joined:
        raise failure
    scene.status, scene.saying = "ready", text("Ready")


def _drop_stale_names(visit: Visit, scene: Scene, chosen: Mapping[str, Any], stale: Sequence[str]) -> Message:
    """Reading a table another way may rename its columns. The browser takes the mended link for its own."""
    scene.shape["mended"] = visit.view.href(**visit.workspace.shortened(spell_settings(chosen)))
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


def refused_upload(visit: Visit, error: InputError) -> Node:
    """The message, and the way to the Data view where a setting there might mend the file."""
    mendable = error.setting in {"annotations", *(each.name for each in READING)}
    problem = error.message
    try:
        reading = reading_of(visit)
    except InputError:
        return data.refused_upload(problem, None)
    # The table on show is another one, so the message must say which file it means.
    if not any(f"“{each.name}”" in str(problem) for each in reading.sources):
        problem = message("In “{name}”: {note}", name=reading.source.name, note=problem)
    mendable = mendable or visit.workspace.peek(reading) is not None
    return data.refused_upload(problem, visit.view if mendable else None)
