"""Leaving out or filling missing values. A table is judged whole, or a batch at a time, by the same rules."""

from collections import Counter
from collections.abc import Hashable

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.inference.names import table_rows
from eigenlens.data.limits import FEWEST_FEATURES, FEWEST_ROWS, MOST_GROUPS
from eigenlens.data.preprocessing.chosen_roles import named_columns
from eigenlens.data.preprocessing.encoding import Encoding
from eigenlens.data.preprocessing.fill import MODELLED
from eigenlens.data.readers.numerals import Mask

SHARE_THAT_MUST_REMAIN = 0.8
FEWEST_ANSWERS = 1 / 3
"""As a share of the typical row's."""


class Coverage:
    """Where the features have gaps, in all the rows added so far."""

    def __init__(self, encoding: Encoding, table: Table, options: Settings) -> None:
        self._encoding, self._rows, asked = encoding, 0, set(named_columns(table, options, "include"))
        self._asked = np.array([name in asked for name in encoding.sources()])
        self._gaps = np.zeros(len(self._asked), int)
        self._lows = self._highs = np.full(len(self._asked), np.nan)

    def add(self, values: Floats) -> None:
        self._rows += len(values)
        self._gaps += np.isnan(values).sum(axis=0)
        self._lows = np.fmin(self._lows, np.fmin.reduce(values, initial=np.nan))
        self._highs = np.fmax(self._highs, np.fmax.reduce(values, initial=np.nan))

    @property
    def usable(self) -> Mask:
        """The features that are at least half full. One that the recipe includes by name needs one value."""
        return np.asarray((self._gaps < self._rows) & ((2 * self._gaps <= self._rows) | self._asked))

    @property
    def constants(self) -> Floats:
        """Of each usable feature: the only value that it has beside its gaps, or else NaN."""
        return np.where((self._lows == self._highs) & (self._gaps > 0), self._lows, np.nan)[self.usable]

    def usable_encoding(self, notes: list[Message]) -> Encoding:
        encoding, usable = self._encoding, self.usable
        if usable.all():
            return encoding
        dropped = dict.fromkeys(
            name for name, kept in zip(encoding.sources(), usable, strict=True) if not kept
        )
        if np.count_nonzero(usable) < FEWEST_FEATURES:
            problem = message(
                "A projection needs at least 2 features, but these columns are more than half empty: "
                "{names}.",
                names=listing(dropped),
            )
            raise InputError(problem)
        note = plural(
            "Left out {count:,} column that is more than half empty: {names}.",
            "Left out {count:,} columns that are more than half empty: {names}.",
            len(dropped),
        )
        notes.append(note.given(names=listing(dropped)))
        return encoding.keeping(name for name in encoding.columns if name not in dropped)


class Losses:
    """What leaving out the incomplete rows would cost. A gap among constants hides nothing, and is free."""

    def __init__(self, constants: Floats) -> None:
        self._varies, self.rows, self.complete = np.isnan(constants), 0, 0
        self._sizes, self._lost = Counter[Hashable](), Counter[Hashable]()

    def sort(self, values: Floats) -> tuple[Mask, Mask]:
        """Which rows are complete, and which have any value at all."""
        gaps = np.isnan(values)
        present = ~gaps.all(axis=1)
        gaps &= self._varies
        return np.asarray(present & ~gaps.any(axis=1)), np.asarray(present)

    def add(self, complete: Mask, present: Mask, label: pd.Series | None) -> None:
        self.rows, self.complete = self.rows + int(present.sum()), self.complete + int(complete.sum())
        if label is not None and len(self._sizes) <= MOST_GROUPS:
            for counts, rows in ((self._sizes, present), (self._lost, present & ~complete)):
                found = label[rows].value_counts().iloc[: MOST_GROUPS + 1]
                counts.update(found[found > 0].to_dict())

    @property
    def too_many(self) -> bool:
        return self.complete < max(FEWEST_ROWS, SHARE_THAT_MUST_REMAIN * self.rows)

    @property
    def groups_at_stake(self) -> list[str]:
        """Those that would lose most of their rows, and more than one."""
        if len(self._sizes) > MOST_GROUPS:
            return []
        groups = (name for name, lost in self._lost.items() if lost > max(1, self._sizes[name] / 2))
        return [f"{name:.12g}" if isinstance(name, float) else str(name) for name in groups]


def rows_to_keep(
    table: Table,
    values: Floats,
    constants: Floats,
    label: str | None,
    missing: str | None,
    notes: list[Message],
) -> tuple[Floats, Integers, str]:
    """Their values, their positions, and the value of `missing` that applied."""
    losses = Losses(constants)
    complete, present = losses.sort(values)
    if missing is None:
        losses.add(complete, present, None if label is None else table.column(label))
        missing = "model" if losses.too_many or losses.groups_at_stake else "drop"
        if losses.groups_at_stake and not losses.too_many:
            note = message(
                "Gaps are filled, since leaving out their rows would take most of these groups of “{label}”: "
                "{groups}.",
                label=label,
                groups=listing(losses.groups_at_stake),
            )
            notes.append(note)
    kept = complete if missing == "drop" else present
    if missing in MODELLED:
        # A row that is nearly all guesses would be drawn at the centre, and many of them as a clump.
        answers = values.shape[1] - np.isnan(values).sum(axis=1)
        kept = present & (FEWEST_ANSWERS * np.median(answers[present]) <= answers)
    rows = np.flatnonzero(kept)
    if len(rows) < FEWEST_ROWS:
        problem = message(
            "Missing values leave {left} of {all:,} rows, and a projection needs at least 3. "
            "Fill them, or exclude the columns with most gaps.",
            left=len(rows),
            all=len(values),
        )
        raise InputError(problem, "missing")
    if not kept.all():
        note = message(
            "Left out {count:,} of {all:,} rows with missing values: {rows}.",
            count=len(values) - len(rows),
            all=len(values),
            rows=table_rows(table, np.flatnonzero(~kept)),
        )
        notes.append(note)
        values = values[rows]
    return values, rows, missing
