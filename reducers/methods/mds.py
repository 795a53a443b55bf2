"""Multidimensional scaling: classical (Torgerson), or by minimising stress (Kruskal) with SMACOF."""

from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message
from eigenlens.core.method import SPARE_COMPONENTS, Method, Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import Diagnostic, Progress, Reduction, Spectrum, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.methods import landmarks
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nonlinear import (
    DISTANCES,
    METRIC,
    check_metric,
    most_components,
    refuse_more_rows,
    too_few_components,
)
from eigenlens.reducers.methods.species import species_scores
from eigenlens.reducers.methods.via import with_via
from eigenlens.reducers.numerics.axes import axes_of_table
from eigenlens.reducers.numerics.classical_scaling import classical_scaling, landmark_scaling
from eigenlens.reducers.numerics.distance_matrix import all_distances, distances_from
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes
from eigenlens.reducers.numerics.linear import LinearMap, signs
from eigenlens.reducers.numerics.metrics import METRICS, OF_ABUNDANCES

MOST_ROWS = {"metric": 5000, "nonmetric": 3000, "classical": landmarks.MOST_ROWS}
MOST_ROWS_WITH_SHARES = ROWS_FOR_STRESS = 3000
INSTEAD = message("Try PCA, which equals classical MDS of Euclidean distances, or UMAP.")
STRESS = message("Stress")
STRESS_HELP = message("Kruskal’s stress-1: 0 is a perfect fit, and above 0.2 is poor.")
DISTANCES_KEPT = message("The picture’s distances are off by {stress:.1%} (the stress).")
ORDER_KEPT = message("The picture keeps the order of the distances with a stress of {stress:.1%}.")


def run(problem: Problem) -> Reduction:
    found = _scale(problem)
    if problem.settings["metric"] not in OF_ABUNDANCES:
        return found
    species = species_scores(problem.data.values, found.coordinates)
    return replace(found, statistics={**found.statistics, **species})


def _scale(problem: Problem) -> Reduction:
    values, variant, metric = problem.data.values, problem.settings["variant"], problem.settings["metric"]
    if (variant, metric) != ("classical", "euclidean"):
        refuse_more_rows(values, MOST_ROWS[variant], METHOD.title, INSTEAD)
    refuse_extreme_sizes(values)
    check_metric(problem, values)
    problem.report(Progress(message("Measuring the distances")))
    if len(values) > landmarks.MOST_ROWS_EXACT:
        return _of_many_rows(problem)
    require_memory((16 if metric == "euclidean" else 24) * len(values) ** 2, INSTEAD)
    from scipy.spatial.distance import pdist, squareform

    distances = all_distances(values, metric)
    if metric == "euclidean":
        eigenvalues, start, total = _by_pca(problem)
    else:
        products = squareform(distances)
        eigenvalues, start = classical_scaling(products, _sought(problem), problem.report)
        total = _positive_total(problem, products) if variant == "classical" else None
        del products
    start = _asked(problem, start)
    if variant == "classical":
        return _classical(start, eigenvalues, total, _stress(pdist(start), distances))
    return _minimise_stress(problem, distances, start)


def _of_many_rows(problem: Problem) -> Reduction:
    """Classical scaling without a matrix of all the distances."""
    from scipy.spatial.distance import pdist

    values, metric, errors = problem.data.values, problem.settings["metric"], None
    if metric == "euclidean":
        eigenvalues, found, total = _by_pca(problem)
    else:
        counts, total = np.ones(len(values), int), None
        measure = partial(distances_from, values, metric, problem.report)
        eigenvalues, found, errors = landmark_scaling(
            measure, counts, _sought(problem), problem.seed, problem.report
        )
    found = _asked(problem, found)
    some = np.random.default_rng(problem.seed).choice(len(values), ROWS_FOR_STRESS, replace=False)
    among = values[np.ix_(some, some)] if metric == "precomputed" else values[some]
    reduction = _classical(
        found, eigenvalues, total, _stress(pdist(found[some]), all_distances(among, metric))
    )
    sampled = message("The stress is that of {count:,} random rows.", count=ROWS_FOR_STRESS)
    reduction = replace(reduction, notes=(*reduction.notes, sampled))
    return reduction if errors is None else landmarks.noting_landmarks(reduction, errors)


def _by_pca(problem: Problem) -> tuple[Floats, Floats, float | None]:
    """The classical scaling of Euclidean distances, and the sum of its eigenvalues."""
    axes = axes_of_table(problem.data.values, _sought(problem), problem.report)
    eigenvalues = axes.squares[axes.squares > 1e-12 * axes.squares[0]]
    scores = LinearMap(axes.mean, axes.vectors[:, : len(eigenvalues)])(problem.data.values)
    return eigenvalues, scores * signs(scores), float(axes.feature_squares.sum())


