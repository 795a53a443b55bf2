"""From a source and its reading options to a table."""

from collections.abc import Container
from dataclasses import replace
from functools import partial

import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.notes import noted
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.annotations import join_annotations, read_matching
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.inference.join_keys import Keys
from eigenlens.data.inference.kinds import with_kind
from eigenlens.data.inference.layout import Grid
from eigenlens.data.inference.roles import guess_roles
from eigenlens.data.inference.shaping import GridShaper, Shaped
from eigenlens.data.limits import check_shape
from eigenlens.data.options import ANNOTATIONS_READING, KIND, TABLE_READING
from eigenlens.data.preprocessing.saved_choices import SavedTable
from eigenlens.data.readers.archive import is_saved, saved_table
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.delimited import open_delimited
from eigenlens.data.readers.file_types import open_source, read_npy, read_parquet
from eigenlens.data.readers.frames import AS_IT_IS, shape_frame
from eigenlens.data.readers.workbooks import open_workbook


def load_table(reading: Reading) -> Table:
    table, kind = _load(reading), reading.options.get(KIND.name)
    if kind is None and _is_ready_made(reading.source):
        return table
    if isinstance(table, SavedTable):
        table = table if kind == table.kind else replace(table, choices=())
    return with_kind(replace(table, reading=Settings(table.reading, kind=kind)) if kind else table, kind)


def _is_ready_made(source: Source) -> bool:
    return isinstance(source.data, Table) or source.kind == "builtin" or is_saved(source)


def _load(reading: Reading) -> Table:
    source, own = reading.source, {each.name for each in TABLE_READING}
    options = Settings({name: value for name, value in reading.options.items() if name in own})
    transposed = bool(options.get("transpose"))
    builtin = _ready_made(source, options)
    if builtin and not transposed and not reading.annotations:
        refuse_unused(options, builtin.reading, source.name)
        return replace(builtin, reading=Settings(builtin.reading, transpose=False))

    shaped = _read(source, options)
    refuse_unused(options, shaped.used, source.name)
    frame, joined, notes, used = shaped.frame, list[str](), shaped.notes, dict(shaped.used)
    if reading.annotations:
        read = partial(_read_annotations, reading, str(shaped.used.get("sheet")))
        extra = read_matching(shaped, read, reading.annotations.name)
        used |= {
            each.name: extra.used[name] for name, each in ANNOTATIONS_READING.items() if name in extra.used
        }
        frame, joined, more = join_annotations(shaped, extra, reading.annotations.name)
        notes = [*notes, *(noted(note, "annotations") for note in more)]
    # No option applies to a bare array, and no guess either.
    is_array = builtin is not None or not shaped.used
    pa.default_memory_pool().release_unused()
    return Table(
        frame=frame,
        named_rows=shaped.named_rows,
        roles=guess_roles(frame, joined, bare=is_array, transposed=transposed),
        reading=Settings(used, transpose=transposed),
        sheets=shaped.sheets,
        notes=tuple(notes),
        scale=builtin.scale if builtin else "standard",
        kind=builtin.kind if builtin and not transposed else "measurements",
        wavelengths=builtin.wavelengths if builtin and not transposed else {},
        titles=builtin.titles if builtin else {},
    )


def refuse_unused(options: Settings, used: Container[str], name: str) -> None:
    for option in TABLE_READING:
        if option.name in options and option.name not in used and option.name != "transpose":
            problem = message("The option “{label}” does not apply to “{name}”.")
            raise InputError(problem.given(label=option.label, name=name), option.name)


def _ready_made(source: Source, options: Settings) -> Table | None:
    if isinstance(source.data, Table):
        return source.data
    return BUILTINS[source.name].load(options) if source.kind == "builtin" else saved_table(source)


def _read_annotations(reading: Reading, main_sheet: str | None, keys: Keys | None) -> Shaped:
    source, given = reading.annotations, reading.options
    assert source is not None
    options = Settings(
        {name: given[each.name] for name, each in ANNOTATIONS_READING.items() if each.name in given}
    )
    taken = main_sheet if source.digest == reading.source.digest else None
    try:
        shaped = _read(source, Settings(options, totals=False), keys, taken)
        refuse_unused(options, shaped.used, source.name)
    except InputError as error:
        option = ANNOTATIONS_READING.get(error.setting or "")
        problem = message("In the annotations: {problem}", problem=error.message)
        raise InputError(problem, option.name if option else "annotations") from error
    return shaped


def _read(source: Source, options: Settings, keys: Keys | None = None, taken: str | None = None) -> Shaped:
    if table := _ready_made(source, options):
        features = [name for name, role in table.roles.items() if role == "feature"]
        frame = table.frame[features] if options.get("transpose") else table.frame
        shaped = shape_frame(frame, Settings(options, **AS_IT_IS))
        return replace(shaped, used=dict(table.reading))
    if source.kind == "memory":
        return shape_frame(source.data, options)
    with open_source(source) as (file, kind):
        if kind == "npy":
            return shape_frame(read_npy(source), options)
        if kind == "parquet":
            return shape_frame(read_parquet(file, source.name), options)
        if kind == "workbook":
            return _read_grid(open_workbook(file, source.name, options, keys, taken), options, keys)
        with open_delimited(file, source.name, options, limited=True, keys=keys) as grid:
            return _read_grid(grid, options, keys)


def _read_grid(grid: Grid, options: Settings, keys: Keys | None) -> Shaped:
    check_shape(grid.most_rows, grid.layout.width)
    return GridShaper(grid, options, keys).shape(
        Cells.stacked(grid.blocks, grid.most_rows, grid.layout.width)
    )
