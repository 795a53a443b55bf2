"""The runs of the structure check. Each is a task of its own, so that they share the workers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenlens.analysis.compute import compute_afresh, measured_problem
from eigenlens.analysis.recipes import SEED
from eigenlens.analysis.scores.neighborhoods import Nearest, drawn_copies
from eigenlens.analysis.scores.quality import neighbor_count, scored_rows
from eigenlens.analysis.scores.ranks import Space
from eigenlens.analysis.scores.scoring import as_shown, picture_of
from eigenlens.analysis.scores.structure import Evidence, Verdict, evidence, is_supervised, judge, shuffled
from eigenlens.analysis.tasks import ResultRef
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.result import OnProgress, Plan, Progress, Result, ignore_progress
from eigenlens.core.table import Floats, Table
from eigenlens.data.cache import TableCache
from eigenlens.reducers.methods import methods
from eigenlens.reducers.numerics.copies import copies_in

COPIES = 19
COPIES_OF_A_LARGE_TABLE = 9
LARGE_ROWS = 1000
FEWEST_COPIES = 7
OTHER_SEEDS = 2


@dataclass(frozen=True)
class Rerun:
    """The result itself, or its recipe on a shuffled copy or with another seed."""

    about: ResultRef
    copy: int | None = None
    seed: int | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    plan: Plan
    picture: Floats
    evidence: Evidence
    neighbors: Nearest
    """In the picture."""
    repeats: int
    """How many rows repeat others."""


class _Given(TableCache):
    def __init__(self, table: Table) -> None:
        super().__init__()
        self._table = table

    def read(self, reading: Reading) -> Table:
        return self._table


def reruns(about: ResultRef) -> list[Rerun]:
    """The real one, then the other seeds, then the copies."""
    recipe, rows = about.recipe, len(about.result.plan.rows)
    if about.result.plan.kind == "correlations":
        raise InputError(
            message("The structure check shuffles the rows, and this table has only correlations.")
        )
    if recipe.method == "stored":
        raise InputError(message("A stored embedding cannot be computed again from shuffled data."))
    steps = range(1, OTHER_SEEDS + 1) if methods()[recipe.method].seeded else ()
    return [
        Rerun(about),
        *(Rerun(about, seed=(recipe.seed + step) % int(SEED.maximum + 1)) for step in steps),
        *(Rerun(about, copy) for copy in range(COPIES if rows <= LARGE_ROWS else COPIES_OF_A_LARGE_TABLE)),
    ]


def run_trial(rerun: Rerun, on_progress: OnProgress, tables: TableCache) -> Trial:
    def report(progress: Progress) -> None:
        on_progress(Progress(progress.stage, progress.done, progress.total))  # Nobody plays these frames.

    about, recipe, result = rerun.about, rerun.about.recipe, rerun.about.result
    if result.plan.settings.get("coding") == "ca":
        problem = message(
            "Shuffled counts differ in their profiles by chance. For CA, read its χ² test instead."
        )
        raise InputError(problem)
    if rerun.copy is not None:
        report(Progress(message("Shuffling")))
        random = np.random.default_rng([recipe.seed, rerun.copy, 1])
        table = tables.read(recipe.reading)
        tables = _Given(shuffled(table, result.plan, is_supervised(result.reduction), random))
        result = compute_afresh(recipe, report, tables)
    elif rerun.seed is not None:
        result = compute_afresh(replace(recipe, seed=rerun.seed), report, tables)
    shown = [at for at in about.components if at < result.reduction.coordinates.shape[1]]
    picture = picture_of(as_shown(recipe, result, shown or None))
    data = measured_problem(recipe, tables)[0].data
    copies, drawn = drawn_copies(copies_in(data), data.values, picture)
    rows, count = scored_rows(data.values), neighbor_count(len(data.values))
    neighbors = Nearest.of(Space(drawn), copies, rows, count, report)
    found = evidence(data.values, result.plan.metric, neighbors, result.reduction)
    return Trial(result.plan, picture, found, neighbors, copies_in(data).repeats)


def conclude(runs: Sequence[Rerun], outcomes: Sequence[Trial | InputError]) -> Verdict:
    real = outcomes[0]
    if isinstance(real, InputError):
        raise real
    done = [(run, trial) for run, trial in zip(runs, outcomes, strict=True) if isinstance(trial, Trial)]
    copies = [trial.evidence for run, trial in done if run.copy is not None]
    if len(copies) < FEWEST_COPIES:
        reason = next(each.message for each in outcomes if isinstance(each, InputError))
        raise InputError(
            message("Too few shuffled copies could be projected for a verdict. {reason}", reason=reason)
        )
    kept = [trial.neighbors.agreement(real.neighbors) for run, trial in done if run.seed is not None]
    supervised = is_supervised(runs[0].about.result.reduction)
    outcome = judge(real.evidence, copies)
    return Verdict(
        outcome=outcome,
        real=float(real.evidence.value),
        shuffled=tuple(float(each.value) for each in copies),
        supervised=supervised,
        seed_agreement=float(np.mean(kept)) if kept else None,
        of_distances=real.plan.kind == "distances",
        notes=() if supervised else tuple(_notes(real, outcome == "found")),
    )


def _notes(real: Trial, found: bool) -> Iterator[Message]:
    scored, rows = real.neighbors.places.shape
    if scored < rows:
        yield message(
            "The check looks at the neighbours of {count:,} random rows, searched among all {rows:,}.",
            count=scored,
            rows=rows,
        )
    if not found and real.repeats > rows / 2:
        yield message(
            "Most rows repeat others, and a row’s copies are its neighbours in any picture, shuffled or not. "
            "So the check can miss real structure here."
        )
    yield from real.neighbors.notes


def check_structure(recipe: Recipe, result: Result, on_progress: OnProgress, tables: TableCache) -> Verdict:
    """The whole check in this process, on the components that the recipe asked for."""
    runs = reruns(as_shown(recipe, result))
    outcomes: list[Trial | InputError] = []
    for done, run in enumerate(runs):
        on_progress(Progress(message("Checking the structure"), done, len(runs)))
        try:
            outcomes.append(run_trial(run, ignore_progress, tables))
        except InputError as error:
            outcomes.append(error)
    return conclude(runs, outcomes)
