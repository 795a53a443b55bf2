"""Recognising the rows of totals or means at the foot of a table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats

COLUMNS_COMPARED = 16
MOST_ROWS = 4
_NAME = re.compile(
    r"((grand|column|overall) )?(totals?|sum|means?|average|avg|median|sd|std|st\.? ?dev|standard deviation)"
    r"|totale|totaal|summe|gesamt|insgesamt|mittelwert|somme|moyenne|suma|promedio|média"
    r"|[合总總共] *[计計]|总和|平均[值数]?|均值|标准差",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Sums:
    """What the rows above add up to, in the columns that are compared."""

    count: Floats
    total: Floats
    squares: Floats

    @staticmethod
    def of(numbers: Floats) -> "Sums":
        known = np.isfinite(numbers)
        values = numbers if known.all() else np.where(known, numbers, 0)
        return Sums(known.sum(axis=0), np.einsum("ij->j", values), np.einsum("ij,ij->j", values, values))

    def __add__(self, other: "Sums") -> "Sums":
        return Sums(self.count + other.count, self.total + other.total, self.squares + other.squares)


@dataclass(frozen=True)
class LastRow:
    numbers: Floats
    texts: Sequence[str]
    """Its texts that no other row repeats: a grade called “Average” is a category."""
    unnamed: bool
    """It is blank in a column of text that the rows above fill."""


def count_totals(last: Sequence[LastRow], above: Sums, wanted: bool | None) -> tuple[int, list[Message]]:
    """How many of the `last` rows to leave out. `above` sums the rows before them."""
    if wanted is False or not last:
        return 0, []
    first, sums = len(last), [above]
    for row in last:
        sums.append(sums[-1] + Sums.of(row.numbers[None]))
    for start in reversed(range(len(last))):
        if all(_sums_up(row, sums[start]) for row in last[start:]):
            first = start
    if wanted:
        first = min(first, len(last) - 1)
    notes = [
        message("Left out the row “{name}” at the end, as totals or means.", name=row.texts[0][:60])
        if row.texts
        else message("Left out a row of totals or means at the end.")
        for row in last[first:]
    ]
    return len(last) - first, notes


def _sums_up(row: LastRow, above: Sums) -> bool:
    if any(_NAME.fullmatch(text.strip(" :：.*")) for text in row.texts):
        return True
    with np.errstate(all="ignore"):
        mean = above.total / above.count
        spread = np.sqrt(above.squares / above.count - mean**2)
        # Beside a large offset the spread is lost to rounding, and such a column cannot testify.
        telling = np.isfinite(row.numbers) & (above.count >= 4) & (spread > 1e-6 * np.abs(mean))
        is_sum = (np.abs(row.numbers - above.total) <= 0.002 * np.abs(above.total)) & (above.total != 0)
        is_sum &= np.abs(row.numbers - mean) > spread
        off_centre = np.abs(row.numbers - mean) / spread
    # An ordinary row may lie near the centre, so a mean must be exact or lack the name that others have.
    if telling.sum() >= 3 and (off_centre[telling] <= 0.005).all():
        return True
    agree = np.count_nonzero((is_sum | ((off_centre <= 0.05) & row.unnamed)) & telling)
    return bool(agree >= max(2 - row.unnamed, 0.7 * telling.sum()))
