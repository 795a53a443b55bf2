"""Lays out a weighted graph with UMAP's forces, where points at a distance d are 1 / (1 + a d²ᵇ) alike.

Each point sums its own forces from the last epoch's positions, so threads never race. It is pulled along all
of its edges, by weight, and pushed by a few random points. The steps are Adam's.

Points are float32 columns. The loops run along blocks of them, so they vectorise in any number of dimensions.
"""

from collections.abc import Iterator
from functools import lru_cache, partial

import numpy as np
from scipy.sparse import csr_array

from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.compiling import kernel, subroutine
from eigenlens.reducers.numerics.threads import ThreadPool

BLOCK = 512
NEGATIVE_SAMPLES = 32
REPULSION = 2.5
"""For each unit of pull: umap-learn draws five negative samples for an edge, which moves both its ends."""
START_WIDTH = 10
MOMENTUM, MEMORY = np.float32(0.5), np.float32(0.9)
POINTS_PER_TASK = 4096
ONE, TINY, SOFTENING, STRONGEST = np.array([1, 1e-20, 1e-3, 4], np.float32)
MANTISSA, LOG_BEND, EXP_BEND = np.array([2**23, 0.3466, 0.3431], np.float32)
ONE_BITS = ONE.view(np.int32)

Edges = tuple[Integers, Integers, Integers, Floats, Floats]
State = tuple[Floats, Floats, Floats, Floats, Floats]


@lru_cache
def curve(min_dist: float) -> tuple[float, float]:
    """The a and b that come closest to 1 up to `min_dist`, and to exp(min_dist − d) past it."""
    from scipy.optimize import curve_fit

    distances = np.linspace(0, 3, 300)
    wanted = np.exp(np.minimum(0, min_dist - distances))
    a, b = curve_fit(lambda d, a, b: 1 / (1 + a * d ** (2 * b)), distances, wanted)[0]
    return float(a), float(b)


