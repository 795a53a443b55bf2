"""The correlation matrix of the features that vary, which is all that a factor model is fitted to."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.axes import check_squares
from eigenlens.reducers.numerics.lengths import squared_lengths
from eigenlens.reducers.numerics.moments import beyond_rounding, column_means, mean_and_scatter

ZERO_EIGENVALUE = 1e-10


@dataclass(frozen=True, eq=False)
class Correlations:
    rows: int
    """0 for a matrix that was given without its number of observations."""
    columns: Integers
    """The positions of these features among all of them."""
    mean: Floats
    deviations: Floats
    """This and the mean cover every feature."""
    held: Floats
    """R itself; for a wide table, the rows × features matrix Z with ZᵀZ = R, which is smaller."""
    wide: bool
    lowest: float = 0
    """The lowest eigenvalue before smoothing, where that was needed."""
    borrowed: int = 0
    """How many pairs were too seldom seen together, and took their correlation from filled values."""

    @property
    def size(self) -> int:
        return len(self.columns)

    def times(self, vectors: Floats) -> Floats:
        return self.held.T @ (self.held @ vectors) if self.wide else self.held @ vectors

    def among(self, places: Integers) -> Correlations:
        held = self.held[:, places] if self.wide else self.held[np.ix_(places, places)]
        return replace(self, columns=self.columns[places], held=held)

    def holding(self, matrix: Floats) -> Correlations:
        """With another R. Estimated pair by pair, it may need smoothing, which is psych's `cor.smooth`."""
        values, vectors = np.linalg.eigh(matrix)
        if values[0] > -ZERO_EIGENVALUE:
            return replace(self, held=matrix, wide=False)
        root = vectors * np.sqrt(values.clip(0))
        root /= np.linalg.norm(root, axis=1, keepdims=True)
        return replace(self, held=root @ root.T, wide=False, lowest=float(values[0]))

    @cached_property
    def eigenvalues(self) -> Floats:
        values = np.linalg.eigvalsh(self.held @ self.held.T if self.wide else self.held)[::-1]
        return np.where(values > ZERO_EIGENVALUE, values, 0)[: len(values) - self.wide]

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.eigenvalues))

    @cached_property
    def inverse(self) -> Floats | None:
        return np.linalg.inv(self.held) if self.rank == self.size else None

    @cached_property
    def independent(self) -> Correlations:
        """Without the features that follow exactly from others, such as a copy or a total."""
        if self.wide or self.lowest or self.rank == self.size:
            return self
        relations = np.linalg.eigh(self.held)[1][:, : self.size - self.rank]
        kept = np.ones(self.size, bool)
        for _ in range(self.size - self.rank):
            # A total weighs more in its relation than its parts do; of two copies, the later goes.
            weights = np.linalg.norm(relations, axis=1)
            chosen = np.flatnonzero(weights > weights.max() * (1 - 1e-6))[-1]
            direction = relations[chosen] / weights[chosen]
            relations = relations - np.outer(relations @ direction, direction)
            kept[chosen] = False
        return self.among(np.flatnonzero(kept))


@np.errstate(over="ignore", invalid="ignore")
def pearson(values: Floats, report: OnProgress) -> Correlations:
    rows, wide = len(values), bool(values.shape[1] >= len(values))
    held: Floats
    if wide:
        require_memory(2 * values.nbytes + 3 * 8 * rows**2, message("Use fewer features."))
        mean = column_means(values)
        held = values - mean
        squares = squared_lengths(held.T)
    else:
        mean, held = mean_and_scatter(values, report)
        squares = held.diagonal().clip(0)
    lengths = np.sqrt(beyond_rounding(check_squares(squares), mean, rows))
    columns = np.flatnonzero(lengths)
    if not wide:
        held = held[columns] / lengths[columns, None]
    held = held[:, columns]
    held /= lengths[columns]
    if wide and len(columns) < rows:
        held, wide = held.T @ held, False
    return Correlations(rows, columns, mean, lengths / np.sqrt(rows - 1), held, wide)
