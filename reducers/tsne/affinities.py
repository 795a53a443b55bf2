"""From each row's neighbours to P, the joint probabilities that the picture should match."""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.compiling import kernel
from eigenlens.reducers.common.lanes import LANES, padded
from eigenlens.reducers.common.neighbors import Neighbors
from eigenlens.reducers.common.threads import Team, in_spans

WEIGHING = message("Weighing neighbours")
ENTRIES_PER_TASK = 50_000
ENTROPY_TOLERANCE = 1e-5
NEGLIGIBLE = 1e-12
"""A smaller probability counts as zero: products of such numbers underflow, which is slow."""


@dataclass(frozen=True, eq=False)
class Affinities:
    """P as a sparse matrix. Row i spans `starts[i]:starts[i + 1]`, padded with zeros to whole vectors."""

    starts: Integers
    columns: Integers
    weights: Floats
    entropy: float
    """−Σ p log p."""


def conditional_probabilities(distances: Floats, perplexity: float, team: Team) -> Floats:
    """p(j|i) ∝ exp(−βᵢ d²), with each βᵢ chosen to give the row this perplexity."""
    found = np.empty(distances.shape, np.float32)

    def calibrate(start: int, stop: int) -> None:
        _calibrate(
            np.array(distances[start:stop], np.float64, order="C"), np.log(perplexity), found[start:stop]
        )

    team.run(in_spans(calibrate, len(found), _rows_per_task(found)), WEIGHING)
    return found


def joint_probabilities(neighbors: Neighbors, perplexity: float, order: Integers, team: Team) -> Affinities:
    """pᵢⱼ = (p(j|i) + p(i|j)) / 2n, with the rows renumbered as they are listed in `order`."""
    count, k = neighbors.indices.shape
    conditional = conditional_probabilities(neighbors.distances[order], perplexity, team)
    indices = np.argsort(order).astype(np.uint32)[neighbors.indices[order]]

    # Each row gets room for its own neighbours and, after them, for the rows that chose it.
    room = np.concatenate([[0], np.cumsum(padded(k + _times_chosen(indices, np.zeros(count, np.int64))))])
    columns, weights = np.empty(room[-1], np.uint32), np.empty(room[-1], np.float32)
    ends, starts = room[:-1] + k, np.zeros(count + 1, np.int64)
    slots, entropy = np.full(count, -1, np.int64), np.zeros(count)
    span = 20 * _rows_per_task(conditional)
    team.run_in_order(
        in_spans(_transpose, count, span, indices, conditional, ends, columns, weights), WEIGHING
    )
    team.run_in_order(
        in_spans(_merge, count, span, indices, conditional, room, ends, slots, starts, columns, weights),
        WEIGHING,
    )
    team.run(in_spans(_entropy, count, span, starts, weights, entropy), WEIGHING)
    return Affinities(starts, columns[: starts[-1]], weights[: starts[-1]], float(entropy.sum()))


def _rows_per_task(table: Floats) -> int:
    return max(1, ENTRIES_PER_TASK // int(table.shape[1]))


@kernel
def _calibrate(distances: Floats, wanted_entropy: float, found: Floats) -> None:
    k = distances.shape[1]
    for row in range(len(distances)):
        # Shifted and scaled to run from 0 to 1, so that no scale of the data overflows.
        gaps, nearest, farthest = distances[row], distances[row, 0], distances[row, k - 1]
        for j in range(k):
            gaps[j] = (
                (gaps[j] - nearest) / (farthest - nearest) * ((gaps[j] + nearest) / (farthest + nearest))
                if farthest > nearest
                else 0.0
            )
        beta, low, high, mass = 6.0, 0.0, np.inf, 1.0
        for _ in range(100):
            mass = first_moment = second_moment = 0.0
            for j in range(k):
                energy = beta * gaps[j]
                weight = np.exp(np.float32(-energy)) if energy < 60 else np.float32(0)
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
def _transpose(
    start: int,
    stop: int,
    indices: Integers,
    conditional: Floats,
    ends: Integers,
    columns: Integers,
    weights: Floats,
) -> None:
    for row in range(start, stop):
        for j in range(indices.shape[1]):
            chosen = indices[row, j]
            columns[ends[chosen]], weights[ends[chosen]] = row, conditional[row, j]
            ends[chosen] += 1


@kernel
def _merge(
    start: int,
    stop: int,
    indices: Integers,
    conditional: Floats,
    room: Integers,
    ends: Integers,
    slots: Integers,
    starts: Integers,
    columns: Integers,
    weights: Floats,
) -> None:
    """Adds the two directions of each edge, closing up the rows in place. `slots` is where a column last went."""
    count, k = indices.shape
    share = np.float32(0.5 / count)
    for row in range(start, stop):
        end = starts[row]
        for j in range(k):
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


def _entropy(start: int, stop: int, starts: Integers, weights: Floats, entropy: Floats) -> None:
    entries = weights[starts[start] : starts[stop]]
    entropy[start] = -(entries * np.log(np.maximum(entries, 1e-30))).sum()
