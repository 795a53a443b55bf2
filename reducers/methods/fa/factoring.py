"""From a table to factors: extract, rotate, score, and say what is doubtful."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import Listing, Message, listing, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.result import Progress, Reduction, Spectrum, Statistic
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.reducers.estimators.fa.correlations import Correlations, shared_correlations
from eigenlens.reducers.estimators.fa.extraction import (
    LEAST_UNIQUENESS,
    Extraction,
    maximum_likelihood,
    principal_axes,
)
from eigenlens.reducers.estimators.fa.rotation import rotate
from eigenlens.reducers.methods.components import available_components
from eigenlens.reducers.methods.fa.goodness_of_fit import cronbach_alphas, degrees_of_freedom, fit_statistics
from eigenlens.reducers.numerics.linear import LinearMap, Remix, signs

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

    @property
    def structure(self) -> Floats:
        return self.pattern @ self.correlations

    @property
    def variances(self) -> Floats:
        return np.asarray((self.pattern * self.structure).sum(axis=0))


def run(problem: Problem) -> Reduction:
    everything = shared_correlations(problem)
    count, shortage = available_components(problem, max(1, min(everything.rank, everything.size - 1)))
    # Left in, a copy or a total would claim a factor for itself.
    fitted = everything.independent if everything.rank > count else everything
    extract = maximum_likelihood if problem.settings["extraction"] == "ml" else principal_axes
    extraction = extract(fitted, count, problem.report)
    problem.report(Progress(message("Rotating the factors")))
    factors = _factors(problem, everything, fitted, extraction)

    deviations = everything.deviations[:, None]
    place = LinearMap(everything.mean, factors.weights / np.where(deviations > 0, deviations, 1))
    shares = factors.variances / everything.size
    fit = fit_statistics(everything, extraction) if everything.rank == everything.size else {}
    return Reduction(
        coordinates=place(problem.data.values),
        summary=plural(
            "One factor explains {share:.1%} of the features’ variance.",
            "{count} factors explain {share:.1%} of the features’ variance.",
            count,
            share=float(shares.sum()),
        ),
        axis_shares=shares,
        spectrum=Spectrum(
            title=message("Eigenvalue"),
            values=everything.eigenvalues,
            shares=everything.eigenvalues / everything.size,
        ),
        loadings=factors.pattern,
        statistics={
            **fit,
            **_tables(problem, everything, factors, degrees_of_freedom(fitted.size, count) >= 0),
        },
        notes=(
            *shortage,
            *_data_notes(problem, everything, fitted, fit),
            *_model_notes(problem, fitted, factors),
        ),
        transform=place,
        reconstruct=Remix(place, factors.pattern * deviations),
    )


def _factors(problem: Problem, everything: Correlations, fitted: Correlations, found: Extraction) -> Factors:
    features, count = len(problem.data.features), found.loadings.shape[1]
    real = (found.loadings**2).sum(axis=0) > EMPTY_FACTOR
    loadings, weights = np.zeros((2, features, count))
    weights[fitted.columns] = _regression_weights(fitted, found) * real
    # A feature that was set aside loads as the features that it follows from imply (Dwyer's extension).
    loadings[everything.columns] = everything.times(weights[everything.columns])
    loadings[fitted.columns] = found.loadings * real
    uniquenesses = 1 - (loadings**2).sum(axis=1)
    uniquenesses[fitted.columns] = found.uniquenesses

    turn = np.eye(count)
    turn[np.ix_(real, real)], rotated = rotate(
        found.loadings[:, real], problem.settings["rotation"], problem.settings["extraction"]
    )
    pattern, structure = loadings @ turn, loadings @ np.linalg.pinv(turn).T
    order = np.argsort(-(pattern * structure)[fitted.columns].sum(axis=0), kind="stable")
    turn = (turn * signs(pattern[fitted.columns]))[:, order]
    back = np.linalg.pinv(turn)
    return Factors(
        loadings @ turn, back @ back.T, weights @ back.T, uniquenesses, found.converged and rotated
    )


def _regression_weights(fitted: Correlations, found: Extraction) -> Floats:
    """Thurstone's R⁻¹Λ. Where R has no inverse, the model's own ΛΛᵀ + Ψ stands in for it."""
    if fitted.inverse is not None:
        return fitted.inverse @ found.loadings
    weighted = found.loadings / found.uniquenesses.clip(LEAST_UNIQUENESS)[:, None]
    return np.linalg.solve(np.eye(weighted.shape[1]) + found.loadings.T @ weighted, weighted.T).T


def _item_deviations(data: Prepared, everything: Correlations) -> Floats:
    """Alpha is of the items as they were answered, so scaling is undone. A change of their shape is not."""
    if data.settings.get("log") or data.settings.get("normalize", "none") != "none":
        return everything.deviations
    low, high = data.steps.undo(np.array([everything.mean, everything.mean + everything.deviations]))
    return np.asarray(high - low)


def _tables(
    problem: Problem, everything: Correlations, factors: Factors, identified: bool
) -> dict[str, Statistic]:
    tables = {
        "communalities": Statistic(
            message("Communality"),
            1 - factors.uniquenesses,
            message("The share of each feature’s variance that the factors explain."),
            ("feature",),
        ),
        "uniquenesses": Statistic(
            message("Uniqueness"),
            factors.uniquenesses,
            message("The share of each feature’s variance that is its own."),
            ("feature",),
        ),
        "ss_loadings": Statistic(
            message("SS loadings"),
            factors.variances,
            message("The variance that each factor explains, counted in features."),
            ("component",),
        ),
    }
    if identified:
        alphas = cronbach_alphas(everything, _item_deviations(problem.data, everything), factors.pattern)
        if np.isfinite(alphas).any():
            tables["cronbach_alpha"] = Statistic(
                message("Cronbach’s alpha"),
                alphas,
                message("Of the items that load most on it, by 0.3 or more; negative ones are reversed."),
                ("component",),
            )
    if problem.settings["rotation"] in ("promax", "oblimin") and len(factors.correlations) > 1:
        tables["factor_correlations"] = Statistic(
            message("Factor correlations"),
            factors.correlations,
            message("How the factors correlate with one another."),
            ("component", "component"),
        )
        tables["structure"] = Statistic(
            message("Structure matrix"),
            factors.structure,
            message("The correlation of each feature with each factor."),
            ("feature", "component"),
        )
    return tables


def _data_notes(
    problem: Problem, everything: Correlations, fitted: Correlations, fit: Mapping[str, Statistic]
) -> Iterator[Message]:
    if len(constant := np.flatnonzero(everything.deviations == 0)):
        yield plural(
            "{count} constant feature takes no part in the model: {names}.",
            "{count} constant features take no part in the model: {names}.",
            len(constant),
            names=_names(problem, constant),
        )
    if len(aside := np.setdiff1d(everything.columns, fitted.columns)):
        yield plural(
            "{count} feature depends exactly on others, so the factors were fitted without it: {names}. "
            "Exclude it to get the fit figures.",
            "{count} features depend exactly on others, so the factors were fitted without them: {names}. "
            "Exclude them to get the fit figures.",
            len(aside),
            names=_names(problem, aside),
        )
    elif not fit:
        yield message(
            "With {rows:,} rows, these {features:,} features depend exactly on one another, so the factors "
            "are tentative and there are no fit figures. Use fewer features or more rows.",
            rows=everything.rows,
            features=everything.size,
        )
    if fit and fit["bartlett_p"].value > 0.05:
        yield message(
            "The features correlate no more than chance would have them (Bartlett’s p = {p:.2f}), "
            "so these factors may be noise.",
            p=fit["bartlett_p"].value,
        )


def _model_notes(problem: Problem, fitted: Correlations, factors: Factors) -> Iterator[Message]:
    count = len(factors.correlations)
    most = sum(degrees_of_freedom(fitted.size, fewer) >= 0 for fewer in range(1, count + 1))
    if most == 0:
        yield message("The model is not identified: even one factor needs 3 features. Try PCA.")
    elif most < count:
        yield message(
            "The model is not identified: other loadings fit as well as these, so there is no test of fit. "
            "For {features} features, set the number of factors to {most} or fewer.",
            features=fitted.size,
            most=most,
        )
    elif degrees_of_freedom(fitted.size, count) == 0:
        yield message("The model has no degrees of freedom left, so its fit cannot be tested.")
    if len(heywood := np.flatnonzero(factors.uniquenesses <= LEAST_UNIQUENESS * 1.001)):
        yield plural(
            "Heywood case: {names} has no variance of its own left, which is implausible. "
            "Try fewer factors, or exclude it.",
            "Heywood cases: {names} have no variance of their own left, which is implausible. "
            "Try fewer factors, or exclude one of them.",
            len(heywood),
            names=_names(problem, heywood),
        )
    if empty := int((~factors.pattern.any(axis=0)).sum()):
        yield plural(
            "{count} factor has nothing left to explain, so its scores are zero. Try fewer factors.",
            "{count} factors have nothing left to explain, so their scores are zero. Try fewer factors.",
            empty,
        )
    if not factors.converged:
        yield message("The fit did not converge, so the loadings are approximate. Try fewer factors.")


def _names(problem: Problem, columns: Integers) -> Listing:
    return listing(problem.data.features[column] for column in columns)
