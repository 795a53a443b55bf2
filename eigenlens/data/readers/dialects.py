"""Splitting lines into cells, and guessing what separates them."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.data.inference.layout import COMMENT
from eigenlens.data.options import DECIMAL_MARKS, SEPARATORS
from eigenlens.data.readers.cells import TEXT
from eigenlens.data.readers.numerals import UNIT, parse_numbers

_CHARACTERS_SCORED = 100_000
_LAST_LINE = "\x1e"
_ONE_CELL = re.compile(r'^"((?:[^"]|"")*+)"$')
_QUOTED_CELL = re.compile(r'(?<![^,;\t|\n])"(?:[^"]++|"")*+"(?![^,;\t|\n])')
# The module's own limit of 131,072 characters is less than a long text or a spelled vector takes.
csv.field_size_limit(max(csv.field_size_limit(), 2**31 - 1))


@dataclass(frozen=True)
class Dialect:
    separator: str
    also: str = ""
    """A pattern for what else separates cells."""
    sign: str = ""
    """What that is replaced by, if not by the separator."""
    wrapped: bool = False
    """Each row is quoted as one cell, as a spreadsheet saves a file that it did not split."""

    def split(self, lines: Sequence[str], above: int) -> tuple[list[list[str]], list[int]]:
        """The rows, and the number of lines above each and above their end."""
        sign = self.sign or SEPARATORS[self.separator]
        if self.wrapped:
            lines = [_ONE_CELL.sub(lambda cell: cell[1].replace('""', '"'), line) for line in lines]
        if self.also:
            lines = [re.sub(self.also, sign, line.strip()) + "\n" for line in lines]
        skip_spaces = bool(self.also) or sign != " "
        # Only a quotation mark that is never closed keeps the added line from being a row of its own.
        reader = csv.reader([*lines, _LAST_LINE], delimiter=sign, skipinitialspace=skip_spaces)
        rows, starts = list[list[str]](), [above]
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
            rows = [
                row for row in self.split([*lines, '"'] if leaves_quote_open(lines) else lines, 0)[0] if row
            ]
        except InputError:
            rows = [line.split(SEPARATORS[self.separator]) for line in lines]
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        if not lengths:
            return 0
        cells = [cell.strip() for row in rows[-50:] for cell in row[:50]]
        deliberate = self.separator in ("tab", "semicolon")
        if deliberate:  # “12 kg” is a number, and no case for splitting at spaces.
            cells = [UNIT.sub("", cell) for cell in cells]
        readings = [parse_numbers(pa.array(cells, TEXT), decimal)[0] for decimal in DECIMAL_MARKS]
        numeric = np.average(~np.isnan(readings).all(axis=0), weights=[len(cell) + 1e-3 for cell in cells])
        even = (max(lengths.values()) + lengths.total()) / len(rows)
        # Spaces and commas also stand inside cells, so they need the better case.
        handicap = {"space": 0.8, "comma": 0.99}.get(self.separator, 0.985 if self.also else 1)
        if deliberate and lengths.get(len(rows[0])) == len(rows) and len(rows[0]) > 2:
            handicap *= 1.5
        return float(even * (1 + numeric) * handicap)


ALIGNED = Dialect("space", "[\t\u3000]")
"""Any run of spaces."""
_DIALECTS = (
    *map(Dialect, ("comma", "tab", "semicolon", "pipe", "wide-comma")),
    Dialect("wide-comma", ","),  # typed with both kinds of comma
    Dialect("tab", "\t+"),  # typed until the columns line up
    ALIGNED,
    Dialect("space"),  # each space, so that cells may be empty
    Dialect("space", r"\s{2,}", "\t"),  # wide gaps, so that names may hold spaces
)


def leaves_quote_open(lines: Sequence[str]) -> bool:
    return sum(line.count('"') for line in lines) % 2 == 1


def _is_long(cell: str) -> bool:
    return "\n" in cell or cell.count(" ") > 3


def guess_dialect(lines: Sequence[str], separator: str | None) -> Dialect:
    if not separator:
        # The spaces and line breaks in a quoted text or vector say nothing of what separates the cells.
        blanked = _QUOTED_CELL.sub(lambda cell: '"…"' if _is_long(cell[0]) else cell[0], "".join(lines))
        lines = io.StringIO(blanked).readlines()
    lines = [line for line in lines if line.strip() and not COMMENT.match(line)] or lines
    sample = lines[-max(4, min(200, _CHARACTERS_SCORED // max(map(len, lines)))) :]
    allowed = [dialect for dialect in _DIALECTS if separator in (None, dialect.separator)]
    # Such lines may as well be one column of text, so they are split only at a separator that was chosen.
    if separator and all(map(_ONE_CELL.match, sample)):
        allowed.append(replace(allowed[0], wrapped=True))
    return max(allowed, key=lambda dialect: dialect.score(sample))
