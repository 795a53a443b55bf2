"""Correlations of a table with gaps: each from the rows that have both features."""

import numpy as np

from eigenlens.core.table import Floats

FEWEST_SHARED_ROWS = 3
MOST_FACTORS, ROUNDS = 20, 100


@np.errstate(invalid="ignore", divide="ignore")
def pairwise_correlations(values: Floats) -> Floats:
    """Gaps are NaN, and so is a pair that shares too few rows, or does not vary in them."""
    present = (~np.isnan(values)).astype(float)
    centred = np.nan_to_num(values - np.nanmean(values, axis=0), copy=False)
    rows, sums, squares = (each.T @ present for each in (present, centred, centred**2))
    spreads = squares - sums**2 / rows
    spreads[(spreads <= 1e-12 * squares) | (rows < FEWEST_SHARED_ROWS)] = np.nan
    lengths = np.sqrt(spreads)
    return np.asarray((centred.T @ centred - sums * sums.T / rows) / (lengths * lengths.T))


def completed(correlations: Floats, start: Floats) -> Floats:
    """Each unknown pair takes the value of a factor model that is fitted to the known pairs.

    Filled values give only the `start`: they have no noise, so they correlate too well.
    """
    if not (unknown := np.isnan(correlations)).any():
        return correlations
    free, matrix = unknown | np.eye(len(start), dtype=bool), np.where(unknown, start, correlations)
    values, vectors = np.linalg.eigh(matrix)
    axes = vectors[:, -np.clip((values > 1).sum(), 1, MOST_FACTORS) :]
    for _ in range(ROUNDS):
        axes = np.linalg.qr(matrix @ axes)[0]
        matrix = np.where(free, (axes @ (axes.T @ matrix @ axes) @ axes.T).clip(-1, 1), matrix)
    np.fill_diagonal(matrix, start.diagonal())
    return np.where(unknown, (matrix + matrix.T) / 2, correlations)
