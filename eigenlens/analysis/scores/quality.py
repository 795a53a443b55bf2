"""How faithful a picture is to the prepared table, by the distance that its method used."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.analysis.scores.neighborhoods import Nearest, drawn_copies
from eigenlens.analysis.scores.ranks import Space, count_below, pair_ranks
from eigenlens.core.errors import InputError
from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message
from eigenlens.core.result import Metric, OnProgress, Progress, Statistic, ignore_progress
from eigenlens.core.table import Floats, Integers, Shared
from eigenlens.reducers.numerics.copies import Copies
from eigenlens.reducers.numerics.neighbors import EXACT_ROWS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

NEIGHBORS = 10
SAMPLED_ROWS = 2000
LARGE_CELLS = 10_000_000
"""A table with more cells gets half the sample."""
SHEPARD_PAIRS = 3000
LANDMARKS = 500
SCORING = message("Scoring the picture")

SCORES: Mapping[str, tuple[Message, Message]] = {
    "neighbors_kept": (
        message("Neighbours kept"),
        message("The share of each row’s nearest neighbours that are also its nearest in the picture."),
    ),
    "trustworthiness": (
        message("Trustworthiness"),
        message(
            "Are points that look close really close? 1 is perfect, and a random picture gets about 0.5."
        ),
    ),
    "continuity": (
        message("Continuity"),
        message(
            "Do close rows stay close in the picture? 1 is perfect, and a random picture gets about 0.5."
        ),
    ),
    "distance_correlation": (
        message("Distance correlation"),
        message("Spearman’s correlation between distances in the data and in the picture. 1 is perfect."),
    ),
}
"""Each score's label and help."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Quality:
    scores: Mapping[str, float]
    """By the names in `SCORES`. The distance correlation is NaN where all distances are equal."""
    neighbors: int
    metric: Metric
    rows: int
    sampled: int
    """How many of the rows were scored."""
    shepard: Floats
    """For some pairs of rows, their distance in the data and in the picture."""
    caveats: tuple[Message, ...] = ()

    @property
    def statistics(self) -> dict[str, Statistic]:
        return {
            name: Statistic(label, self.scores[name], about, share=name == "neighbors_kept")
            for name, (label, about) in SCORES.items()
        }

    @property
    def notes(self) -> tuple[Message, ...]:
        estimated = message(
            "Scores are estimated from {sampled:,} random rows, with neighbours searched among all {rows:,}.",
            sampled=self.sampled,
            rows=self.rows,
        )
        return (estimated, *self.caveats) if self.sampled < self.rows else self.caveats

    @property
    def summary(self) -> Message:
        """One plain sentence on what may be read from this picture."""
        trust, layout = self.scores["trustworthiness"], self.scores["distance_correlation"]
        # Among many rows, trustworthiness is high as soon as neighbours come from the right region.
        if trust >= 0.95 and self.scores["neighbors_kept"] >= 0.25:
            near = message("Nearby points are truly alike")
        elif trust >= 0.95:
            near = message("Nearby points are broadly alike, but seldom true neighbours")
        elif trust >= 0.8:
            near = message("Nearby points are not always alike")
        else:
            near = message("Many nearby points are not alike")
        if layout >= 0.9:
            far = message("long distances can be trusted")
        elif layout >= 0.6:
            far = message("long distances are only a rough guide")
        else:
            far = message("long distances mean little")
        return message("{near}; {far}.", near=near, far=far)


@dataclass(frozen=True, eq=False)
class PointErrors:
    values: Floats
    """Each point's shortfall in trustworthiness and continuity, averaged: 0 is none, 0.5 as bad as chance."""
    notes: tuple[Message, ...]


@dataclass(frozen=True, eq=False)
class _Survey:
    """What the scores need to know of the data, or of the picture."""

    space: Space
    nearest: Nearest
    ordered: Floats
    """Each scored row's distances to the other scored rows, rising."""
    ranks: Floats

    @classmethod
    def of(cls, space: Space, rows: Integers, nearest: Nearest, report: OnProgress) -> _Survey:
        report(Progress(SCORING))
        distances = space.across(rows, rows)
        report(Progress(SCORING))
        ranks = pair_ranks(distances)
        report(Progress(SCORING))
        np.fill_diagonal(distances, np.inf)
        distances.sort()
        return cls(space, nearest, distances[:, :-1], ranks)


def score(
    values: Floats,
    picture: Floats,
    report: OnProgress = ignore_progress,
    shared: Shared | None = None,
    metric: Metric = "euclidean",
) -> Quality:
    """`shared` keeps the work on `values` for other pictures of them."""
    count, k, rows = len(values), neighbor_count(len(values)), scored_rows(values)
    copies, picture, shared = _as_drawn(values, picture, shared)
    if ("survey", metric) not in shared:
        space = Space(values, metric)
        true = Nearest.of(space, copies, rows, k, report, shared if len(rows) == count else None)
        shared["survey", metric] = _Survey.of(space, rows, true, report)
    data, plane = shared["survey", metric], Space(picture)
    drawn = _Survey.of(plane, rows, Nearest.of(plane, copies, rows, k, report), report)
    false, torn = _misplaced(data.nearest, drawn.nearest)
    found = (
        1 - false.sum() / (k * len(rows)),
        1 - _shortfalls(data.space, data.ordered, rows, false).mean(),
        1 - _shortfalls(drawn.space, drawn.ordered, rows, torn).mean(),
        _correlation(data.ranks, drawn.ranks),
    )
    return Quality(
        scores=dict(zip(SCORES, map(float, found), strict=True)),
        neighbors=k,
        metric=metric,
        rows=count,
        sampled=len(rows),
        shepard=_shepard(data.space, plane),
        caveats=tuple(dict.fromkeys((*data.nearest.notes, *drawn.nearest.notes))),
    )


