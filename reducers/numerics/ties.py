"""Neighbourhoods that hold every row as near as the k-th, so that neither order nor rounding picks one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.messages import Message, message
from eigenlens.core.result import Metric
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import centre_and_unit
from eigenlens.reducers.numerics.metrics import ANGULAR, PAIR_BY_PAIR
from eigenlens.reducers.numerics.neighbors import EXACT_ROWS, SPARE, Neighbors, pair_distances

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TIE = 1e-8
"""Distances are equal if they differ by less than this share."""
ZERO = 1e-13
"""And by less than this share of a typical distance, which matters next to zero."""
SINGLE_PRECISION = 2e-5
MOST_LINKS = 3_000_000
"""Rows × neighbours, past which ties are followed no further."""


@dataclass(frozen=True, eq=False)
class Neighborhoods:
    listed: Neighbors
    """Enough of each row's nearest to hold its neighbours."""
    inside: NDArray[np.bool_]
    """Which of the listed are neighbours."""
    notes: tuple[Message, ...]

    def matrix(self, entries: Floats | float = 1.0, columns: int | None = None) -> csr_array:
        """Sparse, from each row to its neighbours. `entries` has one for each of the listed."""
        from scipy import sparse

        starts = np.r_[0, np.cumsum(self.inside.sum(axis=1))].astype(np.int32)
        kept = np.broadcast_to(entries, self.inside.shape)[self.inside]
        shape = (len(self.inside), columns or len(self.inside))
        return sparse.csr_array((kept, self.listed.indices[self.inside], starts), shape=shape)


def slack(distances: Floats, values: Floats, metric: Metric = "euclidean") -> Floats:
    """How far another distance between rows of `values` may lie from each of these, and be equal to it."""
    if metric in PAIR_BY_PAIR:
        return TIE * distances
    return TIE * distances + (ZERO**2 if metric in ANGULAR else ZERO * centre_and_unit(values)[1])


def with_ties(
    search: Callable[[int], Neighbors],
    k: int,
    values: Floats,
    metric: Metric,
    rows: Integers | None = None,
    most: int | None = None,
) -> Neighborhoods:
    """`search` gives as many nearest as it is asked for, of these `rows` of `values` or of all."""
    rows, others = np.arange(len(values)) if rows is None else rows, len(values) - 1
    width = min(others, k + SPARE)
    widest = max(width, min(most or others, others, MOST_LINKS // len(rows)))
    while True:
        found = search(width)
        inside = _as_near_as_kth(found, k, values, metric, rows)
        unfinished = int(inside[:, -1].sum()) if width < others else 0
        if not unfinished or width == widest:
            break
        width = min(widest, 3 * width)
    cut = message(
        "Some rows have too many equally near neighbours to keep them all, so the first {count:,} were used.",
        count=width,
    )
    used = int(np.flatnonzero(inside.any(axis=0))[-1]) + 1
    return Neighborhoods(found.first(used), inside[:, :used], (*found.notes, *([cut] if unfinished else [])))


def _as_near_as_kth(
    found: Neighbors, k: int, values: Floats, metric: Metric, rows: Integers
) -> NDArray[np.bool_]:
    inside = np.zeros(found.indices.shape, bool)
    inside[:, :k] = True
    if found.indices.shape[1] == k:
        return inside
    kth = found.distances[:, k - 1]
    rounding = 0 if len(values) <= EXACT_ROWS else SINGLE_PRECISION
    doubt = slack(kth, values, metric) + rounding * kth
    close = np.flatnonzero(found.distances[:, k] <= kth + doubt)
    if not len(close):
        return inside
    distances = found.distances[close].astype(float)
    if rounding:
        at, places = np.nonzero(np.abs(distances - kth[close, None]) <= doubt[close, None])
        others = found.indices[close[at], places]
        distances[at, places] = pair_distances(values, rows[close[at]], others, metric)
    reach = np.partition(distances, k - 1)[:, k - 1 : k]
    inside[close] = distances <= reach + slack(reach, values, metric)
    return inside
