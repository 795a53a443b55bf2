"""Filling the gaps of the rows that are kept."""

import numpy as np

from eigenlens.core.messages import Message, message, plural
from eigenlens.core.parameters import Choice
from eigenlens.core.table import Floats
from eigenlens.data.preprocessing.step import Fitting, Step


class Fill(Step[str]):
    """Where incomplete rows are left out, the only gaps that remain are among constants."""

    parameter = Choice(
        name="missing",
        label=message("Missing values"),
        help=message(
            "Unless you choose, incomplete rows are left out if 80% remain, and half of each group."
        ),
        options={"drop": message("Leave out the rows"), "median": message("Fill with medians")},
    )

    @property
    def streams(self) -> bool:
        return self.setting == "drop"

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        gaps = np.isnan(values) if has_gaps(values) else np.zeros((1, values.shape[1]), bool)
        filled = gaps.any(axis=0) | (self.setting == "median")
        self.medians, self.count = np.full(values.shape[1], np.nan), int(gaps.sum())
        self.medians[filled] = np.nanmedian(values[:, filled], axis=0)
        if not self.count:
            return values
        note = plural(
            "Filled {count:,} missing value with its column’s median, in row {rows}.",
            "Filled {count:,} missing values with their columns’ medians, "
            "in {touched:,} of {all:,} rows: {rows}.",
            self.count,
        )
        touched = np.asarray(gaps.any(axis=1))
        fitting.notes.append(
            note.given(touched=touched.sum(), all=len(gaps), rows=fitting.name_rows(touched))
        )
        return self.transform(values)

    def transform(self, values: Floats) -> Floats:
        """A gap stays in a feature that is not filled."""
        return np.where(np.isnan(values), self.medians, values)

    def code(self) -> list[str]:
        return ["X = X.fillna(X.median())"] if self.count else []

    def sentence(self) -> Message | None:
        filled = plural(
            "One missing value was replaced by its feature’s median.",
            "Missing values ({count:,} in all) were replaced by their features’ medians.",
            self.count,
        )
        return filled if self.count else None


def has_gaps(values: Floats) -> bool:
    return bool(np.isnan(np.einsum("ij->", values)))
