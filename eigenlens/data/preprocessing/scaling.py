"""Putting features on one scale."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.table import Floats


@dataclass(frozen=True, eq=False)
class Scaling:
    centre: Floats
    spread: Floats

    def apply(self, values: Floats) -> Floats:
        scaled = values - self.centre
        scaled /= self.spread
        return scaled

    def undo(self, values: Floats) -> Floats:
        return values * self.spread + self.centre


def varying(values: Floats) -> NDArray[np.bool_]:
    """Which columns differ by more than rounding. A few rows settle most of them."""
    varies = _differ(values[:: len(values) // 64 + 1])
    doubtful = np.flatnonzero(~varies)
    for start in range(0, len(doubtful), 256):
        columns = doubtful[start : start + 256]
        varies[columns] = _differ(values[:, columns])
    return varies


def _differ(values: Floats) -> NDArray[np.bool_]:
    low, high = values.min(axis=0), values.max(axis=0)
    return np.asarray(high - low > 4 * np.spacing(np.abs(high)))


def scale(values: Floats, how: str, varies: NDArray[np.bool_], *, in_place: bool) -> tuple[Floats, Scaling]:
    """Columns that do not vary come out as exact zeros."""
    if how == "robust":
        low, centre, high = np.percentile(values, [25, 50, 75], axis=0)
        spread = high - low
    elif how == "minmax":
        centre = values.min(axis=0)
        spread = values.max(axis=0) - centre
    else:
        centre = values.mean(axis=0)
    scaled = np.subtract(values, centre, out=values if in_place else None)
    if how == "standard":
        # Under a large offset the first mean is off by its rounding; the mean of what is left is not.
        rest = scaled.mean(axis=0)
        spread = _deviations(scaled, rest)
        if (np.abs(rest) > 1e-13 * spread)[varies].any():
            scaled -= rest
            centre = centre + rest
    spread = np.where(varies & (spread > 0), spread, 1.0)
    scaled /= spread
    scaled[:, ~varies] = 0
    return scaled, Scaling(centre, spread)


def _deviations(centred: Floats, rest: Floats) -> Floats:
    rows = len(centred)
    with np.errstate(over="ignore", invalid="ignore"):
        deviations = np.sqrt((np.einsum("ij,ij->j", centred, centred) - rows * rest**2) / (rows - 1))
    # Squares overflow or vanish long before the numbers themselves do.
    extreme = ~((deviations > 1e-140) & (deviations < 1e140))
    size = np.abs(centred[:, extreme]).max(axis=0)
    deviations[extreme] = size * (centred[:, extreme] / np.where(size > 0, size, 1)).std(axis=0, ddof=1)
    return np.asarray(deviations)
