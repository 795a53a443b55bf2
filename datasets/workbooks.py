"""Reading one sheet of an Excel or OpenDocument workbook."""

import zipfile
from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import chain
from typing import IO, Any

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
from eigenlens.core.messages import listing, message
from eigenlens.datasets.cells import Cells
from eigenlens.datasets.layout import COLUMNS_INSPECTED, Grid, guess_layout
from eigenlens.datasets.limits import check_shape, check_size
from eigenlens.datasets.numerals import guess_decimal
from eigenlens.datasets.options import DECIMAL_MARKS

HEAD_ROWS = 300
BLOCK_CELLS = 500_000


def checked_workbook(file: IO[bytes], name: str) -> CalamineWorkbook:
    """Refuses one that would unpack past the limit."""
    if zipfile.is_zipfile(file):
        with zipfile.ZipFile(file) as archive:
            check_size(sum(part.file_size for part in archive.infolist()), name, unpacked=True)
    file.seek(0)
    return CalamineWorkbook.from_filelike(file)


def open_workbook(file: IO[bytes], name: str, options: Mapping[str, Any]) -> Grid:
    try:
        book = checked_workbook(file, name)
        listed = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(sheet.name for sheet in listed)
        visible = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible]
        if "sheet" in options and options["sheet"] not in sheets:
            problem = message(
                "There is no sheet “{sheet}”. Choose one of {sheets}.",
                sheet=options["sheet"],
                sheets=listing(sheets),
            )
            raise InputError(problem, "sheet")
        sheet, rows = _first_table(book, [options["sheet"]] if "sheet" in options else visible)
    except PasswordError as error:
        raise InputError(message("“{name}” needs a password. Save a copy without one.", name=name)) from error
    except (CalamineError, zipfile.BadZipFile) as error:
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
    layout = guess_layout(_spelled(head, decimal), range(skip, skip + HEAD_ROWS), decimal, options)
    if len(sheets) > 1 and "sheet" not in options:
        notes.append(
            message("Read the sheet “{sheet}”, one of {sheets}.", sheet=sheet, sheets=listing(sheets))
        )
    step = BLOCK_CELLS // layout.width
    blocks = (
        Cells.of_rows(_spelled(rows[start : start + step], decimal), layout.width, decimal)
        for start in range(skip + layout.body, len(rows) + 1, step)
    )
    used = {"sheet": sheet, "decimal": decimal, **layout.used}
    return Grid(
        header=layout.header,
        width=layout.width,
        blocks=blocks,
        most_rows=len(rows) - skip - layout.body,
        used=used,
        notes=notes + layout.notes,
        sheets=sheets,
    )


def _first_table(book: CalamineWorkbook, names: Sequence[str]) -> tuple[str, list[list[Any]]]:
    """The first sheet with three rows of numbers; failing that, the first with anything."""
    fallback: tuple[str, list[list[Any]]] = (next(iter(names), ""), [])
    for name in names:
        rows = _rows(book, name)
        head = _spelled([row[:COLUMNS_INSPECTED] for row in rows[:HEAD_ROWS]], "point")
        numbers = Cells.of_rows(head, COLUMNS_INSPECTED, guess_decimal(chain(*head), "point")[0]).numbers
        if np.count_nonzero((~np.isnan(numbers)).sum(axis=1) >= 2) >= 3:
            return name, rows
        if rows and not fallback[1]:
            fallback = name, rows
    return fallback


def _rows(book: CalamineWorkbook, name: str) -> list[list[Any]]:
    """A cell that is merged down its column, as a group's name often is, stands in each of its rows."""
    try:
        sheet = book.get_sheet_by_name(name, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:
        sheet, merged = book.get_sheet_by_name(name, load_merged_cells=False), []
    check_shape(sheet.height, sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, right) in merged if rows else ():
        for row in rows[top + 1 : bottom + 1] if left == right < len(rows[0]) else ():
            row[left] = rows[top][left]
    return rows


def _spelled(rows: Sequence[Sequence[Any]], decimal: str) -> list[list[str]]:
    """Cells as text, so that a number stored as text and a true one follow the same rules."""
    mark = DECIMAL_MARKS[decimal]

    def spell(cell: Any) -> str:
        if isinstance(cell, float):
            return repr(cell).removesuffix(".0").replace(".", mark)
        return cell.isoformat(" ", "seconds") if isinstance(cell, datetime) else str(cell)

    return [list(map(spell, row)) for row in rows]
