"""Leaving out the rows that are no observations: totals, means and footnotes."""

import re

import numpy as np
import pandas as pd

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.table import Floats
from eigenlens.data.inference.join_keys import COLUMNS_TRIED, Keys
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.numerals import Mask, matches

COLUMNS_COMPARED = 16
ROWS_COMPARED = 200
MOST_TOTALS = 10
MOST_FOOTNOTES = 50
TOTAL = re.compile(
    r"((grand|column|row|overall) )?(totals?|sum|means?|average|avg|median|st\.? ?dev|standard deviation)"
    r"|totale|totaal|summe|gesamt|insgesamt|ergebnis|mittelwert|somme|moyenne|suma|promedio|média"
    r"|[合总總共]\s*[计計]|[汇彙][总總]|全\s*国|总[和分]|平均[值数分]?|均值|标准差"
    r"|__(no_feature|ambiguous|too_low_aQual|not_aligned|alignment_not_unique)",  # HTSeq's leftover reads
    re.IGNORECASE,
)
_STATISTIC = re.compile(
    r"min(imum)?|max(imum)?|n|count|s\.?d|std( dev)?|s\.?e\.?m?|(cv|rsd) ?\(?%?\)?|%.*|var(iance)?|range"
    r"|最[大小高低][值分]",
    re.IGNORECASE,
)
"""These need company: Max may be a person, and SD a state."""
_SUBTOTAL = r"(?i)^(sub[- ]?total|sous-total|zwischensumme|小[ \x{3000}]*[计計])[:：]?$"
_ENDS_A_SECTION = rf"(?i)(^|[^a-z])({TOTAL.pattern})[:：]?$"
"""Such as “North Total”. A row so named must also hold the right numbers."""
_FOOTNOTE = re.compile(r"[^\W\d]+ ?[:：](?!\d+$)")
"""Such as “Source:”, in any language, but not the name GO:0008150."""


class Totals:
    """Is given a table's rows in order, all at once or in batches. `wanted` overrules its guess."""

    def __init__(self, wanted: bool | None, keys: Keys | None = None) -> None:
        self._wanted, self._keys, self.found = wanted, keys, False
        self._above: Floats | None = None

    def trim(self, cells: Cells, is_last: bool, notes: list[Message]) -> Cells:
        """A sheet's rows. People also put totals at its top and between its sections."""
        cells, is_first = cells.without_empty_rows(), self._above is None
        if is_last:
            cells = _without_footnotes(cells, self._keys, notes)
        if self._wanted is not False and (summaries := _summaries_of_sections(cells[:, :COLUMNS_COMPARED])):
            note = plural(
                "Left out the row {names}, as totals or means.",
                "Left out {count:,} rows of totals or means: {names}.",
                len(summaries),
            )
            notes.append(note.given(names=listing(f"“{name[:60]}”" for name in summaries.values())))
            cells, self.found = cells[~np.isin(np.arange(len(cells)), list(summaries))], True
        if is_first and self._wanted is not False and len(cells) > 1:
            top, below = cells[:ROWS_COMPARED, :COLUMNS_COMPARED], cells.numbers[1:, :COLUMNS_COMPARED]
            names = _names(top, 0)
            if _is_named(TOTAL, names) or (_stands_out(top) and _sums_up(top, 0, _sums(below))):
                notes.append(_note(names, message("Left out a row of totals or means at the top.")))
                cells, self.found = cells[1:], True
        return cells[: len(cells) - self.count(cells, is_last, notes)]

    def count(self, cells: Cells, is_last: bool, notes: list[Message], index: pd.Index | None = None) -> int:
        """How many of the last rows to leave out. `index` names the rows, if no column does."""
        if self._wanted is False:
            return 0
        most = max(0, min(MOST_TOTALS, len(cells) - (self._above is None))) if is_last else 0
        sums = _sums(cells.numbers[: len(cells) - most, :COLUMNS_COMPARED])
        self._above = sums = sums if self._above is None else sums + self._above
        foot = cells[-ROWS_COMPARED:, :COLUMNS_COMPARED]
        rows = range(len(foot) - most, len(foot))
        names = {
            row: _names(foot, row) if index is None else [str(index[row - len(foot)]), *_names(foot, row)]
            for row in rows
        }
        statistics = {row for row in rows if _is_named(_STATISTIC, names[row][:1])}
        for start in rows:
            run = range(start, len(foot))
            alone = start in statistics and len(statistics.intersection(run)) == 1
            if not alone and all(
                row in statistics or _is_named(TOTAL, names[row]) or _sums_up(foot, row, sums, start)
                for row in run
            ):
                break
            sums = sums + _sums(foot.numbers[start : start + 1])
        else:
            run = rows[-1:] if self._wanted and not self.found else range(0)
        notes += [_note(names[row], message("Left out a row of totals or means at the end.")) for row in run]
        self.found |= bool(run)
        return len(run)


