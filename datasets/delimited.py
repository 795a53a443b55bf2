"""Reading CSV and its relatives, a block at a time."""

import csv
import gzip
import io
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, Any, cast

import chardet
import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.datasets.cells import TEXT, Cells
from eigenlens.datasets.layout import COLUMNS_INSPECTED, COMMENT, Grid, filled_length, guess_layout
from eigenlens.datasets.limits import check_size
from eigenlens.datasets.numerals import MISSING, Mask, guess_decimal, parse_numbers
from eigenlens.datasets.options import DECIMAL_MARKS, ENCODING, SEPARATORS

GZIP = b"\x1f\x8b"
HEAD_CHARACTERS = 100_000
BLOCK_CHARACTERS = 8 * 2**20
_CHUNK_BYTES = 2**20
_CHUNKS_SEARCHED_IN_A_STREAM = 64
_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "gb18030", "cp1252")
_LAST_LINE = "\x1e"


@dataclass(frozen=True)
class _Dialect:
    separator: str
    aligned: bool = False
    """Any run of spaces and tabs is one separator."""

    def split(self, lines: Sequence[str], above: int) -> tuple[list[list[str]], list[int]]:
        """The rows, and the number of lines above each and above their end."""
        if self.aligned:
            lines = [line.replace("\t", " ").strip() + "\n" for line in lines]
        skip_spaces = self.aligned or self.separator != "space"
        # Only a quotation mark that is never closed keeps the added line from being a row of its own.
        reader = csv.reader(
            [*lines, _LAST_LINE], delimiter=SEPARATORS[self.separator], skipinitialspace=skip_spaces
        )
        rows, starts = [], [above]
        try:
            for row in reader:
                if row == [_LAST_LINE]:
                    return rows, starts
                rows.append(row)
                starts.append(above + reader.line_num)
            starts.pop()
        except csv.Error:
            pass
        problem = message(
            "The cell that starts on line {line:,} never ends. Check its quotation marks, and the separator.",
            line=starts[-1] + 1,
        )
        raise InputError(problem)

    def score(self, lines: Sequence[str]) -> float:
        """High when the rows are equally long and their cells are numbers."""
        try:
            rows = [row for row in self.split([*lines, '"'] if _is_open(lines) else lines, 0)[0] if row]
        except InputError:
            rows = [line.split(SEPARATORS[self.separator]) for line in lines]
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        if not lengths:
            return 0
        cells = [cell.strip() for row in rows[-50:] for cell in row[:50]]
        readings = [parse_numbers(pa.array(cells, TEXT), decimal)[0] for decimal in DECIMAL_MARKS]
        numeric = np.average(~np.isnan(readings).all(axis=0), weights=[len(cell) + 1e-3 for cell in cells])
        even = (max(lengths.values()) + lengths.total()) / len(rows)
        # Spaces also stand inside names, so they need the better case.
        return float(even * (1 + numeric) * (0.8 if self.separator == "space" else 1))


_DIALECTS = (
    *map(_Dialect, ("tab", "semicolon", "comma", "pipe")),
    _Dialect("space", True),
    _Dialect("space"),
)


def _is_open(lines: Sequence[str]) -> bool:
    return sum(line.count('"') for line in lines) % 2 == 1


