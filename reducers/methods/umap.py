"""UMAP (McInnes, Healy and Melville, 2018)."""

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Number
from eigenlens.core.result import Diagnostic, Progress, Reduction, Statistic, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nodes import Nodes, place_among_neighbors
from eigenlens.reducers.methods.nonlinear import DISTANCES, METRIC, most_components, neighbors_parameter
from eigenlens.reducers.methods.recording import recorded_steps
from eigenlens.reducers.methods.via import with_via
from eigenlens.reducers.numerics.initialisation import starting_points
from eigenlens.reducers.numerics.metrics import METRICS
from eigenlens.reducers.numerics.ties import TIE, Neighborhoods

ROWS_SCORED = 2000
BYTES_PER_NEIGHBOR, BYTES_PER_COORDINATE = 120, 50
HEAVIEST = 5
"""In typical points. A heavier one would pull its neighbours away from all their others."""


def run(problem: Problem) -> Reduction:
    from eigenlens.reducers.estimators.umap.fuzzy_graph import fuzzy_graph
    from eigenlens.reducers.estimators.umap.layout import Layout
    from eigenlens.reducers.numerics.graph import pieces_of, weighted
    from eigenlens.reducers.numerics.threads import ThreadPool

    nodes, values, settings, report = Nodes.of(problem), problem.data.values, problem.settings, problem.report
    copies, components, epochs = nodes.copies, settings["components"], settings["iterations"]
    require_memory(
        len(nodes) * (nodes.k * BYTES_PER_NEIGHBOR + components * BYTES_PER_COORDINATE) + values.nbytes,
        message("Try fewer neighbours, fewer rows, or PCA."),
    )
    # umap-learn counts a row among its own neighbours, and so does this parameter, to match it.
    k = nodes.k - 1
    near = nodes.nearest_for_any_seed(k)
    report(Progress(message("Weighing neighbours")))
    graph = weighted(
        fuzzy_graph(near, nodes.k), np.minimum(copies.masses, HEAVIEST * np.median(copies.masses))
    )
    init = settings.get("init", "pca")  # which only the estimator sets
    start = starting_points(values, components, init, problem.seed, report)[copies.rows]
    layout, recorded = (
        Layout(graph, start, near.listed.order),
        recorded_steps(epochs, len(values), components),
    )
    with ThreadPool(report) as pool:
        for epoch in layout.run(epochs, settings["min_dist"], problem.seed, pool):
            if report is not ignore_progress:
                frame = layout.picture()[copies.of_row] if epoch in recorded else None
                report(Progress(message("Laying out the graph"), epoch, epochs, frame))
    picture = layout.picture().astype(float)
    kept = _neighbors_kept(near, k, picture)
    notes = [*nodes.notes(), *near.notes]
    if (pieces := len(pieces_of(graph))) > 1:
        apart = message(
            "The neighbour graph falls into {count:,} pieces, and distances between pieces mean nothing.",
            count=pieces,
        )
        notes.append(apart)
    label = message("Neighbours kept")
    of_last = message("Neighbours kept at k = {count}", count=len(kept))
    explained = message(
        "The share of a row’s k nearest that stay so in the picture, on up to {rows:,} rows.",
        rows=ROWS_SCORED,
    )
    return Reduction(
        coordinates=picture[copies.of_row],
        summary=message(
            "{share:.0%} of each row’s neighbours stay its neighbours; the sizes of clusters and the gaps "
            "between them mean little.",
            share=float(kept[-1]),
        ),
        diagnostic=Diagnostic(title=label, help=explained, values=kept, steps=np.arange(1, len(kept) + 1)),
        statistics={"neighbors_kept": Statistic(of_last, float(kept[-1]), explained, share=True)},
        notes=tuple(notes),
        edges=nodes.drawn_edges(graph),
    )


def _neighbors_kept(near: Neighborhoods, k: int, picture: Floats) -> Floats:
    """For each k, the share of the k nearest in the picture that are as near in the data as its k-th."""
    from scipy.spatial import KDTree

    rows = np.random.default_rng(0).permutation(len(picture))[:ROWS_SCORED]
    seen = KDTree(picture, balanced_tree=False).query(picture[rows], k + 1)[1][:, 1:]
    true, distances, owners = (
        near.listed.indices[rows],
        near.listed.distances[rows],
        len(picture) * rows[:, None],
    )
    farther = distances * (1 - TIE) > np.roll(distances, 1, axis=1)
    ranks = np.maximum.accumulate(farther * np.arange(true.shape[1]), axis=1)
    _, in_data, in_picture = np.intersect1d(owners + true, owners + seen, True, return_indices=True)
    counts = np.bincount(np.maximum(ranks.flat[in_data], in_picture % k), minlength=k)[:k].cumsum()
    return np.asarray(counts / (len(rows) * np.arange(1, k + 1)))


def _warm_up() -> None:
    from eigenlens.reducers.estimators.umap.layout import warm_up

    warm_up()


def code(settings: Settings) -> str:
    return """
from eigenlens.estimators import UMAP
model = UMAP(
    n_neighbors={neighbors}, n_components={components}, metric="{metric}",
    min_dist={min_dist}, n_epochs={iterations}, random_state={seed},
)
coordinates = model.fit_transform(X)
""".format(**settings)


def sentence(settings: Settings) -> Message:
    return message(
        "The observations were embedded in {components}D by UMAP (McInnes, Healy and Melville, 2018), with "
        "{distance} distances, {neighbors} neighbours, a minimum distance of {min_dist:g}, {iterations:,} "
        "epochs and the seed {seed}.",
        distance=METRICS[settings["metric"]],
        **settings,
    )


ON_THE_TABLE = Method(
    name="umap",
    title=message("UMAP"),
    help=message("Lays out the neighbour graph, drawing clusters tight and apart."),
    order=70,
    purpose="groups",
    axis=message("UMAP {number}"),
    axes="map",
    parameters=(
        neighbors_parameter(15, minimum=2),
        Number(
            name="min_dist",
            label=message("Minimum distance"),
            help=message("Smaller packs the neighbours more tightly."),
            default=0.1,
            minimum=0,
            maximum=1,
            slider=(0, 1),
            grid=(0, 0.1, 0.5, 0.9),
        ),
        METRIC,
        Number(
            name="iterations",
            label=message("Iterations"),
            help=message("The epochs of the layout; more settle it further."),
            default=lambda data, settings: 400 if len(data.rows) <= 10_000 else 200,
            minimum=20,
            maximum=10_000,
            integer=True,
            slider=(20, 2000),
            log=True,
            grid=(20, 50, 200, 500),
            folded=True,
        ),
        components_parameter(most_components, slider=(1, 3), grid=(2, 3)),
    ),
    run=run,
    place=place_among_neighbors,
    code=code,
    also_takes=DISTANCES,
    sentence=sentence,
    formula=lambda settings: f"k = {settings['neighbors']}, min. distance {settings['min_dist']:g}",
    seeded=True,
    warm_up=_warm_up,
)
METHOD = with_via(ON_THE_TABLE)
