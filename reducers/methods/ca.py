"""Correspondence analysis of a table of counts, as `FactoMineR::CA` does it."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eigenlens.core.coded import Profiles
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.result import Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.data.preprocessing.coded_columns import has_counts
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.contributions import row_tables
from eigenlens.reducers.methods.inertia import AXIS, Inertia
from eigenlens.reducers.numerics.axes import axes_of_table
from eigenlens.reducers.numerics.lengths import squared_lengths
from eigenlens.reducers.numerics.linear import LinearMap

NO_INERTIA = 1e-20


def run(problem: Problem) -> Reduction:
    from scipy.special import chdtrc

    inertia, totals = _fit(problem)
    mean, values = inertia.axes.mean, problem.data.values
    total = float(inertia.axes.feature_squares.sum())
    chi2, df = total * float(totals.sum()), (len(totals) - 1) * (len(mean) - 1)
    statistics = {
        **inertia.of_categories(inertia.vectors * np.sqrt(inertia.eigenvalues) / mean[:, None]),
        "inertia": Statistic(message("Total inertia"), total, message("χ² divided by the sum of the table.")),
    }
    if np.allclose(totals, totals.round(), rtol=0):
        statistics |= {
            "chi2": Statistic(
                message("χ²"), chi2, message("Tests whether rows and columns are independent.")
            ),
            "df": Statistic(message("df"), df, message("The degrees of freedom of that test.")),
            "p_value": Statistic(
                message("p"),
                float(chdtrc(df, chi2)),
                message("Below 0.05, the rows’ profiles differ. It holds only for counts of separate cases."),
                p_value=True,
            ),
        }
    return inertia.reduction(LinearMap(mean, inertia.vectors)(values), statistics)


def row_statistics(problem: Problem) -> Mapping[str, Statistic]:
    inertia, totals = _fit(problem)
    centred = problem.data.values - inertia.axes.mean
    return row_tables((centred @ inertia.vectors) ** 2, squared_lengths(centred), totals[:, None])


def _fit(problem: Problem) -> tuple[Inertia, Floats]:
    data = problem.data
    assert isinstance(data, Profiles)
    masses = data.totals / data.totals.sum()
    mean = masses @ data.values
    residuals = (data.values - mean) * np.sqrt(masses)[:, None]
    if np.vdot(residuals, residuals) < NO_INERTIA:
        raise InputError(message("Every row has the same profile, so CA has nothing to show."))
    axes = axes_of_table(residuals, problem.settings["components"], problem.report, centre=False)
    most = min(residuals.shape) - 1
    axes = replace(axes, mean=mean, squares=axes.squares[:most], vectors=axes.vectors[:, :most])
    return Inertia.of(axes, problem), data.totals


def sentence(settings: Settings) -> Message:
    return message("Correspondence analysis was applied, with rows and columns in principal coordinates.")


METHOD = Method(
    name="ca",
    title=message("CA"),
    help=message("A map of the rows and columns of a table of counts."),
    order=140,
    purpose="categories",
    axis=AXIS,
    axes="nested",
    parameters=(
        components_parameter(lambda data, settings: min(data.values.shape) - 1, label=message("Dimensions")),
    ),
    run=run,
    sentence=sentence,
    formula=lambda settings: "(P − rcᵀ) / √(rcᵀ) = UΣVᵀ",
    extras=row_statistics,
    extras_by_row=True,
    coding=lambda options, table: "ca",
    suits=has_counts,
)
