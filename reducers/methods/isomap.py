"""Isomap (Tenenbaum, de Silva and Langford, 2000): classical scaling of paths in the neighbour graph."""

from functools import partial

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Method, Problem
from eigenlens.core.result import Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.landmarks import (
    MOST_ROWS,
    MOST_ROWS_EXACT,
    citing_landmarks,
    noting_landmarks,
)
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.methods.nonlinear import (
    DISTANCES,
    METRIC,
    most_components,
    neighbors_parameter,
    refuse_more_rows,
)
from eigenlens.reducers.methods.via import with_via
from eigenlens.reducers.numerics.classical_scaling import classical_scaling, landmark_scaling
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes
from eigenlens.reducers.numerics.metrics import METRICS

MOST_ROWS_UNCOMPILED = 1000
"""Up to here SciPy finds the paths in less time than it takes to load Numba."""


def run(problem: Problem) -> Reduction:
    instead = message("Try spectral embedding, UMAP or t-SNE.")
    refuse_more_rows(problem.data.rows, MOST_ROWS, METHOD.title, instead)
    refuse_extreme_sizes(problem.data.values)
    from scipy.sparse.csgraph import dijkstra

    from eigenlens.reducers.methods.pieces import embed_pieces
    from eigenlens.reducers.numerics import graph as graphs

    nodes = Nodes.of(problem)
    found = nodes.nearest(nodes.k)
    # A sparse matrix takes a length of zero for no edge, and rows in one direction have that cosine distance.
    graph = graphs.undirected(found.matrix(found.listed.distances.astype(float).clip(np.finfo(float).tiny)))
    errors: list[Floats] = []

    def embed(piece: Integers, count: int) -> tuple[Floats, Floats]:
        joined, counts, report = graphs.within(graph, piece), nodes.copies.counts[piece], problem.report
        if len(piece) <= MOST_ROWS_UNCOMPILED:
            return classical_scaling(dijkstra(joined), count, report, counts)
        from eigenlens.reducers.numerics.paths import paths_from, shortest_paths

        if len(piece) <= MOST_ROWS_EXACT:
            require_memory(10 * len(piece) ** 2, instead)
            return classical_scaling(shortest_paths(joined, report), count, report, counts)
        paths = partial(paths_from, joined, report)
        values, picture, error = landmark_scaling(paths, counts, count, problem.seed, report)
        errors.append(np.pad(error, (0, count - len(error))))
        return values, picture

    summary = plural(
        "Distances in the picture follow the shortest paths through each row’s nearest neighbour.",
        "Distances in the picture follow the shortest paths through each row’s {count} nearest neighbours.",
        nodes.k,
    )
    reduction = embed_pieces(nodes, graph, embed, summary=summary, rising=False, notes=found.notes)
    return noting_landmarks(reduction, np.max(errors, axis=0)) if errors else reduction


def code(settings: Settings) -> str:
    return """
from sklearn.manifold import Isomap
model = Isomap(n_neighbors={neighbors}, n_components={components}, metric="{metric}")
coordinates = model.fit_transform(X)
""".format(**settings)


def sentence(settings: Settings) -> Message:
    done = message(
        "The observations were embedded by Isomap (Tenenbaum, de Silva and Langford, 2000), with "
        "{neighbors} neighbours and {distance} distances.",
        neighbors=settings["neighbors"],
        distance=METRICS[settings["metric"]],
    )
    return citing_landmarks(done, settings)


ON_THE_TABLE = Method(
    name="isomap",
    title=message("Isomap"),
    help=message("Flattens a curved sheet, keeping the distances along it."),
    order=90,
    purpose="distances",
    axis=message("Isomap {number}"),
    axes="nested",
    parameters=(neighbors_parameter(10), METRIC, components_parameter(most_components)),
    run=run,
    also_takes=DISTANCES,
    code=code,
    sentence=sentence,
    formula=lambda settings: f"‖yᵢ − yⱼ‖ ≈ path(i, j), k = {settings['neighbors']}",
)
METHOD = with_via(ON_THE_TABLE)
