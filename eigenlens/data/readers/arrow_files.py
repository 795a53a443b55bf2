"""Parquet and JSON Lines."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import pandas as pd
import pyarrow as pa

from eigenlens.data.limits import check_shape, check_size
from eigenlens.data.readers.compression import decompressed_within_limit
from eigenlens.data.readers.file_types import reporting_damage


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
        check_size(max(stored, 8 * count_cells(facts)), name, unpacked=True)
        return as_frame(opened.read())


def count_cells(facts: "pa.parquet.FileMetaData") -> int:
    """Each item of a list is one."""
    lists = [at for at in range(facts.num_columns) if facts.schema.column(at).max_repetition_level]
    groups = map(facts.row_group, range(facts.num_row_groups))
    items = sum(group.column(at).num_values for group in groups for at in lists)
    return int(facts.num_rows * (facts.num_columns - len(lists)) + items)


def read_json_lines(file: IO[bytes], name: str) -> pd.DataFrame:
    from pyarrow.json import ReadOptions, read_json

    with reporting_damage(name, "JSON Lines"):
        table = read_json(decompressed_within_limit(file, name), ReadOptions(block_size=2**24))
    return as_frame(table.flatten())


def as_frame(table: pa.Table) -> pd.DataFrame:
    """It uses up `table`. pandas cannot parse many of the names that it writes for Arrow's types."""
    if about := table.schema.pandas_metadata:
        for column in about["columns"]:
            if str(column["numpy_type"]).endswith("[pyarrow]"):
                column["numpy_type"] = "object"
        table = table.replace_schema_metadata({"pandas": json.dumps(about)})
    return table.to_pandas(date_as_object=False, self_destruct=True)