def _guess_dialect(lines: Sequence[str], separator: str | None) -> _Dialect:
    lines = [line for line in lines if line.strip() and not COMMENT.match(line)] or lines
    sample = lines[-max(4, min(200, HEAD_CHARACTERS // max(map(len, lines)))) :]
    allowed = [dialect for dialect in _DIALECTS if separator in (None, dialect.separator)]
    return max(allowed, key=lambda dialect: dialect.score(sample))


@contextmanager
def open_delimited(
    file: IO[bytes], name: str, options: Mapping[str, Any], *, limited: bool
) -> Iterator[Grid]:
    """The grid's blocks can be read until the context ends. Only a `limited` file has a largest size."""
    packed = file.read(len(GZIP)) == GZIP
    file.seek(0)
    stream = cast(IO[bytes], gzip.GzipFile(fileobj=file)) if packed else file
    try:
        if packed and limited:
            _check_unpacked_size(stream, name)
        encoding = options.get("encoding") or _guess_encoding(stream, name, limited)
        stream.seek(0)
        codec = "utf-8-sig" if encoding == "utf-8" else encoding
        with io.TextIOWrapper(stream, codec, errors="replace") as text:
            yield _Reader(text, name, options).open(encoding)
    except UnicodeError as error:
        problem = message("“{name}” is not saved in that encoding. Choose another.", name=name)
        raise InputError(problem, "encoding") from error
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        problem = message(
            "“{name}” is damaged or cut short, and cannot be unpacked. Save it again.", name=name
        )
        raise InputError(problem) from error


def _check_unpacked_size(stream: IO[bytes], name: str) -> None:
    # The size that gzip records wraps round at 4 GB and is noise in a damaged file, so count.
    size = 0
    while chunk := stream.read(16 * _CHUNK_BYTES):
        size += len(chunk)
        check_size(size, name, unpacked=True)
    stream.seek(0)


def _guess_encoding(stream: IO[bytes], name: str, limited: bool) -> str:
    """Judged on the first stretch that is not plain ASCII, however late it comes."""
    chunks = iter(lambda: stream.read(_CHUNK_BYTES) + stream.readline(_CHUNK_BYTES), b"")
    sample = next(chunks, b"")
    if sample.isascii() and b"\0" not in sample:
        later = islice(chunks, None if limited else _CHUNKS_SEARCHED_IN_A_STREAM)
        sample = next((chunk for chunk in later if not chunk.isascii()), sample[:1000])
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, max_bytes=len(sample) + 1, compat_names=False
    )
    if found["encoding"] is None:
        kind = message("a picture") if str(found["mime_type"]).startswith("image") else message("not a table")
        problem = message(
            "“{name}” is {kind}. Eigenlens reads CSV and other text, Excel, ods, Parquet and .npy files.",
            name=name,
            kind=kind,
        )
        raise InputError(problem)
    return "utf-8" if found["encoding"] == "ascii" else ENCODING.parse(found["encoding"])


class _Reader:
    def __init__(self, text: IO[str], name: str, options: Mapping[str, Any]) -> None:
        self.text, self.name, self.options = text, name, options
        self.notes: list[Message] = []
        self.short_lines: list[int] = []
        self.long_lines: list[int] = []
        self.garbled = False

    def open(self, encoding: str) -> Grid:
        options = self.options
        skipped = sum(1 for _ in islice(self.text, options.get("skip", 0)))
        head = self._read(HEAD_CHARACTERS, more_lines=12)
        if not head.strip():
            problem = message("Nothing is left of “{name}” after skipping. Skip fewer lines.", name=self.name)
            raise InputError(problem if skipped else message("“{name}” is empty.", name=self.name))
        if (
            head.lstrip()
            .lower()
            .startswith(("{", "[{", "[[", "[\n", "<?xml", "<!doctype", "<html", "<table"))
        ):
            problem = message(
                "“{name}” holds JSON, XML or a web page. Save the table as CSV.", name=self.name
            )
            raise InputError(problem)
        lines = io.StringIO(head).readlines()
        self.dialect = _guess_dialect(lines, options.get("separator"))
        rows, starts = self.dialect.split(lines, skipped)
        separator = self.dialect.separator
        self.decimal = options.get("decimal", "")
        if not self.decimal:
            cells = (cell for row in rows for cell in row[:COLUMNS_INSPECTED])
            self.decimal, self.notes = guess_decimal(cells, "comma" if separator == "semicolon" else "point")
        layout = guess_layout(rows, starts, self.decimal, options)
        self.width = layout.width
        self.notes += layout.notes
        if separator == "space" and "separator" not in options:
            self._check_names_without_spaces(rows[layout.body :], layout.used["skip"])
        first = self._from_rows(rows[layout.body :], starts[layout.body :])
        used = {"encoding": encoding, "separator": separator, "decimal": self.decimal, **layout.used}
        return Grid(layout.header, self._blocks(first, starts[-1]), used, self.notes)

    def _check_names_without_spaces(self, rows: list[list[str]], above: int) -> None:
        if 0 < (longest := max(map(len, rows), default=0)) < self.width:
            problem = message(
                "Line {line:,} has {names:,} names for {cells:,} columns. "
                "Put quotation marks round names that contain spaces.",
                line=above + 1,
                names=self.width,
                cells=longest,
            )
            raise InputError(problem, "separator")

    def _read(self, characters: int, more_lines: int = 1) -> str:
        """Whole lines, and so far as can be told whole rows: a quoted cell may hold line breaks."""
        parts = [self.text.read(characters), *islice(self.text, more_lines)]
        is_open = any('"' in part for part in parts) and _is_open(parts)
        for line in islice(self.text, 1000 if is_open else 0):
            parts.append(line)
            if _is_open([line]):
                break
        block = "".join(parts)
        self.garbled |= "\ufffd" in block
        return block

    def _blocks(self, first: Cells, above: int) -> Iterator[Cells]:
        late = first.take_rows(np.arange(len(first)) >= len(first) // 2)
        spelled = late.columns[late.is_word | ~np.isnan(late.numbers[late.rows, late.columns])]
        plain = (first.number_counts > 0) & (np.bincount(spelled, minlength=self.width) == 0)
        yield first
        # Each block has a cost for every column, so wide tables take larger ones.
        while block := self._read(max(BLOCK_CHARACTERS, 1500 * self.width)):
            encoded = block.encode()
            cells = self._from_arrow(encoded, plain) or self._from_arrow(encoded, np.zeros_like(plain))
            yield cells or self._from_rows(*self.dialect.split(io.StringIO(block).readlines(), above))
            above += int(np.count_nonzero(np.frombuffer(encoded, np.uint8) == ord("\n")))
        self._add_notes()

    def _from_arrow(self, block: bytes, plain: Mask) -> Cells | None:
        """The quick way, for regular rows whose `plain` columns hold plain numbers."""
        sign = SEPARATORS[self.dialect.separator]
        quoted = b'"' in block
        if quoted and (block.count(b'"') % 2 or (sign != " " and f'{sign} "'.encode() in block)):
            return None
        names = [str(column) for column in range(self.width)]
        types = {
            name: pa.float64() if is_plain else TEXT for name, is_plain in zip(names, plain, strict=True)
        }
        try:
            table = arrow_csv.read_csv(
                pa.BufferReader(block),
                arrow_csv.ReadOptions(column_names=names, block_size=max(2**20, 750 * self.width + 2**20)),
                arrow_csv.ParseOptions(delimiter=sign, newlines_in_values=quoted),
                arrow_csv.ConvertOptions(
                    column_types=types, null_values=MISSING, decimal_point=DECIMAL_MARKS[self.decimal]
                ),
            )
        except pa.ArrowInvalid:
            return None
        numbers, start = np.empty((len(table), self.width), order="F"), 0
        for batch in table.select(np.flatnonzero(plain).tolist()).to_batches() if plain.any() else ():
            if len(batch):
                numbers[start : start + len(batch), plain] = batch.to_tensor(True, row_major=False).to_numpy()
            start += len(batch)
        others = np.flatnonzero(~plain)
        chunks = [chunk for column in table.select(others.tolist()).columns for chunk in column.chunks]
        texts = pa.chunked_array(chunks, TEXT).combine_chunks()
        cells = Cells.of_texts(texts, (len(table), len(others)), self.decimal).placed_in(numbers, others)
        # Only its text tells a row of NA, which counts, from an empty row, which does not.
        return None if plain.any() and not cells.filled().any(axis=1).all() else cells

    def _from_rows(self, rows: list[list[str]], starts: list[int]) -> Cells:
        kept, too_long = [], []
        for row, above in zip(rows, starts, strict=False):
            if len(row) != self.width and (not filled_length(row) or COMMENT.match(row[0])):
                continue
            if len(row) > self.width and filled_length(row) > self.width:
                too_long.append(above + 1)
                continue
            if 1 < len(row) < self.width:
                self.short_lines.append(above + 1)
            kept.append(row)
        if len(too_long) > max(1, len(kept) / 10):
            problem = message(
                "These lines have more than the table’s {width:,} cells: {lines}. "
                "Put quotation marks round cells that contain the separator, or choose another separator.",
                width=self.width,
                lines=listing(too_long),
            )
            raise InputError(problem, "separator")
        self.long_lines += too_long
        return Cells.of_rows(kept, self.width, self.decimal)

    def _add_notes(self) -> None:
        if self.long_lines:
            note = plural(
                "Left out line {lines}, which has more than the table’s {width:,} cells.",
                "Left out {count:,} lines that have more than the table’s {width:,} cells: {lines}.",
                len(self.long_lines),
                lines=listing(self.long_lines),
                width=self.width,
            )
            self.notes.append(note)
        if self.short_lines:
            note = plural(
                "Line {lines} has fewer than {width:,} cells, so its last ones count as missing.",
                "{count:,} lines have fewer than {width:,} cells, so their last ones count as missing: {lines}.",
                len(self.short_lines),
                lines=listing(self.short_lines),
                width=self.width,
            )
            self.notes.append(note)
        if self.garbled:
            self.notes.append(
                message("Some letters could not be read and show as “�”. Try another encoding.")
            )
