"""Nyström's approximation, K ≈ C W⁺ Cᵀ, where C holds the kernel values of the rows with a few landmarks.

C is made a block at a time and never kept, so memory grows with the rows alone.
"""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.estimators.kpca.kernel_axes import Fit, KernelMap
from eigenlens.reducers.estimators.kpca.kernels import Kernel
from eigenlens.reducers.numerics.copies import Copies
from eigenlens.reducers.numerics.eigenpairs import descending_eigenpairs, leading_eigenpairs

PROBES = 200
BLOCK_ROWS = 1024


@dataclass(frozen=True, eq=False)
class Approximation:
    fit: Fit
    errors: Floats
    """For each axis, how far K v is from λ v on rows that are not landmarks, as a share of λ v."""
    agreement: Floats
    """Each axis's correlation with the one that half of the landmarks give."""


def _whitening(matrix: Floats, cutoff: float) -> tuple[Floats, Floats]:
    """B and the signs s for which the matrix's pseudo-inverse is B diag(s) Bᵀ."""
    values, vectors = np.linalg.eigh(matrix)
    kept = np.abs(values) > cutoff * np.abs(values).max()
    return vectors[:, kept] / np.sqrt(np.abs(values[kept])), np.sign(values[kept])


def approximate(
    values: Floats, kernel: Kernel, count: int, landmarks: int, seed: int, report: OnProgress
) -> Approximation:
    diagonal = kernel.diagonal(values)
    drawn = _draw(Copies.of(values), np.abs(diagonal), landmarks + PROBES, seed)
    anchors, probes = values[drawn[:landmarks]], drawn[landmarks:]
    among = kernel.in_double().matrix(anchors)
    means, scatter = _scatter(values, kernel, anchors, among.mean(axis=0), report)
    noise = kernel.noise(len(values), max(np.abs(diagonal).mean(), np.abs(among).mean()))
    cutoff = 1e-8 if kernel.single else 1e-12
    eigenvalues, weights, mean_entry = _solve(_whitening(among, cutoff), means, scatter, count, noise)
    place = KernelMap(kernel.in_double(), anchors, weights, means @ weights)
    coordinates, exact = _place_and_probe(values, kernel, place, probes, report)

    expected = coordinates[probes] * eigenvalues[:count]
    # The constant that centring would remove is unknown, so both sides lose their mean.
    errors = (exact - expected).std(axis=0) / np.maximum(expected.std(axis=0), np.finfo(float).tiny ** 0.5)
    half = landmarks // 2
    coarse = _solve(
        _whitening(among[:half, :half], cutoff), means[:half], scatter[:half, :half], count, noise
    )
    shared = min(weights.shape[1], coarse[1].shape[1])
    products = np.einsum("ij,ij->j", weights[:, :shared], scatter[:, :half] @ coarse[1][:, :shared])
    agreement = np.zeros(len(errors))
    agreement[:shared] = np.abs(products) / np.sqrt(eigenvalues[:shared]) / np.sqrt(coarse[0][:shared])
    trace = float(diagonal.sum() - len(values) * mean_entry)
    fit = Fit(eigenvalues=eigenvalues, trace=trace, coordinates=coordinates, place=place, landmarks=landmarks)
    return Approximation(fit, errors, agreement)


def _draw(copies: Copies, sizes: Floats, count: int, seed: int) -> Integers:
    """Rows at random, favouring those with large kernel values: a few can rule a polynomial kernel.

    A copy of a landmark adds nothing, so a row comes again only once all the others have been drawn.
    """
    weights = copies.counts * (copies.merge(sizes) + (sizes.mean() or 1))
    waits = np.random.default_rng(seed).exponential(size=len(copies)) / weights
    first = np.argpartition(waits, min(count, len(waits) - 1))[:count]
    return np.resize(copies.rows[first[np.argsort(waits[first])]], count)


def _scatter(
    values: Floats, kernel: Kernel, anchors: Floats, guess: Floats, report: OnProgress
) -> tuple[Floats, Floats]:
    """The means of C's columns and their scatter matrix. Taking a `guess` of the means off keeps digits."""
    stage = message("Comparing the rows with {count:,} landmarks", count=len(anchors))
    sums, scatter = np.zeros(len(anchors)), np.zeros((len(anchors), len(anchors)))
    for part, block in kernel.blocks(values, anchors, BLOCK_ROWS):
        report(Progress(stage, part.start, len(values)))
        shifted = block - guess
        sums += shifted.sum(axis=0)
        scatter += shifted.T @ shifted
    return guess + sums / len(values), scatter - np.outer(sums, sums / len(values))


def _solve(
    whitened: tuple[Floats, Floats], means: Floats, scatter: Floats, count: int, noise: float
) -> tuple[Floats, Floats, float]:
    """The eigenvalues, the weights that turn centred rows of C into coordinates, and the mean of K."""
    basis, signs = whitened
    mean_entry = float((means @ basis) ** 2 @ signs)
    if (signs > 0).all():
        found = leading_eigenpairs(lambda rows: rows @ basis.T @ scatter @ basis, len(signs), count)
        eigenvalues, vectors = found or descending_eigenpairs(basis.T @ scatter @ basis)
    else:
        spreads, turn = np.linalg.eigh(basis.T @ scatter @ basis)
        root = turn * np.sqrt(spreads.clip(0))
        eigenvalues, vectors = descending_eigenpairs(root.T * signs @ root)
        vectors = signs[:, None] * (root @ vectors[:, :count]) / np.sqrt(eigenvalues[:count].clip(noise))
    eigenvalues = eigenvalues[eigenvalues > noise][: 2 * count]
    return eigenvalues, basis @ vectors[:, : min(count, len(eigenvalues))], mean_entry


def _place_and_probe(
    values: Floats, kernel: Kernel, place: KernelMap, probes: Integers, report: OnProgress
) -> tuple[Floats, Floats]:
    """The coordinates, and their products with the probes' exact rows of the kernel matrix."""
    stage, landmarks = message("Placing the rows and checking the landmarks"), len(place.anchors)
    coordinates = np.empty((len(values), place.weights.shape[1]))
    exact = np.zeros((len(probes), place.weights.shape[1]))
    for part, block in kernel.blocks(values, np.vstack([place.anchors, values[probes]]), BLOCK_ROWS):
        report(Progress(stage, part.start, len(values)))
        coordinates[part] = block[:, :landmarks] @ place.weights.astype(block.dtype) - place.offset
        exact += block[:, landmarks:].T @ coordinates[part].astype(block.dtype)
    return coordinates, exact