def point_errors(
    values: Floats,
    picture: Floats,
    report: OnProgress = ignore_progress,
    shared: Shared | None = None,
    metric: Metric = "euclidean",
) -> PointErrors:
    """For every row. Where the scores are exact, their mean is 1 − (trustworthiness + continuity) / 2."""
    count, k = len(values), neighbor_count(len(values))
    copies, picture, shared = _as_drawn(values, picture, shared)
    spaces, errors = (Space(values, metric), Space(picture)), np.zeros(len(copies))
    true = Nearest.of(spaces[0], copies, copies.rows, k, report, shared)
    seen = Nearest.of(spaces[1], copies, copies.rows, k, report, {})
    landmarks = np.arange(count) if count <= EXACT_ROWS else _sample(count, LANDMARKS)
    sides = list(zip(spaces, _misplaced(true, seen), strict=True))
    for part in spans(len(copies), 1000):
        report(Progress(SCORING, part.start, len(copies)))
        rows = copies.rows[part]
        for space, misplaced in sides:
            distances = space.across(rows, landmarks)
            distances[rows[:, None] == landmarks] = np.inf
            distances.sort()
            ordered = distances[:, :-1] if count <= EXACT_ROWS else distances
            errors[part] += _shortfalls(space, ordered, rows, misplaced[part]) / 2
    estimated = message(
        "Each point’s error is estimated, by ranking its neighbours among {count:,} random rows.",
        count=len(landmarks),
    )
    return PointErrors(errors[copies.of_row], true.notes if count <= EXACT_ROWS else (estimated, *true.notes))


def neighbor_count(rows: int) -> int:
    """Trustworthiness is defined for fewer neighbours than half the rows."""
    if rows < 3:
        raise InputError(message("Scoring a picture takes at least 3 rows; this one has {rows}.", rows=rows))
    return min(NEIGHBORS, (rows - 1) // 2)


def scored_rows(values: Floats) -> Integers:
    if len(values) <= EXACT_ROWS:
        return np.arange(len(values))
    return _sample(len(values), SAMPLED_ROWS if values.size <= LARGE_CELLS else SAMPLED_ROWS // 2)


def _as_drawn(values: Floats, picture: Floats, shared: Shared | None) -> tuple[Copies, Floats, Shared]:
    """Work that is kept serves only pictures that draw all copies as one point."""
    shared = {} if shared is None else shared
    if "copies" not in shared:
        shared["copies"] = Copies.of(values)
    copies, picture = drawn_copies(shared["copies"], values, picture)
    return copies, picture, shared if copies is shared["copies"] else {}


def _misplaced(true: Nearest, seen: Nearest) -> tuple[csr_array, csr_array]:
    """False neighbours, and torn ones. Any row as near as the k-th is a true neighbour, but a tie in the
    picture alone is its own fault: a dot keeps nothing."""
    return seen.outside(true), true.beyond(seen)


def _sample(count: int, size: int) -> Integers:
    """Always the same, so that all pictures of a table are scored on the same rows."""
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


def _shortfalls(space: Space, ordered: Floats, rows: Integers, misplaced: csr_array) -> Floats:
    """How far past the k-th in this space each row's `misplaced` neighbours rank, as a share of the worst.

    `ordered` holds each row's distances to all other rows, or to a sample that stands for them.
    """
    count, k = len(space.values), neighbor_count(len(space.values))
    at = np.repeat(np.arange(len(rows)), np.diff(misplaced.indptr))
    below = count_below(ordered, at, space.between(rows[at], misplaced.indices))
    # In a full count a neighbour meets itself, as half a row. In a sample it seldom does.
    ranks = below * (count - 1) / ordered.shape[1] + 0.5
    excess = np.bincount(at, misplaced.data * np.maximum(ranks - k, 1), len(rows))
    return np.asarray(excess * 2 / (k * (2 * count - 3 * k - 1)))


def _correlation(first: Floats, second: Floats) -> float:
    """Of centred values in single precision, whose products are summed in double."""
    sums = np.zeros(3)
    for part in spans(len(first), 2**15):
        a, b = first[part].astype(float), second[part].astype(float)
        sums += a @ b, a @ a, b @ b
    spread = np.sqrt(sums[1] * sums[2])
    return float(sums[0] / spread) if spread else np.nan


def _shepard(data: Space, plane: Space) -> Floats:
    count = len(data.values)
    if count * (count - 1) // 2 <= SHEPARD_PAIRS:
        firsts, seconds = np.triu_indices(count, 1)
    else:
        random = np.random.default_rng(0)
        firsts = random.integers(count, size=SHEPARD_PAIRS)
        seconds = (firsts + random.integers(1, count, SHEPARD_PAIRS)) % count
    return np.column_stack([each.in_metric(each.between(firsts, seconds)) for each in (data, plane)])
