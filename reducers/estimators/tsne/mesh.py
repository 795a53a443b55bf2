"""Repulsion in 2D for many points, by way of a mesh.

With the potential φ(y) = Σⱼ mⱼ / (1 + ‖y − yⱼ‖²), the repulsion is −½∇φ and Z = Σᵢ mᵢ (φ(yᵢ) − mᵢ).
The points are spread over the mesh with cubic B-splines, an FFT convolves that with the kernel, and the same
splines read φ and its slope back.
"""

from collections.abc import Callable

import numpy as np
from scipy import fft

from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.compiling import kernel, subroutine
from eigenlens.reducers.numerics.threads import Task

WIDEST_CELL = 0.5
FEWEST_CELLS = 24
"""Along the longer side. Cells are halved until there are this many."""
MARGIN = 6
"""Cells to spare, for the splines' reach."""

# Any double in the loops would halve their speed.
ONE, HALF, SIXTH, TWO_THIRDS = np.array([1, 1 / 2, 1 / 6, 2 / 3], np.float32)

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
def _locate(coordinate: float, origin: float, scale: float) -> tuple[int, np.float32]:
    """The first of the four nodes around a point, and how far the point is through its cell."""
    position = (coordinate - np.float32(origin)) * np.float32(scale)
    node = np.int32(position)
    return int(node), np.float32(position - np.float32(node))


@subroutine
def _spline(t: np.float32) -> tuple[np.float32, ...]:
    """The weights of four nodes in a line, for a point that is t of the way from the second to the third."""
    s = ONE - t
    return SIXTH * s**3, TWO_THIRDS - t * t + HALF * t**3, TWO_THIRDS - s * s + HALF * s**3, SIXTH * t**3


@subroutine
def _slopes(t: np.float32) -> tuple[np.float32, ...]:
    s = ONE - t
    return -HALF * s * s, (HALF * t - s - ONE) * t, (ONE + t - HALF * s) * s, HALF * t * t


@kernel
def _spread(
    points: Floats, masses: Floats, left: float, bottom: float, scale: float, density: Floats
) -> None:
    for i in range(len(points)):
        (row, s), (column, t) = _locate(points[i, 0], left, scale), _locate(points[i, 1], bottom, scale)
        across, along = _spline(s), _spline(t)
        for a in range(4):
            for b in range(4):
                density[np.uintp(row + a), np.uintp(column + b)] += masses[i] * across[a] * along[b]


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
    summed = mass = own = 0.0
    for i in range(len(points)):
        (row, s), (column, t) = _locate(points[i, 0], left, scale), _locate(points[i, 1], bottom, scale)
        across, along, across_slopes, along_slopes = _spline(s), _spline(t), _slopes(s), _slopes(t)
        x = y = height = np.float32(0)
        for a in range(4):
            for b in range(4):
                node = potential[np.uintp(row + a), np.uintp(column + b)]
                x += across_slopes[a] * along[b] * node
                y += across[a] * along_slopes[b] * node
                height += across[a] * along[b] * node
        forces[i, 0], forces[i, 1] = -scale / 2 * x, -scale / 2 * y
        summed += masses[i] * height
        mass += masses[i]
        own += masses[i] * masses[i]
    return summed, mass, own
