"""Telling a file's format from its content."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import IO, Literal

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Source
from eigenlens.core.settings import Settings
from eigenlens.data.readers.compression import DECOMPRESSION_ERRORS, decompressed
from eigenlens.data.sources import open_file, parts_of_10x

Format = Literal[
    "text", "workbook", "parquet", "jsonl", "npy", "npz", "mtx", "10x", "hdf5", "r",
    "sav", "dta", "sas7bdat", "xport", "pickle",
]  # fmt: skip
_SIGNATURES: dict[Format, bytes] = {
    "workbook": rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1\x15",
    "npy": rb"\x93NUMPY",
    "hdf5": rb"\x89HDF\r\n",
    "sav": rb"\$FL[23]",
    "dta": rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\0{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}
_PACKED_SIGNATURES: dict[Format, bytes] = {
    "r": rb"RD[XA][23]\r?\n|X\n\0\0\0[\x02\x03]|A\r?\n[23]\r?\n\d{6}\r?\n",
    "mtx": rb"%%MatrixMarket",
    "10x": rb"(?s:.{257})ustar",
    "jsonl": rb'(\xef\xbb\xbf)?\{ ?"[^\n]*(\}\s*\n\{|$(?<![\n}]))',
    "pickle": rb"\x80[\x02-\x05]",
}
_START_BYTES = 2**16


@contextmanager
def open_source(source: Source) -> Iterator[tuple[IO[bytes], Format]]:
    assert source.path is not None
    with open_file(source.path, source.name) as file:
        format = _format_of(file)
        file.seek(0)
        yield file, format


def _format_of(file: IO[bytes]) -> Format:
    start = file.read(_START_BYTES)
    if start.startswith(b"PK\x03\x04"):
        if re.match(rb"(?s).{30}[^\0/]{1,200}?\.npy[\x01\x93]", start):
            return "npz"
        with suppress(zipfile.BadZipFile, *DECOMPRESSION_ERRORS, ValueError, NotImplementedError):
            names = zipfile.ZipFile(file).namelist()
            if parts_of_10x(names):
                return "10x"
            return "npz" if names and all(each.endswith(".npy") for each in names) else "workbook"
    if format := _matching(_SIGNATURES, start):
        return format
    with suppress(*DECOMPRESSION_ERRORS):
        stream, start = decompressed(file), b""
        while len(start) < _START_BYTES and (more := stream.read(max(16, len(start)))):
            start += more
    return _matching(_PACKED_SIGNATURES, start) or "text"


def _matching(signatures: dict[Format, bytes], start: bytes) -> Format | None:
    return next((format for format, pattern in signatures.items() if re.match(pattern, start)), None)


@contextmanager
def reporting_damage(
    name: str, format: str, errors: tuple[type[Exception], ...] = (Exception,)
) -> Iterator[None]:
    """A parser fails on a damaged file in more ways than it documents, so by default any error counts."""
    try:
        yield
    except InputError:
        raise
    except errors as error:
        problem = message("The {format} file “{name}” is damaged or cut short. Copy or save it again.")
        raise InputError(problem.given(name=name, format=format)) from error


def chosen_sheet(sheets: Sequence[str], options: Settings, name: str) -> str:
    """Of the tables in one file, the one that was asked for, or else the first."""
    if not sheets:
        problem = message("“{name}” holds no data frame or matrix of numbers. Save the table by itself.")
        raise InputError(problem.given(name=name))
    if (sheet := options.get("sheet", sheets[0])) not in sheets:
        problem = message("There is no sheet “{sheet}”. Choose one of {sheets}.")
        raise InputError(problem.given(sheet=sheet, sheets=listing(sheets)), "sheet")
    return str(sheet)
