"""The principal axes of a table, by the quickest route that is exact for it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory, spans
from eigenlens.core.messages import message
from eigenlens.core.method import SPARE_COMPONENTS
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.sparse import SparseMatrix, Values
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.eigenpairs import spectrum_and_leading_vectors
from eigenlens.reducers.numerics.lengths import UNSQUARABLE, squared_lengths
from eigenlens.reducers.numerics.linear import signs
from eigenlens.reducers.numerics.moments import Moments, column_means, mean_and_scatter, shifted_blocks

# Cross-products hold an eigenvalue to about 1e-16 of the largest; an SVD does so for its square root.
TRUSTED_EIGENVALUE = 1e-9
ZERO_EIGENVALUE = 1e-13
ZERO_SINGULAR_VALUE = 1e-11
CHEAP_SVD_WORK = 3e8
LARGEST_WHOLE_SPECTRUM = 2500
PARTIAL_SPECTRUM = 40


@dataclass(frozen=True, eq=False)
class Axes:
    rows: int
    mean: Floats
    squares: Floats
    """The sum of squares along each axis, falling; exactly zero past the rank."""
    vectors: Floats
    """Features × the leading axes, as signed unit vectors. None lies past the rank."""
    feature_squares: Floats
    """The sum of squares of each feature."""

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self.squares))

    @property
    def variances(self) -> Floats:
        return self.squares / (self.rows - 1)

    @property
    def shares(self) -> Floats:
        return np.asarray(self.squares / self.feature_squares.sum())

    def count(self, components: float) -> int:
        """A number of components as it is; for a share, the fewest that keep so much of the variance."""
        if components >= 1:
            return int(components)
        return min(self.rank, int(np.searchsorted(self.shares.cumsum(), components - 1e-12)) + 1)


def axes_of_table(
    values: Values, components: float, report: OnProgress = ignore_progress, centre: bool = True
) -> Axes:
    """With the vectors of `components` (a number or a share) and the spare ones, as far as they exist."""
    if isinstance(values, SparseMatrix):
        from eigenlens.reducers.numerics.sparse_axes import axes_of_sparse

        return axes_of_sparse(values, components, report, centre)
    rows, columns = values.shape
    if rows > columns:
        mean, scatter = mean_and_scatter(values, report, centre)
        report(Progress(message("Finding the axes")))
        axes = axes_of_scatter(rows, mean, scatter, components)
    else:
        axes = _axes_of_wide_table(values, components, report, centre)
    cheap = rows * columns * min(rows, columns) <= CHEAP_SVD_WORK
    needed = len(axes.squares) if cheap else axes.count(components)
    if axes.squares[:needed][-1] < TRUSTED_EIGENVALUE * axes.squares[0]:
        axes = _refined(axes, values, report)
    return replace(axes, vectors=axes.vectors[:, : max(axes.count(components), SPARE_COMPONENTS)].copy())


def axes_of_moments(moments: Moments, components: float) -> Axes:
    """The same axes as `axes_of_table` finds from the rows themselves."""
    axes = axes_of_scatter(moments.count, moments.mean, moments.scatter, components)
    return replace(axes, squares=axes.squares[: moments.count - 1])


def axes_of_scatter(rows: int, mean: Floats, scatter: Floats, components: float) -> Axes:
    feature_squares = check_squares(scatter.diagonal().clip(0))
    squares, vectors = _eigenpairs(scatter, components)
    axes = _assemble(rows, mean, feature_squares, squares, vectors, len(squares))
    varying = feature_squares[feature_squares > 0]
    unlike_units = varying.min() < 1e-6 * varying.max()
    if unlike_units and squares[: len(varying)][-1] < TRUSTED_EIGENVALUE * squares[0]:
        scales = _scales(feature_squares)
        squares, vectors = _eigenpairs(scatter / np.outer(scales, scales))
        return _unscaled(axes, vectors[:, squares > 0] * np.sqrt(squares[squares > 0]))
    return axes


@np.errstate(over="ignore")
def check_squares(feature_squares: Floats) -> Floats:
    if not 1e-290 < feature_squares.sum() < 1e300:
        raise InputError(UNSQUARABLE, "scale")
    return feature_squares


@np.errstate(over="ignore", invalid="ignore")
def _axes_of_wide_table(values: Floats, components: float, report: OnProgress, centre: bool) -> Axes:
    """From the rows' cross-products, so that no matrix of features × features is formed."""
    rows, columns = values.shape
    require_memory(5 * 8 * rows**2, message("Use fewer rows."))
    mean = column_means(values) if centre else np.zeros(columns)
    strips = spans(columns, 4096)
    gram, feature_squares = np.zeros((rows, rows)), np.empty(columns)
    for strip in strips:
        report(Progress(message("Measuring the covariances"), strip.start, columns))
        block = values[:, strip] - mean[strip]
        gram += block @ block.T
        feature_squares[strip] = squared_lengths(block.T)
    check_squares(feature_squares)
    report(Progress(message("Finding the axes")))
    squares, scores = _eigenpairs(gram, components)
    axes = _assemble(rows, mean, feature_squares, squares, scores, min(len(squares), rows - centre))
    scores = axes.vectors[:, : max(axes.count(components), SPARE_COMPONENTS)]
    vectors = np.vstack([(values[:, strip] - mean[strip]).T @ scores for strip in strips])
    vectors /= np.linalg.norm(vectors, axis=0)
    return replace(axes, vectors=vectors * signs(vectors))


