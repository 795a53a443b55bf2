"""The tables of a factor analysis: by feature, by factor and by row."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.method import Problem
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats, Prepared
from eigenlens.reducers.estimators.fa.correlations import Correlations
from eigenlens.reducers.estimators.fa.model import Factors
from eigenlens.reducers.estimators.fa.reliability import cronbach_alphas, mcdonald_omegas, scoring_keys
from eigenlens.reducers.methods.fa.coefficients import correlations_of, is_matrix


def factor_tables(problem: Problem, factors: Factors) -> dict[str, Statistic]:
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
        "score_coefficients": Statistic(
            message("Score coefficients"),
            factors.weights,
            message("A row’s score is the sum of its standardised features times these."),
            ("feature", "component"),
        ),
        "unrotated_ss": Statistic(
            message("SS loadings before rotation"),
            (factors.unrotated.loadings**2).sum(axis=0),
            message("The variance that each factor explained as it was extracted."),
            ("component",),
        ),
        "ss_loadings": Statistic(
            message("SS loadings"),
            factors.variances,
            message("The variance that each factor explains, counted in features."),
            ("component",),
        ),
    }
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


def reliabilities(problem: Problem, chosen: Correlations, factors: Factors) -> dict[str, Statistic]:
    """Alpha is always of Pearson’s covariances. Omega is of the `chosen` correlations."""
    plain, keys = correlations_of(problem.data, "pearson", problem.report), scoring_keys(factors.pattern)
    tables = {
        "cronbach_alpha": Statistic(
            message("Cronbach’s alpha"),
            cronbach_alphas(plain, _item_deviations(problem.data, plain), keys),
            message(
                "Of the items that load most on it, by 0.3 or more; negative ones are reversed. "
                "If their units differ, use omega."
            ),
            ("component",),
        ),
        "omega": Statistic(
            message("McDonald’s omega"),
            mcdonald_omegas(chosen, keys),
            message("Of the same items as alpha, without assuming that they load equally."),
            ("component",),
        ),
    }
    return {name: each for name, each in tables.items() if np.isfinite(each.value).any()}


def _item_deviations(data: Prepared, everything: Correlations) -> Floats:
    """Alpha is of the items as they were answered, so scaling is undone. A change of their shape is not."""
    reshaped = any(
        data.settings.get(step) not in (None, False, "none") for step in ("normalize", "log", "snv")
    )
    if is_matrix(data) or reshaped:
        return everything.deviations
    low, high = data.steps.undo(np.array([everything.mean, everything.mean + everything.deviations]))
    return np.asarray(high - low)
