"""How faithful a picture is to the prepared table, by Euclidean distance."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.analysis.distances import Space, count_below, pair_ranks
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.result import OnProgress, Progress, Statistic, ignore_progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.memory import spans
from eigenlens.reducers.common.neighbors import EXACT_ROWS, nearest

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
    rows: int
    sampled: int
    """How many of the rows were scored."""
    shepard: Floats
    """For some pairs of rows, their distance in the data and in the picture."""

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
        return (estimated,) if self.sampled < self.rows else ()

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
    neighbors: Integers
    ordered: Floats
    """Each scored row's distances to the other scored rows, rising."""
    ranks: Floats

    @classmethod
    def of(cls, space: Space, rows: Integers, neighbors: Integers, report: OnProgress) -> "_Survey":
        report(Progress(SCORING))
        distances = space.across(rows, rows)
        report(Progress(SCORING))
        ranks = pair_ranks(distances)
        report(Progress(SCORING))
        np.fill_diagonal(distances, np.inf)
        distances.sort()
        return cls(space, neighbors, distances[:, :-1], ranks)


def score(
    values: Floats,
    picture: Floats,
    report: OnProgress = ignore_progress,
    shared: dict[Any, Any] | None = None,
) -> Quality:
    """`shared` keeps the work on `values` for other pictures of them."""
    shared, count, k = {} if shared is None else shared, len(values), neighbor_count(len(values))
    rows = scored_rows(values)
    if "survey" not in shared:
        space = Space(values)
        if len(rows) == count:
            true = nearest(values, k, report=report, shared=shared).indices
        else:
            true = space.neighbors(rows, k, report)
        shared["survey"] = _Survey.of(space, rows, true, report)
    data, plane = shared["survey"], Space(picture)
    drawn = _Survey.of(plane, rows, plane.neighbors(rows, k, report), report)
    false = _shortfalls(data.space, data.ordered, rows, data.neighbors, drawn.neighbors)
    torn = _shortfalls(drawn.space, drawn.ordered, rows, drawn.neighbors, data.neighbors)
    found = (
        among(drawn.neighbors, data.neighbors).mean(),
        1 - false.mean(),
        1 - torn.mean(),
        _correlation(data.ranks, drawn.ranks),
    )
    return Quality(
        scores=dict(zip(SCORES, map(float, found), strict=True)),
        neighbors=k,
        rows=count,
        sampled=len(rows),
        shepard=_shepard(data.space, plane),
    )


def point_errors(
    values: Floats,
    picture: Floats,
    report: OnProgress = ignore_progress,
    shared: dict[Any, Any] | None = None,
) -> PointErrors:
    """For every row. Where the scores are exact, their mean is 1 − (trustworthiness + continuity) / 2."""
    count, k = len(values), neighbor_count(len(values))
    true, seen = nearest(values, k, report=report, shared=shared), nearest(picture, k, report=report)
    everyone, errors = np.arange(count), np.zeros(count)
    landmarks = everyone if count <= EXACT_ROWS else _sample(count, LANDMARKS)
    sides = ((Space(values), true.indices, seen.indices), (Space(picture), seen.indices, true.indices))
    for part in spans(count, 1000):
        report(Progress(SCORING, part.start, count))
        rows = everyone[part]
        for space, own, others in sides:
            distances = space.across(rows, landmarks)
            distances[rows[:, None] == landmarks] = np.inf
            distances.sort()
            ordered = distances[:, :-1] if count <= EXACT_ROWS else distances
            errors[part] += _shortfalls(space, ordered, rows, own[part], others[part]) / 2
    estimated = message(
        "Each point’s error is estimated, by ranking its neighbours among {count:,} random rows.",
        count=len(landmarks),
    )
    return PointErrors(errors, () if count <= EXACT_ROWS else (estimated, *true.notes))


def neighbor_count(rows: int) -> int:
    """Trustworthiness is defined for fewer neighbours than half the rows."""
    if rows < 3:
        raise InputError(message("Scoring a picture takes at least 3 rows; this one has {rows}.", rows=rows))
    return min(NEIGHBORS, (rows - 1) // 2)


def scored_rows(values: Floats) -> Integers:
    if len(values) <= EXACT_ROWS:
        return np.arange(len(values))
    return _sample(len(values), SAMPLED_ROWS if values.size <= LARGE_CELLS else SAMPLED_ROWS // 2)


def among(some: Integers, others: Integers) -> Any:
    """Whether each entry of `some` is in the same row of `others`."""
    return (some[:, :, None] == others[:, None, :]).any(axis=2)


def _sample(count: int, size: int) -> Integers:
    """Always the same, so that all pictures of a table are scored on the same rows."""
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


def _shortfalls(space: Space, ordered: Floats, rows: Integers, own: Integers, others: Integers) -> Floats:
    """How far past its `own` neighbours in this space each row's `others` rank, as a share of the worst.

    `ordered` holds each row's distances to all other rows, or to a sample that stands for them.
    """
    count, k = len(space.values), own.shape[1]
    below = count_below(ordered, space.to_each(rows, others))
    # In a full count a neighbour meets itself, as half a row. In a sample it seldom does.
    ranks = below * (count - 1) / ordered.shape[1] + 0.5
    excess = np.where(among(others, own), 0, np.maximum(ranks - k, 1))
    return np.asarray(excess.sum(axis=1) * 2 / (k * (2 * count - 3 * k - 1)))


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
    return np.hstack(
        [each.to_each(firsts, seconds[:, None]).astype(float) * each.unit for each in (data, plane)]
    )
