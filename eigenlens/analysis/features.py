"""How the features bear on some of the rows, and on the axes of a picture."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.memory import spans
from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import ratio, squared_lengths

if TYPE_CHECKING:
    from scipy.sparse import csr_array

BLOCK_CELLS = 1_000_000
BINS = 24
ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Distributions:
    """One feature's histogram among the chosen rows and among the rest, on the same bins."""

    chosen: Floats
    rest: Floats


def effect_sizes(values: Values, codes: Integers, count: int) -> Floats:
    """Groups × features: Cohen's d of each of `count` groups against the rest.

    A row whose code is `count` is only ever of the rest, and one whose code is −1 takes no part.
    """
    return cohens_d(*group_sums(values, codes, count))


def group_sums(values: Values, codes: Integers, count: int) -> tuple[Floats, Floats, Floats]:
    """What `cohens_d` takes, in units that lose no digits. A sparse matrix keeps its zeros at zero."""
    members = indicators(codes, count + 1)
    if isinstance(values, SparseMatrix):
        from eigenlens.reducers.numerics.sparse_sums import sparse_sums

        return members.sum(axis=0), *sparse_sums(values, codes, count + 1)
    sums, squares = _moments(values, members, codes >= 0)
    return members.sum(axis=0), sums.T, squares


def cohens_d(sizes: Floats, sums: Floats, squares: Floats) -> Floats:
    """From each group's size and sums, and all their sums of squares. The last group is only of the rest.

    It is infinite where neither side varies and they differ, and 0 where nothing varies or a side is empty.
    """
    inside, rest = (np.nan_to_num(each) for each in side_means(sizes[:, None], sums))
    rows, own = sizes.sum(), sizes[:-1, None]
    spread = squares - sums.sum(axis=0) ** 2 / rows
    within = spread - (inside - rest) ** 2 * (own * (rows - own) / rows)
    within[within <= ROUNDING * squares] = 0
    with np.errstate(divide="ignore", invalid="ignore"):
        effects = (inside - rest) / np.sqrt(within / max(1, rows - 2))
    return np.where((spread > ROUNDING * squares) & (own > 0) & (own < rows), effects, 0)


def side_means(sizes: Floats, sums: Floats) -> tuple[Floats, Floats]:
    """In each group but the last, and outside it."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return (sums / sizes)[:-1], ((sums.sum(axis=0) - sums) / (sizes.sum(axis=0) - sizes))[:-1]


def indicators(codes: Integers, count: int) -> csr_array:
    """Rows × groups. A row with the code −1 is in none."""
    from scipy.sparse import csr_array

    known = codes >= 0
    return csr_array((np.ones(known.sum()), codes[known], np.r_[0, known.cumsum()]), (len(codes), count))


def distributions(column: Floats, chosen: NDArray[np.bool_]) -> Distributions:
    """A few far outliers join the end bins, so that they do not squeeze all else into one."""
    parts = column[chosen], column[~chosen]
    ends = np.array([np.quantile(part, [0.005, 0.995], method="nearest") for part in parts])
    low, span = ends.min(), np.ptp(ends) or 1
    places = (np.clip((part - low) / span * BINS, 0, BINS - 1).astype(np.intp) for part in parts)
    return Distributions(*(np.bincount(each, minlength=BINS) / len(each) for each in places))


def correlations(values: Values, axes: Floats) -> Floats:
    """Features × axes, with 0 for whatever is constant."""
    centred = np.concatenate([block for _, block in _centred_blocks(axes)])
    if isinstance(values, SparseMatrix):
        products, squares = sum(block.T @ centred[part] for part, block in values.blocks()), values.moments[1]
    else:
        products, squares = _moments(values, centred)
    return ratio(products, np.sqrt(np.outer(squares, (centred**2).sum(axis=0))))


def _moments(
    values: Floats, weights: Floats | csr_array, counted: NDArray[np.bool_] | None = None
) -> tuple[Floats, Floats]:
    """Each centred feature's products with the columns of `weights`, and its `counted` rows' squares."""
    products, squares = np.zeros((values.shape[1], weights.shape[1])), np.zeros(values.shape[1])
    for part, block in _centred_blocks(values):
        products += block.T @ weights[part]
        squares += squared_lengths((block if counted is None else block[counted[part]]).T)
    return products, squares


def _centred_blocks(values: Floats) -> Iterator[tuple[slice, Floats]]:
    """In units of each column's range, so that no square overflows."""
    mean, span = values.mean(axis=0), np.ptp(values, axis=0)
    for part in spans(len(values), BLOCK_CELLS // values.shape[1] + 1):
        yield part, ratio(values[part] - mean, span)
