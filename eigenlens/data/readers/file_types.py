"""Telling a file's format from its content, and opening the binary ones."""

import json
import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Source
from eigenlens.data.limits import check_shape, check_size
from eigenlens.data.sources import Matrix, as_matrix, open_file

Format = Literal["text", "workbook", "parquet", "npy"]
_SIGNATURES: dict[bytes, Format] = {
    b"PK\x03\x04": "workbook",
    b"\xd0\xcf\x11\xe0": "workbook",
    b"PAR1\x15": "parquet",
    b"\x93NUMPY": "npy",
}


@contextmanager
def open_source(source: Source) -> Iterator[tuple[IO[bytes], Format]]:
    assert source.path is not None
    with open_file(source.path, source.name) as file:
        start = file.read(8)
        file.seek(0)
        yield file, next((kind for sign, kind in _SIGNATURES.items() if start.startswith(sign)), "text")


@contextmanager
def reporting_damage(name: str, format: str, errors: tuple[type[Exception], ...]) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except errors as error:
        problem = message("The {format} file “{name}” is damaged or cut short. Copy or save it again.")
        raise InputError(problem.given(name=name, format=format)) from error


@contextmanager
def open_parquet(file: IO[bytes], name: str) -> Iterator["pa.parquet.ParquetFile"]:
    from pyarrow import parquet

    with reporting_damage(name, "Parquet", (pa.ArrowException, OSError)):
        yield parquet.ParquetFile(file, pre_buffer=False, buffer_size=2**20)


def read_parquet(file: IO[bytes], name: str) -> pd.DataFrame:
    with open_parquet(file, name) as opened:
        facts = opened.metadata
        check_shape(facts.num_rows, facts.num_columns)
        stored = sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups))
        check_size(max(stored, 8 * facts.num_rows * facts.num_columns), name, unpacked=True)
        return as_frame(opened.read())


def as_frame(table: pa.Table) -> pd.DataFrame:
    """It uses up `table`. pandas cannot parse many of the names that it writes for Arrow's types."""
    if about := table.schema.pandas_metadata:
        for column in about["columns"]:
            if str(column["numpy_type"]).endswith("[pyarrow]"):
                column["numpy_type"] = "object"
        table = table.replace_schema_metadata({"pandas": json.dumps(about)})
    return table.to_pandas(date_as_object=False, self_destruct=True)


def read_npy(source: Source) -> Matrix:
    assert source.path is not None
    try:
        mapped = np.load(source.path, mmap_mode="r", allow_pickle=False)
    except (ValueError, EOFError) as error:
        problem = message(
            "“{name}” is damaged or holds Python objects, which are never loaded. Save an array of numbers.",
            name=source.name,
        )
        raise InputError(problem) from error
    check_size(8 * math.prod(mapped.shape), source.name, unpacked=True)
    return as_matrix(np.array(mapped))
