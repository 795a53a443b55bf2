"""Preparing counts for CA."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from eigenlens.core.coded import Profiles
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Listing, message
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.data.limits import FEWEST_ROWS
from eigenlens.data.preprocessing.coded_columns import CODING
from eigenlens.data.preprocessing.pipeline import Pipeline
from eigenlens.data.preprocessing.step import Step


class Profile(Step[str]):
    """Each row's shares, divided by the roots of the columns' shares, which makes distances χ²."""

    parameter = CODING
    along_rows = True

    def fit(self, values: Floats) -> None:
        sums = self._checked(values).sum(axis=0)
        self.kept = np.flatnonzero(sums)
        self._roots = np.sqrt(sums[self.kept] / sums.sum())

    def transform(self, values: Floats) -> Floats:
        counts = self._checked(values)[:, self.kept]
        if not (totals := counts.sum(axis=1, keepdims=True)).all():
            raise InputError(message("A row of zeros has no profile, so CA cannot place it."))
        return np.asarray(counts / totals / self._roots)

    def sentence(self) -> None:
        return None

    def _checked(self, values: Floats) -> Floats:
        if (negative := values.min(axis=0) < 0).any():
            problem = message(
                "CA needs counts, but there are negative values in {names}. Exclude them, or try PCA.",
                names=self.named(negative),
            )
            raise InputError(problem, "exclude")
        return values


def profiles(data: Prepared, pipeline: Pipeline, name_rows: Callable[[Integers], Listing]) -> Profiles:
    """`data` hold the counts. Rows and columns of zeros have no profile, and are left out."""
    step, notes = Profile(data.settings, data.features), list(data.notes)
    step.fit(data.values)
    totals = data.values.sum(axis=1)
    if np.count_nonzero(used := totals > 0) < FEWEST_ROWS:
        raise InputError(message("CA needs at least 3 rows that are not all zeros."))
    if not used.all():
        notes.append(message("Left out the rows of zeros: {rows}.", rows=name_rows(data.rows[~used])))
    if (empty := data.values.max(axis=0) == 0).any():
        notes.append(message("Left out the columns of zeros: {names}.", names=step.named(empty)))
    pipeline = replace(pipeline, steps=(*pipeline.steps, step))
    data = replace(
        data,
        values=step.transform(data.values[used]),
        rows=data.rows[used],
        features=tuple(step.passed_on(data.features)),
        columns=tuple(pipeline.sources()),
        steps=pipeline,
        notes=tuple(notes),
    )
    return Profiles(totals=totals[used], **vars(data))
