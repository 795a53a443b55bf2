"""Repulsion in 2D for many points, by way of a mesh.

With the potential φ(y) = Σⱼ mⱼ / (1 + ‖y − yⱼ‖²), the repulsion is −½∇φ and Z = Σᵢ mᵢ (φ(yᵢ) − mᵢ).
The points are spread over the mesh with cubic B-splines, an FFT convolves that with the kernel, and the same
splines read φ and its slope back.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import fft

from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.compiling import kernel, subroutine
from eigenlens.reducers.numerics.simd import LANES, load, load_patch, store_patch, total
from eigenlens.reducers.numerics.threads import Task

WIDEST_CELL = 0.5
FEWEST_CELLS = 24
"""Along the longer side. Cells are halved until there are this many."""
MARGIN = 6
"""Cells to spare, for the splines' reach."""

SPLINE = np.array([[-1, 3, -3, 1], [3, -6, 3, 0], [-3, 0, 3, 0], [1, 4, 1, 0]], np.float32) / 6
"""The weights of four nodes in a line (columns), as multiples of t³, t², t and 1 (rows)."""
SLOPE = SPLINE[:3] * np.array([[3], [2], [1]], np.float32)
# The same for each of the 4 × 4 nodes around a point, which fill one vector.
ACROSS, ACROSS_SLOPE = SPLINE.repeat(4, axis=1), SLOPE.repeat(4, axis=1)
ALONG, ALONG_SLOPE = np.tile(SPLINE, 4), np.tile(SLOPE, 4)

KernelSpectrum = Callable[[int, int, float], tuple[Floats, float]]


class MeshRepulsion:
    """Fitted around the points as they are now, so it serves one step."""

    def __init__(self, points: Floats, spectrum: KernelSpectrum, masses: Floats | None = None) -> None:
        self._spectrum = spectrum
        self._masses = np.ones(len(points), np.float32) if masses is None else masses
        self._points, self._forces, self._normaliser = points, np.empty_like(points), 0.0
        left, right, bottom, top = _bounds(points)
        cell = WIDEST_CELL
        while max(right - left, top - bottom, 1e-15) / cell < FEWEST_CELLS:
            cell /= 2
        self._frame = (left, bottom, 1 / cell)
        self._shape = (_fast_size((right - left) / cell + MARGIN), _fast_size((top - bottom) / cell + MARGIN))
        self.nodes = self._shape[0] * self._shape[1]

    def tasks(self) -> list[Task]:
        return [self._solve]

    def result(self) -> tuple[Floats, float]:
        return self._forces, self._normaliser

    def _solve(self) -> None:
        (rows, columns), masses = self._shape, self._masses
        spectrum, floor = self._spectrum(rows, columns, 1 / self._frame[2])
        density = np.zeros((rows, 2 * columns), np.float32)
        _spread(self._points, masses, *self._frame, density)
        # Twice the size keeps the convolution from wrapping round. Rows that are only padding are skipped.
        waves = fft.fft(fft.rfft(density), 2 * rows, axis=0, overwrite_x=True)
        waves.view(np.float32)[:] *= spectrum
        potential = fft.irfft(fft.ifft(waves, axis=0, overwrite_x=True)[:rows])
        summed, mass, own = _gather(self._points, masses, *self._frame, potential, self._forces)
        self._normaliser = max(0.0, summed - (1 - floor) * own) + floor * (mass**2 - own)


def _fast_size(cells: float) -> int:
    return 4 * int(fft.next_fast_len(int(cells / 4) + 1, real=True))


def kernel_spectrum(rows: int, columns: int, cell: float) -> tuple[Floats, float]:
    """The kernel's transform with the splines' blur undone, and the constant taken off the kernel."""
    across, along = np.arange(rows + 1)[:, None], np.arange(columns + 1)
    squares = (cell * across) ** 2 + (cell * along) ** 2
    # While the picture is tiny the kernel is all but constant, and rounding would lose its slope.
    floor = 1 / (1 + squares[-1, -1])
    above_floor = floor * (squares[-1, -1] - squares) / (1 + squares)
    blur = (2 + np.cos(np.pi * across / rows)) / 3 * (2 + np.cos(np.pi * along / columns)) / 3
    half = (fft.dctn(above_floor, type=1) / blur**2).astype(np.float32)
    return np.concatenate([half, half[-2:0:-1]]).repeat(2, axis=1), float(floor)


@kernel
def _bounds(points: Floats) -> tuple[float, float, float, float]:
    left = right = points[0, 0]
    bottom = top = points[0, 1]
    for i in range(len(points)):
        left, right = min(left, points[i, 0]), max(right, points[i, 0])
        bottom, top = min(bottom, points[i, 1]), max(top, points[i, 1])
    return left, right, bottom, top


@subroutine
def _locate(coordinate: float, origin: float, scale: float) -> tuple[int, Any]:
    """The first of the four nodes around a point, and how far the point is through its cell."""
    position = (coordinate - np.float32(origin)) * np.float32(scale)
    node = np.int32(position)
    return int(node), position - np.float32(node)


@subroutine
def _polynomial(coefficients: Floats, t: float) -> Any:
    value = load(coefficients, 0)
    for power in range(1, len(coefficients)):
        value = value * t + load(coefficients, power * LANES)
    return value


@kernel
def _spread(
    points: Floats, masses: Floats, left: float, bottom: float, scale: float, density: Floats
) -> None:
    width = density.shape[1]
    for i in range(len(points)):
        (row, s), (column, t) = _locate(points[i, 0], left, scale), _locate(points[i, 1], bottom, scale)
        corner, weights = row * width + column, _polynomial(ACROSS, s) * _polynomial(ALONG, t) * masses[i]
        store_patch(density, corner, width, load_patch(density, corner, width) + weights)


@kernel
def _gather(
    points: Floats,
    masses: Floats,
    left: float,
    bottom: float,
    scale: float,
    potential: Floats,
    forces: Floats,
) -> tuple[float, float, float]:
    """Fills in −½∇φ, and gives Σmφ, Σm and Σm²."""
    width, summed, mass, own = potential.shape[1], 0.0, 0.0, 0.0
    for i in range(len(points)):
        (row, s), (column, t) = _locate(points[i, 0], left, scale), _locate(points[i, 1], bottom, scale)
        patch = load_patch(potential, row * width + column, width)
        across, weighted = _polynomial(ACROSS, s), patch * _polynomial(ALONG, t)
        forces[i, 0] = np.float32(-scale / 2) * total(weighted * _polynomial(ACROSS_SLOPE, s))
        forces[i, 1] = np.float32(-scale / 2) * total(patch * across * _polynomial(ALONG_SLOPE, t))
        summed += masses[i] * total(weighted * across)
        mass += masses[i]
        own += masses[i] * masses[i]
    return summed, mass, own
