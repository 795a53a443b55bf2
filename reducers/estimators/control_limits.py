"""Hotelling's T² and the residual Q of a PCA, and the limits that a share `level` of ordinary rows keep."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaincinv, fdtri, gammainccinv, ndtr, ndtri, stdtrit

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.sparse import Values
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.axes import axes_of_table
from eigenlens.reducers.numerics.lengths import squared_lengths
from eigenlens.reducers.numerics.moments import shifted_blocks

ROUNDING = 1e-20
"""A Q below this share of the total variance is zero."""
GROSS = 3
"""Times the limit."""
FEWEST_FOLDS, ROWS_TIMES_FOLDS, MOST_HELD_OUT = 5, 4000, 5000
MAD_TO_DEVIATION, ERROR_OF_MAD = 1.4826, 1.17
"""For normal values. The second is the relative standard error, times the root of their number."""


class Limits(NamedTuple):
    t2: float
    q: float


class Model:
    """A PCA with up to `components` components, as many as the rows have."""

    def __init__(self, values: Values, components: int, report: OnProgress = ignore_progress) -> None:
        self.values, self.axes = values, axes_of_table(values, components, report)
        self.components = min(components, self.axes.rank)
        self._vectors = self.axes.vectors[:, : self.components]
        self._deviations = np.sqrt(self.axes.variances[: self.components])
        self._zero = ROUNDING * self.axes.feature_squares.sum() / len(values)
        self._held_out: _Residuals | None = None

    def contributions(self, rows: Floats) -> tuple[Floats, Floats]:
        """Two arrays of rows × features, whose squares add up along a row to its T² and to its Q."""
        centred = rows - self.axes.mean
        scores = centred @ self._vectors
        return scores / self._deviations @ self._vectors.T, centred - scores @ self._vectors.T

    def distances(self, rows: Values) -> tuple[Floats, Floats]:
        """Each row's T² and Q."""
        t2, q = np.empty((2, len(rows)))
        for part, block in shifted_blocks(rows, self.axes.mean):
            scores = block @ self._vectors
            t2[part] = squared_lengths(scores / self._deviations)
            q[part] = squared_lengths(block - scores @ self._vectors.T)
        return t2, np.where(q > self._zero, q, 0)

    @cached_property
    def fitted(self) -> tuple[Floats, Floats]:
        return self.distances(self.values)

    @property
    def usual_contributions(self) -> Floats:
        """Their standard deviations among the fitted rows: (T², Q) × features."""
        left = self.axes.feature_squares / (len(self.values) - 1) - self._vectors**2 @ self._deviations**2
        return np.sqrt([squared_lengths(self._vectors), left.clip(0)])

    def limits(self, level: float) -> Limits:
        """For the rows that were fitted. Both are exact for normal rows, however many features they have."""
        n, k = len(self.values), self.components
        t2 = (n - 1) ** 2 / n * (betaincinv(k / 2, (n - k - 1) / 2, level) if k < n - 1 else 1 + 1e-9)
        return Limits(float(t2), _Residuals(self.fitted[1], self.axes.squares[k:], n - 1).limit(ndtri(level)))

    def new_limits(self, level: float, report: OnProgress = ignore_progress) -> Limits:
        """For new rows, which lie further from a model than those that it was fitted to."""
        n, k = len(self.values), self.components
        self._held_out = self._held_out or self._cross_validated(report)
        t2 = k * (n * n - 1) / (n * (n - k)) * fdtri(k, n - k, level)
        # Student's t in place of the normal allows for the limit's own error.
        return Limits(float(t2), self._held_out.limit(stdtrit(n - 1, level), ordinary=True))

    def _cross_validated(self, report: OnProgress) -> _Residuals:
        """Small tables leave out one row at a time, since each row there changes the model most."""
        values, (rows, columns) = self.values, self.values.shape
        count = min(rows, MOST_HELD_OUT)
        require_memory(3 * 8 * count * columns, message("Use fewer features."))
        if rows < columns and isinstance(values, np.ndarray):  # the same distances, in fewer columns
            values = np.asarray(np.linalg.qr((values - self.axes.mean).T, mode="r")).T
        folds = min(count, max(FEWEST_FOLDS, ROWS_TIMES_FOLDS // count))
        # Shuffled, since a table may repeat itself with any period.
        shuffled, parts = np.random.default_rng(0).permutation(rows)[:count], []
        for fold, held in enumerate(np.array_split(shuffled, folds)):
            report(Progress(message("Finding the limits for new rows"), fold, folds))
            others = np.delete(np.arange(rows), held)
            rest = values[others] if isinstance(values, np.ndarray) else values.take(others)
            alike = isinstance(rest, np.ndarray) and np.ptp(rest, axis=0).max() ** 2 <= self._zero
            parts.append(
                values[held] - rest[0]
                if alike
                else Model(rest, self.components).contributions(values[held])[1]
            )
        residuals = np.vstack(parts)
        q = squared_lengths(residuals)
        if q.max() <= self._zero:
            return _Residuals(0 * q, np.zeros(0), count)
        squares = axes_of_table(residuals, 1, report, centre=False).squares
        if len(squares) >= count - 1 > (spent := self.components + 1):
            # In a wide table the model's error empties some axes of these residuals, which share it.
            # To a new row it adds as much, and more as the T² of new rows is more spread out.
            usual, wider = np.median(squares), ((count + spent) / (count - spent)) ** 1.5
            squares = np.r_[squares[:-spent], usual + wider * (usual - squares[-spent:]).clip(0)]
            squares *= q.sum() / squares.sum()
        return _Residuals(q, squares, count)


@dataclass(frozen=True, eq=False)
class _Residuals:
    q: Floats
    squares: Floats
    """Their sums of squares along their principal axes, or along the leading ones."""
    freedom: int
    """How many independent rows they amount to."""

    def limit(self, z: float, *, ordinary: bool = False) -> float:
        """The Q that is as rare as a normal value above `z`.

        Rows that count as `ordinary` also lend it their long tail, by Box's scaled χ², gross outliers aside.
        """
        if not self.q.any():
            return 0.0
        limit = max(self._of_normal_rows(z), self._as_spread(z))
        q = self.q[self.q < GROSS * limit]
        if ordinary and len(q) > 1 and (spread := (q / limit).var()):
            mean = q.mean() / limit
            limit *= max(1, spread / mean * gammainccinv(mean**2 / spread, ndtr(-z)))
        return float(limit)

    def _of_normal_rows(self, z: float) -> float:
        """Given the sums of squares s, Q is Σ sⱼuⱼ² for a random direction u, whatever the covariances.

        So Q > c when Σ (sⱼ − c)χ²₁ > 0, whose chance the saddlepoint gives.
        """
        squares = self.squares[: self.freedom] / self.q.sum()
        others = self.freedom - len(squares)
        weights = np.r_[squares, max(0, 1 - squares.sum()) / max(1, others)]
        counts = np.r_[np.ones(len(squares)), others]
        weights, counts = weights[counts > 0], counts[counts > 0]

        def beyond(c: float) -> float:
            a = weights - c
            s = brentq(lambda s: counts @ (a / (1 - s * a)), 0, (1 - 1e-12) / a.max(), xtol=1e-14)
            w = np.sqrt(counts @ np.log1p(-s * a))
            return float(w + np.log(s * np.sqrt(counts @ (a / (1 - s * a)) ** 2 / 2) / w) / w - z)

        mean = counts @ weights / self.freedom
        spread = np.sqrt(2 * counts @ (weights - mean) ** 2) / self.freedom
        low, high = mean + 0.01 * spread, weights.max() * (1 - 1e-9)
        c = brentq(beyond, low, high, xtol=1e-9 * spread) if low < high and beyond(high) > 0 else high
        return float(c * (1 + 1e-8) * self.q.mean() * self.freedom)

    def _as_spread(self, z: float) -> float:
        """Real rows often differ more than normal ones do. The cube root of Q is then nearly normal, and its
        median and MAD ignore the outliers, as in ROBPCA. The MAD's standard error is taken off.
        """
        roots = np.cbrt(self.q)
        middle, doubt = np.median(roots), 1 + 1.5 * ERROR_OF_MAD / np.sqrt(len(roots))
        return float((middle + z * MAD_TO_DEVIATION * np.median(np.abs(roots - middle)) / doubt) ** 3)
