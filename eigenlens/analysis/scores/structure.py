"""Is this structure real? A picture is held against those of copies in which the columns are unrelated."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from eigenlens.analysis.scores.neighborhoods import Nearest
from eigenlens.analysis.scores.quality import scored_rows
from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message
from eigenlens.core.result import Metric, Plan, Reduction
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats, Integers, Table

Outcome = Literal["found", "unclear", "none"]

ACCURACY = "cv_accuracy"
"""A method that reports this statistic is fitted to the label, and is judged by it."""
TAIL = 1e-4
"""A lead counts when a further copy would reach it this seldom, were the copies' values normal."""
SMALLEST_LEAD = 1e-3
"""As a share of what the copies lack of a perfect value. It matters where they hardly vary."""


@dataclass(frozen=True)
class Evidence:
    """What one picture contributes to the verdict."""

    value: float
    """Its likeness or, for a method fitted to the label, its cross-validated accuracy. Higher is more."""
    least_spread: float = 0.0
    """How much the value varies by chance, even if a few copies happen to agree."""


@dataclass(frozen=True, kw_only=True)
class Verdict:
    outcome: Outcome
    real: float
    shuffled: tuple[float, ...]
    supervised: bool
    seed_agreement: float | None
    """The share of each point's neighbours in the picture that other seeds keep; None without seeds."""
    of_distances: bool
    notes: tuple[Message, ...]

    @property
    def found(self) -> bool:
        return self.outcome == "found"

    @property
    def measure(self) -> Message:
        return message("Cross-validated accuracy") if self.supervised else message("Likeness of neighbours")

    @property
    def headline(self) -> Message:
        if self.outcome == "none":
            return message("No more than shuffled data shows")
        if self.outcome == "unclear":
            return message("Too close to chance to tell")
        return message("The groups really differ") if self.supervised else message("More than chance")

    @property
    def sentences(self) -> tuple[Message, Message, Message]:
        """The figures, what they do and do not prove, and what other seeds show."""
        return self._figures(), self._meaning(), self._seeds()

    def _figures(self) -> Message:
        if self.supervised:
            figures = message(
                "Held-out rows are put in the right group {real:.1%} of the time. In {count} copies with the "
                "label shuffled, it is {low:.1%} to {high:.1%}."
            )
        elif self.of_distances:
            figures = message(
                "Neighbours in your picture are {real:z.1%} closer in the data than rows typically are. In "
                "{count} copies with the distances shuffled, it is {low:z.1%} to {high:z.1%}."
            )
        else:
            figures = message(
                "Neighbours in your picture are {real:z.1%} closer in the data than rows typically are. In "
                "{count} copies with each column shuffled, it is {low:z.1%} to {high:z.1%}."
            )
        return figures.given(
            real=self.real, count=len(self.shuffled), low=min(self.shuffled), high=max(self.shuffled)
        )

    def _meaning(self) -> Message:
        if self.supervised and self.found:
            return message(
                "The features carry information on the label. That does not prove that every group differs, "
                "or that the groups are as far apart as they look."
            )
        if self.supervised:
            return message(
                "This method can pull even random groups apart, so do not rely on the gaps. That does not "
                "prove the groups alike: a small difference needs more rows to show."
            )
        if self.of_distances and self.found:
            return message(
                "The distances fit together, and the picture shows it. That does not prove that any cluster "
                "is real: the distances within a single cloud of points pass too."
            )
        if self.of_distances:
            return message(
                "Do not rely on the shapes in this picture. Another method may find some structure."
            )
        if self.found:
            return message(
                "The columns are related, and the picture shows it. That does not prove that each cluster or "
                "gap is real: plain correlation in a single cloud passes too, as does a batch effect."
            )
        return message(
            "Do not rely on the shapes in this picture. That does not prove that the data have no structure: "
            "another method may find some, and a pattern that lies in one column alone survives shuffling."
        )

    def _seeds(self) -> Message:
        if self.seed_agreement is None:
            return message("This method has no random start to vary, so other seeds were not tried.")
        return message(
            "With other seeds, {share:.0%} of each point’s neighbours stay the same. What changes with the "
            "seed is an accident; what stays may still be noise.",
            share=self.seed_agreement,
        )


def is_supervised(reduction: Reduction) -> bool:
    return ACCURACY in reduction.statistics