def _sought(problem: Problem) -> int:
    return int(max(problem.settings["components"], SPARE_COMPONENTS))


def _asked(problem: Problem, found: Floats) -> Floats:
    if found.shape[1] < (asked := problem.settings["components"]) and "components" in problem.given:
        raise too_few_components(found.shape[1], asked)
    return found[:, :asked]


def _classical(coordinates: Floats, eigenvalues: Floats, total: float | None, stress: float) -> Reduction:
    shares = None if total is None else eigenvalues / total
    no_shares = message("The axes’ shares are given for up to {most:,} rows.", most=MOST_ROWS_WITH_SHARES)
    return Reduction(
        coordinates=coordinates,
        summary=DISTANCES_KEPT.given(stress=stress),
        axis_shares=None if shares is None else shares[: coordinates.shape[1]],
        spectrum=Spectrum(title=message("Eigenvalue"), values=eigenvalues, shares=shares),
        notes=(no_shares,) if shares is None else (),
        statistics={"stress": Statistic(STRESS, stress, STRESS_HELP)},
    )


def _positive_total(problem: Problem, products: Floats) -> float | None:
    """The sum of the positive eigenvalues."""
    if len(products) > MOST_ROWS_WITH_SHARES:
        return None
    problem.report(Progress(message("Finding the eigenvectors")))
    return float(np.linalg.eigvalsh(products).clip(0).sum())


def _minimise_stress(problem: Problem, distances: Floats, start: Floats) -> Reduction:
    from eigenlens.reducers.estimators.smacof import smacof

    steps, by_rank = problem.settings["iterations"], problem.settings["variant"] == "nonmetric"
    points, stresses, settled = smacof(distances, start, steps, by_rank, problem.report)
    unsettled = message(
        "The stress was still falling after {steps:,} steps. Try more iterations.", steps=steps
    )
    return Reduction(
        coordinates=points * signs(points),
        summary=(ORDER_KEPT if by_rank else DISTANCES_KEPT).given(stress=stresses[-1]),
        diagnostic=Diagnostic(
            title=STRESS, help=STRESS_HELP, values=np.array(stresses), steps=np.arange(len(stresses))
        ),
        statistics={"stress": Statistic(STRESS, stresses[-1], STRESS_HELP)},
        notes=() if settled else (unsettled,),
    )


def _stress(shown: Floats, targets: Floats) -> float:
    return float(np.linalg.norm(shown - targets) / np.linalg.norm(targets))


def formula(settings: Settings) -> str:
    return {
        "metric": "min Σ(‖yᵢ − yⱼ‖ − dᵢⱼ)²",
        "nonmetric": "min Σ(‖yᵢ − yⱼ‖ − f(dᵢⱼ))²",
        "classical": "YYᵀ ≈ −½ J D² J",
    }[settings["variant"]]


def code(settings: Settings) -> str | None:
    if settings["variant"] != "classical":
        return None
    return """
from sklearn.manifold import ClassicalMDS
coordinates = ClassicalMDS(n_components={components}, metric="{metric}").fit_transform(X)
""".format(**settings)


def sentence(settings: Settings) -> Message:
    variants = {
        "metric": message("metric multidimensional scaling (SMACOF, from the classical solution)"),
        "nonmetric": message("non-metric multidimensional scaling (SMACOF, from the classical solution)"),
        "classical": message("classical multidimensional scaling"),
    }
    done = message(
        "The observations were embedded in {components}D by {kind} of {distance} distances, "
        "with a stress-1 of {stress:.3f}.",
        kind=variants[settings["variant"]],
        distance=METRICS[settings["metric"]],
        **settings,
    )
    return landmarks.citing_landmarks(done, settings)


ON_THE_TABLE = Method(
    name="mds",
    title=message("MDS"),
    help=message("Places the rows so that all their distances are kept as well as can be."),
    order=110,
    purpose="distances",
    axis=message("MDS {number}"),
    axes="map",
    parameters=(
        Choice(
            name="variant",
            label=message("Variant"),
            help=message("Fit distances, their order, or inner products."),
            default="metric",
            options={
                "metric": message("Metric"),
                "nonmetric": message("Non-metric"),
                "classical": message("Classical"),
            },
        ),
        METRIC,
        Number(
            name="iterations",
            label=message("Iterations"),
            help=message("It stops sooner once the stress settles."),
            default=500,
            when={"variant": ("metric", "nonmetric")},
            minimum=1,
            maximum=10_000,
            integer=True,
            slider=(10, 2000),
            log=True,
            grid=(1, 10, 100, 500),
            folded=True,
        ),
        components_parameter(most_components, slider=(1, 3), grid=(2, 3)),
    ),
    run=run,
    also_takes=DISTANCES,
    cost=STRESS,
    code=code,
    sentence=sentence,
    formula=formula,
)
METHOD = with_via(ON_THE_TABLE)
