"""The label of the prepared rows, as groups or as numbers."""

import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.core.messages import Message, listing, message
from eigenlens.core.table import Prepared
from eigenlens.data.readers.cells import are_whole, format_numbers

MOST_NUMERIC_GROUPS = 20
_MOST_NAMES_COMPARED = 1000


def labelled(data: Prepared, label: pd.Series) -> Prepared:
    """Groups without a row are dropped."""
    data, rows = replace(data, label=str(label.name)), data.rows
    if label.dtype.kind == "O":
        codes, names = label.cat.codes.to_numpy()[rows], label.cat.categories
    else:
        codes, distinct = pd.factorize(label.iloc[rows], sort=True)
        few = len(distinct) <= min(MOST_NUMERIC_GROUPS, len(rows) / 2)
        if label.dtype.kind == "M":
            if not few:
                return data
            names = distinct.astype("str")
        elif few or (
            are_whole(distinct.to_numpy()) and len(distinct) <= min(100, len(rows) / 10) and _is_run(distinct)
        ):
            names = pd.Index(format_numbers(distinct.to_numpy()), dtype="str")
        else:
            return replace(data, label_values=label.to_numpy()[rows])
    present = np.bincount(codes + 1, minlength=len(names) + 1)[1:] > 0
    group_names = tuple(names[present].tolist())
    notes = (*data.notes, *_lookalike_notes(str(label.name), group_names))
    return replace(
        data, groups=np.append(np.cumsum(present) - 1, -1)[codes], group_names=group_names, notes=notes
    )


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
