"""Linear maps between rows and components, and which way components point."""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.moments import needs_shift, shifted_blocks


@dataclass(frozen=True, eq=False)
class LinearMap:
    """Rows to components: (rows − mean) @ weights."""

    mean: Floats
    weights: Floats

    def __call__(self, rows: Values) -> Floats:
        if isinstance(rows, SparseMatrix) or not needs_shift(rows):
            placed = np.asarray(rows @ self.weights)
            placed -= self.mean @ self.weights
            return placed
        placed = np.empty((len(rows), self.weights.shape[1]))
        with serial_blas():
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


def nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)


def signs(columns: Floats) -> Floats:
    """The one sign rule: multiplied by these, each column's entry of largest magnitude is positive."""
    magnitudes = np.abs(columns)
    # The first of near-equal entries decides, so that rounding cannot mirror a symmetric picture.
    deciding = (magnitudes >= magnitudes.max(axis=0) * (1 - 1e-6)).argmax(axis=0)
    return np.where(columns[deciding, np.arange(columns.shape[1])] < 0, -1.0, 1.0)
