"""The sizes of a table's numbers, and the lengths and directions of its rows."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.table import Floats

UNSQUARABLE = message("These numbers are too large or too small to square. Rescale them first.")
FARTHEST = 1e16
"""In typical distances. An absurd outlier is held here, so that its square is still a float32."""


def refuse_extreme_sizes(values: Floats) -> None:
    """For methods that square distances, and whose solvers square those again."""
    largest = max(values.max(), -values.min())
    if largest and not 1e-70 < largest < 1e70:
        raise InputError(UNSQUARABLE, "scale")


def centre_and_unit(values: Floats) -> tuple[Floats, float]:
    """A typical row, and a power of two near the typical distance from it.

    Whole numbers less that centre, over that unit, are not rounded, so equal distances stay equal.
    """
    some = values[:: len(values) // 100 + 1]
    centre = np.sort(some, axis=0)[len(some) // 2]
    spread = np.median(np.abs(some - centre).max(axis=1)) or np.abs(values - centre).max()
    return centre, float(2.0 ** np.frexp(spread)[1])


def squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def directions(rows: Floats) -> Floats:
    """The rows at unit length. A row of zeros stays as it is."""
    largest = np.abs(rows).max(axis=1, keepdims=True)
    scaled = rows / np.where(largest > 0, largest, 1)  # so that no square overflows
    scaled /= np.sqrt(squared_lengths(scaled)).clip(1)[:, None]
    return scaled


def cosine_points(rows: Floats) -> Floats:
    """Points whose squared distances are 2 (1 − cos). Rows of zeros get a direction of their own."""
    return np.column_stack([directions(rows), ~rows.any(axis=1)])


def ratio(part: Floats | float, whole: Floats) -> Floats:
    """Zero where the whole is zero."""
    return np.asarray(part / np.where(whole > 0, whole, np.inf))
