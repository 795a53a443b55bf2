"""UMAP (McInnes, Healy and Melville, 2018), by umap-learn, on our own neighbours."""

import io
import warnings
from importlib import import_module

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Number
from eigenlens.core.result import Diagnostic, OnProgress, Progress, Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.common.components import components_parameter, signs
from eigenlens.reducers.common.memory import require_memory
from eigenlens.reducers.common.neighbors import Neighbors, exact_neighbors
from eigenlens.reducers.common.nonlinear import METRIC, most_components, neighbors_parameter, refuse_more_rows

MOST_ROWS = 300_000
ROWS_SCORED = 2000


def run(problem: Problem) -> Reduction:
    instead = message("Try t-SNE or kernel PCA.")
    refuse_more_rows(problem, MOST_ROWS, METHOD.title, instead)
    rows, features = problem.data.values.shape
    require_memory(rows * (20 * features + 200 * problem.settings["neighbors"]), instead)
    from eigenlens.reducers.common import graph as graphs

    nodes = graphs.Nodes.of(problem)
    # umap-learn counts a row among its own neighbours, and so does this parameter, to match it.
    found = nodes.nearest(min(problem.settings["neighbors"] - 1, len(nodes) - 1))
    graph = graphs.undirected(found.indices, np.ones(found.indices.shape))
    pieces = len(graphs.pieces_of(graph))
    picture = _lay_out(problem, nodes.values, found, connected=pieces == 1)
    kept = _neighbors_kept(found.indices, picture)
    notes = [*nodes.notes(), *found.notes]
    if pieces > 1:
        apart = message(
            "The neighbour graph falls into {count:,} pieces, and distances between pieces mean nothing.",
            count=pieces,
        )
        notes.append(apart)
    label = message("Neighbours kept")
    explained = message(
        "The share of a row’s k nearest that stay so in the picture, on up to {rows:,} rows.",
        rows=ROWS_SCORED,
    )
    return Reduction(
        coordinates=(picture * signs(picture))[nodes.of_row],
        summary=message(
            "{share:.0%} of each row’s neighbours stay its neighbours; the sizes of clusters and the gaps "
            "between them mean little.",
            share=float(kept[-1]),
        ),
        diagnostic=Diagnostic(title=label, help=explained, values=kept, steps=np.arange(1, len(kept) + 1)),
        statistics={"neighbors_kept": Statistic(label, float(kept[-1]), explained, share=True)},
        notes=tuple(notes),
        edges=nodes.edges(graph),
    )


def _lay_out(problem: Problem, values: Floats, found: Neighbors, connected: bool) -> Floats:
    problem.report(Progress(message("Starting UMAP, which compiles for up to a minute on first use")))
    settings, (rows, features) = problem.settings, values.shape
    components, epochs = settings["components"], settings["iterations"]
    # umap-learn works in float32 with absolute tolerances, so it gets data and distances of unit size.
    centred = values - values.mean(axis=0)
    distances = np.column_stack([np.zeros(rows), found.distances / (found.distances.mean() or 1)])
    indices = np.column_stack([np.arange(rows), found.indices])
    start = "pca" if components <= min(rows - 1, features) else "random"
    with warnings.catch_warnings(action="ignore"):
        import numba

        model = import_module("umap").UMAP(
            n_neighbors=indices.shape[1],
            n_components=components,
            min_dist=settings["min_dist"],
            n_epochs=epochs,
            init="spectral" if connected and rows > 10 * components else start,
            precomputed_knn=(indices.astype(np.int32), distances.astype(np.float32)),
            force_approximation_algorithm=True,
            random_state=problem.seed,
            tqdm_kwds={"disable": False, "file": _Epochs(problem.report, epochs), "bar_format": "{n}"},
        )
        threads = numba.get_num_threads()
        try:
            picture = model.fit_transform(centred / centred.std()).astype(float)
        finally:
            # A seeded run takes Numba down to one thread, and a cancelled one would leave it there.
            numba.set_num_threads(threads)
    return np.asarray(picture - picture.mean(axis=0))


class _Epochs(io.TextIOBase):
    """umap-learn has no callback, but the text of its progress bar can serve as one."""

    def __init__(self, report: OnProgress, total: int) -> None:
        self._report, self._total, self._listening = report, total, True

    def write(self, text: str) -> int:
        if self._listening and text.strip().isdigit() and int(text) > 0:
            # Stays off if the report cancels, since the bar writes once more as it closes.
            self._listening = False
            self._report(Progress(message("Laying out the graph"), int(text), self._total))
            self._listening = True
        return len(text)


def _neighbors_kept(indices: Integers, picture: Floats) -> Floats:
    """For each k, the share of the k nearest rows that are also the k nearest in the picture."""
    size, k = indices.shape
    rows = np.random.default_rng(0).permutation(size)[:ROWS_SCORED]
    shown = exact_neighbors(picture, rows, k).indices
    kept_from = [
        np.maximum(*np.intersect1d(true, seen, assume_unique=True, return_indices=True)[1:])
        for true, seen in zip(indices[rows], shown, strict=True)
    ]
    counts = np.bincount(np.concatenate(kept_from), minlength=k).cumsum()
    return np.asarray(counts / (len(rows) * np.arange(1, k + 1)))


def sentence(settings: Settings) -> Message:
    return message(
        "The observations were embedded in {components}D by UMAP (McInnes, Healy and Melville, 2018), with "
        "{distance} distances, {neighbors} neighbours, a minimum distance of {min_dist:g}, {iterations:,} "
        "epochs and the seed {seed}.",
        distance=METRIC.options[settings["metric"]],
        **settings,
    )


METHOD = Method(
    name="umap",
    title=message("UMAP"),
    help=message("Lays out the neighbour graph, drawing clusters tight and apart."),
    order=70,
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
            default=lambda data, settings: 500 if len(data.values) <= 10_000 else 200,
            minimum=20,
            maximum=10_000,
            integer=True,
            slider=(20, 2000),
            log=True,
            grid=(20, 50, 200, 500),
        ),
        components_parameter(most_components, slider=(1, 3), grid=(2, 3)),
    ),
    run=run,
    sentence=sentence,
    formula=lambda settings: f"k = {settings['neighbors']}, min. distance {settings['min_dist']:g}",
    seeded=True,
)
