"""What is doubtful about the data or the model."""

from collections.abc import Iterator, Mapping

import numpy as np

from eigenlens.core.messages import Listing, Message, listing, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.notes import warning
from eigenlens.core.result import Statistic
from eigenlens.core.table import Integers
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.estimators.fa.extraction import LEAST_UNIQUENESS
from eigenlens.reducers.estimators.fa.model import Factors
from eigenlens.reducers.methods.fa.goodness_of_fit import degrees_of_freedom


def data_notes(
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
    elif everything.lowest:
        yield message(
            "The correlation matrix was not positive definite (its lowest eigenvalue was {lowest:.2g}), so "
            "it was smoothed, and there are no fit figures. Use fewer features or more rows.",
            lowest=everything.lowest,
        )
    elif not everything.rows:
        yield message("Give the number of observations to get the tests of fit and parallel analysis.")
    elif not fit:
        yield message(
            "With {rows:,} rows, these {features:,} features depend exactly on one another, so the factors "
            "are tentative and there are no fit figures. Use fewer features or more rows.",
            rows=everything.rows,
            features=everything.size,
        )
    if "bartlett_p" in fit and fit["bartlett_p"].value > 0.05:
        noise = message(
            "The features correlate no more than chance would have them (Bartlett’s p = {p:.2f}), "
            "so these factors may be noise.",
            p=fit["bartlett_p"].value,
        )
        yield warning(noise)


def model_notes(problem: Problem, factors: Factors) -> Iterator[Message]:
    fitted, count = factors.fitted, len(factors.correlations)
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
        implausible = plural(
            "Heywood case: {names} has no variance of its own left, which is implausible. "
            "Try fewer factors, or exclude it.",
            "Heywood cases: {names} have no variance of their own left, which is implausible. "
            "Try fewer factors, or exclude one of them.",
            len(heywood),
            names=_names(problem, heywood),
        )
        yield warning(implausible)
    if empty := int((~factors.pattern.any(axis=0)).sum()):
        yield plural(
            "{count} factor has nothing left to explain, so its scores are zero. Try fewer factors.",
            "{count} factors have nothing left to explain, so their scores are zero. Try fewer factors.",
            empty,
        )
    if not factors.converged:
        yield warning(
            message("The fit did not converge, so the loadings are approximate. Try fewer factors.")
        )


def _names(problem: Problem, columns: Integers) -> Listing:
    return listing(problem.data.features[column] for column in columns)
