"""The two halves of the gradient, with wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²) and Z = Σ w over all pairs:

    ∂KL/∂yᵢ = 4 (Σⱼ pᵢⱼ wᵢⱼ (yᵢ − yⱼ) − Σⱼ wᵢⱼ² (yᵢ − yⱼ) / Z)

Points are float32, rows × 2 or 3. Each force hands out tasks, and holds its answer once they have run.
"""

from functools import partial
from typing import Any

import numpy as np

from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.compiling import kernel, subroutine
from eigenlens.reducers.common.lanes import (
    LANES,
    filled,
    gather_pairs,
    load,
    padded,
    split_exponent,
    store,
    total,
)
from eigenlens.reducers.common.threads import Task, in_spans
from eigenlens.reducers.tsne.affinities import Affinities

EDGES_PER_TASK = 400_000
PAIRS_PER_TASK = 1_000_000
MOST_TASKS = 32
FAR_AWAY = 1e9
STAIRS = np.repeat(np.float32([0, 1]), LANES)


class Attraction:
    """Σⱼ pᵢⱼ wᵢⱼ (yᵢ − yⱼ), over the neighbours."""

    def __init__(self, affinities: Affinities, points: Floats) -> None:
        self.forces = np.empty_like(points)
        self._entropy, self._costs = affinities.entropy, np.empty(len(points))
        parts = min(MOST_TASKS, -(-len(affinities.weights) // EDGES_PER_TASK))
        arguments = (
            affinities.starts,
            affinities.columns,
            affinities.weights,
            points,
            self.forces,
            self._costs,
        )
        self._tasks = {
            measure: in_spans(_attract, len(points), -(-len(points) // parts), *arguments, measure)
            for measure in (False, True)
        }

    def tasks(self, measure: bool) -> list[Task]:
        return self._tasks[measure]

    def divergence(self, normaliser: float) -> float:
        """KL(P‖Q) = Σ p log p − Σ p log w + log Z, after tasks that measured."""
        return max(0.0, float(self._costs.sum() - self._entropy + np.log(normaliser)))


class ExactRepulsion:
    """Σⱼ wᵢⱼ² (yᵢ − yⱼ) and Z, visiting every pair once."""

    def __init__(self, points: Floats) -> None:
        count, dimensions = points.shape
        # The parts depend on the size alone, so that sums round alike on any number of cores.
        parts = min(MOST_TASKS, 2 ** int(np.log2(max(1, count**2 / PAIRS_PER_TASK))))
        self._points, self._forces = points, np.empty_like(points)
        self._axes = np.full((dimensions, padded(count)), FAR_AWAY, np.float32)
        self._sums, self._normalisers = np.empty((parts, *self._axes.shape), np.float32), np.empty(parts)
        self._tasks: list[Task] = [
            partial(_repel, part, count, self._axes, self._sums, self._normalisers) for part in range(parts)
        ]

    def tasks(self) -> list[Task]:
        self._axes[:, : len(self._points)] = self._points.T
        return self._tasks

    def result(self) -> tuple[Floats, float]:
        return self._forces, _add_parts(self._sums, self._normalisers, self._forces)


@subroutine
def _log(values: Any) -> Any:
    mantissa, exponent = split_exponent(values)
    ratio = (mantissa - 1) / (mantissa + 1)
    square = ratio * ratio
    return exponent * np.log(2) + ratio * (2 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7))))


@kernel
def _attract(
    start: int,
    stop: int,
    starts: Integers,
    columns: Integers,
    weights: Floats,
    points: Floats,
    forces: Floats,
    costs: Floats,
    measure: bool,
) -> None:
    deep, zero = points.shape[1] == 3, filled(np.float32(0))
    for i in range(start, stop):
        x, y, z = points[i, 0], points[i, 1], points[i, -1]
        along_x = along_y = along_z = cost = zero
        for edge in range(starts[i], starts[i + 1], LANES):
            p = load(weights, edge)
            if deep:
                other_x, other_y = gather_pairs(points, 3, 0, columns, edge)
                dz = z - gather_pairs(points, 3, 1, columns, edge)[1]
            else:
                other_x, other_y = gather_pairs(points, 2, 0, columns, edge)
                dz = zero
            dx, dy = x - other_x, y - other_y
            spread = 1 + dx * dx + dy * dy + dz * dz
            pull = p / spread
            along_x += pull * dx
            along_y += pull * dy
            along_z += pull * dz
            if measure:
                cost += p * _log(spread)
        forces[i, 0], forces[i, 1] = total(along_x), total(along_y)
        if deep:
            forces[i, 2] = total(along_z)
        if measure:
            costs[i] = total(cost)


@kernel
def _repel(part: int, count: int, axes: Floats, all_sums: Floats, normalisers: Floats) -> None:
    deep, width, sums = len(axes) == 3, axes.shape[1], all_sums[part]
    zero, normaliser = filled(np.float32(0)), 0.0
    for position in range(0, sums.size, LANES):
        store(sums, position, zero)
    for i in range(part, count, len(all_sums)):
        x, y, z = axes[0, i], axes[1, i], axes[-1, i]
        along_x = along_y = along_z = closeness = zero
        # 1 for the points after i. The others in its vector have met it already.
        later = load(STAIRS, LANES - 1 - i % LANES)
        for j in range(i - i % LANES, width, LANES):
            dx, dy = x - load(axes, j), y - load(axes, width + j)
            dz = z - load(axes, 2 * width + j) if deep else zero
            spread = 1 + dx * dx + dy * dy
            w = later / (spread + dz * dz if deep else spread)
            later = zero + 1
            closeness += w
            push = w * w
            along_x += push * dx
            along_y += push * dy
            store(sums, j, load(sums, j) - push * dx)
            store(sums, width + j, load(sums, width + j) - push * dy)
            if deep:
                along_z += push * dz
                store(sums, 2 * width + j, load(sums, 2 * width + j) - push * dz)
        sums[0, i] += total(along_x)
        sums[1, i] += total(along_y)
        if deep:
            sums[2, i] += total(along_z)
        normaliser += 2.0 * total(closeness)
    normalisers[part] = normaliser


@kernel
def _add_parts(sums: Floats, normalisers: Floats, forces: Floats) -> float:
    normaliser = normalisers[0]
    for part in range(1, len(sums)):
        normaliser += normalisers[part]
        for position in range(0, sums[0].size, LANES):
            store(sums, position, load(sums, position) + load(sums, part * sums[0].size + position))
    for axis in range(forces.shape[1]):
        for i in range(len(forces)):
            forces[i, axis] = sums[0, axis, i]
    return float(normaliser)