class Layout:
    def __init__(self, graph: csr_array, start: Floats, order: Integers | None = None) -> None:
        """`order` lists near points together, which keeps the work in the cache."""
        order = np.arange(len(start)) if order is None else order
        degrees = np.diff(graph.indptr)[order]
        order = order[np.lexsort((-degrees, np.arange(len(order)) // BLOCK))]
        self._places = np.argsort(order).astype(np.uint32)
        self._edges = _in_rounds(graph[order], self._places)
        self._points = np.ascontiguousarray(start[order].T * (START_WIDTH / np.ptp(start[:, 0])), np.float32)

    def picture(self) -> Floats:
        centred = self._points - self._points.mean(axis=1, keepdims=True)
        return np.ascontiguousarray(centred.take(self._places, axis=1).T)

    def run(self, epochs: int, min_dist: float, seed: int, pool: ThreadPool) -> Iterator[int]:
        """Moves the points. Before each epoch and after the last, yields its number."""
        random, count = np.random.default_rng(seed), len(self._places)
        shuffle = np.resize(random.permutation(count), count + BLOCK)
        moved, speeds, sizes = (np.zeros_like(self._points) for _ in range(3))
        blocks, (a, b) = -(-count // BLOCK), np.array(curve(min_dist), np.float32)
        tasks = min(32, count // POINTS_PER_TASK + 1)
        for epoch in range(epochs):
            yield epoch
            unbiasing = np.sqrt(1 - MEMORY ** (epoch + 1)) / (1 - MOMENTUM ** (epoch + 1))
            rate = np.float32((1 - epoch / epochs) ** 2 * unbiasing)
            state = (self._points, self._points.take(shuffle, axis=1), moved, speeds, sizes)
            draws = random.integers(count, size=(blocks, NEGATIVE_SAMPLES))
            step = partial(_step, self._edges, state, draws, a, b, rate)
            pool.run([partial(step, blocks * at // tasks, blocks * (at + 1) // tasks) for at in range(tasks)])
            self._points, moved = moved, self._points
        yield epochs


def _in_rounds(graph: csr_array, places: Integers) -> Edges:
    """Round j of a block holds the j-th edge of each point that has one. Those points come first in it.

    Gives each block's first round, each round's first edge, the edges' ends and weights, and the pushes.
    """
    degrees, points = np.diff(graph.indptr), np.arange(len(places), dtype=np.int32)
    firsts = np.r_[0, np.cumsum(degrees[::BLOCK])]
    rounds = np.repeat(firsts[points // BLOCK] - graph.indptr[:-1], degrees) + np.arange(graph.nnz)
    starts = np.r_[0, np.cumsum(np.bincount(rounds))]
    slots = starts[rounds] + np.repeat(points % BLOCK, degrees)
    others, weights = np.empty(graph.nnz, np.uint32), np.empty(graph.nnz, np.float32)
    others[slots], weights[slots] = places[graph.indices], graph.data
    pushes = graph.sum(axis=1) * REPULSION / NEGATIVE_SAMPLES
    return firsts, starts, others, weights, pushes.astype(np.float32)


@kernel
def _step(
    edges: Edges,
    state: State,
    draws: Integers,
    a: np.float32,
    b: np.float32,
    rate: np.float32,
    start: int,
    stop: int,
) -> None:
    firsts, starts, others, weights, pushes = edges
    points, shuffled, moved, speeds, sizes = state
    dimensions, count = points.shape
    gaps, forces = np.empty((dimensions, BLOCK), np.float32), np.empty((dimensions, BLOCK), np.float32)
    scales = np.empty(BLOCK, np.float32)
    for block in range(start, stop):
        first, size = np.uintp(block * BLOCK), np.uintp(min(BLOCK, count - block * BLOCK))
        forces.fill(0)
        for turn in range(firsts[block], firsts[block + 1]):
            edge, taking = np.uintp(starts[turn]), np.uintp(starts[turn + 1] - starts[turn])
            for axis in range(dimensions):
                for i in range(taking):
                    gaps[axis, i] = points[axis, first + i] - points[axis, others[edge + i]]
            _add_forces(gaps, taking, weights, edge, a, b, True, scales, forces)
        for sample in range(draws.shape[1]):
            drawn = np.uintp(draws[block, sample])
            for axis in range(dimensions):
                for i in range(size):
                    gaps[axis, i] = points[axis, first + i] - shuffled[axis, drawn + i]
            _add_forces(gaps, size, pushes, first, a, b, False, scales, forces)
        for axis in range(dimensions):
            for i in range(size):
                at, force = first + i, forces[axis, i]
                speeds[axis, at] = speed = MOMENTUM * speeds[axis, at] + (ONE - MOMENTUM) * force
                sizes[axis, at] = square = MEMORY * sizes[axis, at] + (ONE - MEMORY) * force * force + TINY
                moved[axis, at] = points[axis, at] + rate * speed / np.sqrt(square)


@subroutine
def _add_forces(
    gaps: Floats,
    count: np.uintp,
    weights: Floats,
    first: np.uintp,
    a: np.float32,
    b: np.float32,
    pulling: bool,
    scales: Floats,
    forces: Floats,
) -> None:
    for i in range(count):
        scales[i] = TINY + gaps[0, i] * gaps[0, i]
    for axis in range(1, len(gaps)):
        for i in range(count):
            scales[i] += gaps[axis, i] * gaps[axis, i]
    for i in range(count):
        square = scales[i]
        far = a * _power(square, b)
        scales[i] = (
            (b + b) * (-far if pulling else ONE) / ((square if pulling else square + SOFTENING) * (ONE + far))
        )
    for axis in range(len(gaps)):
        for i in range(count):
            forces[axis, i] += weights[first + i] * max(-STRONGEST, min(STRONGEST, scales[i] * gaps[axis, i]))


@subroutine
def _power(base: np.float32, exponent: np.float32) -> np.float32:
    """Within 1%, and unlike `**` it vectorises. A float's bits are its log₂, but for a slight bend."""
    rough = np.float32(np.int32(np.float32(base).view(np.int32) - ONE_BITS)) / MANTISSA
    part = rough - np.floor(rough)
    log = max(np.float32(-100), exponent * (rough + LOG_BEND * part * (ONE - part)))
    part = log - np.floor(log)
    return np.int32(np.int32((log - EXP_BEND * part * (ONE - part)) * MANTISSA) + ONE_BITS).view(np.float32)


def warm_up() -> None:
    with ThreadPool(size=1) as pool:
        list(Layout(csr_array(1 - np.eye(3)), np.eye(3)).run(1, 0.1, 0, pool))
