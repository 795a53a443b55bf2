"""From each row's neighbours to P, the joint probabilities that the picture should match."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.compiling import kernel
from eigenlens.reducers.numerics.simd import LANES, padded
from eigenlens.reducers.numerics.threads import ThreadPool, in_spans
from eigenlens.reducers.numerics.ties import Neighborhoods

WEIGHING = message("Weighing neighbours")
ENTRIES_PER_TASK = 50_000
ENTROPY_TOLERANCE = 1e-5
OUTSIDE = 1e100
"""An energy that gets no weight at any β."""
NEGLIGIBLE = 1e-12
"""A smaller probability counts as zero: products of such numbers underflow, which is slow."""

Edges = tuple[Integers, Floats, Integers, Integers, Floats]


@dataclass(frozen=True, eq=False)
class Affinities:
    """P as a sparse matrix. Row i spans `starts[i]:starts[i + 1]`, padded with zeros to whole vectors."""

    starts: Integers
    columns: Integers
    weights: Floats
    entropy: float
    """−Σ p log p."""


def conditional_probabilities(
    distances: Floats, perplexity: float, inside: NDArray[np.bool_] | None = None
) -> Floats:
    """p(j|i) ∝ exp(−βᵢ d²), with βᵢ chosen to give the row this perplexity.

    Rows are sorted. Only those `inside` are neighbours, if it is given.
    """
    # Shifted and scaled to run from 0 to 1, which only changes β, so that no scale of the data overflows.
    tiny = np.finfo(float).tiny
    energies = np.ascontiguousarray(distances / np.maximum(distances[:, -1:], tiny, dtype=float)) ** 2
    least = energies[:, :1].copy()
    energies -= least
    # Where more rows tie for nearest than the perplexity, β grows until it would tell rounding apart.
    rounding = 1e-5 * least + 1e-26
    tied = np.flatnonzero(energies[:, min(int(perplexity), energies.shape[1] - 1)] < rounding[:, 0])
    energies[tied] *= energies[tied] > rounding[tied]
    energies /= np.maximum(energies[:, -1:], tiny)
    if inside is not None and not inside.all():
        energies[~inside] = OUTSIDE
    found = np.empty(distances.shape, np.float32)
    _calibrate(energies, np.log(perplexity), found)
    return found


def joint_probabilities(
    near: Neighborhoods, perplexity: float, order: Integers, pool: ThreadPool, masses: Floats | None = None
) -> Affinities:
    """pᵢⱼ = (mᵢ p(j|i) + mⱼ p(i|j)) / 2n, with the rows renumbered as they are listed in `order`."""
    neighbors, (count, k) = near.listed, near.inside.shape
    span, renumbered = ENTRIES_PER_TASK // k + 1, np.argsort(order).astype(np.uint32)
    indices, conditional = np.empty((count, k), np.uint32), np.empty((count, k), np.float32)

    def weigh(start: int, stop: int) -> None:
        rows = order[start:stop]
        indices[start:stop] = renumbered.take(neighbors.indices[rows])
        found = conditional_probabilities(neighbors.distances[rows], perplexity, inside := near.inside[rows])
        conditional[start:stop] = found if masses is None else found * masses[rows, None]
        conditional[start:stop][~inside] = -1

    pool.run(in_spans(weigh, count, span), WEIGHING)

    # Each row gets room for its own neighbours and, after them, for the rows that chose it.
    room = np.concatenate([[0], np.cumsum(padded(k + _times_chosen(indices, np.zeros(count, np.int64))))])
    columns, weights = np.empty(room[-1], np.uint32), np.empty(room[-1], np.float32)
    ends, starts, slots = room[:-1] + k, np.zeros(count + 1, np.int64), np.full(count, -1)
    edges = (indices, conditional, ends, columns, weights)
    pool.run_in_order(
        in_spans(_transpose, count, span, edges) + in_spans(_merge, count, span, edges, room, slots, starts),
        WEIGHING,
    )

    entropies = np.zeros(count)

    def add_entropy(start: int, stop: int) -> None:
        entries = weights[starts[start] : starts[stop]]
        entropies[start] = -(entries * np.log(np.maximum(entries, 1e-30))).sum()

    pool.run(in_spans(add_entropy, count, span), WEIGHING)
    return Affinities(starts, columns[: starts[-1]], weights[: starts[-1]], float(entropies.sum()))


@kernel
def _calibrate(energies: Floats, wanted_entropy: float, found: Floats) -> None:
    k = energies.shape[1]
    for row in range(len(energies)):
        beta, low, high, mass = 6.0, 0.0, np.inf, 1.0
        for _ in range(100):
            mass = first_moment = second_moment = 0.0
            for j in range(k):
                energy = beta * energies[row, j]
                weight = float(np.exp(np.float32(-energy))) if energy < 60 else 0.0
                found[row, j] = weight
                mass += weight
                first_moment += weight * energy
                second_moment += weight * energy * energy
            mean = first_moment / mass
            excess = np.log(mass) + mean - wanted_entropy
            # With a mean of zero only ties are left, and no β can tell them apart.
            if abs(excess) < ENTROPY_TOLERANCE or (mean == 0 and excess > 0):
                break
            low, high = (beta, high) if excess > 0 else (low, beta)
            # Newton's step in log β, or bisection where that leaves the bracket.
            beta *= np.exp(max(-2.0, min(2.0, excess / (second_moment / mass - mean * mean + 1e-12))))
            if not low < beta < high:
                beta = (low + high) / 2
        for j in range(k):
            probability = found[row, j] / mass
            found[row, j] = probability if probability > NEGLIGIBLE else 0


@kernel
def _times_chosen(indices: Integers, counts: Integers) -> Integers:
    for row in range(len(indices)):
        for j in range(indices.shape[1]):
            counts[indices[row, j]] += 1
    return counts


@kernel
def _transpose(start: int, stop: int, edges: Edges) -> None:
    """Lists each row among those that chose its neighbours. A negative probability marks no neighbour."""
    indices, conditional, ends, columns, weights = edges
    for row in range(start, stop):
        for j in range(indices.shape[1]):
            if conditional[row, j] < 0:
                continue
            chosen = indices[row, j]
            columns[ends[chosen]], weights[ends[chosen]] = row, conditional[row, j]
            ends[chosen] += 1


@kernel
def _merge(start: int, stop: int, edges: Edges, room: Integers, slots: Integers, starts: Integers) -> None:
    """Adds the two directions of each edge and closes up the rows. `slots` is where a column last went."""
    indices, conditional, ends, columns, weights = edges
    count, k = indices.shape
    share = np.float32(0.5 / count)
    for row in range(start, stop):
        end = starts[row]
        for j in range(k):
            if conditional[row, j] < 0:
                continue
            columns[end], weights[end] = indices[row, j], share * conditional[row, j]
            slots[indices[row, j]] = end
            end += 1
        for entry in range(room[row] + k, ends[row]):
            column, weight = columns[entry], share * weights[entry]
            if slots[column] >= starts[row]:
                weights[slots[column]] += weight
            else:
                columns[end], weights[end] = column, weight
                end += 1
        while end % LANES:
            columns[end], weights[end] = row, 0
            end += 1
        starts[row + 1] = end
