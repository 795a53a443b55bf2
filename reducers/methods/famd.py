"""Factor analysis of mixed data (Pagès, 2004), as `FactoMineR::FAMD` does it."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.method import Method, Problem
from eigenlens.core.result import Reduction
from eigenlens.data.preprocessing.coded_columns import is_mixed
from eigenlens.reducers.methods.answers import DIMENSIONS, Fit, row_statistics
from eigenlens.reducers.methods.contributions import correlation_table
from eigenlens.reducers.methods.inertia import AXIS
from eigenlens.reducers.numerics.lengths import ratio


def run(problem: Problem) -> Reduction:
    fit = Fit.of(problem)
    inertia, is_number = fit.inertia, fit.data.answers.is_number[:, None]
    # A category is judged by the centre of its rows, whose squared distance its covariances give.
    of_centres = ratio(inertia.parts * inertia.eigenvalues, (fit.covariances**2).sum(axis=1)[:, None])
    about = message("The share of each dimension’s variance that a column explains; for a number, r².")
    statistics = {
        **inertia.of_categories(fit.centres(), np.where(is_number, inertia.parts, of_centres)),
        **fit.tables(1, about),
        **correlation_table(np.where(is_number, inertia.vectors * np.sqrt(inertia.eigenvalues), np.nan)),
    }
    filled = {name: each for name, each in statistics.items() if not np.isnan(each.value).all()}
    return inertia.reduction(fit.coordinates(), filled, *fit.warnings())


METHOD = Method(
    name="famd",
    title=message("FAMD"),
    help=message("PCA for a table of both numbers and categories."),
    order=150,
    purpose="categories",
    axis=AXIS,
    axes="nested",
    parameters=(DIMENSIONS,),
    run=run,
    sentence=lambda settings: message(
        "Factor analysis of mixed data (Pagès, 2004) was applied: numbers were standardised, and each "
        "category’s indicator was divided by the square root of its frequency."
    ),
    formula=lambda settings: "PCA([(x − μ) / σ,  Z / √p])",
    extras=row_statistics,
    extras_by_row=True,
    coding=lambda options, table: "famd",
    suits=is_mixed,
)
