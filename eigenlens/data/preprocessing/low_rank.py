"""Regularised iterative PCA (Josse and Husson, 2012): a gap takes the value that its row's others suggest."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.table import Floats

MOST_COMPONENTS = 10
MOST_CELLS_FITTED = 500_000
FEWEST_ROWS_FITTED = 2000
MOST_ROUNDS = 30
SETTLED = 1e-3
"""In standard deviations: the fit ends when the filled values move less than this."""
LEAST_NOISE = 1e-6


@dataclass(frozen=True, eq=False)
class LowRank:
    mean: Floats
    spread: Floats
    weights: Floats
    """Features × components, of the standardised values."""
    noise: float
    """What the components leave of each feature's variance. It pulls the guesses towards the mean."""
    lows: Floats
    highs: Floats
    fitted_rows: int

    @classmethod
    def of(cls, values: Floats) -> LowRank:
        lows, highs = np.fmin.reduce(values), np.fmax.reduce(values)
        unit = np.where(highs > lows, highs - lows, 1)  # so that no square overflows
        mean, spread = np.empty((2, len(unit)))
        for part in spans(len(unit), MOST_CELLS_FITTED // len(values) + 1):
            shares = (values[:, part] - lows[part]) / unit[part]
            mean[part], spread[part] = np.nanmean(shares, axis=0), np.nanstd(shares, axis=0)
        mean, spread = lows + mean * unit, np.where(spread > 0, spread, 1) * unit
        count = min(len(values), max(FEWEST_ROWS_FITTED, MOST_CELLS_FITTED // len(unit)))
        rows = np.sort(np.random.default_rng(0).choice(len(values), count, replace=False))
        centre, weights, noise = _fit((values[rows] - mean) / spread, max(1, int((highs > lows).sum())))
        return cls(mean + centre * spread, spread, weights, noise, lows, highs, count)

    def filled(self, values: Floats) -> Floats:
        """No guess lies outside what its feature has shown, so counts stay counts of something."""
        values, gappy = np.array(values), np.flatnonzero(np.isnan(values).any(axis=1))
        for part in spans(len(gappy), 2**18 // (values.shape[1] + self.weights.shape[1] ** 2) + 1):
            block = values[gappy[part]]
            guesses = _expected((block - self.mean) / self.spread, self.weights, self.noise)
            guesses = (guesses * self.spread + self.mean).clip(self.lows, self.highs)
            values[gappy[part]] = np.where(np.isnan(block), guesses, block)
        return values


def _fit(values: Floats, varying: int) -> tuple[Floats, Floats, float]:
    gaps, (rows, features) = np.isnan(values), values.shape
    whole, rank = np.where(gaps, 0, values), 0
    seen = 1 - gaps.mean()
    axes = np.random.default_rng(0).normal(size=(features, min(MOST_COMPONENTS + 5, features, rows)))
    for _ in range(MOST_ROUNDS):
        centre = whole.mean(axis=0)
        centred = whole - centre
        # Subspace iteration, which goes on from round to round.
        for _ in range(1 if rank else 4):
            axes = np.linalg.qr(centred.T @ (centred @ axes))[0]
        scores = centred @ axes
        variances, turn = np.linalg.eigh(scores.T @ scores / rows)
        variances, axes = variances[::-1], axes @ turn[:, ::-1]
        total = float(np.einsum("ij,ij", centred, centred)) / rows
        rank = rank or _rank(variances, total, rows, varying)
        # Filled cells have no noise, so what is left comes from the seen ones alone.
        noise = max(LEAST_NOISE, (total - variances[:rank].sum()) / max(1, varying - rank) / seen)
        weights = axes[:, :rank] * np.sqrt((variances[:rank] - noise).clip(0))
        guesses = (centre + _expected(values - centre, weights, noise))[gaps]
        moved = np.abs(guesses - whole[gaps]).sum()
        whole[gaps] = guesses
        if moved <= SETTLED * len(guesses):
            break
    return centre, weights, noise


def _rank(variances: Floats, total: float, rows: int, features: int) -> int:
    """The components that stand above what the rest would give as pure noise (Marchenko and Pastur)."""
    leading = variances[: min(MOST_COMPONENTS, features // 2, rows // 2)]
    left = features - np.arange(len(leading))
    edges = (total - leading.cumsum() + leading) / left * (1 + np.sqrt(left / rows)) ** 2
    return max(1, int(np.cumprod(leading > edges).sum()))


def _expected(values: Floats, weights: Floats, noise: float) -> Floats:
    """Each row as the model sees it: a ridge regression of the row's seen values on the components."""
    seen, rank = ~np.isnan(values), weights.shape[1]
    products = (weights[:, :, None] * weights[:, None]).reshape(len(weights), -1)
    systems = (seen @ products).reshape(-1, rank, rank) + noise * np.eye(rank)
    scores = np.linalg.solve(systems, (np.where(seen, values, 0) @ weights)[:, :, None])
    return np.asarray(scores[:, :, 0] @ weights.T)
