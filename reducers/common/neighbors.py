"""The one neighbour search."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.table import Floats, Integers

METRICS = {
    "euclidean": message("Euclidean"),
    "cosine": message("Cosine"),
    "manhattan": message("Manhattan"),
}
SEARCHING = message("Finding neighbours")
BLOCK = 2**18
"""How many numbers a working array holds, so that it stays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Neighbors:
    """Rows × k, nearest first; of equally near rows, the earlier. A row is never its own neighbour."""

    indices: Integers
    distances: Floats
    notes: tuple[Message, ...] = ()
    """Empty when the search was exact."""

    def first(self, k: int) -> Neighbors:
        return Neighbors(self.indices[:, :k], self.distances[:, :k], self.notes)


def nearest(
    values: Floats,
    k: int,
    *,
    metric: str = "euclidean",
    seed: int = 0,
    report: OnProgress = ignore_progress,
    shared: dict[Any, Any] | None = None,
) -> Neighbors:
    """Each row's `k` nearest others. The arrays are read-only, since `shared` keeps them for later calls."""
    shared = {} if shared is None else shared
    found: Neighbors | None = shared.get(("neighbors", metric))
    if found is None or found.indices.shape[1] < k:
        found = exact_neighbors(values, np.arange(len(values)), k, metric=metric, report=report)
        found.indices.flags.writeable = found.distances.flags.writeable = False
        shared["neighbors", metric] = found
    return found.first(k)


def exact_neighbors(
    values: Floats, rows: Integers, k: int, *, metric: str = "euclidean", report: OnProgress = ignore_progress
) -> Neighbors:
    """The true neighbours of these `rows` among all rows, in float64."""
    if not 0 < k < len(values):
        raise ValueError(f"{len(values)} rows cannot have {k} neighbours each")
    from scipy.spatial.distance import cdist

    name = {"euclidean": "euclidean", "cosine": "cosine", "manhattan": "cityblock"}[metric]
    indices, distances = np.empty((len(rows), k), np.int32), np.empty((len(rows), k))
    step = max(8, BLOCK // len(values))
    for start in range(0, len(rows), step):
        report(Progress(SEARCHING, start, len(rows)))
        block = slice(start, start + step)
        every = cdist(values[rows[block]], values, name)
        every[np.arange(len(every)), rows[block]] = np.inf
        indices[block] = np.argsort(every, axis=1, kind="stable")[:, :k]
        distances[block] = np.take_along_axis(every, indices[block], axis=1)
    return Neighbors(indices, distances)
