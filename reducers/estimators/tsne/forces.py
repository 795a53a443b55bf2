"""The two halves of the gradient, with wᵢⱼ = 1 / (1 + ‖yᵢ − yⱼ‖²) and Z = Σ w over all pairs:

    ∂KL/∂yᵢ = 4 (Σⱼ pᵢⱼ wᵢⱼ (yᵢ − yⱼ) − Σⱼ wᵢⱼ² (yᵢ − yⱼ) / Z)

With masses, each pair counts mᵢ mⱼ times in Z and in the repulsion, which is given per unit of mass.
Points are float32, rows × 2 or 3. Each force hands out tasks, and holds its answer once they have run.
"""

import math
from functools import partial

import numpy as np

from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.estimators.tsne.affinities import Affinities
from eigenlens.reducers.numerics.compiling import kernel, subroutine
from eigenlens.reducers.numerics.simd import LANES, padded
from eigenlens.reducers.numerics.threads import Task, in_spans

EDGES_PER_TASK = 400_000
PAIRS_PER_TASK = 1_000_000
MOST_TASKS = 32
FAR_AWAY = 1e9
ONE, LOG_OF_TWO = np.float32(1), np.float32(np.log(2))
ROOT_OF_HALF_BITS, MANTISSA_BITS = np.float32(np.sqrt(0.5)).view(np.int32), np.int32(23)

Attracting = tuple[Integers, Integers, Floats, Floats, Floats, Floats]


class Attraction:
    """Σⱼ pᵢⱼ wᵢⱼ (yᵢ − yⱼ), over the neighbours."""

    def __init__(self, affinities: Affinities, points: Floats) -> None:
        self.forces = np.empty_like(points)
        self._entropy, self._costs = affinities.entropy, np.empty(len(points))
        span = math.ceil(len(points) / min(MOST_TASKS, math.ceil(len(affinities.weights) / EDGES_PER_TASK)))
        arrays = (affinities.starts, affinities.columns, affinities.weights, points, self.forces, self._costs)
        self._tasks = {
            measure: in_spans(_attract, len(points), span, arrays, measure) for measure in (False, True)
        }

    def tasks(self, measure: bool) -> list[Task]:
        return self._tasks[measure]

    def divergence(self, normaliser: float) -> float:
        """KL(P‖Q) = Σ p log p − Σ p log w + log Z, after tasks that measured."""
        return max(0.0, float(self._costs.sum() - self._entropy + np.log(normaliser)))


class ExactRepulsion:
    """Σⱼ wᵢⱼ² (yᵢ − yⱼ) and Z, visiting every pair once; or the forces on only the `first` few points."""

    def __init__(self, points: Floats, first: int | None = None, masses: Floats | None = None) -> None:
        count, dimensions = points.shape
        # The parts depend on the size alone, so that sums round alike on any number of cores.
        parts = 1 if first else min(MOST_TASKS, 2 ** int(np.log2(max(1, count**2 / PAIRS_PER_TASK))))
        self._points, self._forces = points, np.empty_like(points)
        self._axes = np.full((dimensions, padded(count)), FAR_AWAY, np.float32)
        self._sums, self._normalisers = np.empty((parts, *self._axes.shape), np.float32), np.empty(parts)
        weights = np.zeros(0 if masses is None else padded(count), np.float32)
        weights[:count] = 0 if masses is None else masses
        self._tasks: list[Task] = [
            partial(_repel, part, first or count, self._axes, weights, self._sums, self._normalisers)
            for part in range(parts)
        ]

    def tasks(self) -> list[Task]:
        self._axes[:, : len(self._points)] = self._points.T
        return self._tasks

    def result(self) -> tuple[Floats, float]:
        self._forces[:] = self._sums.sum(axis=0)[:, : len(self._points)].T
        return self._forces, float(self._normalisers.sum())


@kernel
def _attract(start: int, stop: int, arrays: Attracting, measure: bool) -> None:
    # Constants here give each case a loop of its own, with no branches inside.
    if arrays[3].shape[1] == 3:
        _attract_rows(start, stop, arrays, True, measure)
    elif measure:
        _attract_rows(start, stop, arrays, False, True)
    else:
        _attract_rows(start, stop, arrays, False, False)


