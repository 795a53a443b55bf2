"""Unrotated loadings, by each of the ways to extract them."""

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
MOST_DENSE_FEATURES, MOST_DENSE_ROWS = 120, 200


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
    steps = count()

    def solve(uniquenesses: Floats) -> tuple[Floats, Floats]:
        roots = np.sqrt(uniquenesses)[:, None]
        if correlations.wide and factors < correlations.rows <= MOST_DENSE_ROWS:
            # The rows' cross-products have the same eigenvalues as the features'.
            scaled = correlations.held / roots.T
            values, vectors = (each[..., :factors] for each in descending_eigenpairs(scaled @ scaled.T))
            vectors = scaled.T @ (vectors / np.sqrt(np.maximum(values, 1)))
        else:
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

    start = (1 - factors / (2 * correlations.size)) * _unexplained(correlations)
    floor = np.log(LEAST_UNIQUENESS)
    small = correlations.size <= MOST_DENSE_FEATURES
    if small:
        # The likelihood can have several peaks. Setting out as factanal does leads to the one it reports.
        percentages, _ = _search(
            misfit_of_percentages, 100 * start, 100 * LEAST_UNIQUENESS, 100, maxcor=5, gtol=0, maxiter=100
        )
        start = percentages / 100
    logs, pull, settled = np.log(start), np.inf, 1e-7 if small else 1e-5
    # Among very many features plain steps settle sooner than SciPy would have read its bounds.
    while correlations.wide and not small and pull > settled:
        slopes, before = misfit(logs)[1], pull
        if (pull := _pull(logs, slopes, floor, 0)) > before * 0.95:
            break
        logs = np.log((np.exp(logs) * (1 - slopes)).clip(LEAST_UNIQUENESS, 1))
    if pull > settled:
        logs, pull = _search(misfit, logs, floor, 0, maxiter=1000, ftol=1e-13, gtol=settled)
    return Extraction(solve(np.exp(logs))[1], np.exp(logs), pull < 1e-2)


def minimum_residuals(correlations: Correlations, factors: int, report: OnProgress) -> Extraction:
    """Least squares on the correlations, again by a search over the uniquenesses (Harman and Jones, 1966)."""
    steps = count()

    def misfit(uniquenesses: Floats) -> tuple[float, Floats]:
        report(Progress(message("Fitting the factors"), next(steps)))
        squares = _reduced_axes(correlations, uniquenesses, factors) ** 2
        value = ((1 - uniquenesses) ** 2).sum() - (squares.sum(axis=0) ** 2).sum()
        return value / 2, squares.sum(axis=1) + uniquenesses - 1

    start = _unexplained(correlations)
    found, pull = _search(misfit, start, LEAST_UNIQUENESS, 1, maxiter=1000, ftol=1e-15, gtol=1e-7)
    return _completed(_reduced_axes(correlations, found, factors), pull < 1e-3)


def principal_axes(correlations: Correlations, factors: int, report: OnProgress) -> Extraction:
    uniquenesses = _unexplained(correlations)
    for step in range(MOST_AXIS_STEPS):
        report(Progress(message("Fitting the factors"), step))
        loadings = _reduced_axes(correlations, uniquenesses, factors)
        before, uniquenesses = uniquenesses.sum(), 1 - (loadings**2).sum(axis=1)
        if abs(uniquenesses.sum() - before) <= SETTLED_COMMUNALITY:
            return _completed(loadings, True)
    return _completed(loadings, False)


def principal_components(correlations: Correlations, factors: int, report: OnProgress) -> Extraction:
    report(Progress(message("Finding the axes")))
    held = correlations.held
    values, vectors = descending_eigenpairs(held @ held.T if correlations.wide else held)
    values, vectors = values[:factors].clip(0), vectors[:, :factors]
    return _completed(held.T @ vectors if correlations.wide else vectors * np.sqrt(values), True)


EXTRACTIONS = {
    "ml": maximum_likelihood,
    "minres": minimum_residuals,
    "pa": principal_axes,
    "pc": principal_components,
}


def _reduced_axes(correlations: Correlations, uniquenesses: Floats, factors: int) -> Floats:
    """The loadings that come closest to R − Ψ."""
    values, vectors = _leading(
        lambda block: correlations.times(block) - uniquenesses[:, None] * block, correlations.size, factors
    )
    return np.asarray(vectors * np.sqrt(values.clip(0)))


def _completed(loadings: Floats, converged: bool) -> Extraction:
    return Extraction(loadings, 1 - (loadings**2).sum(axis=1), converged)


def _search(
    misfit: Callable[[Floats], tuple[float, Floats]], start: Floats, low: float, high: float, **options: float
) -> tuple[Floats, float]:
    """Where the misfit is least, and the pull that is left there."""
    from scipy.optimize import Bounds, minimize

    # SciPy's BLAS threads would spin between its tiny steps, on the cores that NumPy's need.
    with serial_blas():
        found = minimize(
            misfit,
            start.clip(low, high),
            jac=True,
            method="L-BFGS-B",
            bounds=Bounds(low, high),
            options=options,
        )
    return found.x, _pull(found.x, found.jac, low, high)


def _pull(place: Floats, slopes: Floats, low: float, high: float) -> float:
    """The steepest slope that no bound holds back."""
    return float(np.abs((place - slopes).clip(low, high) - place).max())


def _unexplained(correlations: Correlations) -> Floats:
    """The share of each feature that the others cannot predict, or a half where that is not known."""
    inverse = correlations.inverse
    return np.full(correlations.size, 0.5) if inverse is None else 1 / inverse.diagonal()
