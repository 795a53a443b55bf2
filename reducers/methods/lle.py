"""Locally linear embedding (Roweis and Saul, 2000): each row stays the same blend of its neighbours."""

from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Number
from eigenlens.core.result import OnProgress, Progress, Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.methods.nonlinear import (
    half_the_points,
    most_components,
    neighbors_parameter,
    refuse_more_rows,
)
from eigenlens.reducers.methods.via import with_via
from eigenlens.reducers.numerics.copies import copies_in
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_ROWS = 10_000
MOST_WORK = 2e11
"""In rows × neighbours³, the cost of the weights: about ten seconds."""
BLOCK_CELLS = 1_000_000


def run(problem: Problem) -> Reduction:
    refuse_more_rows(
        problem.data.rows, MOST_ROWS, METHOD.title, message("Try spectral embedding, UMAP or t-SNE.")
    )
    refuse_extreme_sizes(problem.data.values)
    from scipy import sparse

    from eigenlens.reducers.methods.pieces import embed_pieces, noting_collapse
    from eigenlens.reducers.numerics import graph as graphs
    from eigenlens.reducers.numerics.sparse_eigenpairs import smallest_eigenpairs

    nodes = Nodes.of(problem)
    found = nodes.nearest(nodes.k, most=_most_neighbors(problem.data, problem.settings))
    blends = found.matrix()
    blends.data = _blends(nodes.values, blends, problem.settings["regularization"], problem.report)
    # Each copy of a row counts, in the misfit and in the picture's variance.
    roots = np.sqrt(nodes.copies.masses)
    misfit = (sparse.eye_array(len(nodes), format="csr") - blends).multiply(roots[:, None])
    misfit = misfit.multiply(1 / roots).tocsr()

    def embed(piece: Integers, count: int) -> tuple[Floats, Floats]:
        part = graphs.within(misfit, piece)
        values, vectors = smallest_eigenpairs(part.T @ part, roots[piece], count, problem.report)
        return values, vectors / roots[piece, None]

    summary = plural(
        "Each row stays beside its nearest neighbour; long distances mean little.",
        "Each row stays the same blend of its {count} nearest neighbours; long distances mean little.",
        nodes.k,
    )
    graph = graphs.undirected(found.matrix())
    return noting_collapse(
        nodes, embed_pieces(nodes, graph, embed, summary=summary, rising=True, notes=found.notes)
    )


def _blends(values: Floats, links: "csr_array", regularization: float, report: OnProgress) -> Floats:
    """For the entries of the sparse `links`: the weights, summing to one, that best rebuild each row."""
    sizes, weights, done = np.diff(links.indptr), np.empty(links.nnz), 0
    for k in np.unique(sizes).tolist():
        alike = np.flatnonzero(sizes == k)
        for part in spans(len(alike), max(1, BLOCK_CELLS // (k * max(k, values.shape[1])))):
            report(Progress(message("Weighing the neighbours"), done, len(values)))
            rows = alike[part]
            entries = links.indptr[rows, None] + np.arange(k)
            offsets = values[links.indices[entries]] - values[rows, None]
            gram = offsets @ offsets.mT
            gram /= np.trace(gram, axis1=1, axis2=2)[:, None, None].clip(np.finfo(float).tiny)
            solved = np.linalg.solve(gram + regularization * np.eye(k), np.ones(k))
            weights[entries] = solved / solved.sum(axis=1, keepdims=True)
            done += len(rows)
    return weights


def _is_crowded(data: Prepared) -> bool:
    """A large table of many features needs wider, more even blends, or its groups shrink to dots."""
    return bool(len(data.features) > 3 and len(copies_in(data)) >= 500)


def _default_neighbors(data: Prepared, settings: Settings) -> int:
    return 30 if _is_crowded(data) else min(12, half_the_points(data))


def _most_neighbors(data: Prepared, settings: Settings) -> int:
    rows = len(data.rows)
    return min(rows - 1, int((MOST_WORK / min(rows, MOST_ROWS)) ** (1 / 3)))


def code(settings: Settings) -> str:
    return """
from sklearn.manifold import LocallyLinearEmbedding
model = LocallyLinearEmbedding(
    n_neighbors={neighbors}, n_components={components}, reg={regularization}, eigen_solver="dense"
)
coordinates = model.fit_transform(X)
""".format(**settings)


def sentence(settings: Settings) -> Message:
    return message(
        "The observations were embedded by locally linear embedding (Roweis and Saul, 2000), with "
        "{neighbors} neighbours and a regularisation of {regularization:g}.",
        **settings,
    )


ON_THE_TABLE = Method(
    name="lle",
    title=message("LLE"),
    help=message("Keeps each row the same blend of its nearest neighbours."),
    order=100,
    purpose="distances",
    axis=message("LLE {number}"),
    axes="nested",
    parameters=(
        neighbors_parameter(12, default=_default_neighbors, limit=_most_neighbors),
        Number(
            name="regularization",
            label=message("Regularisation"),
            help=message("Larger evens out the neighbours’ weights."),
            default=lambda data, settings: 0.01 if _is_crowded(data) else 0.001,
            minimum=1e-9,
            maximum=1000,
            slider=(1e-5, 1),
            log=True,
            grid=(0.0001, 0.001, 0.01, 0.1),
            folded=True,
        ),
        components_parameter(most_components),
    ),
    run=run,
    code=code,
    sentence=sentence,
    formula=lambda settings: f"min Σ‖yᵢ − Σ wᵢⱼ yⱼ‖², k = {settings['neighbors']}",
)
METHOD = with_via(ON_THE_TABLE)
