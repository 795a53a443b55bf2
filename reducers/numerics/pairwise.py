"""Correlations of a table with gaps: each from the rows that have both features."""

import numpy as np

from eigenlens.core.table import Floats

FEWEST_SHARED_ROWS = 3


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
