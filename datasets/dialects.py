"""Splitting lines into cells, and guessing what separates them."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.datasets.cells import TEXT
from eigenlens.datasets.layout import COMMENT
from eigenlens.datasets.numerals import parse_numbers
from eigenlens.datasets.options import DECIMAL_MARKS, SEPARATORS

_CHARACTERS_SCORED = 100_000
_LAST_LINE = "\x1e"


@dataclass(frozen=True)
class Dialect:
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
        readings = [parse_numbers(pa.array(cells, TEXT), decimal)[0] for decimal in DECIMAL_MARKS]
        numeric = np.average(~np.isnan(readings).all(axis=0), weights=[len(cell) + 1e-3 for cell in cells])
        even = (max(lengths.values()) + lengths.total()) / len(rows)
        # Spaces and commas also stand inside cells, so they need the better case.
        handicap = {"space": 0.8, "comma": 0.99}.get(self.separator, 1)
        return float(even * (1 + numeric) * handicap)


_DIALECTS = (
    *map(Dialect, ("comma", "tab", "semicolon", "pipe", "wide-comma")),
    Dialect("space", True),
    Dialect("space"),
)


def leaves_quote_open(lines: Sequence[str]) -> bool:
    return sum(line.count('"') for line in lines) % 2 == 1


def guess_dialect(lines: Sequence[str], separator: str | None) -> Dialect:
    lines = [line for line in lines if line.strip() and not COMMENT.match(line)] or lines
    sample = lines[-max(4, min(200, _CHARACTERS_SCORED // max(map(len, lines)))) :]
    allowed = [dialect for dialect in _DIALECTS if separator in (None, dialect.separator)]
    return max(allowed, key=lambda dialect: dialect.score(sample))
