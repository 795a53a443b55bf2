"""From correlations to rotated factors, and the weights that give their scores."""

from dataclasses import dataclass, replace

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.estimators.fa.extraction import EXTRACTIONS, LEAST_UNIQUENESS, Extraction
from eigenlens.reducers.estimators.fa.rotation import rotate
from eigenlens.reducers.numerics.linear import signs

EMPTY_FACTOR = 1e-6


@dataclass(frozen=True, eq=False)
class Factors:
    """Over every feature: a constant one has no loadings and no weight."""

    pattern: Floats
    correlations: Floats
    weights: Floats
    """From standardised features to scores."""
    uniquenesses: Floats
    converged: bool
    fitted: Correlations
    """Those of the features that took part."""
    unrotated: Extraction
    """Of the same features."""

    def flipped(self, signs: Floats) -> "Factors":
        pattern, weights = self.pattern * signs, self.weights * signs
        return replace(
            self, pattern=pattern, correlations=self.correlations * np.outer(signs, signs), weights=weights
        )

    @property
    def structure(self) -> Floats:
        return self.pattern @ self.correlations

    @property
    def variances(self) -> Floats:
        return np.asarray((self.pattern * self.structure).sum(axis=0))


def fit_factors(
    everything: Correlations, count: int, extraction: str, rotation: str, report: OnProgress
) -> Factors:
    # Left in, a copy or a total would claim a common factor for itself.
    fitted = everything.independent if everything.rank > count and extraction != "pc" else everything
    found = EXTRACTIONS[extraction](fitted, count, report)
    report(Progress(message("Rotating the factors")))
    real = (found.loadings**2).sum(axis=0) > EMPTY_FACTOR
    loadings, weights = np.zeros((2, len(everything.mean), count))
    weights[fitted.columns] = _regression_weights(fitted, found, extraction) * real
    # A feature that was set aside loads as the features that it follows from imply (Dwyer's extension).
    loadings[everything.columns] = everything.times(weights[everything.columns])
    loadings[fitted.columns] = found.loadings * real
    uniquenesses = 1 - (loadings**2).sum(axis=1)
    uniquenesses[fitted.columns] = found.uniquenesses

    turn = np.eye(count)
    turn[np.ix_(real, real)], rotated = rotate(found.loadings[:, real], rotation, extraction)
    pattern, structure = (loadings[fitted.columns] @ each for each in (turn, np.linalg.pinv(turn).T))
    order = np.argsort(-(pattern * structure).sum(axis=0), kind="stable")
    turn = (turn * (leanings(pattern) if extraction in ("pc", "minres") else signs(pattern)))[:, order]
    back = np.linalg.pinv(turn)
    converged = found.converged and rotated
    return Factors(loadings @ turn, back @ back.T, weights @ back.T, uniquenesses, converged, fitted, found)


def leanings(pattern: Floats) -> Floats:
    """The sign rule of psych and SPSS: multiplied by these, each factor's loadings sum to more than 0."""
    sums = pattern.sum(axis=0)
    return np.where(np.abs(sums) > 1e-6, np.sign(sums), signs(pattern))


def _regression_weights(fitted: Correlations, found: Extraction, extraction: str) -> Floats:
    """Thurstone's R⁻¹Λ. Where R has no inverse, the model's own ΛΛᵀ + Ψ stands in for it."""
    if extraction == "pc":
        return np.linalg.pinv(found.loadings).T  # the same, for eigenvectors of R
    if fitted.inverse is not None:
        return fitted.inverse @ found.loadings
    weighted = found.loadings / found.uniquenesses.clip(LEAST_UNIQUENESS)[:, None]
    return np.linalg.solve(np.eye(weighted.shape[1]) + found.loadings.T @ weighted, weighted.T).T
