"""Isomap (Tenenbaum, de Silva and Langford, 2000): classical scaling of paths in the neighbour graph."""

import numpy as np

from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Method, Problem
from eigenlens.core.result import Progress, Reduction
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.components import components_parameter
from eigenlens.reducers.common.memory import require_memory
from eigenlens.reducers.common.nonlinear import (
    GRAPH_DIFFERENCES,
    METRIC,
    most_components,
    neighbors_parameter,
    refuse_more_rows,
)
from eigenlens.reducers.common.scaling import classical_scaling

MOST_ROWS = 10_000
SOURCES_AT_ONCE = 100


def run(problem: Problem) -> Reduction:
    instead = message("Try spectral embedding, UMAP or t-SNE.")
    refuse_more_rows(problem, MOST_ROWS, METHOD.title, instead)
    require_memory(10 * len(problem.data.values) ** 2, instead)
    from scipy.sparse.csgraph import dijkstra

    from eigenlens.reducers.common import graph as graphs
    from eigenlens.reducers.common.pieces import embed_pieces

    nodes = graphs.Nodes.of(problem)
    found = nodes.nearest(nodes.k)
    # A sparse matrix takes a length of zero for no edge, and rows in one direction have that cosine distance.
    graph = graphs.undirected(found.indices, found.distances.astype(float).clip(np.finfo(float).tiny))

    def embed(piece: Integers, count: int) -> tuple[Floats, Floats]:
        joined, size = graphs.within(graph, piece), len(piece)
        paths = np.empty((size, size))
        for start in range(0, size, SOURCES_AT_ONCE):
            problem.report(Progress(message("Finding the shortest paths"), start, size))
            sources = np.arange(start, min(start + SOURCES_AT_ONCE, size))
            paths[sources] = dijkstra(joined, indices=sources)
        return classical_scaling(paths, count, problem.report)

    summary = plural(
        "Distances in the picture follow the shortest paths through each row’s nearest neighbour.",
        "Distances in the picture follow the shortest paths through each row’s {count} nearest neighbours.",
        nodes.k,
    )
    return embed_pieces(nodes, graph, embed, summary=summary, rising=False, notes=found.notes)


def code(settings: Settings) -> str:
    return """
from sklearn.manifold import Isomap
{differences}
model = Isomap(n_neighbors={neighbors}, n_components={components}, metric="{metric}")
coordinates = model.fit_transform(X)
""".format(**settings, differences=GRAPH_DIFFERENCES)


def sentence(settings: Settings) -> Message:
    return message(
        "The observations were embedded by Isomap (Tenenbaum, de Silva and Langford, 2000), with "
        "{neighbors} neighbours and {distance} distances.",
        neighbors=settings["neighbors"],
        distance=METRIC.options[settings["metric"]],
    )


METHOD = Method(
    name="isomap",
    title=message("Isomap"),
    help=message("Flattens a curved sheet, keeping the distances along it."),
    order=90,
    axis=message("Isomap {number}"),
    axes="nested",
    parameters=(neighbors_parameter(10), METRIC, components_parameter(most_components)),
    run=run,
    code=code,
    sentence=sentence,
    formula=lambda settings: f"‖yᵢ − yⱼ‖ ≈ path(i, j), k = {settings['neighbors']}",
)
