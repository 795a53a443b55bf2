"""Principal component analysis: of covariances on raw data, of correlations on standardised data."""

from eigenlens.core.messages import message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Switch
from eigenlens.core.result import Reduction
from eigenlens.reducers.common.principal import COMPONENTS, principal_components, row_statistics, shared_axes


def run(problem: Problem) -> Reduction:
    return principal_components(shared_axes(problem, problem.settings["components"]), problem)


METHOD = Method(
    name="pca",
    title=message("PCA"),
    help=message("The straight axes along which the rows vary most."),
    order=10,
    axis=message("PC{number}"),
    axes="nested",
    parameters=(
        COMPONENTS,
        Switch(name="whiten", label=message("Whiten"), help=message("Give every component a variance of 1.")),
    ),
    run=run,
    formula=lambda settings: "Cv = λv,  y = (x − μ)·v" + (" / √λ" if settings.get("whiten") else ""),
    extras=row_statistics,
)
