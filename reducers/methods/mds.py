"""Multidimensional scaling: classical (Torgerson), or by minimising stress (Kruskal) with SMACOF."""

from collections.abc import Callable

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message
from eigenlens.core.method import SPARE_COMPONENTS, Method, Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import Diagnostic, Metric, Progress, Reduction, Spectrum, Statistic
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.nonlinear import (
    DISTANCES,
    METRIC,
    check_metric,
    most_components,
    refuse_more_rows,
    too_few_components,
)
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.classical_scaling import classical_scaling
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes
from eigenlens.reducers.numerics.linear import signs
from eigenlens.reducers.numerics.metrics import (
    ANGULAR,
    METRICS,
    OF_ABUNDANCES,
    distances_across,
    metric_points,
)
from eigenlens.reducers.numerics.ties import TIE, ZERO

MOST_ROWS = {"metric": 5000, "nonmetric": 3000, "classical": 10_000}
MOST_ROWS_WITH_SHARES = 3000
SETTLED = 1e-5
"""The run ends when a step lowers the stress by less than this share."""
STRESS = message("Stress")
STRESS_HELP = message("Kruskal’s stress-1: 0 is a perfect fit, and above 0.2 is poor.")
DISTANCES_KEPT = message("The picture’s distances are off by {stress:.1%} (the stress).")
ORDER_KEPT = message("The picture keeps the order of the distances with a stress of {stress:.1%}.")


def run(problem: Problem) -> Reduction:
    variant, asked = problem.settings["variant"], problem.settings["components"]
    instead = message("Try PCA, which equals classical MDS of Euclidean distances, or UMAP.")
    refuse_more_rows(problem, MOST_ROWS[variant], METHOD.title, instead)
    require_memory(32 * len(problem.data.values) ** 2, instead)
    refuse_extreme_sizes(problem.data.values)
    check_metric(problem)
    from scipy.spatial.distance import pdist, squareform

    problem.report(Progress(message("Measuring the distances")))
    distances = _distances(problem.data.values, problem.settings["metric"])
    products = squareform(distances)
    eigenvalues, start = classical_scaling(products, max(asked, SPARE_COMPONENTS), problem.report)
    if start.shape[1] < asked and "components" in problem.given:
        raise too_few_components(start.shape[1], asked)
    start = start[:, :asked]
    if variant != "classical":
        del products
        with serial_blas():
            return _minimise_stress(problem, distances, start)
    stress, total = _stress(pdist(start), distances), _positive_total(problem, products)
    shares = None if total is None else eigenvalues / total
    no_shares = message("The axes’ shares are given for up to {most:,} rows.", most=MOST_ROWS_WITH_SHARES)
    return Reduction(
        coordinates=start,
        summary=DISTANCES_KEPT.given(stress=stress),
        axis_shares=None if shares is None else shares[: start.shape[1]],
        spectrum=Spectrum(title=message("Eigenvalue"), values=eigenvalues, shares=shares),
        notes=(no_shares,) if shares is None else (),
        statistics={"stress": Statistic(STRESS, stress, STRESS_HELP)},
    )


def _positive_total(problem: Problem, products: Floats) -> float | None:
    """The sum of the positive eigenvalues. Only Euclidean distances are sure to give no others."""
    if problem.settings["metric"] == "euclidean":
        return float(np.trace(products))
    if len(products) > MOST_ROWS_WITH_SHARES:
        return None
    problem.report(Progress(message("Finding the eigenvectors")))
    return float(np.linalg.eigvalsh(products).clip(0).sum())


def _distances(values: Floats, metric: Metric) -> Floats:
    from scipy.spatial.distance import pdist, squareform

    if metric == "precomputed":
        return np.asarray(squareform(values, checks=False))
    if metric in OF_ABUNDANCES:
        if not (distances := squareform(distances_across(values, values, metric), checks=False)).any():
            problem = message("All rows are alike by this distance. Try Euclidean.")
            raise InputError(problem, "metric")
        return np.asarray(distances)
    if metric not in ANGULAR:
        return np.asarray(pdist(values, "cityblock" if metric == "manhattan" else metric))
    # Unlike 1 − cos, this form keeps its digits at small angles, and allows a row of zeros.
    distances = pdist(metric_points(values, metric), "sqeuclidean") / 2
    if distances.max() < 1e-28:
        problem = message("All rows point the same way, so their cosine distances are 0. Try Euclidean.")
        raise InputError(problem, "metric")
    return np.asarray(distances)


def _minimise_stress(problem: Problem, distances: Floats, points: Floats) -> Reduction:
    from scipy.spatial.distance import pdist, squareform

    steps, stresses = problem.settings["iterations"], list[float]()
    by_rank = _rank_fitter(distances) if problem.settings["variant"] == "nonmetric" else None
    for step in range(steps + 1):
        shown = pdist(points)
        targets = by_rank(shown) if by_rank else distances
        stresses.append(stress := _stress(shown, targets))
        frame = points.clip(-1e38, 1e38).astype(np.float32)
        problem.report(Progress(message("Lowering the stress"), step, steps, frame=frame, value=stress))
        settled = stress < 1e-9 or (step > 0 and stresses[-2] - stress < SETTLED * stress)
        if settled or step == steps:
            break
        # Guttman's transform. Coinciding points have no direction to push each other in.
        shown[shown < 1e-12 * shown.max()] = np.inf
        pulls = squareform(np.divide(targets, shown, out=shown))
        sums = pulls @ np.column_stack([points, np.ones(len(points))])
        points = (sums[:, -1:] * points - sums[:, :-1]) / len(points)
    unsettled = message(
        "The stress was still falling after {steps:,} steps. Try more iterations.", steps=steps
    )
    return Reduction(
        coordinates=points * signs(points),
        summary=(ORDER_KEPT if by_rank else DISTANCES_KEPT).given(stress=stress),
        diagnostic=Diagnostic(
            title=STRESS, help=STRESS_HELP, values=np.array(stresses), steps=np.arange(step + 1)
        ),
        statistics={"stress": Statistic(STRESS, stress, STRESS_HELP)},
        notes=() if settled else (unsettled,),
    )


def _rank_fitter(distances: Floats) -> Callable[[Floats], Floats]:
    """Finds the targets nearest the shown distances that rise with the true ones, ties staying tied."""
    from scipy.optimize import isotonic_regression

    levels, level = np.unique(distances, return_inverse=True)
    rises = np.diff(levels) > TIE * levels[1:] + ZERO * levels[len(levels) // 2]
    ranks = np.r_[0, np.cumsum(rises)][level]
    ties, size = np.bincount(ranks), np.linalg.norm(distances)

    def fit(shown: Floats) -> Floats:
        targets = isotonic_regression(np.bincount(ranks, shown) / ties, weights=ties).x[ranks]
        return np.asarray(targets * (size / np.linalg.norm(targets)))

    return fit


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
    return message(
        "The observations were embedded in {components}D by {kind} of {distance} distances, "
        "with a stress-1 of {stress:.3f}.",
        kind=variants[settings["variant"]],
        distance=METRICS[settings["metric"]],
        **settings,
    )


METHOD = Method(
    name="mds",
    title=message("MDS"),
    help=message("Places the rows so that all their distances are kept as well as can be."),
    order=110,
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
