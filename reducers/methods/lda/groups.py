"""The groups that LDA is to separate."""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.table import Floats, Integers, Prepared

BANDS = 5
LEAST_ROWS_IN_BAND = 3


@dataclass(frozen=True, eq=False)
class Groups:
    rows: Integers
    """The rows that have a label."""
    codes: Integers
    """Their groups, numbered from 0 with none empty."""
    count: int
    notes: tuple[Message, ...]

    def of(self, values: Floats) -> Floats:
        return values if len(self.rows) == len(values) else values[self.rows]


def groups_of(data: Prepared) -> Groups:
    codes = data.groups
    if codes is None and data.label_values is not None:
        codes = _bands(data.label_values)
    if codes is None and data.label is None:
        problem = message("LDA needs groups to separate. Choose the column that holds them as the label.")
        raise InputError(problem, "label")
    rows = np.empty(0, int) if codes is None else np.flatnonzero(codes >= 0)
    present, numbered = np.unique(rows if codes is None else codes[rows], return_inverse=True)
    if not 2 <= len(present) < len(rows):
        problem = message(
            "LDA needs two groups or more, and a group with several rows. “{label}” does not divide the rows "
            "like that: choose another label.",
            label=data.label,
        )
        raise InputError(problem, "label")
    notes = []
    if data.groups is None:
        notes.append(
            message(
                "LDA needs groups, so “{label}” was cut at its quantiles into {bands} bands.",
                label=data.label,
                bands=len(present),
            )
        )
    if unlabelled := len(data.values) - len(rows):
        notes.append(
            plural(
                "{count:,} row has no “{label}”: it is drawn, but took no part in finding the axes.",
                "{count:,} rows have no “{label}”: they are drawn, but took no part in finding the axes.",
                unlabelled,
                label=data.label,
            )
        )
    return Groups(rows, numbered, len(present), tuple(notes))


def _bands(values: Floats) -> Integers:
    known = np.isfinite(values)
    ordered = np.sort(values[known])
    count = int(np.clip(len(ordered) // LEAST_ROWS_IN_BAND, 2, BANDS))
    # Equal values share a band, which the middle of their ranks decides.
    ranks = (np.searchsorted(ordered, values, "left") + np.searchsorted(ordered, values, "right")) / 2
    return np.where(known, (ranks * count / max(1, len(ordered))).astype(int), -1)
