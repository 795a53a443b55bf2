"""The quick way through the body of a large text file: Arrow, on several blocks at once."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor

import numpy as np
import pyarrow as pa
from pyarrow import csv

from eigenlens.data.options import DECIMAL_MARKS, SEPARATORS
from eigenlens.data.readers.cells import TEXT, Cells
from eigenlens.data.readers.dialects import ALIGNED, Dialect
from eigenlens.data.readers.numerals import Mask, means_missing

MOST_THREADS = 4
CACHED_BYTES = 2**19

Parsed = tuple[str, Cells | None, int]
"""A block, its cells unless its rows are irregular, and its number of lines."""


def count_lines(text: bytes) -> int:
    """However they end. It is several times quicker than `bytes.count`."""
    codes = np.frombuffer(text, np.uint8)
    ends = codes == ord("\n")
    if b"\r" in text:
        ends[:-1] |= (codes[:-1] == ord("\r")) & ~ends[1:]
    return int(np.count_nonzero(ends[:-1])) + bool(text)


class ArrowParser:
    """Learns from the `head` which columns hold plain numbers. A block that differs is read as text."""

    def __init__(self, head: Cells, dialect: Dialect, decimal: str) -> None:
        self._separator, self._decimal = SEPARATORS[dialect.separator], decimal
        self._aligned = dialect == ALIGNED
        # Rows of annotations may open a table whose features are in rows, so its later half decides.
        late = head[len(head) // 2 :]
        formatted = (late.codes > 0) | ((late.codes < 0) & ~np.isnan(late.numbers))
        self._plain = (head.number_counts > 0) & ~formatted.any(axis=0)
        # Arrow builds a table of these for every column, so it gets only those that the file uses.
        self._gaps = ["", *(head.texts.filter(means_missing(head.texts)).unique().to_pylist() or ["NA"])]

    def parse_all(self, blocks: Iterator[str]) -> Iterator[Parsed]:
        threads = min(MOST_THREADS, pa.cpu_count())
        with ThreadPoolExecutor(threads) as pool:
            waiting = deque[Future[Parsed]]()
            for block in blocks:
                waiting.append(pool.submit(self._parse, block))
                if len(waiting) > threads:
                    yield waiting.popleft().result()
            while waiting:
                yield waiting.popleft().result()

    def _parse(self, block: str) -> Parsed:
        encoded, sign = block.encode(), self._separator
        lines = count_lines(encoded)
        odd_quotes = '"' in block and (block.count('"') % 2 or (sign != " " and f'{sign} "' in block))
        if odd_quotes or not sign.isascii():
            return block, None, lines
        if self._aligned and '"' not in block:
            encoded = b"\n".join(b" ".join(line.split()) for line in encoded.splitlines())
        return block, self._cells(encoded, self._plain) or self._cells(encoded, self._plain & False), lines

    def _cells(self, block: bytes, plain: Mask) -> Cells | None:
        types = {str(column): pa.float64() if is_plain else TEXT for column, is_plain in enumerate(plain)}
        mark = DECIMAL_MARKS[self._decimal]
        # Arrow converts a column at a time, which is quicker on lines that stay in the cache.
        quoted = b'"' in block
        size = len(block) + 1 if quoted else max(CACHED_BYTES, 4000 * len(plain))
        try:
            table = csv.read_csv(
                pa.BufferReader(block),
                csv.ReadOptions(column_names=list(types), block_size=size, use_threads=False),
                csv.ParseOptions(delimiter=self._separator, newlines_in_values=quoted),
                csv.ConvertOptions(column_types=types, null_values=self._gaps, decimal_point=mark),
            )
        except pa.ArrowInvalid:
            return None
        if not len(table):
            return None
        batch, others = table.combine_chunks().to_batches()[0], np.flatnonzero(~plain)
        gaps = pa.nulls(len(batch), pa.float64())
        floats = [column if is_plain else gaps for column, is_plain in zip(batch.columns, plain, strict=True)]
        numbers = pa.record_batch(floats, list(types)).to_tensor(null_to_nan=True, row_major=False).to_numpy()
        texts = pa.chunked_array(batch.select(others.tolist()).columns, TEXT).combine_chunks()
        cells = Cells.of_texts(texts, (len(batch), len(others)), self._decimal).placed_in(numbers, others)
        # Only its text tells a row of NA, which counts, from an empty row, which does not.
        return None if plain.any() and cells.empty_rows().any() else cells