def _summaries_of_sections(cells: Cells) -> dict[int, str]:
    """The rows that close a section with its totals or means, and the statistics under them, by position."""

    def called(pattern: str) -> Mask:
        if not (fitting := matches(cells.texts, pattern)).any():
            return np.zeros(len(cells), bool)
        return np.asarray(fitting[np.abs(cells.codes[:, :2])].any(axis=1))

    def name_of(row: int) -> str:
        return " ".join(cells.text_of(cells.codes[row, :2].clip(min=0)).to_pylist())

    certain, summaries, start, trusted = called(_SUBTOTAL), dict[int, str](), 0, True
    for row in np.flatnonzero(certain | called(_ENDS_A_SECTION)).tolist():
        if row not in summaries and not certain[row]:
            # One that does not add up shows that these are names: a grade called “Average”, or a firm.
            trusted = trusted and _agrees(cells.numbers[row], _sums(cells.numbers[start:row]), named=True)
        if row in summaries or not (certain[row] or trusted):
            continue
        summaries[row], start = name_of(row), row + 1
        while start < len(cells) and any(_is_named(each, [name_of(start)]) for each in (TOTAL, _STATISTIC)):
            summaries[start], start = name_of(start), start + 1
    return summaries


def _note(names: list[str], nameless: Message) -> Message:
    return (
        message("Left out the row “{name}”, as totals or means.", name=names[0][:60]) if names else nameless
    )


def _names(cells: Cells, row: int) -> list[str]:
    """A row's words that no other row repeats: a grade called “Average” is a category."""
    words = cells.text_of(cells.codes[cells.codes > 0]).to_pylist()
    return [
        word for word in cells.text_of(cells.codes[row].clip(min=0)).to_pylist() if words.count(word) == 1
    ]


def _is_named(pattern: re.Pattern[str], names: list[str]) -> bool:
    return any(pattern.fullmatch(name.strip(" :：.*")) for name in names)


def _stands_out(top: Cells) -> bool:
    """The first row is the largest in some column, which spares most tables a pass over all their rows."""
    return bool((np.abs(top.numbers[0]) > np.fmax.reduce(np.abs(top.numbers[1:]))).any())


def _sums(numbers: Floats) -> Floats:
    """Each column's count, total and sum of squares."""
    known = np.isfinite(numbers)
    values = numbers if known.all() else np.where(known, numbers, 0)
    return np.array([known.sum(axis=0), np.einsum("ij->j", values), np.einsum("ij,ij->j", values, values)])


def _sums_up(cells: Cells, row: int, sums: Floats, end: int | None = None) -> bool:
    """The row holds the totals or the means behind `sums`. The rows of data stop at `end`."""
    filled = cells.filled()
    others = filled[:end] if row else filled[1:]
    unnamed = bool(((cells.word_counts > cells.number_counts) & others.all(axis=0) & ~filled[row]).any())
    return _agrees(cells.numbers[row], sums, unnamed=unnamed, follows=end is not None and row > end)


def _agrees(
    numbers: Floats, sums: Floats, *, named: bool = False, unnamed: bool = False, follows: bool = False
) -> bool:
    """The row may be `named` like a total, lack the name that others have, or follow a row of means."""
    count, total, squares = sums
    with np.errstate(all="ignore"):
        mean = total / count
        spread = np.sqrt(squares / count - mean**2)
        # Beside a large offset the spread is lost to rounding, and such a column cannot testify.
        telling = np.isfinite(numbers) & (count >= (2 if named else 4)) & (spread > 1e-6 * np.abs(mean))
        off_centre = np.abs(numbers - mean) / spread
        is_sum = (np.abs(numbers - total) <= 0.002 * np.abs(total)) & (total != 0) & (off_centre > 1)
        is_deviation = np.abs(numbers / spread / np.sqrt(count / (count - 1)) - 1) <= 0.03
    # An ordinary row may lie near the centre, so a mean must be exact or be marked by its name.
    if telling.sum() >= 3 and (off_centre[telling] <= 0.005).all():
        return True
    fits = is_sum | ((off_centre <= 0.05) & (named or unnamed)) | (is_deviation & follows)
    return bool(np.count_nonzero(fits & telling) >= max(2 - unnamed, 0.7 * telling.sum()))


def _without_footnotes(cells: Cells, keys: Keys | None, notes: list[Message]) -> Cells:
    end, least = len(cells), max(1, len(cells) - MOST_FOOTNOTES)
    if keys:
        foot = cells[-ROWS_COMPARED:, :COLUMNS_TRIED]
        columns = (foot.column_text(column).fill_null("").to_pylist() for column in range(foot.width))
        keyed = np.flatnonzero(keys.held_by(list(zip(*columns, strict=True))))
        least = int(np.max(keyed + 1 + len(cells) - len(foot), initial=least))
    while end > least and _is_footnote(cells, end - 1):
        end -= 1
    if end == len(cells) or not (keys or np.isfinite(cells.numbers[end - 1]).any()):
        return cells
    note = plural(
        "Left out {count:,} line below the table: “{first}”.",
        "Left out {count:,} lines below the table, starting with “{first}”.",
        len(cells) - end,
    )
    notes.append(note.given(first=" ".join(cells.text_of(cells.codes[end]).to_pylist())[:60]))
    return cells[:end]


def _is_footnote(cells: Cells, row: int) -> bool:
    """A line of prose fills few cells, however its commas split it."""
    codes, numbers = cells.codes[row], np.count_nonzero(~np.isnan(cells.numbers[row]))
    if numbers and not any(map(_FOOTNOTE.match, cells.text_of(codes)[:1].to_pylist())):
        return False
    numeric = cells.number_counts > cells.word_counts
    if numbers:
        return bool(numbers <= numeric.sum() / 2)
    return bool(np.count_nonzero(codes) <= max(1, cells.width * (0.7 if numeric[codes > 0].any() else 0.34)))
