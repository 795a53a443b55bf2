"""Giving columns a type, and putting their answers in order."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlens.analysis.display_options import AXES
from eigenlens.analysis.overview import answers_in
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.data.column_search import found_in
from eigenlens.callbacks.data.columns import OUT_OF_DATE, format_settings, role_settings, table_on_show
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.column_types import TYPE_NAMES, ColumnType
from eigenlens.data.options import TYPES
from eigenlens.layouts.data.column_types import GUESSED, ORDERED, scales_of
from eigenlens.server.url_state import OF_THE_METHOD, Changes


def set_type(context: RequestContext, detail: tuple[str | None, str]) -> Changes:
    """Of the named column, or else of all that the search finds. Ordered columns share one scale."""
    (name, chosen), table = detail, table_on_show(context)
    names = found_in(context.state, table) if name is None else [name]
    if chosen not in (*TYPE_NAMES, ORDERED, GUESSED) or not {*names} <= {*table.roles, *table.ignored}:
        raise InputError(OUT_OF_DATE)
    given: ColumnType | None = None if chosen == GUESSED else chosen
    if chosen == ORDERED:
        reading = context.reading()
        others = tuple(each for each in reading.options.get(TYPES.name, ()) if each[0] not in names)
        as_read = replace(reading, options=Settings(reading.options, types=others))
        given = context.workspace.result(Task(answers_in, (as_read, tuple(names))))
    return _changes(context, table, dict.fromkeys(names, given)) | _roles_after(context, table, names, chosen)


def move_answer(context: RequestContext, detail: tuple[str, str | None]) -> Changes:
    """One place up the scale that the named column shares. With no answer, the scale is reversed."""
    (name, answer), table = detail, table_on_show(context)
    scales = scales_of(table)
    scale = next((scale for scale, names in scales.items() if name in names), None)
    if scale is None or answer not in (None, *scale[1:]):
        raise InputError(OUT_OF_DATE)
    order = list(reversed(scale) if answer is None else scale)
    if answer is not None:
        order.insert(scale.index(answer) - 1, order.pop(scale.index(answer)))
    return _changes(context, table, dict.fromkeys(scales[scale], tuple(order)))


def _changes(
    context: RequestContext, table: Table, given: Mapping[str, ColumnType | None]
) -> dict[str, str | None]:
    types = dict(context.reading().options.get(TYPES.name, ())) | dict(given)
    spelled = TYPES.format({name: each for name, each in types.items() if each})
    # The types may change the kind, and a method that nobody chose then follows it.
    unchosen = context.state.method.name == KINDS[table.kind].start["method"] != "pca"
    return {TYPES.name: spelled or None} | dict.fromkeys(
        [*AXES, *(("method", *OF_THE_METHOD) if unchosen else ())]
    )


def _roles_after(
    context: RequestContext, table: Table, names: Sequence[str], chosen: str
) -> dict[str, str | None]:
    """The columns take the role that goes with their new type."""
    state, named = context.state, set(names)
    settings = role_settings(state, table)[0]
    for key in settings.keys() - {"label"}:
        joining = names if key == "features" and chosen in ("number", ORDERED) else []
        settings[key] = [*(name for name in settings[key] if name not in named), *joining]
    settings = {key: each for key, each in settings.items() if each or key in ("features", "label")}
    gone = named if chosen in ("text", "ignore") else set()
    stale = [key for key in ("label", "color", "shape") if state.values.get(key) in gone]
    stale += ["data.sort"] if state.values.get("data.sort", "").partition(":")[2] in named else []
    stale += ["data.page"] if chosen == "ignore" else []
    return format_settings(settings) | dict.fromkeys([*stale, "focus"])
