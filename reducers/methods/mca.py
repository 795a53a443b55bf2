"""Multiple correspondence analysis of the indicator matrix, as `FactoMineR::MCA` does it."""

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.result import Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.data.preprocessing.coded_columns import has_questions
from eigenlens.reducers.methods.answers import DIMENSIONS, Fit, row_statistics
from eigenlens.reducers.methods.inertia import AXIS, Inertia


def run(problem: Problem) -> Reduction:
    fit = Fit.of(problem)
    inertia, questions = fit.inertia, fit.data.answers.codes.shape[1]
    statistics = {
        **inertia.of_categories(fit.centres() / np.sqrt(inertia.eigenvalues)),
        **fit.tables(
            1 / questions, message("The share of each dimension’s variance that a column explains.")
        ),
        **_corrected(inertia, questions),
    }
    return inertia.reduction(fit.coordinates(), statistics, *fit.warnings())


def _corrected(inertia: Inertia, questions: int) -> dict[str, Statistic]:
    """Unrelated answers would give every eigenvalue 1 / questions, so only the excess counts."""
    excess = (inertia.axes.squares - 1 / questions).clip(0) ** 2
    # Of thousands of categories only the leading eigenvalues are found, which may not be all that count.
    if excess[0] < 1e-20 or excess[-1] > 0:
        return {}
    shares = excess / excess.sum()
    about = message(
        "Shares of the inertia beyond what unrelated answers would give. They err on the high side."
    )
    return {
        "corrected_shares": Statistic(
            message("Benzécri’s corrected share"),
            shares[: len(inertia.eigenvalues)],
            about,
            ("component",),
            share=True,
        ),
        "corrected_total": Statistic(
            message("Kept, by Benzécri’s correction"), float(shares[: inertia.kept].sum()), about, share=True
        ),
    }


def sentence(settings: Settings) -> Message:
    applied = message(
        "Multiple correspondence analysis of the indicator matrix was applied, with rows and categories in "
        "principal coordinates."
    )
    if "corrected_total" not in settings:
        return applied
    return message(
        "{applied} With Benzécri’s (1979) correction, the dimensions that were kept hold {share:.1%} of the "
        "inertia.",
        applied=applied,
        share=settings["corrected_total"],
    )


METHOD = Method(
    name="mca",
    title=message("MCA"),
    help=message("A map of the answers to a survey, and of those who gave them."),
    order=130,
    purpose="categories",
    axis=AXIS,
    axes="nested",
    parameters=(DIMENSIONS,),
    run=run,
    sentence=sentence,
    formula=lambda settings: "PCA(Z / √(Q·p))",
    extras=row_statistics,
    extras_by_row=True,
    coding=lambda options, table: "mca",
    suits=has_questions,
)