@subroutine
def _attract_rows(start: int, stop: int, arrays: Attracting, deep: bool, measure: bool) -> None:
    """Numba vectorises the inner loop as long as its numbers are all float32 and its indices unsigned."""
    starts, columns, weights, points, forces, costs = arrays
    flat, width, zero = points.ravel(), np.uintp(3 if deep else 2), np.float32(0)
    for i in range(np.uintp(start), np.uintp(stop)):
        x, y, z = points[i, 0], points[i, 1], points[i, -1]
        along_x = along_y = along_z = cost = zero
        for edge in range(np.uintp(starts[i]), np.uintp(starts[i + np.uintp(1)])):
            other = width * columns[edge]
            dx, dy = x - flat[other], y - flat[other + np.uintp(1)]
            dz = z - flat[other + np.uintp(2)] if deep else zero
            spread = ONE + dx * dx + dy * dy + dz * dz
            pull = weights[edge] / spread
            along_x += pull * dx
            along_y += pull * dy
            along_z += pull * dz
            if measure:
                cost += weights[edge] * _log(spread)
        forces[i, 0], forces[i, 1] = along_x, along_y
        if deep:
            forces[i, 2] = along_z
        if measure:
            costs[i] = cost


@subroutine
def _log(value: np.float32) -> np.floating:
    """Unlike `np.log`, this vectorises. The value is m × 2ᵉ with m near 1, where the series of
    log m = 2 artanh((m − 1) / (m + 1)) is short."""
    bits = np.float32(value).view(np.int32)
    exponent = np.int32(bits - ROOT_OF_HALF_BITS) >> MANTISSA_BITS
    mantissa = np.int32(bits - (exponent << MANTISSA_BITS)).view(np.float32)
    ratio = (mantissa - ONE) / (mantissa + ONE)
    square = ratio * ratio
    series = np.float32(2) + square * (np.float32(2 / 3) + square * np.float32(2 / 5))
    return np.float32(np.float32(np.int32(exponent)) * LOG_OF_TWO + ratio * series)


@kernel
def _repel(part: int, count: int, axes: Floats, masses: Floats, sums: Floats, normalisers: Floats) -> None:
    rows = (part, count, len(sums))
    if len(masses):
        normalisers[part] = _repel_rows(rows, axes, masses, sums[part], len(axes) == 3, True)
    elif len(axes) == 3:
        normalisers[part] = _repel_rows(rows, axes, masses, sums[part], True, False)
    else:
        normalisers[part] = _repel_rows(rows, axes, masses, sums[part], False, False)


@subroutine
def _repel_rows(
    rows: tuple[int, int, int], axes: Floats, masses: Floats, sums: Floats, deep: bool, weighted: bool
) -> float:
    start, stop, step = rows
    zero, normaliser = np.float32(0), 0.0
    xs, ys, zs, sums_x, sums_y, sums_z = axes[0], axes[1], axes[-1], sums[0], sums[1], sums[-1]
    sums.fill(0)
    for i in range(start, stop, step):
        x, y, z, mass = xs[i], ys[i], zs[i], masses[i] if weighted else ONE
        along_x = along_y = along_z = closeness = zero
        # Whole vectors are quickest. The points up to i have met it already.
        for j in range(np.uintp(i - i % LANES), np.uintp(len(xs))):
            dx, dy, dz = x - xs[j], y - ys[j], z - zs[j] if deep else zero
            w = (ONE if np.int32(j) > np.int32(i) else zero) / (ONE + dx * dx + dy * dy + dz * dz)
            other = masses[j] if weighted else ONE
            push, back = w * w * other, w * w * mass
            closeness += w * other
            along_x += push * dx
            along_y += push * dy
            along_z += push * dz
            sums_x[j] -= back * dx
            sums_y[j] -= back * dy
            if deep:
                sums_z[j] -= back * dz
        sums_x[i] += along_x
        sums_y[i] += along_y
        sums_z[i] += along_z
        normaliser += 2.0 * float(mass * closeness)
    return normaliser
