"""From principal axes to a result, for PCA, incremental PCA and SVD alike."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from eigenlens.core.kinds import USUAL_TOP
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import SPARE_COMPONENTS, Problem
from eigenlens.core.result import Reduction, Spectrum, Statistic
from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats
from eigenlens.reducers.methods.components import components_parameter
from eigenlens.reducers.methods.contributions import correlation_table, feature_tables, row_tables
from eigenlens.reducers.numerics.axes import Axes, axes_of_scatter, axes_of_table
from eigenlens.reducers.numerics.lengths import ratio
from eigenlens.reducers.numerics.linear import LinearMap, Remix, signs
from eigenlens.reducers.numerics.moments import mean_and_scatter, shifted_blocks
from eigenlens.reducers.numerics.pairwise import completed, pairwise_correlations

USUAL_COMPONENTS = 50
"""Those in which the distances between rows of counts are measured."""
COMPONENTS = components_parameter(
    lambda data, settings: min(len(data.rows) - (data.kind != "correlations"), len(data.features)),
    or_share=True,
    help=message("How many to keep, or a share such as 0.95."),
)


@dataclass(frozen=True, eq=False)
class Rebuild:
    """The rank-k approximation. Axes past those at hand are found anew, which keeps a result small."""

    mean: Floats
    vectors: Floats
    centre: bool = True

    def __call__(self, values: Floats, k: int) -> Floats:
        at_hand = k <= self.vectors.shape[1]
        vectors = self.vectors if at_hand else axes_of_table(values, k, centre=self.centre).vectors
        return Remix(LinearMap(self.mean, vectors[:, :k]), vectors)(values, k)


def shared_axes(problem: Problem, components: float, centre: bool = True) -> Axes:
    """The table's axes, found once for all the runs on the same data."""
    if problem.data.kind == "counts" and len(problem.data.features) <= USUAL_TOP and components >= 1:
        components = max(components, USUAL_COMPONENTS)  # They cost no more, and the scores will need them.
    return problem.data.once(
        ("principal axes", components, centre), lambda: _axes(problem, components, centre)
    )


def _axes(problem: Problem, components: float, centre: bool) -> Axes:
    data = problem.data
    if data.kind == "correlations":
        return axes_of_scatter(2, np.zeros(len(data.features)), data.values, components)
    if data.gaps is None or data.settings["missing"] != "pairwise":
        return axes_of_table(data.matrix, components, problem.report, centre)
    require_memory(64 * len(data.features) ** 2, message("Fill the gaps from a model."))
    mean, scatter = mean_and_scatter(data.values, problem.report, True)
    seen = np.where(data.gaps, np.nan, data.values)
    lengths = np.sqrt(scatter.diagonal())
    correlations = completed(pairwise_correlations(seen), ratio(scatter, np.outer(lengths, lengths)))
    if data.settings["scale"] != "standard":
        counts = (~data.gaps).sum(axis=0)
        lengths = np.nanstd(seen, axis=0) * np.sqrt(ratio(counts * (len(seen) - 1.0), counts - 1.0))
    return axes_of_scatter(len(seen), mean, correlations * np.outer(lengths, lengths), components)


def kept_vectors(axes: Axes, problem: Problem) -> tuple[int, Floats, tuple[Message, ...]]:
    """How many components are kept, their vectors with the spare ones, and a note if some are empty."""
    asked = axes.count(problem.settings["components"])
    kept = asked if "components" in problem.given else min(asked, axes.rank)
    vectors = axes.vectors[:, : max(kept, SPARE_COMPONENTS)].copy()
    if asked <= axes.rank:
        return kept, vectors, ()
    if kept > axes.rank:
        filler = np.random.default_rng(0).normal(size=(len(vectors), kept - axes.rank))
        empty = np.linalg.qr(np.hstack([vectors, filler]))[0][:, axes.rank :]
        vectors = np.hstack([vectors, empty * signs(empty)])
    note = plural(
        "The data vary in only {count} direction, so any further component is zero.",
        "The data vary in only {count} directions, so any further component is zero.",
        axes.rank,
    )
    return kept, vectors, (note,)


def placing(axes: Axes, vectors: Floats, whiten: bool = False) -> LinearMap:
    """The map from rows to their coordinates along `vectors`, the first of the axes."""
    variances = axes.variances[: vectors.shape[1]]
    return LinearMap(axes.mean, vectors * (ratio(1.0, np.sqrt(variances)) if whiten else variances > 0))


def variance_summary(shares: Floats, kept: int) -> Message:
    return plural(
        "The first component keeps {share:.1%} of the variance.",
        "The first {count} components keep {share:.1%} of the variance.",
        kept,
        share=float(shares[:kept].sum()),
    )


def principal_components(axes: Axes, problem: Problem) -> Reduction:
    kept, vectors, notes = kept_vectors(axes, problem)
    place = placing(axes, vectors, problem.settings.get("whiten", False))
    if problem.data.kind == "correlations":
        # The features are the points, each at its correlations with the components.
        coordinates = place.weights * np.sqrt(axes.variances[: vectors.shape[1]])
    else:
        coordinates = place(problem.data.matrix)
    if (excess := axes.shares.sum() - 1) > 1e-4:
        impossible = message(
            "No complete table could have these correlations: some eigenvalues are negative, and are shown "
            "as 0. The shares of the others add up to {total:.1%}."
        )
        notes += (impossible.given(total=1 + excess),)
    return Reduction(
        coordinates=coordinates,
        kept=kept,
        summary=variance_summary(axes.shares, kept),
        axis_shares=axes.shares[: vectors.shape[1]],
        spectrum=Spectrum(title=message("Variance"), values=axes.variances, shares=axes.shares),
        loadings=vectors,
        statistics=_feature_statistics(axes, vectors),
        notes=notes,
        transform=place,
        reconstruct=Rebuild(axes.mean, vectors),
    )


def row_statistics(problem: Problem) -> Mapping[str, Statistic]:
    if problem.data.kind == "correlations":
        return {}
    values, axes = problem.data.matrix, shared_axes(problem, problem.settings["components"])
    squares = placing(axes, kept_vectors(axes, problem)[1])(values) ** 2
    if isinstance(values, SparseMatrix):
        return row_tables(squares, values.squared_distances(axes.mean))
    distances = np.concatenate([(block**2).sum(axis=1) for _, block in shifted_blocks(values, axes.mean)])
    return row_tables(squares, distances)


def _feature_statistics(axes: Axes, vectors: Floats) -> dict[str, Statistic]:
    lengths = np.sqrt(axes.squares[: vectors.shape[1]])
    correlations = ratio(vectors * lengths, np.sqrt(axes.feature_squares)[:, None]).clip(-1, 1)
    return correlation_table(correlations) | feature_tables(vectors, correlations**2)
