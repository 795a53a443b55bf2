"""How far clusters lie apart, judged from the distances between rows alone."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.metrics import ANGULAR

SAMPLED_ROWS = 3000
NEAREST, NEIGHBORS, FEWEST_ROWS = 3, 10, 3
TUBES = (0.9, 0.5)
"""The share of two clusters' own rows that a tube is wide enough for."""
TRIMS = np.array([0, 0.01, 0.05, 0.15, 0.3, 0.5])
THINNER, CHANCE = 0.8, 0.002
"""A gap has less than this share of the density beside it, by more than chance would give this often."""


class Sample:
    """All the rows, or of a large table some at random, with the distance between every two."""

    def __init__(self, space: Space) -> None:
        self.rows = np.sort(np.random.default_rng(0).permutation(len(space.values))[:SAMPLED_ROWS])
        distances = space.across(self.rows, self.rows)
        np.fill_diagonal(distances, 0)
        self.squares = distances**2
        same = distances < 1e-5 * space.values.shape[1] ** 0.5
        on_a_grid = (same.sum(axis=1) > 1).mean() > 0.1
        self.step = float(distances.min(where=~same, initial=distances.max())) if on_a_grid else 0.0
        """Where many rows repeat, as ratings do, the room between one value and the next is no gap."""
        # The cosine distance is half the square of that between directions.
        self.distances = self.squares if space.metric in ANGULAR else distances


class Separation:
    """Of one clustering. `codes` are those of the sample's rows, with -1 for a row in no cluster."""

    def __init__(self, sample: Sample, codes: Integers, count: int) -> None:
        self.sample, self.codes = sample, codes
        self.sizes = np.bincount(codes[codes >= 0], minlength=count)
        self._shares = ((codes[:, None] == np.arange(count)) / self.sizes.clip(1)).astype(np.float32)

    @cached_property
    def silhouettes(self) -> Floats:
        """Rousseeuw's, by row. It is 0 for a row that is a cluster by itself, and NaN for one in none."""
        found, rows = np.full(len(self.codes), np.nan), np.flatnonzero(self.codes >= 0)
        if np.count_nonzero(self.sizes) < 2:
            return found
        means = np.where(self.sizes > 0, (self.sample.distances @ self._shares)[rows], np.inf)
        own, size = (np.arange(len(rows)), self.codes[rows]), self.sizes[self.codes[rows]]
        inside = means[own] * size / (size - 1).clip(1)
        means[own] = np.inf
        beside = means.min(axis=1)
        found[rows] = (size > 1) * (beside - inside) / np.maximum(inside, beside).clip(1e-30)
        return found

    @property
    def silhouette(self) -> float:
        known = self.silhouettes[~np.isnan(self.silhouettes)]
        return float(known.mean()) if len(known) else np.nan

    @cached_property
    def _to_centres(self) -> Floats:
        """Rows × clusters: the squared distance to the centre of the cluster's other rows."""
        means = (self.sample.squares @ self._shares).astype(float)
        squares = means - (self._shares * means).sum(axis=0) / 2
        # In many dimensions a row's pull on its own centre would be enough to make a gap.
        return np.asarray(
            np.where(self._shares > 0, (self.sizes / (self.sizes - 1).clip(1)) ** 2, 1) * squares
        )

    @cached_property
    def between(self) -> Floats:
        """Clusters × clusters: the squared distance between their centres."""
        means = (self._shares.T @ self.sample.squares @ self._shares).astype(float)
        return np.asarray(means - (means.diagonal()[:, None] + means.diagonal()) / 2)

    @property
    def closed(self) -> NDArray[np.bool_]:
        """The clusters whose rows have their neighbours among themselves, as a ring within a ring has."""
        squares, k = self.sample.squares, min(NEIGHBORS, len(self.codes) - 1)
        near = squares <= np.partition(squares, k)[:, [k]].clip(self.sample.step**2 * 1.01)
        ones, others = (self.codes[each] for each in near.nonzero())
        links = crossed(ones, others, len(self.sizes), len(self.sizes))
        links += links.T
        own, strays = links.diagonal()[:-1], links[:-1, -1]
        return np.asarray((self.sizes > k) & (links[:-1, :-1].sum(axis=1) == own) & (strays < 0.01 * own))

    @property
    def remote(self) -> NDArray[np.bool_]:
        """The clusters too small to show a gap, which lie further from all others than rows usually do."""
        others = np.where(np.eye(len(self.sizes), dtype=bool) | (self.sizes == 0), np.inf, self.between)
        return np.asarray(
            (self.sizes < FEWEST_ROWS) & (others.min(axis=1) > np.median(self.sample.squares[::7]))
        )

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each cluster that is more than a stray row or two, with the few nearest and with the farthest."""
        present = np.flatnonzero(self.sizes >= FEWEST_ROWS)
        for one in present.tolist():
            others = [int(each) for each in present[np.argsort(self.between[one, present])] if each != one]
            yield from ((one, other) for other in dict.fromkeys(others[:NEAREST] + others[-1:]))

    def gap(self, one: int, other: int) -> bool:
        """Whether the rows thin out on the way from one centre to the other.

        All rows in a tube around that way count, whatever their cluster. Within a tube, a single cloud
        (normal, uniform, correlated or skewed) has a single peak, however it was cut up.
        """
        if (span := self.between[one, other]) <= 0:
            return False
        here, there = self._to_centres[:, one], self._to_centres[:, other]
        along = (here - there + span) / (2 * span)
        aside = here - along**2 * span
        ends = [self.codes == one, self.codes == other]
        # Where every cluster is one row and its copies, there is no grid but the clusters themselves.
        step = self.sample.step / span**0.5 if self.silhouette < 0.99 else 0
        for share in TUBES:
            inside = aside <= max(np.quantile(aside[end], share) for end in ends) + 1e-5 * span
            left, right = (along[end & inside] for end in ends)
            if _dips(np.sort(along[inside]), left, right, step):
                return True
        return False


def crossed(codes: Integers, others: Integers, count: int, other_count: int) -> Integers:
    """How many rows have each pair of codes. The last row and the last column are for −1."""
    table = np.zeros((count + 1, other_count + 1), int)
    np.add.at(table, (codes, others), 1)
    return table


def _dips(places: Floats, left: Floats, right: Floats, step: float) -> bool:
    """With a single peak, a stretch is no thinner than both of those beside it. Several cuts are tried."""
    from scipy.special import bdtr

    start, low = np.quantile(left, [TRIMS, 1 - TRIMS], method="nearest")[:, :, None]
    high, end = np.quantile(right, [TRIMS, 1 - TRIMS], method="nearest")[:, None, :]
    start, end = np.maximum(start, np.quantile(left, 0.1)), np.minimum(end, np.quantile(right, 0.9))
    width = (high - low - step).clip(0)
    middle = (np.searchsorted(places, high) - np.searchsorted(places, low, "right")).clip(0)
    thinner: NDArray[np.bool_] = width > step / 2
    for first, last in ((start, low), (high, end)):
        beside = (np.searchsorted(places, last, "right") - np.searchsorted(places, first) - 1).clip(0)
        expected = THINNER * width / (THINNER * width + (last - first) + step).clip(1e-30)
        thinner &= bdtr(middle, middle + beside, expected) < CHANCE
    return bool(thinner.any())
