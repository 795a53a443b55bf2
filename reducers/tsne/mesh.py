"""Repulsion in 2D for many points, by way of a mesh.

With the potential φ(y) = Σⱼ 1 / (1 + ‖y − yⱼ‖²), the repulsion on a point is −½∇φ and Z = Σᵢ φ(yᵢ) − n.
The points are spread over the mesh with cubic B-splines, an FFT convolves that with the kernel, and the same
splines read φ and its slope back.
"""

from functools import lru_cache

import numpy as np
from scipy import fft

from eigenlens.core.table import Floats
from eigenlens.reducers.common.compiling import kernel, subroutine
from eigenlens.reducers.common.threads import Task

WIDEST_CELL = 0.5
FEWEST_CELLS, MOST_CELLS = 24, 2000
"""Along the longer side. Cells are halved or doubled to stay within these."""
MARGIN = 6
"""Cells to spare, for the splines' reach."""


class MeshRepulsion:
    def __init__(self, points: Floats) -> None:
        self._points, self._forces, self._normaliser = points, np.empty_like(points), 0.0
        self._spectrum = lru_cache(4)(_kernel_spectrum)

    def lay_out(self) -> int:
        """Fits the mesh around the points as they are now, and gives its number of nodes."""
        left, right, bottom, top = _bounds(self._points)
        extent = max(right - left, top - bottom, 1e-15)
        cell = WIDEST_CELL
        while extent / cell < FEWEST_CELLS:
            cell /= 2
        while extent / cell > MOST_CELLS:
            cell *= 2
        self._frame = (left, bottom, 1 / cell)
        self._shape = (_fast_size((right - left) / cell + MARGIN), _fast_size((top - bottom) / cell + MARGIN))
        return self._shape[0] * self._shape[1]

    def tasks(self) -> list[Task]:
        return [self._solve]

    def result(self) -> tuple[Floats, float]:
        return self._forces, self._normaliser

    def _solve(self) -> None:
        (rows, columns), count = self._shape, len(self._points)
        spectrum, floor = self._spectrum(rows, columns, 1 / self._frame[2])
        density = np.zeros((rows, 2 * columns), np.float32)
        _spread(self._points, *self._frame, density)
        # Twice the size keeps the convolution from wrapping round. Rows that are only padding are skipped.
        waves = fft.fft(fft.rfft(density), 2 * rows, axis=0, overwrite_x=True)
        waves.view(np.float32)[:] *= spectrum
        potential = fft.irfft(fft.ifft(waves, axis=0, overwrite_x=True)[:rows])
        self._normaliser = (
            _gather(self._points, *self._frame, potential, self._forces) + floor * count**2 - count
        )


def _fast_size(cells: float) -> int:
    return 4 * int(fft.next_fast_len(int(cells / 4) + 1, real=True))


def _kernel_spectrum(rows: int, columns: int, cell: float) -> tuple[Floats, float]:
    """The kernel's transform with the splines' blur undone, and the constant that was taken off the kernel."""
    across, along = np.arange(rows + 1)[:, None], np.arange(columns + 1)
    closeness = 1 / (1 + (cell * across) ** 2 + (cell * along) ** 2)
    # While the picture is tiny the kernel is all but constant, and float32 would lose its slope.
    floor = closeness[-1, -1]
    blur = (2 + np.cos(np.pi * across / rows)) / 3 * (2 + np.cos(np.pi * along / columns)) / 3
    half = (fft.dctn(closeness - floor, type=1) / blur**2).astype(np.float32)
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
def _spline(position: float):
    """The first of the four nodes around a position, their weights, and the weights' slopes."""
    node = np.uint32(position)
    t = np.float32(position) - np.float32(node)
    one, half, sixth = np.float32(1), np.float32(0.5), np.float32(1 / 6)
    s = one - t
    middle, steep = np.float32(2 / 3), np.float32(1.5)
    weights = (
        sixth * s * s * s,
        middle - t * t * (one - half * t),
        middle - s * s * (one - half * s),
        sixth * t * t * t,
    )
    slopes = (-half * s * s, t * (steep * t - one - one), s * (one + one - steep * s), half * t * t)
    return node, weights, slopes


@kernel
def _spread(points: Floats, left: float, bottom: float, scale: float, density: Floats) -> None:
    for i in range(len(points)):
        row, across, _ = _spline((points[i, 0] - np.float32(left)) * np.float32(scale))
        column, along, _ = _spline((points[i, 1] - np.float32(bottom)) * np.float32(scale))
        for a in range(4):
            for b in range(4):
                density[row + a, column + b] += across[a] * along[b]


@kernel
def _gather(
    points: Floats, left: float, bottom: float, scale: float, potential: Floats, forces: Floats
) -> float:
    summed = 0.0
    for i in range(len(points)):
        row, across, across_slope = _spline((points[i, 0] - np.float32(left)) * np.float32(scale))
        column, along, along_slope = _spline((points[i, 1] - np.float32(bottom)) * np.float32(scale))
        height = slope_x = slope_y = np.float32(0)
        for a in range(4):
            level = rise = np.float32(0)
            for b in range(4):
                level += potential[row + a, column + b] * along[b]
                rise += potential[row + a, column + b] * along_slope[b]
            height += across[a] * level
            slope_x += across_slope[a] * level
            slope_y += across[a] * rise
        forces[i, 0], forces[i, 1] = np.float32(-0.5 * scale) * slope_x, np.float32(-0.5 * scale) * slope_y
        summed += height
    return summed