def _eigenpairs(matrix: Floats, components: float = 0) -> tuple[Floats, Floats]:
    """Falling. A large matrix gives only the vectors that are wanted, and a huge one only some values."""
    size = len(matrix)
    if size > LARGEST_WHOLE_SPECTRUM and 1 <= components <= size / 50:
        from scipy.sparse.linalg import eigsh

        start = np.random.default_rng(0).normal(size=size)
        values, vectors = eigsh(matrix, int(components) + PARTIAL_SPECTRUM, which="LA", v0=start)
        values, vectors = values[::-1], vectors[:, ::-1]
    else:
        count = max(int(components), SPARE_COMPONENTS) if components >= 1 else size
        values, vectors = spectrum_and_leading_vectors(matrix, count)
    return np.where(values > ZERO_EIGENVALUE * values[0], values, 0), vectors


def _refined(rough: Axes, values: Floats, report: OnProgress) -> Axes:
    """By an SVD of the rows, for axes so faint that cross-products lose them."""
    rows, columns = values.shape
    require_memory(8 * 8 * min(rows, columns) * columns, message("Ask for fewer components."))
    root, scales = np.empty((0, columns)), _scales(rough.feature_squares)
    for part, block in shifted_blocks(values, rough.mean, least_rows=2 * columns):
        report(Progress(message("Finding the axes"), part.start, rows))
        root = np.vstack([root, block / scales])
        if len(root) > columns:
            root = np.asarray(np.linalg.qr(root, mode="r"))
    vectors, lengths, _ = np.linalg.svd(root.T, full_matrices=False)
    real = lengths > ZERO_SINGULAR_VALUE * lengths[0]
    return _unscaled(rough, vectors[:, real] * lengths[real])


def _unscaled(rough: Axes, root: Floats) -> Axes:
    """From a full-rank root of the cross-products of the features, each scaled to unit length."""
    scales = _scales(rough.feature_squares)
    root = root * np.sqrt(rough.feature_squares)[:, None]
    if scales.min() > 1e-4 * scales.max():
        vectors, lengths, _ = np.linalg.svd(root, full_matrices=False)
    else:
        from scipy.linalg.lapack import dgejsv

        # Jacobi's SVD with row pivoting keeps every digit of a small axis, however the units differ.
        lengths, vectors, _, factors, *_ = dgejsv(root, joba=2, jobu=0, jobv=3, jobp=1)
        lengths = lengths * (factors[0] / factors[1])
    return _assemble(rough.rows, rough.mean, rough.feature_squares, lengths**2, vectors, len(rough.squares))


def _assemble(
    rows: int, mean: Floats, feature_squares: Floats, squares: Floats, vectors: Floats, size: int
) -> Axes:
    squares = np.pad(squares[:size], (0, max(0, size - len(squares))))
    vectors = vectors[:, : np.count_nonzero(squares)]
    return Axes(rows, mean, squares, vectors * signs(vectors), feature_squares)


def _scales(feature_squares: Floats) -> Floats:
    return np.sqrt(np.where(feature_squares > 0, feature_squares, feature_squares.max()))
