"""Incremental PCA: the covariances are summed batch by batch, so the result equals PCA's."""

from dataclasses import replace

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Number
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import SparseMatrix
from eigenlens.reducers.methods.principal import COMPONENTS, principal_components, row_statistics, shared_axes
from eigenlens.reducers.numerics.axes import axes_of_moments
from eigenlens.reducers.numerics.batching import add_up

MANY_FEATURES = 1000


def run(problem: Problem) -> Reduction:
    values, components = problem.data.matrix, problem.settings["components"]
    rows, features = values.shape
    if isinstance(values, SparseMatrix):  # It takes less memory whole than one batch would with its zeros.
        return principal_components(shared_axes(problem, components), problem)
    if features > max(rows, MANY_FEATURES):
        note = message(
            "With {features:,} features and only {rows:,} rows, batches would need more memory than "
            "the table, so it was taken whole. The result is the same.",
            features=features,
            rows=rows,
        )
        whole = principal_components(shared_axes(problem, components), problem)
        return replace(whole, notes=(note, *whole.notes))
    moments = add_up(values, problem.settings["batch_size"], problem.report)
    return principal_components(axes_of_moments(moments, components), problem)


def code(settings: Settings) -> str:
    return f"""
from sklearn.decomposition import IncrementalPCA
# It is exact only while it keeps every component, so the first ones are taken afterwards.
model = IncrementalPCA(batch_size=max({settings["batch_size"]}, X.shape[1]))
coordinates = model.fit_transform(X)[:, :{settings["components"]}]
"""


def sentence(settings: Settings) -> Message:
    return message("Principal component analysis was applied, by an exact incremental algorithm.")


METHOD = Method(
    name="ipca",
    title=message("Incremental PCA"),
    help=message("PCA in batches, for files too large to hold in memory."),
    order=130,
    purpose="compression",
    axis=message("PC{number}"),
    axes="nested",
    parameters=(
        COMPONENTS,
        Number(
            name="batch_size",
            label=message("Batch size"),
            help=message("Rows taken at a time. The result is the same."),
            default=10_000,
            minimum=1,
            integer=True,
            slider=(10, 100_000),
            log=True,
            grid=(10, 100, 1000),
        ),
    ),
    run=run,
    code=code,
    sentence=sentence,
    formula=lambda settings: f"C = Σ (x − μ)(x − μ)ᵀ / (n − 1),  b = {settings['batch_size']:,}",
    extras=row_statistics,
    extras_by_row=True,
)
