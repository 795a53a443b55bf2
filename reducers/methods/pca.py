"""Principal component analysis: of covariances on raw data, of correlations on standardised data."""

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Switch
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.reducers.methods.principal import COMPONENTS, principal_components, row_statistics, shared_axes


def run(problem: Problem) -> Reduction:
    return principal_components(shared_axes(problem, problem.settings["components"]), problem)


def code(settings: Settings) -> str:
    whiten = ", whiten=True" if settings["whiten"] else ""
    return f"""
from sklearn.decomposition import PCA
model = PCA(n_components={settings["components"]}{whiten}, svd_solver="full")
coordinates = model.fit_transform(X)
"""


def sentence(settings: Settings) -> Message:
    if "observations" in settings:
        return message("Principal component analysis was applied to the matrix of correlations.")
    if settings.get("missing") == "pairwise":
        return message(
            "Principal component analysis was applied to the correlations or covariances of pairwise "
            "complete observations, and the scores were computed from the imputed data."
        )
    if settings["whiten"]:
        return message(
            "Principal component analysis was applied, and the scores were scaled to unit variance."
        )
    return message("Principal component analysis was applied to the centred data.")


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
    also_takes=frozenset({"correlations"}),
    pairwise=True,
    code=code,
    sentence=sentence,
    formula=lambda settings: "Cv = λv,  y = (x − μ)·v" + (" / √λ" if settings.get("whiten") else ""),
    extras=row_statistics,
    extras_by_row=True,
)
