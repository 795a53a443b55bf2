"""Reading one sheet of an Excel or OpenDocument workbook."""

import zipfile
import zlib
from collections.abc import Iterable
from dataclasses import replace
from datetime import datetime
from functools import partial
from itertools import chain, compress
from typing import IO
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    MergedCellsNotSupported,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.settings import Settings
from eigenlens.data.inference.join_keys import COLUMNS_TRIED, Keys
from eigenlens.data.inference.layout import COLUMNS_INSPECTED, Grid, guess_layout
from eigenlens.data.limits import check_shape, check_size
from eigenlens.data.options import DECIMAL_MARKS, MOST_SKIPPED
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.extent import check_extent
from eigenlens.data.readers.file_types import chosen_sheet
from eigenlens.data.readers.numerals import guess_decimal

HEAD_ROWS = 300
BLOCK_CELLS = 500_000

Rows = list[list[object]]


def checked_workbook(file: IO[bytes], name: str) -> CalamineWorkbook:
    """Refuses one that would unpack past the limit."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), name, unpacked=True)
    file.seek(0)
    return CalamineWorkbook.from_filelike(file)


def open_workbook(
    file: IO[bytes], name: str, options: Settings, keys: Keys | None = None, taken: str | None = None
) -> tuple[Grid, str, tuple[str, ...]]:
    """A sheet, its name and those of all.

    Annotations are on the sheet that holds most of the `keys`, unless the table has `taken` that.
    """
    try:
        book = checked_workbook(file, name)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(sheet.name for sheet in listed)
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        offered = [each for each in visible if each != taken] or visible
        offered = [chosen_sheet(sheets, options, name)] if "sheet" in options else offered
        read = ((each, _rows(book, each, file)) for each in offered)
        sheet, rows = max(read, key=partial(_keyed, keys), default=("", [])) if keys else _first_table(read)
    except PasswordError as error:
        raise InputError(message("“{name}” needs a password. Save a copy without one.", name=name)) from error
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError) as error:
        problem = message(
            "“{name}” is damaged, is not a workbook, or has cells very far from its table. "
            "Copy the table into a new file. If it is an archive, unpack it first.",
            name=name,
        )
        raise InputError(problem) from error
    if not rows:
        raise InputError(message("The sheet “{sheet}” is empty.", sheet=sheet), "sheet")

    skip = options.get("skip", 0)
    head = rows[skip : skip + HEAD_ROWS]
    typed = (cell for row in head for cell in row[:COLUMNS_INSPECTED] if isinstance(cell, str))
    decimal, notes = (options["decimal"], []) if "decimal" in options else guess_decimal(typed, "point")
    layout = guess_layout(_formatted(head, decimal), range(skip, skip + HEAD_ROWS), decimal, options, keys)
    step = BLOCK_CELLS // layout.width
    blocks = (
        Cells.of_rows(_formatted(rows[start : start + step], decimal), layout.width, decimal)
        for start in range(skip + layout.body, len(rows) + 1, step)
    )
    layout = replace(layout, notes=notes + layout.notes)
    return Grid(layout, decimal, blocks, len(rows) - skip - layout.body), sheet, sheets


def _first_table(sheets: Iterable[tuple[str, Rows]]) -> tuple[str, Rows]:
    """The first sheet with three rows of numbers; failing that, the first with anything."""
    fallback: tuple[str, Rows] = ("", [])
    for name, rows in sheets:
        head = _formatted([row[:COLUMNS_INSPECTED] for row in rows[:HEAD_ROWS]], "point")
        numbers = Cells.of_rows(head, COLUMNS_INSPECTED, guess_decimal(chain(*head), "point")[0]).numbers
        if np.count_nonzero((~np.isnan(numbers)).sum(axis=1) >= 2) >= 3:
            return name, rows
        if not fallback[1] and (rows or not fallback[0]):
            fallback = name, rows
    return fallback


def _keyed(keys: Keys, sheet: tuple[str, Rows]) -> tuple[int, bool]:
    head = _formatted([row[:COLUMNS_TRIED] for row in sheet[1][:HEAD_ROWS]], "point")
    return int(keys.held_by(head).sum()), bool(head)


def _rows(book: CalamineWorkbook, name: str, file: IO[bytes]) -> Rows:
    """A cell that is merged down its column, as a group's name often is, stands in each of its rows."""
    check_extent(file, name)
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    check_shape(sheet.height, sheet.width)
    if sheet.start is None:
        return []
    # One stray cell far from the table brings a million empty rows, or thousands of empty columns.
    margin, head = [""] * sheet.start[1], MOST_SKIPPED + HEAD_ROWS
    numbered = enumerate(sheet.iter_rows())
    rows: dict[int, list[object]] = {
        at: [*margin, *row] for at, row in numbered if at < head or row.count("") < len(row)
    }
    for (top, left), (bottom, right) in merged:
        if left == right and top in rows and left < len(rows[top]):
            for at in filter(rows.__contains__, range(top + 1, bottom + 1)):
                rows[at][left] = rows[top][left]
    return _without_empty_columns(list(rows.values()))


def _without_empty_columns(rows: Rows) -> Rows:
    """Only those past the first, which tell where the table starts."""
    if not rows or len(rows[0]) <= COLUMNS_INSPECTED:
        return rows
    used = [column.count("") < len(rows) for column in zip(*rows, strict=True)]
    used[:COLUMNS_INSPECTED] = [True] * COLUMNS_INSPECTED
    return rows if all(used) else [list(compress(row, used)) for row in rows]


def _formatted(rows: Rows, decimal: str) -> list[list[str]]:
    """Cells as text, so that a number stored as text and a true one follow the same rules."""
    mark = DECIMAL_MARKS[decimal]

    def format(cell: object) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", mark)
        return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else str(cell)

    return [list(map(format, row)) for row in rows]
