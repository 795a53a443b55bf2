"""The singular value decomposition of the table as it stands, with no centring."""

import numpy as np

from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Method, Problem
from eigenlens.core.result import Reduction, Spectrum, Statistic
from eigenlens.core.settings import Settings
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.principal import Rebuild, kept_vectors, placing, shared_axes


def run(problem: Problem) -> Reduction:
    values, axes = problem.data.matrix, shared_axes(problem, problem.settings["components"], centre=False)
    kept, vectors, notes = kept_vectors(axes, problem)
    place, share = placing(axes, vectors), float(axes.shares[:kept].sum())
    whole = len(axes.squares) == min(values.shape)
    statistics = {
        "relative_error": Statistic(
            message("Reconstruction error"),
            float(np.sqrt(axes.shares[kept:].sum() if whole else max(0, 1 - share))),
            message("The size of what these components miss, beside the size of the table."),
            share=True,
        )
    }
    if whole:
        statistics["rank"] = Statistic(
            message("Rank"), axes.rank, message("The number of singular values that are not zero.")
        )
    return Reduction(
        coordinates=place(values),
        kept=kept,
        summary=plural(
            "The first component keeps {share:.1%} of the table’s sum of squares.",
            "The first {count} components keep {share:.1%} of the table’s sum of squares.",
            kept,
            share=share,
        ),
        axis_shares=axes.shares[: vectors.shape[1]],
        spectrum=Spectrum(
            title=message("Singular value"),
            values=np.sqrt(axes.squares),
            shares=axes.shares,
            shares_title=message("Cumulative sum of squares"),
        ),
        loadings=vectors,
        statistics=statistics,
        notes=notes,
        transform=place,
        reconstruct=Rebuild(axes.mean, vectors, centre=False),
    )


def code(settings: Settings) -> str:
    return f"""
from sklearn.decomposition import TruncatedSVD
# With this much oversampling the randomised solver is exact.
model = TruncatedSVD(n_components={settings["components"]}, n_oversamples=min(X.shape), random_state=0)
coordinates = model.fit_transform(X)
"""


def sentence(settings: Settings) -> Message:
    return message("A truncated singular value decomposition was applied, with no further centring.")


METHOD = Method(
    name="svd",
    title=message("SVD"),
    help=message("The best low-rank copy of the table, with no centring."),
    order=120,
    purpose="compression",
    axis=message("SV{number}"),
    axes="nested",
    parameters=(components_parameter(lambda data, settings: min(data.matrix.shape)),),
    run=run,
    code=code,
    sentence=sentence,
    formula=lambda settings: "X = UΣVᵀ,  Y = XV",
    scale="none",
)
