"""Too many points for markers, drawn as one image in which every point counts equally."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.table import Floats, Integers

LONE_OPACITY = 0.45
"""A lone point stays plainly visible: outliers are often what the user is looking for."""


@dataclass(frozen=True)
class Window:
    """A rectangle of the plane, and how many pixels show it."""

    x: tuple[float, float]
    y: tuple[float, float]
    width: int
    height: int
    revision: str | None = None
    """That of the figure in which the user zoomed, if they did."""

    def holds(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        return (x >= self.x[0]) & (x <= self.x[1]) & (y >= self.y[0]) & (y <= self.y[1])


def density_image(
    x: Floats,
    y: Floats,
    codes: Integers,
    palette: Floats,
    window: Window,
    size: float = 1,
    opacity: float | None = None,
) -> NDArray[np.uint8]:
    """RGBA, top row first. The points lie in the window, and `palette` has a row of RGBA for each code.

    A pixel's colour is the mean of its points' colours; its opacity rises with the logarithm of their number,
    from the `opacity` of a lone one. A point is `size` pixels across.
    """
    width, height = window.width, window.height
    columns = np.minimum(
        ((x - window.x[0]) * (width / (window.x[1] - window.x[0]))).astype(np.int32), width - 1
    )
    rows = np.minimum(
        ((window.y[1] - y) * (height / (window.y[1] - window.y[0]))).astype(np.int32), height - 1
    )
    pixels = (rows * width + columns).astype(np.intp)

    def summed(values: Floats | None) -> Floats:
        return _spread(np.bincount(pixels, values, width * height).reshape(height, width), size).ravel()

    strength = palette[:, 3] / 255
    weights = summed(None if strength.min() == 1 else strength[codes])
    filled = np.flatnonzero(weights)
    image = np.zeros((height * width, 4), np.uint8)
    for channel in range(3):
        sums = summed((palette[:, channel] * strength)[codes])
        image[filled, channel] = np.rint(sums[filled] / weights[filled])
    counts = weights[filled]
    crowded = max(2.0, float(np.quantile(counts, 0.98))) if len(filled) else 2.0
    lone, crowding = opacity or LONE_OPACITY, np.log(np.clip(counts, 1, crowded)) / np.log(crowded)
    image[filled, 3] = np.rint(255 * (lone * np.minimum(counts, 1) ** 0.5 + (1 - lone) * crowding))
    return image.reshape(height, width, 4)


def _spread(sums: NDArray[Any], size: float) -> Floats:
    """Each pixel's sum over a disc with a soft rim."""
    if size <= 1:
        return sums
    from scipy.ndimage import convolve

    steps = np.arange(-int(size / 2 + 0.5), int(size / 2 + 0.5) + 1)
    disc = (size / 2 + 0.5 - np.hypot.outer(steps, steps)).clip(0, 1) ** 2
    return np.asarray(convolve(sums.astype(float), disc, mode="constant"))
