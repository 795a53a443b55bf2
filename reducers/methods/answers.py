"""What MCA and FAMD share: both are the principal axes of the answers, weighted by their rarity."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from eigenlens.core.coded import Coded
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.notes import Remedy, warning
from eigenlens.core.result import Progress, Statistic
from eigenlens.core.rows import format_rows
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared
from eigenlens.reducers.estimators.correspondence import moments, squared_distances, times
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.contributions import row_tables
from eigenlens.reducers.methods.inertia import Inertia
from eigenlens.reducers.numerics.axes import axes_of_scatter

RARE = 0.03
"""Categories that no larger share of the rows has should not make half of an axis."""


def most_dimensions(data: Prepared, settings: Settings) -> int:
    """The dummies of a column add up to 1, so it gives one dimension fewer than it has categories."""
    return min(len(data.rows) - 1, len(data.features) - len(data.steps.categories))


DIMENSIONS = components_parameter(most_dimensions, label=message("Dimensions"))


@dataclass(frozen=True, eq=False)
class Fit:
    data: Coded
    inertia: Inertia
    counts: Floats
    """The rows that have each category; 0 for a number."""
    covariances: Floats

    @classmethod
    def of(cls, problem: Problem) -> "Fit":
        data = problem.data
        assert isinstance(data, Coded)
        mean, counts, covariances = data.once("answers", lambda: moments(data.answers, problem.report))
        problem.report(Progress(message("Finding the axes")))
        axes = axes_of_scatter(len(data.rows), mean, covariances, problem.settings["components"])
        return cls(data, Inertia.of(axes, problem), counts, covariances)

    def coordinates(self) -> Floats:
        return times(self.data.answers, self.inertia.vectors) - self.inertia.axes.mean @ self.inertia.vectors

    def centres(self) -> Floats:
        """Of the rows that have each category; NaN for a number."""
        mean = np.where(self.counts > 0, self.inertia.axes.mean, np.nan)
        return self.inertia.vectors * self.inertia.eigenvalues / mean[:, None]

    def tables(self, columns_inertia: float, about: Message) -> dict[str, Statistic]:
        """`columns_inertia` is the most that one column can give to an axis."""
        columns = self.data.columns
        starts = [at for at, name in enumerate(columns) if not at or name != columns[at - 1]]
        return {
            "eta_squared": Statistic(
                message("η² by column"),
                np.add.reduceat(self.inertia.parts, starts) / columns_inertia,
                about,
                ("column", "component"),
            ),
            "counts": Statistic(
                message("Frequency"),
                np.where(self.counts > 0, self.counts, np.nan),
                message("How many rows have each category."),
                ("feature",),
            ),
        }

    def warnings(self) -> Iterator[Message]:
        """Of the first axis in the picture that is the work of a few rows."""
        data = self.data
        for axis, contributions in enumerate(
            self.inertia.vectors.T[: np.clip(self.inertia.kept, 2, 3)] ** 2, 1
        ):
            order = np.argsort(-contributions, kind="stable")
            leading = order[: np.searchsorted(contributions[order].cumsum(), 0.5) + 1]
            counts = self.counts[leading]
            if counts.min() == 0 or counts.max() > RARE * len(data.rows):
                continue
            rows = data.rows[np.isin(data.answers.codes, leading).any(axis=1)]
            if len(rows) <= RARE * len(data.rows):
                words = plural(
                    "Dimension {axis} shows little but one row with a rare answer: {names}.",
                    "Dimension {axis} shows little but {count:,} rows with a rare answer: {names}.",
                    len(rows),
                    axis=axis,
                    names=listing(data.features[at] for at in leading),
                )
                omit = ",".join(filter(None, [data.omitted, format_rows(rows)]))
                label = plural("Leave out that row", "Leave out those {count:,} rows", len(rows))
                yield warning(words, Remedy(label, Settings(omit=omit)))
                return


def row_statistics(problem: Problem) -> Mapping[str, Statistic]:
    fit = Fit.of(problem)
    return row_tables(fit.coordinates() ** 2, squared_distances(fit.data.answers, fit.inertia.axes.mean))
