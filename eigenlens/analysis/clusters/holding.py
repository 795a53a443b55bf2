"""How well clusters hold: their silhouette, their stability under resampling, and the gaps between them."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eigenlens.analysis.clusters.algorithms import ALGORITHMS, Clusters, Rows
from eigenlens.analysis.clusters.separation import Separation, crossed
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.notes import warning
from eigenlens.core.result import Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.copies import copies_in

KEPT = 0.8
"""The share of the rows that each resampling keeps."""
STABLE, DOUBTFUL = 0.75, 0.6
"""Hennig's (2007) bounds for the mean Jaccard similarity."""
STRONG = 0.7
"""Such a silhouette stands for a gap where the rows are too few to count one."""
REASONABLE = 0.5
"""Among few rows, such a silhouette leaves the question open."""
FEW_ROWS = 60


@dataclass(frozen=True, eq=False)
class Holding:
    """Each array has a value for each cluster."""

    silhouette: float
    silhouettes: Floats
    stabilities: Floats
    apart: NDArray[np.bool_]
    """A gap parts it from the nearest other."""
    found: bool
    """There are clusters to speak of."""
    runs: int
    rows: int
    sampled: int

    @property
    def verdict(self) -> Message:
        count, stable = len(self.apart), int((self.stabilities >= STABLE).sum())
        if count < 2:
            return warning(message("There are no clusters to speak of: the rows were not divided."))
        if not self.found and self.rows < FEW_ROWS and stable == count and self.silhouette > REASONABLE:
            unsure = message(
                "The {count} clusters are stable and compact, but the rows are too few to show whether "
                "gaps part them."
            )
            return warning(unsure.given(count=count))
        if not self.found:
            cut = message("This shows no clusters to speak of: the rows run on from one part to the next.")
            few = message(
                "This shows no clusters to speak of, but among so few rows only a wide gap would show."
            )
            return warning(few if self.rows < FEW_ROWS else cut)
        if stable == count and self.apart.all():
            return message("All {count} clusters are stable, and gaps part them.", count=count)
        if stable == count:
            return plural(
                "All {clusters} clusters are stable, though {count} touches another.",
                "All {clusters} clusters are stable, though {count} touch another.",
                count - int(self.apart.sum()),
                clusters=count,
            )
        return message(
            "Of the {count} clusters, {stable} held when rows were resampled, "
            "and {apart} stood clear of the rest.",
            count=count,
            stable=stable,
            apart=int(self.apart.sum()),
        )

    @property
    def notes(self) -> tuple[Message, ...]:
        some = message("Silhouettes and gaps are estimated from {sampled:,} random rows of the {rows:,}.")
        return (some.given(sampled=self.sampled, rows=self.rows),) if self.sampled < self.rows else ()


def holding(rows: Rows, found: Clusters, merged: Integers) -> Holding:
    """`merged` is what each cluster became when the user merged some, with a last −1 for rows in none."""
    codes = merged[found.codes]
    apart, runs = rows.separation(codes), 20 if len(rows) <= 1000 else 10 if len(rows) <= 5000 else 5
    count, own = len(apart.sizes), apart.codes >= 0
    with np.errstate(invalid="ignore"):
        silhouettes = np.bincount(apart.codes[own], apart.silhouettes[own], count) / apart.sizes
    if count < 2:
        stabilities, clear, real = np.full(count, np.nan), np.zeros(count, bool), False
    else:
        stabilities = _stabilities(rows, found, merged, runs)
        clear, real = _gaps(apart, stabilities)
        clear |= real & ((silhouettes > STRONG) | apart.remote)
    return Holding(apart.silhouette, silhouettes, stabilities, clear, real, runs, len(rows), len(apart.codes))


def _gaps(apart: Separation, stabilities: Floats) -> tuple[NDArray[np.bool_], bool]:
    """Which clusters stand clear, and whether the gaps are more than the odd one that chance leaves."""
    gaps: dict[int, list[bool]] = {one: [] for one in range(len(stabilities))}
    for one, other in apart.pairs():
        gaps[one].append(apart.gap(one, other))
    clear = apart.closed | [bool(each) and each[0] for each in gaps.values()]
    shares = np.array([np.mean(each or [False]) for each in gaps.values()])
    steady = stabilities >= DOUBTFUL
    return clear, bool((steady & (clear | (shares >= 0.5))).any() or (steady * shares).mean() >= 0.1)


def _stabilities(rows: Rows, found: Clusters, merged: Integers, runs: int) -> Floats:
    """Each cluster's mean Jaccard similarity to the most alike of those found again in a part of the rows."""
    random, count = np.random.default_rng(0), int(merged.max()) + 1
    joined = np.bincount(merged[:-1])[merged[:-1]] > 1
    scores = np.full((runs, count), np.nan)
    for run in range(runs):
        rows.problem.report(Progress(message("Resampling the rows"), run, runs))
        some = np.sort(random.permutation(len(rows))[: max(3, round(KEPT * len(rows)))])
        part, used = rows.take(some), found.used
        if (different := len(copies_in(part.problem.data))) < 3:
            again = copies_in(part.problem.data).of_row
        else:
            smallest = used.smallest and max(2, round(KEPT * used.smallest))
            used = replace(used, count=used.count and min(used.count, different), smallest=smallest)
            again = ALGORITHMS[used.algorithm](part, used).codes
        # Those that answer to clusters which the user merged are merged too.
        like = crossed(found.codes[some], again, found.count, again.max() + 1)[:-1, :-1].argmax(axis=0)
        again = np.r_[np.where(joined[like], merged[like], count + np.arange(len(like))), -1][again]
        shared = crossed(merged[found.codes[some]], again, count, again.max() + 1)
        either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
        best = (shared / either.clip(1))[:-1, :-1].max(axis=1, initial=0)
        scores[run] = np.where(shared[:-1].any(axis=1), best, np.nan)
    return np.asarray(np.nansum(scores, axis=0) / (~np.isnan(scores)).sum(axis=0).clip(1))
