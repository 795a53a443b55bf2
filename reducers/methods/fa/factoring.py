"""From a table to factors: fit, score, and say what is doubtful."""

import numpy as np

from eigenlens.core.messages import message, plural
from eigenlens.core.method import Problem
from eigenlens.core.result import Reduction, Spectrum
from eigenlens.reducers.estimators.fa.model import fit_factors, leanings
from eigenlens.reducers.methods.components import available_components
from eigenlens.reducers.methods.composite import composite
from eigenlens.reducers.methods.fa.coefficients import correlation_notes, correlations_of, is_matrix
from eigenlens.reducers.methods.fa.diagnostics import data_notes, model_notes
from eigenlens.reducers.methods.fa.flip import flip_notes
from eigenlens.reducers.methods.fa.goodness_of_fit import degrees_of_freedom, fit_statistics
from eigenlens.reducers.methods.fa.tables import factor_tables, reliabilities
from eigenlens.reducers.numerics.linear import LinearMap, Remix


def run(problem: Problem) -> Reduction:
    data, settings = problem.data, problem.settings
    everything = correlations_of(data, settings["correlation"], problem.report)
    is_model = settings["extraction"] != "pc"
    count, shortage = available_components(problem, max(1, min(everything.rank, everything.size - is_model)))
    factors = fit_factors(everything, count, settings["extraction"], settings["rotation"], problem.report)
    flipped = np.isin(np.arange(count) + 1, settings["flip"])
    factors = factors.flipped(np.where(flipped, -1.0, 1.0))

    model = factors.unrotated if is_model else None
    fit = fit_statistics(everything, model) if everything.rank == everything.size else {}
    statistics = {**factor_tables(problem, factors), **fit}
    if not is_model or degrees_of_freedom(factors.fitted.size, count) >= 0:
        statistics |= reliabilities(problem, everything, factors)
    coordinates, place, rebuild = factors.pattern, None, None
    if not is_matrix(data):
        deviations = everything.deviations[:, None]
        place = LinearMap(everything.mean, factors.weights / np.where(deviations > 0, deviations, 1))
        coordinates, rebuild = place(data.values), Remix(place, factors.pattern * deviations)
        directions = np.where(flipped, 1, leanings(factors.pattern))
        statistics |= composite(coordinates, factors.variances, directions)
    shares = factors.variances / everything.size
    return Reduction(
        coordinates=coordinates,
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
        statistics=statistics,
        notes=(
            *shortage,
            *flip_notes(settings["flip"], count),
            *correlation_notes(data, settings["correlation"]),
            *data_notes(problem, everything, factors.fitted, fit),
            *(model_notes(problem, factors) if is_model else ()),
        ),
        transform=place,
        reconstruct=rebuild,
    )
