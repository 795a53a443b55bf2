"""Each row's k nearest rows, where rows repeat and distances tie."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.messages import Message
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Floats, Integers, Shared
from eigenlens.reducers.numerics.copies import Copies
from eigenlens.reducers.numerics.neighbors import Neighbors, nearest, pair_distances
from eigenlens.reducers.numerics.ties import Neighborhoods, slack, with_ties

if TYPE_CHECKING:
    from scipy.sparse import csr_array

TOGETHER = 1e-5
"""Copies this near, as a share of the picture's width, are apart by rounding alone."""


@dataclass(frozen=True, eq=False)
class Nearest:
    places: csr_array
    """Some rows × all rows: how many of the k places go to each row and its copies, listed under
    the first of them. Rows as near as the k-th share the last places equally."""
    notes: tuple[Message, ...] = ()

    @classmethod
    def of(
        cls,
        space: Space,
        copies: Copies,
        rows: Integers,
        k: int,
        report: OnProgress,
        shared: Shared | None = None,
    ) -> Nearest:
        """The `rows` rise. With `shared`, they are all, and the methods' own search is used and kept."""
        from scipy import sparse

        asked, of_row = np.unique(copies.of_row[rows], return_inverse=True)
        points = Space(copies.points(space.values, space.metric), space.metric) if copies.repeats else space

        def search(count: int) -> Neighbors:
            if shared is None:
                return points.neighbors(asked, count, report)
            kept = copies.shared(shared)
            return nearest(points.values, count, metric=space.metric, report=report, shared=kept)

        if len(copies) == 1:
            others, places, notes = np.zeros((1, 1), int), np.full((1, 1), float(k)), tuple[Message, ...]()
        else:
            near = with_ties(search, min(k, len(copies) - 1), points.values, space.metric, asked)
            (others, places), notes = _share_out(near, points, asked, copies, k), near.notes
        taken = places > 0
        entries = (places[taken], copies.rows[others[taken]], np.r_[0, taken.sum(axis=1).cumsum()])
        found = sparse.csr_array(entries, shape=(len(asked), len(space.values)))
        return cls(found[of_row] if copies.repeats else found, notes)

    def agreement(self, other: Nearest) -> float:
        """The share of the places that go to the same rows in both."""
        return float(1 - self.beyond(other).sum() / self.places.sum())

    def outside(self, other: Nearest) -> csr_array:
        """The places that go to rows farther than the `other`'s k-th."""
        return self.places - self.places.multiply(other.places > 0)

    def beyond(self, other: Nearest) -> csr_array:
        """The places that rows have here and lack in the `other`."""
        return (self.places - other.places).maximum(0)


def drawn_copies(copies: Copies, values: Floats, picture: Floats) -> tuple[Copies, Floats]:
    """The `copies` among `values` that the picture draws as one point, and the picture, less rounding."""
    if not copies.repeats:
        return copies, picture
    merged = picture[copies.rows[copies.of_row]]
    if np.abs(merged - picture).max() <= TOGETHER * np.ptp(picture, axis=0).max():
        return copies, merged
    return Copies.of(np.column_stack([values, picture])), picture


def _share_out(
    near: Neighborhoods, points: Space, asked: Integers, copies: Copies, k: int
) -> tuple[Integers, Floats]:
    """For each point, itself and its nearest, and how many places each takes."""
    if not copies.repeats and near.inside.shape[1] == k:
        return near.listed.indices, np.ones(near.inside.shape)
    others = np.column_stack([asked, near.listed.indices])
    counts = np.column_stack([copies.counts[asked] - 1, near.inside * copies.counts[near.listed.indices]])
    places, distances = counts.astype(float), np.zeros(counts.shape)
    crowded = np.flatnonzero(counts.sum(axis=1) > k)
    counts, distances = counts[crowded], distances[crowded]
    at, column = counts.nonzero()
    pairs = asked[crowded[at]], others[crowded[at], column]
    distances[at, column] = pair_distances(points.values, *pairs, points.metric)
    order = np.argsort(distances, axis=1)
    kth = (np.take_along_axis(counts, order, 1).cumsum(axis=1) >= k).argmax(axis=1)[:, None]
    reach = np.take_along_axis(distances, np.take_along_axis(order, kth, 1), 1)
    doubt = slack(reach, points.values, points.metric)
    nearer, tied = counts * (distances < reach - doubt), counts * (np.abs(distances - reach) <= doubt)
    places[crowded] = nearer + tied * ((k - nearer.sum(axis=1)) / tied.sum(axis=1))[:, None]
    return others, places
