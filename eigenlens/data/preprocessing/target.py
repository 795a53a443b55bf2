"""The label of the prepared rows, as groups or as numbers."""

import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.core.messages import Message, listing, message
from eigenlens.core.table import Integers, Prepared
from eigenlens.data.limits import MOST_GROUPS
from eigenlens.data.readers.cells import are_whole, format_numbers

MOST_NUMERIC_GROUPS = 20
_MOST_NAMES_COMPARED = 1000


def labelled(data: Prepared, label: pd.Series) -> Prepared:
    data = replace(data, label=str(label.name))
    if groups := groups_in(label, data.rows):
        notes = (*data.notes, *_lookalike_notes(str(label.name), groups[1]))
        return replace(data, groups=groups[0], group_names=groups[1], notes=notes)
    return data if label.dtype.kind == "M" else replace(data, label_values=label.to_numpy()[data.rows])


def groups_in(
    column: pd.Series, rows: Integers, coded: bool = False
) -> tuple[Integers, tuple[str, ...]] | None:
    """Each row's group or −1, and the names of the groups that have a row.

    Numbers and dates are groups where they are few, or known to be `coded`.
    """
    if column.dtype.kind == "O":
        codes, names = column.cat.codes.to_numpy()[rows], column.cat.categories
    else:
        codes, distinct = pd.factorize(column.iloc[rows], sort=True)
        few = coded or len(distinct) <= min(MOST_NUMERIC_GROUPS, len(rows) / 2)
        if column.dtype.kind == "M":
            if not few:
                return None
            names = distinct.astype("str")
        elif few or (
            are_whole(distinct.to_numpy())
            and len(distinct) <= min(MOST_GROUPS, len(rows) / 10)
            and _is_run(distinct)
        ):
            names = pd.Index(format_numbers(distinct.to_numpy()), dtype="str")
        else:
            return None
    present = np.bincount(codes + 1, minlength=len(names) + 1)[1:] > 0
    return np.append(np.cumsum(present) - 1, -1)[codes], tuple(names[present].tolist())


def _is_run(distinct: pd.Index) -> bool:
    """Class numbers start at 0 or 1 and skip none, as ages and counts seldom do."""
    return bool(distinct[0] in (0, 1) and distinct[-1] - distinct[0] + 1 == len(distinct))


def _lookalike_notes(label: str, names: tuple[str, ...]) -> list[Message]:
    spellings = defaultdict(list)
    for name in names if len(names) <= _MOST_NAMES_COMPARED else ():
        spellings[unicodedata.normalize("NFKC", name).casefold().rstrip(".")].append(f"“{name}”")
    alike = [name for key, each in spellings.items() if len(each) > 1 and len(key) > 2 for name in each]
    note = message(
        "Some groups of “{label}” differ only in spelling, and are kept apart: {names}.",
        label=label,
        names=listing(alike),
    )
    return [note] if alike else []
