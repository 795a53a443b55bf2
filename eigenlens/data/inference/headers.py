"""What marks a row as names of columns, and how two such rows make one."""

import re
from collections import Counter

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.data.inference.roles import is_identifier_name
from eigenlens.data.readers.cells import are_whole, is_whole

_HEADS_ROW_NAMES = re.compile(r"(\w+[ _])?name|country|gene|compound|姓名|名称|样[品本]|地区", re.IGNORECASE)


def heads_row_names(cell: str) -> bool:
    """Such as “Subject”. A plain “No” may as well be an answer."""
    return cell.lower() != "no" and bool(is_identifier_name(cell) or _HEADS_ROW_NAMES.fullmatch(cell))


def completed(names: list[str], below: list[str]) -> list[str]:
    """The row below tells apart names that repeat, and the columns that one merged name spans."""
    below, named = below + [""] * len(names), [name for name in names if name]
    spanning = names.copy()
    for column in range(1, len(names)):
        if not names[column] and below[column]:
            spanning[column] = spanning[column - 1]
    # Where many repeat, all are the names of groups. A survey's export may repeat one or two by accident.
    counts, grouped = Counter(spanning), 10 * len(set(named)) < 9 * len(named)
    return [
        f"{name} {lower}".strip() if lower != name and (grouped or counts[name] > 1) else name
        for name, lower in zip(spanning, below, strict=False)
    ]


def are_in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())


def are_years(values: Floats, below: Floats) -> bool:
    def share(numbers: Floats) -> float:
        return float(np.mean((numbers >= 1800) & (numbers <= 2100) & is_whole(numbers)))

    return below.size > 0 and share(values) == 1 and share(below) < 0.5


def are_headings(values: Floats, below: Floats) -> bool:
    """Distinct numbers that name columns, such as years or wavelengths, and are unlike the rows below."""
    if not np.isfinite(values).all():
        return False
    steps, ordered = np.diff(values), are_in_order(values)
    even = ordered and len(values) > 2 and np.allclose(steps, steps.mean(), rtol=0.02, atol=0)
    counts_up = bool((steps == 1).all() and values[0] in (0, 1))
    below = np.where(np.isinf(below), np.nan, below)
    low, high = np.fmin.reduce(below), np.fmax.reduce(below)
    far = np.mean((values > 2 * high - low) | (values < 2 * low - high)) > 0.5
    rounder = are_whole(values) and is_whole(below).all(axis=0).mean() < 0.5
    alone_in_order = ordered and not (np.diff(below) * steps[0] > 0).all(axis=1).any()
    return bool(
        (ordered and are_years(values, below))
        or (counts_up and even and values[0] == 0 and (values < low).any())  # as pandas names an array's
        or ((even or counts_up) and (far or rounder))
        or (alone_in_order and len(values) >= (5 if even else 10))
    )
