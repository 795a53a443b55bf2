"""Unrotated loadings, by maximum likelihood or by iterated principal axes."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.eigenpairs import descending_eigenpairs, leading_eigenpairs

# The bound is factanal's, and the stopping rule of principal axes is psych's, so that the figures agree.
LEAST_UNIQUENESS = 0.005
MOST_AXIS_STEPS = 50
SETTLED_COMMUNALITY = 0.001
MOST_DENSE_FEATURES = 120


@dataclass(frozen=True, eq=False)
class Extraction:
    loadings: Floats
    uniquenesses: Floats
    converged: bool


def _leading(times: Callable[[Floats], Floats], size: int, wanted: int) -> tuple[Floats, Floats]:
    """The largest eigenpairs of the symmetric matrix by which `times` multiplies vectors."""
    large = size > max(MOST_DENSE_FEATURES, 6 * wanted)
    found = leading_eigenpairs(lambda rows: times(rows.T).T, size, wanted) if large else None
    values, vectors = found or descending_eigenpairs(times(np.eye(size)))
    return values[:wanted], vectors[:, :wanted]


def maximum_likelihood(correlations: Correlations, factors: int, report: OnProgress) -> Extraction:
    """The best loadings follow from the uniquenesses, so only those are searched for (Jöreskog, 1967)."""
    from scipy.optimize import Bounds, OptimizeResult, minimize

    steps = count()

    def solve(uniquenesses: Floats) -> tuple[Floats, Floats]:
        roots = np.sqrt(uniquenesses)[:, None]
        values, vectors = _leading(
            lambda block: correlations.times(block / roots) / roots, len(roots), factors
        )
        values = np.maximum(values, 1)
        return values, roots * vectors * np.sqrt(values - 1)

    def misfit(logs: Floats) -> tuple[float, Floats]:
        report(Progress(message("Fitting the factors"), next(steps)))
        uniquenesses = np.exp(logs)
        values, loadings = solve(uniquenesses)
        value = (logs + 1 / uniquenesses - 1).sum() + (np.log(values) - values + 1).sum()
        return value, ((loadings**2).sum(axis=1) - 1) / uniquenesses + 1

    def misfit_of_percentages(percentages: Floats) -> tuple[float, Floats]:
        value, slopes = misfit(np.log(percentages / 100))
        return value, slopes / percentages

    def search(
        function: Callable[[Floats], object], start: Floats, low: float, high: float, **options: float
    ) -> OptimizeResult:
        bounds = Bounds(low, high)
        # SciPy's BLAS threads would spin between its tiny steps, on the cores that NumPy's need.
        with serial_blas():
            return minimize(
                function, start.clip(low, high), jac=True, method="L-BFGS-B", bounds=bounds, options=options
            )

    start = (1 - factors / (2 * correlations.size)) * _unexplained(correlations)
    floor = np.log(LEAST_UNIQUENESS)
    small = correlations.size <= MOST_DENSE_FEATURES
    if small:
        # The likelihood can have several peaks. Setting out as factanal does leads to the one it reports.
        rough = search(
            misfit_of_percentages, 100 * start, 100 * LEAST_UNIQUENESS, 100, maxcor=5, gtol=0, maxiter=100
        )
        start = rough.x / 100
    found = search(misfit, np.log(start), floor, 0, maxiter=1000, ftol=1e-13, gtol=1e-7 if small else 1e-5)
    pull = (found.x - found.jac).clip(floor, 0) - found.x
    uniquenesses = np.exp(found.x)
    return Extraction(solve(uniquenesses)[1], uniquenesses, bool(np.abs(pull).max() < 1e-2))


def principal_axes(correlations: Correlations, factors: int, report: OnProgress) -> Extraction:
    uniquenesses = _unexplained(correlations)

    def reduced(block: Floats) -> Floats:
        return correlations.times(block) - uniquenesses[:, None] * block

    for step in range(MOST_AXIS_STEPS):
        report(Progress(message("Fitting the factors"), step))
        values, vectors = _leading(reduced, correlations.size, factors)
        loadings = vectors * np.sqrt(values.clip(0))
        before, uniquenesses = uniquenesses.sum(), 1 - (loadings**2).sum(axis=1)
        if abs(uniquenesses.sum() - before) <= SETTLED_COMMUNALITY:
            return Extraction(loadings, uniquenesses, True)
    return Extraction(loadings, uniquenesses, False)


def _unexplained(correlations: Correlations) -> Floats:
    """The share of each feature that the others cannot predict, or a half where that is not known."""
    inverse = correlations.inverse
    return np.full(correlations.size, 0.5) if inverse is None else 1 / inverse.diagonal()
