"""Reading CSV and its relatives, a block at a time."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from statistics import median_high
from typing import IO

import chardet

from eigenlens.core.errors import InputError
from eigenlens.core.messages import MOST_NAMES_LISTED, Listing, Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.data.inference.join_keys import Keys
from eigenlens.data.inference.layout import (
    COLUMNS_INSPECTED,
    COMMENT,
    Grid,
    filled_length,
    guess_layout,
    triangle_layout,
)
from eigenlens.data.limits import check_size
from eigenlens.data.options import ENCODING
from eigenlens.data.readers.arrow_parser import ArrowParser, count_lines
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.compression import DECOMPRESSION_ERRORS, decompressed
from eigenlens.data.readers.dialects import guess_dialect, leaves_quote_open
from eigenlens.data.readers.file_types import reporting_damage
from eigenlens.data.readers.numerals import guess_decimal

HEAD_CHARACTERS = 100_000
MOST_COMMENTS = 10_000
BLOCK_CHARACTERS = 4 * 2**20
_CHUNK_BYTES = 2**20
_CHUNKS_SEARCHED_IN_A_STREAM = 64
_MARKUP = ("{", "[{", "[[", "[\n", "<?xml", "<!doctype", "<html", "<table")
_NUMBERS = re.compile(rb"[\d\xa0.+%$|-]+")
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"),
    *("gb18030", "cp1252", "cp932", "cp949", "cp1251"),
)


@contextmanager
def open_delimited(
    file: IO[bytes], name: str, options: Settings, *, limited: bool, keys: Keys | None = None
) -> Iterator[Grid]:
    """The grid's blocks can be read until the context ends. Only a `limited` file has a largest size."""
    try:
        with reporting_damage(name, "gzip/bzip2/xz", DECOMPRESSION_ERRORS):
            sample, most_lines = _survey(stream := decompressed(file), name, limited)
            encoding = options.get("encoding") or _guess_encoding(sample, name)
            codec = "utf-8-sig" if encoding == "utf-8" else encoding
            with io.TextIOWrapper(stream, codec, errors="replace") as text:
                yield _Reader(text, name, options, keys).open(encoding, most_lines)
    except UnicodeError as error:
        problem = message("“{name}” is not saved in that encoding. Choose another.", name=name)
        raise InputError(problem, "encoding") from error


def _survey(stream: IO[bytes], name: str, limited: bool) -> tuple[bytes, int]:
    """The first stretch that is not plain ASCII, however late it comes, and the most lines there can be.

    It counts the size on the way, since the one that gzip records wraps round at 4 GB.
    """
    chunks = iter(lambda: stream.read(_CHUNK_BYTES) + stream.readline(_CHUNK_BYTES), b"")
    sample = next(chunks, b"")
    size, lines, plain = len(sample), count_lines(sample), sample.isascii() and b"\0" not in sample
    for chunk in islice(chunks, None if limited else _CHUNKS_SEARCHED_IN_A_STREAM):
        size, lines = size + len(chunk), lines + count_lines(chunk)
        check_size(size, name, unpacked=True)
        if plain and not chunk.isascii():
            sample, plain = chunk, False
    stream.seek(0)
    return sample[:1000] if plain else sample, lines


def _guess_encoding(sample: bytes, name: str) -> str:
    # chardet judges by the language, which rows of numbers drown out. UTF-16 is told by its zeros.
    if b"\0" not in sample and not sample.isascii():
        words = (word for word in dict.fromkeys(re.split(rb'[\s,;"]+', sample)) if not word.isascii())
        sample = b",".join(word for word in words if not _NUMBERS.fullmatch(word)) or sample
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, max_bytes=len(sample) + 1, compat_names=False
    )
    if found["encoding"] is None:
        kind = message("a picture") if str(found["mime_type"]).startswith("image") else message("not a table")
        problem = message(
            "“{name}” is {kind}. Eigenlens reads CSV and other text, Excel, ods, Parquet, JSON Lines, "
            "NumPy, SPSS, Stata, SAS, R, h5ad, 10x and Matrix Market files.",
            name=name,
            kind=kind,
        )
        raise InputError(problem)
    return "utf-8" if found["encoding"] == "ascii" else ENCODING.parse(found["encoding"])


def _is_prose(rows: list[list[str]]) -> bool:
    """Lines of many words and hardly a number, which no separator divides evenly."""
    rows = [row for row in rows[:200] if row]
    words = " ".join(cell for row in rows for cell in row[:COLUMNS_INSPECTED]).split()
    even = max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0) > 0.7 * len(rows)
    return (
        not even
        and len(words) >= 5 * len(rows)
        and sum(word[-1].isdigit() for word in words) < len(words) / 20
    )


@dataclass
class _Lines:
    """Line numbers for a note, in flat memory."""

    count: int = 0
    first: tuple[int, ...] = ()

    def add(self, lines: list[int]) -> None:
        self.count, self.first = self.count + len(lines), (*self.first, *lines)[:MOST_NAMES_LISTED]

    def listing(self) -> Listing:
        return Listing(self.first, self.count - len(self.first))


