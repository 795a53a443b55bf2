"""How the features bear on some of the rows, and on the axes of a picture."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.memory import spans
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.lengths import squared_lengths

BLOCK_CELLS = 1_000_000
BINS = 24


@dataclass(frozen=True, eq=False)
class Distributions:
    """One feature's histogram among the chosen rows and among the rest, on the same bins."""

    chosen: Floats
    rest: Floats


def effect_sizes(values: Floats, chosen: NDArray[np.bool_]) -> Floats:
    """Cohen's d of the chosen rows against the rest; infinite where neither varies and they differ."""
    sums, squares = _moments(values, np.column_stack([chosen, ~chosen]).astype(float))
    counts = np.array([chosen.sum(), (~chosen).sum()])
    within = squares - (sums**2 / counts).sum(axis=1)
    within[within <= 1e-12 * squares] = 0
    means = sums / counts
    with np.errstate(divide="ignore", invalid="ignore"):
        sizes = (means[:, 0] - means[:, 1]) / np.sqrt(within / (len(values) - 2))
    return np.where(squares > 0, sizes, 0)


def distributions(column: Floats, chosen: NDArray[np.bool_]) -> Distributions:
    """A few far outliers join the end bins, so that they do not squeeze all else into one."""
    parts = column[chosen], column[~chosen]
    ends = np.array([np.quantile(part, [0.005, 0.995], method="nearest") for part in parts])
    low, span = ends.min(), np.ptp(ends) or 1
    places = (np.clip((part - low) / span * BINS, 0, BINS - 1).astype(np.intp) for part in parts)
    return Distributions(*(np.bincount(each, minlength=BINS) / len(each) for each in places))


def correlations(values: Floats, axes: Floats) -> Floats:
    """Features × axes, with 0 for whatever is constant."""
    centred = np.concatenate([block for _, block in _centred_blocks(axes)])
    products, squares = _moments(values, centred)
    lengths = np.sqrt(np.outer(squares, (centred**2).sum(axis=0)))
    return np.asarray(products / np.where(lengths > 0, lengths, np.inf))


def _moments(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each centred feature's products with the columns of `weights`, and its sum of squares."""
    products, squares = np.zeros((values.shape[1], weights.shape[1])), np.zeros(values.shape[1])
    for part, block in _centred_blocks(values):
        products += block.T @ weights[part]
        squares += squared_lengths(block.T)
    return products, squares


def _centred_blocks(values: Floats) -> Iterator[tuple[slice, Floats]]:
    """In units of each column's range, so that no square overflows."""
    mean, span = values.mean(axis=0), np.ptp(values, axis=0)
    unit = np.where(span > 0, span, np.inf)
    for part in spans(len(values), BLOCK_CELLS // values.shape[1] + 1):
        yield part, (values[part] - mean) / unit
