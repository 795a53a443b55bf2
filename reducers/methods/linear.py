"""The maps between rows and components that every linear method has."""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, plural
from eigenlens.core.method import Problem
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.moments import shifted_blocks


@dataclass(frozen=True, eq=False)
class LinearMap:
    """Rows to components: (rows − mean) @ weights."""

    mean: Floats
    weights: Floats

    def __call__(self, rows: Floats) -> Floats:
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


def available_components(problem: Problem, existing: int) -> tuple[int, tuple[Message, ...]]:
    """For data that hold fewer components than their size allows: a default yields, a request is refused."""
    asked = problem.settings["components"]
    if asked <= existing:
        return asked, ()
    shortage = plural(
        "These data hold only {count} component, since some features or rows follow from the others.",
        "These data hold only {count} components, since some features or rows follow from the others.",
        existing,
    )
    if "components" in problem.given:
        raise InputError(shortage, "components")
    return existing, (shortage,)


def nearest_rotation(matrix: Floats) -> Floats:
    left, _, right = np.linalg.svd(matrix)
    return np.asarray(left @ right)
