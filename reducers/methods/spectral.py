"""Laplacian eigenmaps (Belkin and Niyogi, 2003): Ly = λDy on the graph of nearest neighbours."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural, text
from eigenlens.core.method import Method, Preset, Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import Reduction, metric_of
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.methods.nonlinear import (
    DISTANCES,
    METRIC,
    half_the_points,
    most_components,
    neighbors_parameter,
)
from eigenlens.reducers.methods.via import VIA, VIA_COMPONENTS, as_reduced, with_via
from eigenlens.reducers.numerics.copies import copies_in
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes
from eigenlens.reducers.numerics.metrics import METRICS
from eigenlens.reducers.numerics.neighbors import exact_neighbors

USUAL_LINKS = 300_000
"""The default keeps rows × neighbours to about this, and so stays quick."""
LEAST_WEIGHT = 1e-12
"""A lighter edge is lost in rounding beside the others, so it counts as none."""
ALL_JOINED = message(
    "Every row is joined to every other, so the picture means nothing. Use fewer neighbours, or heat weights."
)


def run(problem: Problem) -> Reduction:
    from scipy import sparse

    from eigenlens.reducers.methods.joining import how_to_join
    from eigenlens.reducers.methods.pieces import embed_pieces, noting_collapse
    from eigenlens.reducers.numerics import graph as graphs
    from eigenlens.reducers.numerics.sparse_eigenpairs import smallest_eigenpairs

    settings, nodes = problem.settings, Nodes.of(problem)
    found, mutual = nodes.nearest(nodes.k), settings["graph"] == "mutual"
    graph = whole = graphs.undirected(found.matrix(), mutual)
    lengths, notes = found.listed.distances, found.notes
    if settings["weights"] == "binary" and graph.nnz == len(nodes) * (len(nodes) - 1):
        notes += (ALL_JOINED,)
    if settings["weights"] == "heat":
        with np.errstate(over="ignore"):
            weights = np.exp(-np.square(lengths, dtype=float) / settings["t"])
        graph = graphs.undirected(found.matrix(np.where(weights < LEAST_WEIGHT, 0, weights)), mutual)
        if not graph.nnz:
            refusal = message(
                "With t = {t:g} the heat kernel saturates: every edge weighs nothing. {advice}",
                t=settings["t"],
                advice=_wider_heat(lengths[found.inside]),
            )
            raise InputError(refusal, "t")
    graph = graphs.weighted(graph, nodes.copies.masses)

    def embed(piece: Integers, count: int) -> tuple[Floats, Floats]:
        joined = graphs.within(graph, piece)
        roots = np.sqrt(joined.sum(axis=1))
        scaling = sparse.diags_array(1 / roots)
        laplacian = sparse.eye_array(len(piece), format="csr") - scaling @ joined @ scaling
        values, vectors = smallest_eigenpairs(laplacian, roots, count, problem.report, below_two=True)
        return values, vectors / roots[:, None]

    def remedy(nodes: Nodes) -> Message:
        if graph.nnz < whole.nnz and len(graphs.pieces_of(graph)) > len(graphs.pieces_of(whole)):
            return message(
                "Some edges are so long that they weigh nothing. {advice}",
                advice=_wider_heat(lengths[found.inside]),
            )
        return how_to_join(nodes, mutual)

    summary = plural(
        "Rows joined through their nearest neighbour stay close; long distances mean little.",
        "Rows joined through their {count} nearest neighbours stay close; long distances mean little.",
        nodes.k,
    )
    return noting_collapse(
        nodes, embed_pieces(nodes, graph, embed, summary=summary, rising=True, notes=notes, remedy=remedy)
    )


def _wider_heat(distances: Floats) -> Message:
    squares = np.square(distances, dtype=float)
    return message("Try t = {t:.2g}.", t=float(max(squares.mean(), squares.max() / 10)))


def _default_neighbors(data: Prepared, settings: Settings) -> int:
    """Few for a sheet in space, where long edges would cut across folds; more where groups would shrink."""
    rows, features = len(copies_in(data)), len(data.features)
    usual = 10 if features <= 3 else max(10, min(rows // 10, USUAL_LINKS // rows))
    if settings["graph"] == "mutual":
        usual *= 2
    return int(min(usual, half_the_points(data)))


def _default_heat(data: Prepared, settings: Settings) -> float:
    """The mean squared distance to the farthest neighbour, judged on a few rows."""
    data = as_reduced(data, settings)
    refuse_extreme_sizes(data.values)
    metric = metric_of(settings)
    points = copies_in(data).points(data.values, metric)
    trials = np.random.default_rng(0).choice(len(points), min(len(points), 64), replace=False)
    count = min(settings["neighbors"], len(points) - 1)
    farthest = exact_neighbors(points, trials, count, metric=metric).distances[:, -1]
    typical = np.mean(farthest**2)
    return float(f"{typical:.2g}")


def formula(settings: Settings) -> str:
    count = settings["neighbors"]
    graph = text("mutual k = {count}", count=count) if settings["graph"] == "mutual" else f"k = {count}"
    weights = f", w = exp(−d²/{settings['t']:g})" if settings["weights"] == "heat" else ""
    return f"Ly = λDy, {graph}{weights}"


def code(settings: Settings) -> str:
    weights = f"np.exp(-graph.data**2 / {settings['t']})" if settings["weights"] == "heat" else "1"
    return f"""
