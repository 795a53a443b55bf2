"""One run of t-SNE, stage by stage."""

import math

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.method import Problem
from eigenlens.core.result import Diagnostic, Progress, Reduction, Statistic, ignore_progress
from eigenlens.reducers.estimators.tsne.affinities import joint_probabilities
from eigenlens.reducers.estimators.tsne.mesh import MeshRepulsion, kernel_spectrum
from eigenlens.reducers.estimators.tsne.optimiser import Optimiser, Schedule
from eigenlens.reducers.estimators.tsne.repulsion import heavy_first
from eigenlens.reducers.methods.nodes import Nodes
from eigenlens.reducers.methods.recording import recorded_steps
from eigenlens.reducers.methods.tsne import usual_perplexity
from eigenlens.reducers.numerics.initialisation import starting_points
from eigenlens.reducers.numerics.neighbor_cells import search
from eigenlens.reducers.numerics.threads import ThreadPool
from eigenlens.reducers.numerics.ties import with_ties

GATHERING = message("Gathering the clusters")
SETTLING = message("Settling the points")
KL_DIVERGENCE = message("KL divergence")
NEIGHBORS_PER_PERPLEXITY = 3
BYTES_PER_NEIGHBOR = 40


def embed(problem: Problem) -> Reduction:
    nodes, values, settings, report = Nodes.of(problem), problem.data.values, problem.settings, problem.report
    count, copies, perplexity = len(nodes), nodes.copies, settings["perplexity"]
    notes = copies.notes
    if perplexity > count - 1:
        perplexity = usual_perplexity(problem.data, settings)
        fewer = message("Only {count:,} rows differ, so the perplexity is {perplexity:g}.")
        notes += (fewer.given(count=count, perplexity=perplexity),)
    k = min(count - 1, math.ceil(NEIGHBORS_PER_PERPLEXITY * perplexity))
    require_memory(
        count * k * BYTES_PER_NEIGHBOR + values.nbytes, message("Try a lower perplexity, fewer rows, or PCA.")
    )
    schedule = Schedule(
        iterations=settings["iterations"],
        learning_rate=settings["learning_rate"],
        exaggeration=settings["exaggeration"],
    )
    start = copies.merge(
        starting_points(values, settings["components"], settings["init"], problem.seed, report)
    )
    near = nodes.nearest_for_any_seed(k)
    masses = copies.masses.astype(np.float32) if copies.repeats else None
    order = np.arange(count) if near.listed.order is None else near.listed.order
    order = order if masses is None else heavy_first(order, masses)
    places = np.argsort(order)[copies.of_row]
    curve: dict[int, float] = {}
    with ThreadPool(report) as pool:
        affinities = joint_probabilities(near, perplexity, order, pool, masses)
        optimiser = Optimiser(affinities, start[order], pool, None if masses is None else masses[order])
        for step, divergence in optimiser.descend(schedule, recorded_steps(schedule.iterations, len(values))):
            if divergence is not None:
                curve[step] = divergence
            if report is not ignore_progress:
                frame = None if divergence is None else optimiser.points.take(places, axis=0)
                stage = GATHERING if step < schedule.exaggerated_steps else SETTLING
                report(Progress(stage, step, schedule.iterations, frame, divergence))
        notes += (*near.notes, *optimiser.repulsion.notes(pool))
    final = curve[schedule.iterations]
    return Reduction(
        coordinates=optimiser.points[places].astype(np.float64),
        summary=message(
            "Points that are close here were neighbours in the data; "
            "the sizes of clusters and the gaps between them mean little."
        ),
        diagnostic=Diagnostic(
            title=KL_DIVERGENCE,
            help=message("How far the picture’s neighbourhoods are from the data’s, step by step."),
            values=np.array(list(curve.values())),
            steps=np.array(list(curve)),
        ),
        statistics={
            "kl_divergence": Statistic(
                KL_DIVERGENCE,
                final,
                message("Lower is better, among runs with the same data and perplexity."),
            )
        },
        notes=notes,
    )


def warm_up() -> None:
    """Runs every compiled loop on a few points."""
    points = np.random.default_rng(0).standard_normal((20, 2), np.float32)
    values = points.astype(np.float64)
    near = with_ties(lambda k: search(values, k, False, 0, ignore_progress), 6, values, "euclidean")
    with ThreadPool(size=1) as pool:
        optimiser = Optimiser(joint_probabilities(near, 2, np.arange(len(points)), pool), points, pool)
        list(optimiser.descend(Schedule(iterations=1, learning_rate=1.0, exaggeration=1.0), ()))
        pool.run(MeshRepulsion(points, kernel_spectrum).tasks())