class _Reader:
    def __init__(self, text: IO[str], name: str, options: Settings, keys: Keys | None) -> None:
        self.text, self.name, self.options, self.keys = text, name, options, keys
        self.notes: list[Message] = []
        self.short_lines, self.long_lines = _Lines(), _Lines()
        self.garbled = False

    def open(self, encoding: str, most_lines: int) -> Grid:
        options = self.options
        skipped = sum(1 for _ in islice(self.text, options.get("skip", 0)))
        head = self._read(HEAD_CHARACTERS, more_lines=12)
        if not head.strip():
            problem = message("Nothing is left of “{name}” after skipping. Skip fewer lines.", name=self.name)
            raise InputError(problem if skipped else message("“{name}” is empty.", name=self.name))
        if head.lstrip().lower().startswith(_MARKUP):
            problem = message("“{name}” holds JSON, XML or a web page. Save the table as CSV.")
            raise InputError(problem.given(name=self.name))
        lines = io.StringIO(head).readlines()
        # An export may open with more comments than the head holds.
        while (
            len(lines) < MOST_COMMENTS
            and any(map(COMMENT.match, lines[-12:]))
            and (more := self._read(0, 12))
        ):
            lines += io.StringIO(more).readlines()
        self.dialect = guess_dialect(lines, options.get("separator"))
        rows, starts = self.dialect.split(lines, skipped)
        separator = self.dialect.separator
        if "separator" not in options and separator in ("space", "comma") and _is_prose(rows):
            problem = message("“{name}” reads as prose, not as a table. If it is one, choose its separator.")
            raise InputError(problem.given(name=self.name), "separator")
        self.decimal = options.get("decimal", "")
        if not self.decimal:
            cells = (cell for row in rows for cell in row[:COLUMNS_INSPECTED])
            self.decimal, self.notes = guess_decimal(cells, "comma" if separator == "semicolon" else "point")
        self.triangle = triangle_layout(rows, starts, most_lines, self.decimal, options)
        layout = self.triangle or guess_layout(rows, starts, self.decimal, options, self.keys)
        self.width = layout.width
        self.notes += layout.notes
        if "encoding" not in options and not encoding.startswith("utf"):
            self.notes.append(message("Read the text as {encoding}.", encoding=ENCODING.options[encoding]))
        if separator == "space" and "separator" not in options and not self.triangle:
            self._check_names_without_spaces(rows[layout.body :], starts[max(0, layout.body - 1)])
        first = self._from_rows(rows[layout.body :], starts[layout.body :])
        used = {"encoding": encoding, "separator": separator, **layout.used}
        layout = replace(layout, used=used, notes=self.notes)
        return Grid(
            layout, self.decimal, self._blocks(first, starts[-1]), len(first) + most_lines - starts[-1]
        )

    def _check_names_without_spaces(self, rows: list[list[str]], above: int) -> None:
        if 0 < (usual := median_high([len(row) for row in rows if row] or [0])) < self.width:
            problem = message(
                "Line {line:,} has {names:,} names for {cells:,} columns. "
                "Put quotation marks round names that contain spaces.",
                line=above + 1,
                names=self.width,
                cells=usual,
            )
            raise InputError(problem, "separator")

    def _read(self, characters: int, more_lines: int = 1) -> str:
        """Whole lines, and so far as can be told whole rows: a quoted cell may hold line breaks."""
        parts = [self.text.read(characters), *islice(self.text, more_lines)]
        is_open = any('"' in part for part in parts) and leaves_quote_open(parts)
        for line in islice(self.text, 1000 if is_open else 0):
            parts.append(line)
            if leaves_quote_open([line]):
                break
        block = "".join(parts)
        self.garbled |= "\ufffd" in block
        return block

    def _blocks(self, first: Cells, above: int) -> Iterator[Cells]:
        quick = ArrowParser(first, self.dialect, self.decimal)
        yield first
        # Each block has a cost for every column, so wide tables take larger ones.
        blocks = iter(lambda: self._read(max(BLOCK_CHARACTERS, 750 * self.width)), "")
        for block, cells, lines in quick.parse_all(blocks):
            yield cells or self._from_rows(*self.dialect.split(io.StringIO(block).readlines(), above))
            above += lines
        self._add_notes()

    def _from_rows(self, rows: list[list[str]], starts: list[int]) -> Cells:
        kept, too_long, too_short = [], [], []
        keyed, loses_key = self.keys.held_by(rows) if self.keys else [False] * len(rows), False
        for row, above, has_key in zip(rows, starts, keyed, strict=False):
            if len(row) != self.width and not has_key and (not filled_length(row) or COMMENT.match(row[0])):
                continue
            if len(row) > self.width and filled_length(row) > self.width:
                too_long.append(above + 1)
                loses_key |= bool(has_key)
                continue
            if 1 < len(row) < self.width and not self.triangle:
                too_short.append(above + 1)
            kept.append(row)
        if loses_key or len(too_long) > max(1, len(kept) / 10):
            problem = message(
                "These lines have more than the table’s {width:,} cells: {lines}. "
                "Put quotation marks round cells that contain the separator, or choose another separator.",
                width=self.width,
                lines=listing(too_long),
            )
            raise InputError(problem, "separator")
        self.long_lines.add(too_long)
        self.short_lines.add(too_short)
        return Cells.of_rows(kept, self.width, self.decimal)

    def _add_notes(self) -> None:
        if self.long_lines.count:
            note = plural(
                "Left out line {lines}, which has more than the table’s {width:,} cells.",
                "Left out {count:,} lines that have more than the table’s {width:,} cells: {lines}.",
                self.long_lines.count,
                lines=self.long_lines.listing(),
                width=self.width,
            )
            self.notes.append(note)
        if self.short_lines.count:
            note = plural(
                "Line {lines} has fewer than {width:,} cells, so its last ones count as missing.",
                "{count:,} lines have fewer than {width:,} cells, so their last ones count as missing: "
                "{lines}.",
                self.short_lines.count,
                lines=self.short_lines.listing(),
                width=self.width,
            )
            self.notes.append(note)
        if self.garbled:
            self.notes.append(
                message("Some letters could not be read and show as “�”. Try another encoding.")
            )
