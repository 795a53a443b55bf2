"""UMAP (McInnes, Healy and Melville, 2018), by umap-learn, on our own neighbours."""

import io
import warnings
from importlib import import_module
from typing import Any

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message
from eigenlens.core.method import Method, Problem
from eigenlens.core.parameters import Number
from eigenlens.core.result import Diagnostic, OnProgress, Progress, Reduction, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.methods.nonlinear import (
    DISTANCES,
    METRIC,
    most_components,
    neighbors_parameter,
    refuse_more_rows,
)
from eigenlens.reducers.numerics.linear import signs
from eigenlens.reducers.numerics.metrics import METRICS
from eigenlens.reducers.numerics.neighbors import exact_neighbors
from eigenlens.reducers.numerics.ties import TIE, Neighborhoods

MOST_ROWS = 300_000
ROWS_SCORED = 2000
FAR = 30
"""In typical edges: a listed row this much farther gets no weight."""
HEAVIEST = 5
"""In typical points. Edges are visited by weight, so a heavier point would leave the others no turns."""


def run(problem: Problem) -> Reduction:
    instead = message("Try t-SNE or kernel PCA.")
    refuse_more_rows(problem, MOST_ROWS, METHOD.title, instead)
    rows, features = problem.data.values.shape
    require_memory(rows * (20 * features + 200 * problem.settings["neighbors"]), instead)
    from eigenlens.reducers.numerics import graph as graphs

    nodes = Nodes.of(problem)
    # umap-learn counts a row among its own neighbours, and so does this parameter, to match it.
    k = nodes.k - 1
    found = nodes.nearest(k)
    graph = graphs.undirected(found.matrix())
    pieces = len(graphs.pieces_of(graph))
    picture = _lay_out(nodes, found, k, connected=pieces == 1)
    kept = _neighbors_kept(found, k, picture)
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
        coordinates=(picture * signs(picture))[nodes.copies.of_row],
        summary=message(
            "{share:.0%} of each row’s neighbours stay its neighbours; the sizes of clusters and the gaps "
            "between them mean little.",
            share=float(kept[-1]),
        ),
        diagnostic=Diagnostic(title=label, help=explained, values=kept, steps=np.arange(1, len(kept) + 1)),
        statistics={"neighbors_kept": Statistic(label, float(kept[-1]), explained, share=True)},
        notes=tuple(notes),
        edges=nodes.drawn_edges(graph),
    )


def _lay_out(nodes: Nodes, found: Neighborhoods, k: int, connected: bool) -> Floats:
    problem, values, copies = nodes.problem, nodes.values, nodes.copies
    problem.report(Progress(message("Starting UMAP, which compiles for up to a minute on first use")))
    settings, (rows, features) = problem.settings, values.shape
    components, epochs = settings["components"], settings["iterations"]
    # umap-learn works in float32 with absolute tolerances, so it gets data and distances of unit size.
    centred = values - values.mean(axis=0)
    lengths = found.listed.distances / (found.listed.distances[:, :k].mean() or 1)
    distances = np.column_stack([np.zeros(rows), np.where(found.inside, lengths, lengths + FAR)])
    indices = np.column_stack([np.arange(rows), found.listed.indices])
    indices, distances = indices.astype(np.int32), distances.astype(np.float32)
    start = "pca" if components <= min(rows - 1, features) else "random"
    with warnings.catch_warnings(action="ignore"):
        import numba

        from eigenlens.reducers.numerics.graph import weighted

        umap = import_module("umap.umap_")

        class Weighted(umap.UMAP):  # type: ignore[misc, name-defined]
            def _fit_embed_data(self, *arguments: Any, **options: Any) -> Any:
                """A hook for subclasses. umap-learn's own graph lacks tied neighbours and weights."""
                if copies.repeats or indices.shape[1] > k + 1:
                    graph = umap.fuzzy_simplicial_set(values, k + 1, None, None, {}, indices, distances)[0]
                    graph = weighted(graph, np.minimum(copies.masses, HEAVIEST * np.median(copies.masses)))
                    self.graph_ = graph / graph.max()
                return super()._fit_embed_data(*arguments, **options)

        model = Weighted(
            n_neighbors=k + 1,
            n_components=components,
            min_dist=settings["min_dist"],
            n_epochs=epochs,
            init="spectral" if connected and rows > 10 * components else start,
            precomputed_knn=(indices[:, : k + 1].copy(), distances[:, : k + 1].copy()),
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


def _neighbors_kept(found: Neighborhoods, k: int, picture: Floats) -> Floats:
    """For each k, the share of the k nearest in the picture that are as near in the data as its k-th."""
    rows = np.random.default_rng(0).permutation(len(picture))[:ROWS_SCORED]
    kept_from = []
    for row, seen in zip(rows, exact_neighbors(picture, rows, k).indices, strict=True):
        true, distances = found.listed.indices[row], found.listed.distances[row]
        _, in_data, in_picture = np.intersect1d(true, seen, assume_unique=True, return_indices=True)
        kept_from.append(np.maximum(distances.searchsorted(distances[in_data] * (1 - TIE)), in_picture))
    counts = np.bincount(np.concatenate(kept_from), minlength=k)[:k].cumsum()
    return np.asarray(counts / (len(rows) * np.arange(1, k + 1)))


def sentence(settings: Settings) -> Message:
    return message(
        "The observations were embedded in {components}D by UMAP (McInnes, Healy and Melville, 2018), with "
        "{distance} distances, {neighbors} neighbours, a minimum distance of {min_dist:g}, {iterations:,} "
        "epochs and the seed {seed}.",
        distance=METRICS[settings["metric"]],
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
    also_takes=DISTANCES,
    sentence=sentence,
    formula=lambda settings: f"k = {settings['neighbors']}, min. distance {settings['min_dist']:g}",
    seeded=True,
)
