"""The maps between rows and components that every linear method has."""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.common.moments import shifted_blocks


@dataclass(frozen=True, eq=False)
class LinearMap:
    """Rows to components: (rows − mean) @ weights."""

    mean: Floats
    weights: Floats

    def __call__(self, rows: Floats) -> Floats:
        placed = np.empty((len(rows), self.weights.shape[1]))
        for part, block in shifted_blocks(rows, self.mean):
            np.matmul(block, self.weights, out=placed[part])
        return placed


@dataclass(frozen=True, eq=False)
class Remix:
    """Rows rebuilt from their first k components, each of which adds its column of `patterns`."""

    place: LinearMap
    patterns: Floats

    def __call__(self, rows: Floats, k: int) -> Floats:
        rebuilt: Floats = self.place(rows)[:, :k] @ self.patterns[:, :k].T
        rebuilt += self.place.mean
        return rebuilt
