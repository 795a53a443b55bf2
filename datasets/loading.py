"""From a source and its reading options to a table."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.datasets.annotations import join_annotations
from eigenlens.datasets.builtin import BUILTINS
from eigenlens.datasets.cells import Cells
from eigenlens.datasets.delimited import open_delimited
from eigenlens.datasets.formats import open_source, read_npy, read_parquet
from eigenlens.datasets.frames import shape_frame
from eigenlens.datasets.layout import Grid
from eigenlens.datasets.limits import check_shape
from eigenlens.datasets.options import READING
from eigenlens.datasets.roles import guess_roles
from eigenlens.datasets.saved import saved_table
from eigenlens.datasets.shaping import GridShaper, Shaped
from eigenlens.datasets.workbooks import open_workbook


def load_table(reading: Reading) -> Table:
    source, options = reading.source, reading.options
    transposed = bool(options.get("transpose"))
    builtin = _ready_made(source, options)
    if builtin and not transposed and not reading.annotations:
        refuse_unused(options, builtin.reading, source.name)
        return replace(builtin, reading=Settings(builtin.reading, transpose=False))

    shaped, sheets = _read(source, options)
    refuse_unused(options, shaped.used, source.name)
    frame, joined, notes = shaped.frame, list[str](), shaped.notes
    if reading.annotations:
        extra = _read(reading.annotations, {"totals": False})[0]
        frame, joined, more = join_annotations(shaped, extra, reading.annotations.name)
        notes = notes + more
    # No option applies to a bare array, and no guess either.
    is_array = builtin is not None or not shaped.used
    pa.default_memory_pool().release_unused()
    return Table(
        frame=frame,
        named_rows=shaped.named_rows,
        roles=guess_roles(frame, joined, bare=is_array),
        reading=Settings(shaped.used, transpose=transposed),
        sheets=sheets,
        notes=tuple(notes),
        scale=builtin.scale if builtin else "standard",
    )


def refuse_unused(options: Mapping[str, Any], used: Mapping[str, Any], name: str) -> None:
    for option in READING:
        if option.name in options and option.name not in (*used, "transpose"):
            problem = message(
                "The option “{label}” does not apply to “{name}”.", label=option.label, name=name
            )
            raise InputError(problem, option.name)


def _ready_made(source: Source, options: Mapping[str, Any]) -> Table | None:
    return BUILTINS[source.name].load(options) if source.kind == "builtin" else saved_table(source)


def _read(source: Source, options: Mapping[str, Any]) -> tuple[Shaped, tuple[str, ...]]:
    if table := _ready_made(source, options):
        features = [name for name, role in table.roles.items() if role == "feature"]
        frame = table.frame[features] if options.get("transpose") else table.frame
        shaped = shape_frame(frame, {**options, "totals": False, "row_names": False})
        return replace(shaped, used=dict(table.reading)), ()
    if source.kind == "memory":
        return shape_frame(source.data, options), ()
    with open_source(source) as (file, kind):
        if kind == "npy":
            return shape_frame(read_npy(source), options), ()
        if kind == "parquet":
            return shape_frame(read_parquet(file, source.name), options), ()
        if kind == "workbook":
            return _read_grid(open_workbook(file, source.name, options), options)
        with open_delimited(file, source.name, options, limited=True) as grid:
            return _read_grid(grid, options)


def _read_grid(grid: Grid, options: Mapping[str, Any]) -> tuple[Shaped, tuple[str, ...]]:
    check_shape(grid.most_rows, grid.width)
    cells = Cells.stacked(grid.blocks, grid.most_rows, grid.width)
    shaped = GridShaper(grid.header, options, grid.used["decimal"]).shape(cells)
    return replace(shaped, used=grid.used | shaped.used, notes=grid.notes + shaped.notes), grid.sheets
