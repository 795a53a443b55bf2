"""The Data view."""

from collections.abc import Sequence
from dataclasses import replace

from eigenlens.analysis.compute import read_table
from eigenlens.analysis.overview import Glimpse, glimpse, plan_preparation, summarise
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.data.columns import RoleSettings, format_settings, preparation, role_settings
from eigenlens.callbacks.data.row_blocks import PAGE, columns_of, link_of_rows, sorting_tasks
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.notes import Remedy
from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.options import PIVOT, READING, TABLE_READING, TYPES
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.layouts import data, explore
from eigenlens.layouts.components import row_grid, sidebar
from eigenlens.layouts.components.controls import Children, Node
from eigenlens.layouts.data import column_types, data_table


def show_data(context: RequestContext, update: Update) -> None:
    """Whatever fails, as much is drawn as is known: this is where the user mends it."""
    state = context.state
    try:
        reading = context.reading()
        read, seen = context.run(Task(read_table, reading), Task(glimpse, _alone(reading)))
        file = seen.result or Glimpse()
        if seen.finished:
            update.panes["data-reading"] = data.guesses(state, dict.fromkeys(file.options), file.sheets)
        if read.result:
            _show_table(context, update, reading)
        elif read.error and seen.finished:
            _show_unread(context, update, reading, file, read.error)
        else:
            update.message = explore.working(read.progress)
    except InputError as error:
        # A mangled link must not leave another table on show.
        update.panes = {
            "data-reading": data.guesses(state, {}, ()),
            **dict.fromkeys(("data-table", "data-picker", "data-report", "data-search")),
            "data-steps": data.steps(state, None, {}, None),
            "data-annotations": data.annotations(state, None, None, Glimpse()),
            "data-columns": column_types.panel(state, context.dataset, (), error.setting),
            **update.panes,
        }
        raise


def _alone(reading: Reading) -> Reading:
    own = {
        each.name: reading.options[each.name]
        for each in (*TABLE_READING, PIVOT)
        if each.name in reading.options
    }
    return Reading(reading.source, Settings(own))


def _show_unread(
    context: RequestContext, update: Update, reading: Reading, file: Glimpse, error: InputError
) -> None:
    """The table without the annotations that failed to join it, or else the file's first lines."""
    alone = _alone(reading)
    [read] = context.run(Task(read_table, alone))
    if read.error:
        update.panes["data-table"] = data_table.first_lines(reading.source.name, file.lines)
        raise error
    update.message = explore.working(read.progress)
    if read.finished:
        _show_table(context, update, alone, joined=False)
    if update.status == "ready":
        update.plan = None
        raise _with_other_types_kept(error, reading, context.workspace.table(alone))


def _with_other_types_kept(error: InputError, reading: Reading, table: Table) -> InputError:
    """Unlike a role, a type is never dropped unasked: it may be what keeps a column private."""
    types = reading.options.get(TYPES.name, ())
    known = tuple(each for each in types if each[0] in table.roles)
    if error.setting != TYPES.name or reading.annotations or known == types:
        return error
    remedy = Remedy(message("Forget its type"), Settings(types=known or None))
    return InputError(error.message, error.setting, (remedy,))


def _show_table(context: RequestContext, update: Update, reading: Reading, *, joined: bool = True) -> None:
    """Unless `joined`, the link names annotations that `reading` leaves out."""
    state = context.state
    table = update.table = context.workspace.table(reading)
    update.panes["data-reading"] = data.guesses(state, table.reading, table.sheets)
    chosen, stale = role_settings(state, table)
    columns = columns_of(state, table)
    asked = preparation(state, reading, table)
    second = context.reading().annotations
    seen, summaries, prepared, *sorting = jobs = context.run(
        Task(glimpse, Reading(second) if second else reading),
        Task(summarise, (reading, columns.shown)),
        Task(plan_preparation, (reading, asked)),
        *sorting_tasks(reading, columns),
    )
    if waiting := next((job for job in jobs if not job.finished), None):
        update.message = explore.working(waiting.progress)
        if not prepared.finished:
            update.panes["data-steps"] = data.steps(state, None, {}, None)
        return

    update.plan, notes = prepared.result or (None, ())
    notes = list(map(table.titled, (*table.notes, *notes)))
    failure = next((job.error for job in (summaries, *sorting, prepared) if job.error), None)
    # A reading that leads nowhere is likely to be taken back, so it costs the user no roles.
    if stale and joined and not failure:
        update.notes = [_drop_stale_names(context, update, chosen, stale)]
    roles = roles_of(table, asked)
    if table.roles and not columns.found:
        cells: Node = data_table.nothing_found()
    elif summaries.error:
        cells = None
    else:
        link = link_of_rows(state, reading, PAGE.name)
        cells = data_table.grid(table, columns, roles, update.plan, summaries.result, link)
    size = sidebar.size_line(table, update.plan) if update.plan else None
    update.panes |= {
        "data-search": data_table.search(state, columns, roles),
        "data-picker": data_table.picker(table, columns, roles, update.plan, link_of_rows(state, reading)),
        "data-table": cells,
        "data-columns": column_types.panel(replace(state, table=table), context.dataset, columns.shown, None),
        "data-report": [row_grid.pager(columns), data.report(size, table, notes)],
        "data-steps": data.steps(state, update.plan, roles, failure.setting if failure else None),
        "data-annotations": data.annotations(
            state, second.name if second else None, table if joined else None, seen.result or Glimpse()
        ),
    }
    if failure and joined:
        raise failure
    update.status, update.message = "ready", text("Ready")


def _drop_stale_names(
    context: RequestContext, update: Update, chosen: RoleSettings, stale: Sequence[str]
) -> Message:
    """Reading a table another way may rename its columns."""
    update.redirect = context.state.href(**context.workspace.shortened(format_settings(chosen)))
    return message(
        "Forgot the roles of columns that this table does not have: {names}.", names=listing(stale)
    )


def refused_upload(context: RequestContext, error: InputError) -> Children:
    """The message, and the way to the Data view where a setting there might mend the file."""
    mendable = bool(error.remedies) or error.setting in {"annotations", *(each.name for each in READING)}
    problem = error.message
    try:
        reading = context.reading()
    except InputError:
        return data.refused_upload(problem, (), None)
    # The table on show is another one, so the message must say which file it means.
    if not any(problem.mentions(each.name) for each in reading.sources):
        problem = message("In “{name}”: {note}", name=reading.source.name, note=problem)
    mendable = mendable or context.workspace.peek(reading) is not None
    return data.refused_upload(problem, error.remedies, context.state if mendable else None)