def shuffled(table: Table, plan: Plan, together: bool, random: np.random.Generator) -> Table:
    """The table with each column shuffled among the plan's rows. The label stays where it is.

    Shuffling comes before preparation, which can tie columns to each other by itself. `together` moves
    the columns as one, and so breaks only their link with the label.
    """
    import pandas as pd

    frame, rows = table.frame, plan.rows
    if plan.kind == "distances":
        return _with_pairs_shuffled(table, plan, random)
    moving = [name for name in frame.columns if name != plan.label or plan.label in plan.features]
    common = random.permutation(rows)
    # The numbers go as one block, which is many times quicker for a wide table.
    numbers = frame[moving].select_dtypes("float")
    values = numbers.to_numpy(copy=True)
    values[rows] = values[common] if together else random.permuted(values[rows], axis=0)
    rest = frame.drop(columns=numbers.columns)
    for name in rest.columns.intersection(moving):
        order = np.arange(len(frame))
        order[rows] = common if together else random.permutation(rows)
        rest[name] = rest[name].array.take(order)
    copy = pd.concat([pd.DataFrame(values, frame.index, numbers.columns, copy=False), rest], axis=1)
    table = replace(table, frame=copy[frame.columns])
    return _with_cells_shuffled(table, plan, common if together else None, random) if table.sparse else table


def _with_cells_shuffled(
    table: Table, plan: Plan, common: Integers | None, random: np.random.Generator
) -> Table:
    """Each column of a sparse table gives its stored cells to other rows."""
    assert table.sparse
    stored, taking_part = table.sparse.matrix.stored.tocsc(), np.isin(np.arange(len(table.frame)), plan.rows)
    taken_by = np.arange(len(table.frame))
    taken_by[plan.rows if common is None else common] = plan.rows
    for name, start, stop in zip(table.sparse.names, stored.indptr, stored.indptr[1:], strict=False):
        if name != plan.label or name in plan.features:
            rows = stored.indices[start:stop]
            moving = taking_part[rows]
            if common is None:
                rows[moving] = random.choice(plan.rows, np.count_nonzero(moving), replace=False)
            else:
                rows[moving] = taken_by[rows[moving]]
    return replace(table, sparse=replace(table.sparse, matrix=SparseMatrix(stored.tocsr())))


def _with_pairs_shuffled(table: Table, plan: Plan, random: np.random.Generator) -> Table:
    from scipy.spatial.distance import squareform

    frame, places = table.frame.copy(), table.frame.columns.get_indexer(list(plan.columns))
    distances = squareform(frame.iloc[plan.rows, places].to_numpy(), checks=False)
    frame.iloc[plan.rows, places] = squareform(random.permutation(distances))
    return replace(table, frame=frame)


def evidence(values: Floats, metric: Metric, neighbors: Nearest, reduction: Reduction) -> Evidence:
    """Likeness is 1 − (mean distance in the data between neighbours in the picture) / (RMS distance)."""
    if is_supervised(reduction):
        chance = reduction.statistics["chance_accuracy"].value
        spread = np.sqrt(chance * (1 - chance) / len(values))
        return Evidence(reduction.statistics[ACCURACY].value, float(spread))
    space, rows, pairs = Space(values, metric), scored_rows(values), neighbors.places.tocoo()
    near = np.average(space.in_metric(space.between(rows[pairs.row], pairs.col)), weights=pairs.data)
    return Evidence(float(1 - near / _rms_distance(space, rows)))


def _rms_distance(space: Space, rows: Integers) -> float:
    """Only the Euclidean follows from the variance. The others are measured among `rows`."""
    values = space.values
    if space.metric == "euclidean":
        mean = values.mean(axis=0)
        squares = sum((((values[part] - mean) / space.unit) ** 2).sum() for part in spans(len(values), 1000))
        return float(space.unit * np.sqrt(2 * squares / (len(values) - 1)))
    distances = space.in_metric(space.across(rows, rows))
    largest = distances.max()
    return float(largest * np.linalg.norm(distances / largest) / np.sqrt(len(rows) * (len(rows) - 1)))


def judge(real: Evidence, copies: Sequence[Evidence]) -> Outcome:
    """Where the columns are unrelated, the table is just one more copy, so it seldom leads them all."""
    from scipy.special import stdtrit

    values, count = np.array([each.value for each in copies]), len(copies)
    spread = max(values.std(ddof=1), real.least_spread) * np.sqrt(1 + 1 / count)
    needed = max(SMALLEST_LEAD * (1 - values.mean()), -stdtrit(count - 1, TAIL) * spread)
    if real.value > values.max():
        return "found" if real.value - values.mean() > needed else "unclear"
    return "none"
