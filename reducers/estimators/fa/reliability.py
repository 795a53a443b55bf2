"""How consistently the items of each factor measure one thing."""

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.estimators.fa.extraction import LEAST_UNIQUENESS

SALIENT_LOADING = 0.3
MOST_STEPS = 300
TOLERANCE = 1e-6


def scoring_keys(pattern: Floats) -> Floats:
    """1 for the factor on which an item loads most, -1 if it does so in reverse, and otherwise 0."""
    magnitudes = np.abs(pattern)
    belongs = magnitudes == magnitudes.max(axis=1, keepdims=True).clip(SALIENT_LOADING)
    return np.asarray(np.sign(pattern) * belongs)


def cronbach_alphas(correlations: Correlations, deviations: Floats, keys: Floats) -> Floats:
    """NaN for fewer than two items."""
    weights = (keys * deviations[:, None] / deviations.max())[correlations.columns]
    items, parts = np.abs(keys).sum(axis=0), (weights**2).sum(axis=0)
    whole = (weights * correlations.times(weights)).sum(axis=0)
    alphas, defined = np.full(len(items), np.nan), (items > 1) & (whole > 0)
    np.divide(items * (whole - parts), (items - 1) * whole, out=alphas, where=defined)
    return alphas


def mcdonald_omegas(correlations: Correlations, keys: Floats) -> Floats:
    """Omega total, from one factor fitted by least squares to each scale. NaN for fewer than three items."""
    omegas = np.full(keys.shape[1], np.nan)
    for factor, key in enumerate(keys[correlations.columns].T):
        if len(items := np.flatnonzero(key)) > 2:
            scale = correlations.among(items)
            loadings = _one_factor(scale, key[items] / 2)
            if (whole := np.sign(loadings) @ scale.times(np.sign(loadings))) > 0:
                omegas[factor] = 1 - (1 - loadings**2).sum() / whole
    return omegas


def _one_factor(scale: Correlations, loadings: Floats) -> Floats:
    """Each loading moves half way to the best one given the others."""
    largest = np.sqrt(1 - LEAST_UNIQUENESS)
    for _ in range(MOST_STEPS):
        best = (scale.times(loadings) - loadings) / (loadings @ loadings - loadings**2).clip(1e-12)
        before, loadings = loadings, (loadings + best.clip(-largest, largest)) / 2
        if np.abs(loadings - before).max() < TOLERANCE:
            break
    return loadings
