"""Filling the gaps of the rows that are kept."""

import numpy as np

from eigenlens.core.messages import Message, message, plural
from eigenlens.core.parameters import Choice
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats
from eigenlens.data.preprocessing.low_rank import LowRank
from eigenlens.data.preprocessing.step import Fitting, Step

MODELLED = ("model", "pairwise")
"""Pairwise correlations still need the model, to place the rows and for a pair never seen together."""


class Fill(Step[str]):
    """Where incomplete rows are left out, the only gaps that remain are among constants."""

    parameter = Choice(
        name="missing",
        label=message("Missing values"),
        help=message(
            "Unless you choose, incomplete rows are left out if 80% remain, and half of each group."
        ),
        options={
            "drop": message("Leave out the rows"),
            "model": message("Fill from a model"),
            "median": message("Fill with medians"),
            "pairwise": message("Correlate pair by pair"),
        },
    )
    model: LowRank | None = None

    @property
    def streams(self) -> bool:
        return self.setting == "drop"

    def fit_transform(self, values: Floats, fitting: Fitting) -> Floats:
        gaps = np.isnan(values) if has_gaps(values) else np.zeros((1, values.shape[1]), bool)
        self.count = int(gaps.sum())
        if self.setting in MODELLED:
            self.model = LowRank.of(values)
        else:
            filled = gaps.any(axis=0) | (self.setting == "median")
            self.medians = np.full(values.shape[1], np.nan)
            self.medians[filled] = np.nanmedian(values[:, filled], axis=0)
        if not self.count:
            return values
        touched = np.asarray(gaps.any(axis=1))
        fitting.notes.append(
            self._note().given(touched=touched.sum(), all=len(gaps), rows=fitting.name_rows(touched))
        )
        if self.model and self.model.fitted_rows < len(values):
            note = message(
                "The model that fills the gaps was fitted to {count:,} random rows.",
                count=self.model.fitted_rows,
            )
            fitting.notes.append(note)
        return self.transform(values)

    def fit_sparse(self, values: SparseMatrix, fitting: Fitting) -> SparseMatrix:
        """It has no gaps."""
        self.count, self.medians = 0, np.full(values.shape[1], np.nan)
        return values

    def transform(self, values: Floats) -> Floats:
        """A gap stays in a feature that is not filled."""
        return self.model.filled(values) if self.model else np.where(np.isnan(values), self.medians, values)

    def code(self) -> list[str] | None:
        if not self.count:
            return []
        return None if self.model else ["X = X.fillna(X.median())"]

    def sentence(self) -> Message | None:
        if self.count and self.model:
            return message(
                "Missing values ({count:,} in all) were imputed by regularised iterative PCA "
                "(Josse and Husson, 2012) of rank {rank}.",
                count=self.count,
                rank=self.model.weights.shape[1],
            )
        filled = plural(
            "One missing value was replaced by its feature’s median.",
            "Missing values ({count:,} in all) were replaced by their features’ medians.",
            self.count,
        )
        return filled if self.count else None

    def _note(self) -> Message:
        if self.model:
            return plural(
                "Filled {count:,} missing value from a model of the other columns, in row {rows}.",
                "Filled {count:,} missing values from a model of the other columns, "
                "in {touched:,} of {all:,} rows: {rows}.",
                self.count,
            )
        return plural(
            "Filled {count:,} missing value with its column’s median, in row {rows}.",
            "Filled {count:,} missing values with their columns’ medians, "
            "in {touched:,} of {all:,} rows: {rows}.",
            self.count,
        )


def has_gaps(values: Floats) -> bool:
    return bool(np.isnan(np.einsum("ij->", values)))