from sklearn.manifold import spectral_embedding
from sklearn.neighbors import kneighbors_graph
graph = kneighbors_graph(X, {settings["neighbors"]}, mode="distance", metric="{settings["metric"]}")
graph.data[:] = {weights}
graph = graph.{"minimum" if settings["graph"] == "mutual" else "maximum"}(graph.T)
coordinates = spectral_embedding(graph, n_components={settings["components"]}, random_state=0)
"""


def sentence(settings: Settings) -> Message:
    either, mutual = message("either was among the other’s"), message("each was among the other’s")
    heat = message("the heat kernel exp(−d²/{t:g})", t=settings.get("t"))
    return message(
        "The observations were embedded by Laplacian eigenmaps (Belkin and Niyogi, 2003). Two of them were "
        "joined if {rule} {neighbors} nearest neighbours ({distance} distance), and edges were weighted by "
        "{weight}.",
        distance=METRICS[settings["metric"]],
        rule=mutual if settings["graph"] == "mutual" else either,
        neighbors=settings["neighbors"],
        weight=heat if settings["weights"] == "heat" else 1,
    )


ON_THE_TABLE = Method(
    name="spectral",
    title=message("Spectral embedding"),
    help=message("Laplacian eigenmaps: lays out the graph of nearest neighbours."),
    order=60,
    axis=message("Eigenmap {number}"),
    axes="nested",
    parameters=(
        Choice(
            name="graph",
            label=message("Graph"),
            help=message("Join rows if either, or each, is near the other."),
            default="either",
            options={"either": message("Either"), "mutual": message("Mutual")},
            folded=True,
        ),
        neighbors_parameter(10, default=_default_neighbors),
        METRIC,
        VIA,
        VIA_COMPONENTS,
        Choice(
            name="weights",
            label=message("Weights"),
            help=message("All edges count alike, or short ones count more."),
            default="binary",
            options={"binary": message("0/1"), "heat": message("Heat")},
            folded=True,
        ),
        Number(
            name="t",
            label=message("Heat t"),
            help=message("An edge of length d weighs exp(−d²/t)."),
            default=_default_heat,
            when={"weights": ("heat",)},
            minimum=0,
            above_minimum=True,
            slider=(0.01, 10_000),
            log=True,
            grid=(1, 5, 25, 1000),
            folded=True,
        ),
        components_parameter(most_components),
    ),
    run=run,
    also_takes=DISTANCES,
    code=code,
    sentence=sentence,
    formula=formula,
    presets=(
        Preset(
            name="spectral-neighbors",
            title=message("Number of neighbours"),
            vary={"neighbors": (5, 10, 15, 25, 50, 100)},
        ),
    ),
)
METHOD = with_via(ON_THE_TABLE)
