"""A table of any size, read a batch of rows at a time in flat memory."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

import pandas as pd
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.core.table import Table
from eigenlens.data.inference.recoding import Recoder
from eigenlens.data.inference.shaping import NO_ROWS, GridShaper, Shaped
from eigenlens.data.inference.totals import MOST_FOOTNOTES, MOST_TOTALS
from eigenlens.data.loading import as_table, refuse_unused
from eigenlens.data.readers.arrow_files import as_frame, count_cells, open_parquet
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.delimited import open_delimited
from eigenlens.data.readers.file_types import open_source
from eigenlens.data.readers.frames import FrameShaper
from eigenlens.data.readers.vectors import with_spelled_vectors

PARQUET_BATCH_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Batch:
    table: Table
    """Every batch has the same columns, types and roles. Its notes are those that no earlier batch had."""
    start: int
    """The number of rows before it."""
    share: float
    """How much of the file has been read, from 0 to 1."""


def read_batches(reading: Reading) -> Iterator[Batch]:
    """The rows of a text or Parquet file. Everything is guessed on the first batch, some megabytes long."""
    source, options = reading.source, reading.options
    if options.get("transpose"):
        problem = message(
            "A file with features in rows cannot be streamed. Save it with a row for each sample."
        )
        raise InputError(problem, "transpose")
    if "pivot" in options:
        raise InputError(message("A streamed file cannot be pivoted."), "pivot")
    if reading.annotations:
        raise InputError(message("Annotations cannot be joined to a streamed file."), "annotations")
    cannot_stream = message(
        "Only CSV and Parquet files can be streamed. Save “{name}” as one.", name=source.name
    )
    if source.kind != "file":
        raise InputError(cannot_stream)
    with open_source(source) as (file, kind):
        if kind not in ("text", "parquet"):
            raise InputError(cannot_stream)
        first, start = None, 0
        for part, share in (_text_parts if kind == "text" else _parquet_parts)(file, source.name, options):
            if first is None:
                refuse_unused(options, part.used, source.name)
                recoder = Recoder(options, guess=not part.bare)
                table = first = as_table(part, recoder, options)
                first = replace(first, frame=pd.DataFrame())
            else:
                table = replace(
                    first, frame=recoder.recode(part.frame, part.labels, part.notes), notes=tuple(part.notes)
                )
            yield Batch(replace(table, reading=Settings({**first.reading, **part.used})), start, share)
            start += len(part.frame)


def _text_parts(file: IO[bytes], name: str, options: Settings) -> Iterator[tuple[Shaped, float]]:
    size = os.fstat(file.fileno()).st_size
    with open_delimited(file, name, options, limited=False) as grid:
        shaper = GridShaper(grid, options)
        for cells, is_last in _marking_last(map(Cells.without_empty_rows, grid.blocks)):
            part = with_spelled_vectors(shaper.shape(cells, is_last), options)
            yield part, 1.0 if is_last else file.tell() / size


def _marking_last(blocks: Iterator[Cells]) -> Iterator[tuple[Cells, bool]]:
    """The head joins the next block, to guess on; a short last block joins the one before, as its foot."""
    held = [_joined(list(islice(blocks, 2)))]
    for block in blocks:
        if len(held) == 2:
            yield held.pop(0), False
        held.append(block)
    if len(held) == 2 and len(held[1]) > MOST_FOOTNOTES + MOST_TOTALS:
        yield held.pop(0), False
    yield _joined(held), True


def _joined(blocks: list[Cells]) -> Cells:
    return Cells.stacked(blocks, sum(map(len, blocks)), blocks[0].width)


def _parquet_parts(file: IO[bytes], name: str, options: Settings) -> Iterator[tuple[Shaped, float]]:
    with open_parquet(file, name) as opened:
        total, shaper, start = opened.metadata.num_rows, FrameShaper(options), 0
        if not total:
            raise InputError(NO_ROWS)
        for batch in opened.iter_batches(
            max(100, PARQUET_BATCH_CELLS * total // count_cells(opened.metadata))
        ):
            frame, end = as_frame(pa.table(batch)), start + len(batch)
            if isinstance(frame.index, pd.RangeIndex):
                frame.index = pd.RangeIndex(start, end)
            yield shaper.shape(frame, end == total), end / total
            start = end
