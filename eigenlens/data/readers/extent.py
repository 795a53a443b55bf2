"""calamine allocates the whole rectangle round a sheet's cells, so one stray cell can cost a gigabyte."""

import re
import zipfile
from typing import IO
from xml.etree.ElementTree import fromstring

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message

MOST_EMPTY_CELLS = 4_000_000
_ALWAYS_SEARCHED_BYTES = 200_000
_DECLARED = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')
_FILLED = re.compile(rb' r="([A-Z]+)(\d+)"[^>/]*>\s*<[^/]')


def check_extent(file: IO[bytes], sheet: str) -> None:
    """Refuses a sheet of an xlsx file whose rectangle has millions more cells than its XML has bytes."""
    if not zipfile.is_zipfile(file) or not (part := _part_of(archive := zipfile.ZipFile(file), sheet)):
        return
    with archive.open(part) as xml:
        start, allowed = xml.read(_ALWAYS_SEARCHED_BYTES), MOST_EMPTY_CELLS + part.file_size
        # Formatting widens the declared range, so only the cells themselves can convict.
        cells = _FILLED.findall(start + xml.read() if _area(_DECLARED.findall(start)) > allowed else start)
    if _area(cells) > allowed:
        problem = message(
            "The cell {cell} of the sheet “{sheet}” lies far from the table. Delete it, and save again.",
            cell=b"".join(max(cells, key=lambda cell: _area([cell]))).decode(),
            sheet=sheet,
        )
        raise InputError(problem, "sheet")


def _part_of(archive: zipfile.ZipFile, sheet: str) -> zipfile.ZipInfo | None:
    if not {*(indexes := ("xl/workbook.xml", "xl/_rels/workbook.xml.rels"))} <= {*archive.namelist()}:
        return None
    book, links = (fromstring(archive.read(each)) for each in indexes)
    ids = {
        id
        for each in book.iterfind(".//{*}sheet")
        if each.get("name") == sheet
        for id in each.attrib.values()
    }
    targets = tuple(link.get("Target", "").lstrip("/") for link in links if link.get("Id") in ids)
    return next((part for part in archive.infolist() if part.filename.endswith(targets)), None)


def _area(cells: list[tuple[bytes, bytes]]) -> int:
    letters = max((column for column, _ in cells), key=lambda column: (len(column), column), default=b"")
    width = sum((letter - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
    return width * max((int(row) for _, row in cells), default=0)
