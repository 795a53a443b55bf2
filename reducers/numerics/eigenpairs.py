"""The largest eigenpairs of a symmetric matrix: held whole, or known only by its products."""

from collections.abc import Callable

import numpy as np

from eigenlens.core.table import Floats

BLOCK = 8
ROUNDING = 1e-13


def descending_eigenpairs(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], vectors[:, ::-1]


def spectrum_and_leading_vectors(matrix: Floats, count: int) -> tuple[Floats, Floats]:
    """All the eigenvalues, and at least `count` vectors. Finding the other vectors would double the time."""
    if len(matrix) < 50 * count:
        return descending_eigenpairs(matrix)
    values = np.linalg.eigvalsh(matrix)[::-1]
    # Lanczos crawls where the eigenvalues crowd together.
    if values[count - 1] > max(1.1 * values[count - 1 + BLOCK], 1e-4 * values[0]):
        scaled = matrix / values[0]
        if found := leading_eigenpairs(lambda rows: rows @ scaled, len(matrix), count, tolerance=0):
            return values, found[1]
    return values, descending_eigenpairs(matrix)[1]


def leading_eigenpairs(
    multiply: Callable[[Floats], Floats], size: int, count: int, noise: float = 0.0, tolerance: float = 1e-7
) -> tuple[Floats, Floats] | None:
    """The largest eigenvalues (up to twice `count`) and `count` eigenvectors, or None if they do not settle.

    `multiply` takes and returns one vector per row, exact to `noise`. This is block Lanczos: a block reads
    the matrix once for eight products and finds repeated eigenvalues, which `eigsh` can miss.
    """
    most = min(size // 2, 600 + 8 * count) // BLOCK * BLOCK
    basis, projected = np.empty((most, size)), np.zeros((most, most))
    block = _orthonormal(np.random.default_rng(0).random((BLOCK, size)) - 0.5)
    next_check = 6 * count
    for end in range(BLOCK, most + 1, BLOCK):
        basis[end - BLOCK : end] = block
        known, product = basis[:end], multiply(block)
        projected[end - BLOCK : end, :end] = overlap = product @ known.T
        remainder = product - overlap @ known
        if end >= next_check:
            values, vectors = descending_eigenpairs(projected[:end, :end])
            residuals = np.linalg.norm(vectors[-BLOCK:, : 2 * count].T @ remainder, axis=1)
            floor = max(noise, ROUNDING * np.abs(values).max())
            scales = np.abs(values[: 2 * count])
            if (residuals <= tolerance * scales + floor)[:count].all():
                # An eigenvalue's error is about the square of its residual.
                settled = np.logical_and.accumulate(residuals <= 1e-3 * scales + floor)
                return values[: settled.sum()], known.T @ vectors[:, :count]
            next_check = end + end // 10
        block = _orthonormal(remainder)
        block = _orthonormal(block - (block @ known.T) @ known)
    return None


def _orthonormal(rows: Floats) -> Floats:
    return np.ascontiguousarray(np.linalg.qr(rows.T)[0].T)
