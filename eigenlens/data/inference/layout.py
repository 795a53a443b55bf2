"""Where a table starts among the first rows of a file, and which of them name its columns."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.data.inference.headers import are_headings, are_in_order, are_years, completed, heads_row_names
from eigenlens.data.inference.join_keys import Keys
from eigenlens.data.inference.names import tidy_name
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.cells import Cells, are_whole
from eigenlens.data.readers.numerals import Mask

COMMENT = re.compile(r"\s*(#(?![A-Z/0]+[!?]|N/A)|//|```|sep=|![A-Za-z]+_)")
COLUMNS_INSPECTED = 200
MOST_ROWS_OF_UNITS = 3
_RULE = re.compile(r"[ :|+]*[-=]{3}[-=:|+ ]*")

Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class Layout:
    header: list[str] | None
    width: int
    body: int
    """The position of the first row of data."""
    used: dict[str, object]
    """The reading options that applied."""
    notes: list[Message]
    """More may be added as the rows are read."""


@dataclass(frozen=True)
class Grid:
    """An opened text file or sheet."""

    layout: Layout
    decimal: str
    blocks: Iterator[Cells]
    """The rows under the header."""
    most_rows: int
    """Empty lines count here, and are not among the blocks."""


def filled_length(row: Sequence[str]) -> int:
    return next((length for length in range(len(row), 0, -1) if row[length - 1].strip()), 0)


def guess_layout(
    rows: Rows, lines: Sequence[int], decimal: str, options: Settings, keys: Keys | None = None
) -> Layout:
    """`lines` counts the file's lines above each row. Those that `options` skips are already gone.

    No guess takes a row that holds one of the `keys` for a title, a header or units.
    """
    places = [place for place, row in enumerate(rows) if filled_length(row)]
    if not places:
        raise InputError(message("There is no table here: nothing is left to read. Check the file."))
    check_shape(0, max(map(len, rows)))
    head = _Head([rows[place] for place in places], np.diff(places, prepend=0) > 1, decimal)
    if names := head.respaced_header():
        at = places[head.first_data - 1]
        return guess_layout([*rows[:at], names, *rows[at + 1 :]], lines, decimal, options, keys)
    top = 0 if "skip" in options else head.find_top()
    if "skip" not in options and options.get("units", not options.get("transpose")):
        top -= head.needs_row_above(top)
    guess_header, keyed = head.is_header(top), head.first_with(keys)
    if keyed < top + guess_header:
        guess_header = keyed > 0 and head.may_be_header(keyed - 1)
        top = keyed - guess_header
    has_header = options.get("header", guess_header)
    guess_units = has_header and not options.get("transpose") and top + 1 < keyed and head.is_units(top + 1)
    has_units = has_header and top + 1 < len(places) and options.get("units", guess_units)
    if not {"header", "skip"} & options.keys():
        head.check_header_fits(top, has_header, [lines[place] for place in places])

    notes = []
    if titles := [row for row in head.rows[:top] if not row[0].startswith("sep=")]:
        note = plural(
            "Skipped {count:,} line above the table: “{first}”.",
            "Skipped {count:,} lines above the table, starting with “{first}”.",
            len(titles),
        )
        notes.append(note.given(first=tidy_name(" ".join(titles[0][:20]))[:60]))
    if "header" not in options and not has_header:
        notes.append(message("The first row looks like data, so the columns are named V1, V2 and so on."))
    elif "header" not in options and head.is_data[top] and head.numeric.any():
        notes.append(message("Took the first row for the header: {cells}.", cells=_cells(head.rows[top])))
    header = head.names(top, has_units) if has_header else None
    last = max(top + 1, min(head.last_of_units(top + 1), keyed - 1)) if has_units else top
    if has_units and header != head.names(top, False):
        notes.append(message("Joined the header’s two rows into names: {cells}.", cells=_cells(header or ())))
    elif has_units and not head.is_rule(top + 1):
        units = _cells(list(dict.fromkeys(head.rows[top + 1])))
        notes.append(message("Left out the row of units or years under the header: {cells}.", cells=units))
    body = places[last] + 1 if has_header else places[top]
    skip = options.get("skip", lines[places[top]])
    used = {"decimal": decimal, "skip": skip, "header": has_header, "units": has_units}
    return Layout(header, len(header) if header else head.width, body, used, notes)


def triangle_layout(
    rows: Rows, lines: Sequence[int], most_lines: int, decimal: str, options: Settings
) -> Layout | None:
    """Lines that each grow by a number, as PHYLIP writes distances, perhaps under their count."""
    top = int(len(rows[0]) == 1 and rows[0][0].strip().isdigit() and int(rows[0][0]) > 1)
    lengths = [filled_length(row) for row in rows[top:] if row]
    if len(lengths) < 4 or lengths[0] > 2 or (np.diff(lengths) != 1).any() or options.get("header"):
        return None
    width = lengths[0] + most_lines - lines[top] - 1
    check_shape(width, width)
    return Layout(
        None, width, top, {"decimal": decimal, "skip": lines[top], "header": False, "units": False}, []
    )


def _cells(row: Sequence[str]) -> object:
    return listing((cell.strip() for cell in row if cell.strip()), most=4)


class _Head:
    """The first rows that hold anything."""

    def __init__(self, rows: Rows, after_blank: Mask, decimal: str) -> None:
        self.rows = rows
        self.comment = np.array([bool(COMMENT.match(row[0])) for row in rows])
        cells = Cells.of_rows(rows, min(max(map(len, rows)), COLUMNS_INSPECTED), decimal)
        self.numbers, self.codes, self.filled = cells.numbers, cells.codes, cells.filled()
        is_number = ~np.isnan(cells.numbers)
        self.is_word = cells.codes > 0

        counts = is_number.sum(axis=1)
        self.is_data = counts > (np.percentile(counts[counts > 0], 75) / 2 if counts.any() else 0)
        if (self.is_data & ~self.comment).any():
            self.is_data &= ~self.comment
        lower = slice(min(int(self.is_data.argmax()), len(rows) // 2), None)
        self.numeric = is_number[lower].sum(axis=0) > self.is_word[lower].sum(axis=0)
        if not self.numeric.any():
            self.is_data = np.arange(len(rows)) >= len(rows) // 2
        self.words = self.is_word[:, self.numeric if self.numeric.any() else slice(None)].sum(axis=1)
        self.start = self._after_preamble(after_blank)
        self.is_data[: self.start] = False
        self.first_data = int(self.is_data.argmax())
        self.data = [row for row, is_data in zip(rows, self.is_data, strict=True) if is_data]
        lengths = Counter(map(len, self.data))
        self.width = max(length for length, count in lengths.items() if count >= max(lengths.values()) / 2)
        self.in_use = self.filled[self.is_data].any(axis=0)

    def _after_preamble(self, after_blank: Mask) -> int:
        """Details of an export may look like rows, but a blank line and a row of names end them."""
        if after_blank.mean() > 0.5 or not self.numeric.any():
            return 0
        data_above = np.cumsum(self.is_data)
        early = data_above <= min(5, self.is_data.sum() / 3)
        starts = np.flatnonzero(after_blank & early & (self.words == self.numeric.sum()) & ~self.comment)
        return int(starts[-1]) if len(starts) else 0

    def respaced_header(self) -> list[str]:
        """The names above the data, if there are too few because spaces part them."""
        row = self.first_data - 1
        if row != self.start or len(self.rows[row]) >= self.width or self._is_short(row):
            return []
        names = " ".join(self.rows[row]).split()
        return names if len(names) == self.width and not self.comment[row] else []

    def find_top(self) -> int:
        """The header, or the first row of data. Titles and names of column groups leave columns blank."""
        first = self.first_data
        cover = {
            row: self._cover(row)
            for row in range(self.start, first + (not self.numeric.any()))
            if self.words[row]
        }
        found = [row for row, share in cover.items() if share > 0.5]
        found = [row for row in found if not self.comment[row]] or [
            row for row in found if row == first - 1 and self._fits(row)
        ]
        found = [row for row in found if self._fits(row)] or found[-1:]
        found = [row for row in found if not self.rows[row][0].endswith(":")] or found
        best = max((cover[row] for row in found), default=0)
        if best <= 0.75 and self.numeric.any() and self.is_header(first):
            return first
        if found:
            return next(row for row in found if cover[row] > 0.75 * best)
        # Rows of data with many gaps, or a header with many blanks.
        while first and not self.comment[first - 1] and self._is_sparse_row(first - 1):
            first -= 1
        return first

    def first_with(self, keys: Keys | None) -> int:
        """The first row that holds a key, or else the number of rows."""
        return int(np.append(keys.held_by(self.rows), True).argmax()) if keys else len(self.rows)

    def may_be_header(self, row: int) -> bool:
        return bool(self._fits(row) and self._cover(row) > 0.5 and not self.comment[row])

    def needs_row_above(self, row: int) -> bool:
        """Names that repeat, under names of their groups."""
        names = [cell for cell in self.rows[row] if cell.strip()]
        if row <= self.start or not self.words[row] or len(set(names)) == len(names):
            return False
        return bool(self.words[row - 1] > 1 and self._fits(row - 1) and not self.comment[row - 1])

    def _is_sparse_row(self, row: int) -> bool:
        is_title = self.words[row] and not self.filled[row, 1:].any()
        return len(self.rows[row]) == self.width and not is_title

    def _cover(self, row: int) -> float:
        """The share of the table's columns that a row names. The first may go without."""
        filled = self.filled[row]
        if len(self.rows[row]) == self.width - 1 > 1:
            filled = np.roll(filled, 1)
        return float(np.mean([True, *filled[self.in_use][1:]]))

    def _fits(self, row: int) -> bool:
        cells = self.rows[row]
        return (len(cells) >= self.width or self._is_short(row)) and filled_length(cells) <= self.width + (
            cells[0] == "#"
        )

    def is_header(self, row: int) -> bool:
        if self.words[row] or not self.numeric.any():
            return True
        if self._is_short(row) and all(filled_length(each) == self.width for each in self.data[1:]):
            return True
        # The only numbers may be R's row names, which have no heading.
        if self._has_blank_corner(row) and self.is_word[row, 1:].all() and not self._recurs(row):
            return True
        values, below = self._against_below(row)
        if len(values) < 2 or len(below) < 2 or len(set(values)) < len(values):
            return False
        if self._has_blank_corner(row) and self._names_rows(row + 1):
            return True
        corner = self.rows[row][0].strip()
        if heads_row_names(corner):
            return all(each[0].strip() != corner or each == self.rows[row] for each in self.rows[row + 1 :])
        return are_headings(values, below)

    def _has_blank_corner(self, row: int) -> bool:
        return bool(not self.filled[row, 0] and self.filled[row + 1 :, 0].all())

    def _names_rows(self, start: int) -> bool:
        """The first column holds words, or counts up."""
        return not self.numeric[0] or bool((np.diff(self.numbers[start:, 0]) == 1).all())

    def is_rule(self, row: int) -> bool:
        return bool(_RULE.fullmatch("".join(self.rows[row])))

    def is_units(self, row: int) -> bool:
        if row + 1 >= len(self.rows):
            return False
        # A survey's questions and their codes. One such row alone may be answers that were typed oddly.
        if not self.numeric.any():
            return self._is_heading(row) and self._is_heading(row + 1)
        if self.is_rule(row):
            return True
        values, below = self._against_below(row)
        if self.words[row] > 2 * len(values) and not self._recurs(row):
            return self.last_of_units(row) < min(row + MOST_ROWS_OF_UNITS, len(self.rows) - 1)
        numbers_a_group = self._has_blank_corner(row) and not self.filled[row - 1, self.numeric].all()
        if len(values) < 2:
            return False
        # Under wavelengths may stand the same in a second unit.
        in_second_unit = (
            len(values) >= 10
            and not self.words[row - 1]
            and are_in_order(values)
            and bool(np.median(values) > 10 * np.fmax.reduce(np.abs(below), axis=None, initial=0))
        )
        return in_second_unit or are_years(values, below) or (numbers_a_group and are_whole(values))

    def _recurs(self, row: int) -> bool:
        """Most of its words return further down their columns, as answers do and units do not."""
        return bool(2 * self._recurring(row) > self.is_word[row].sum())

    def _recurring(self, row: int) -> int:
        same = self.codes[row + 1 :] == self.codes[row]
        copies = [each == self.rows[row] for each in self.rows[row + 1 :]]
        return int((same[np.logical_not(copies)].any(axis=0) & self.is_word[row]).sum())

    def _is_heading(self, row: int) -> bool:
        """Its words stand above numbers; or none of them returns, above answers that do."""
        if self.numeric.any():
            return bool(self.words[row] > self.numeric.sum() / 2)
        answers = range(row + MOST_ROWS_OF_UNITS, min(row + MOST_ROWS_OF_UNITS + 5, len(self.rows)))
        return bool(
            self.words[row] >= 3 and not self._recurring(row) and answers and all(map(self._recurs, answers))
        )

    def last_of_units(self, row: int) -> int:
        """Surveys and loggers put several rows of words under the header."""
        while row + 1 < len(self.rows) and self._is_heading(row + 1):
            row += 1
        return row

    def _against_below(self, row: int) -> tuple[Floats, Floats]:
        columns = self.numeric & ~np.isnan(self.numbers[row])
        below = self.numbers[row + 1 :, columns][self.is_data[row + 1 :]]
        return self.numbers[row, columns], below

    def _is_short(self, row: int) -> bool:
        """R leaves out the header's cell above the row names."""
        if len(self.rows[row]) != self.width - 1 or not are_whole(self.numbers[self.is_data, 0]):
            return False
        ends = any(filled_length(each) == self.width for each in self.data)
        return ends and len({each[0] for each in self.data}) > 0.9 * len(self.data)

    def check_header_fits(self, top: int, has_header: bool, lines: Sequence[int]) -> None:
        """A header much narrower than its rows betrays separators inside the cells."""
        row = top if has_header else top - 1
        if row < 0 or self.comment[row] or not self.words[row] or lines[self.first_data] > lines[row] + 1:
            return
        cells, needed = len(self.rows[row]), int(np.median([filled_length(each) for each in self.data]))
        if 1 < cells < needed and not self._is_short(row):
            problem = message(
                "Line {line:,} names {cells:,} columns, but the rows below have {needed:,} cells. "
                "Put quotation marks round cells that contain the separator, such as decimal commas, "
                "or skip the line if it is a title.",
                line=lines[row] + 1,
                cells=cells,
                needed=needed,
            )
            raise InputError(problem, "separator")

    def names(self, row: int, has_units: bool) -> list[str]:
        names = [cell.strip() for cell in self.rows[row]]
        if names[0] == "#" and len(names) > self.width:
            del names[0]
        elif names[0].startswith("# ") and not names[0].startswith("# of"):
            names[0] = names[0][2:]
        if has_units and not self.is_rule(row + 1):
            names = completed(names, [cell.strip() for cell in self.rows[row + 1]])
        if self._is_short(row):
            names.insert(0, "")
        return names[: max(self.width, filled_length(names))] + [""] * (self.width - len(names))
