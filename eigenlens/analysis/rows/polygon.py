"""Which points a drawn outline encloses."""

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.table import Floats


def inside(x: Floats, y: Floats, outline: Floats) -> NDArray[np.bool_]:
    """`outline` is corners × 2. A loop that overlaps itself holds the overlap too (non-zero winding)."""
    (left, bottom), (right, top) = outline.min(axis=0), outline.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    # Sorted by height, each side of the outline meets one short run of points.
    near = near[np.argsort(y[near])]
    across, up, winding = x[near], y[near], np.zeros(len(near), np.int32)
    for (x0, y0), (x1, y1) in zip(outline, np.roll(outline, -1, axis=0), strict=True):
        if y0 != y1:
            run = slice(*np.searchsorted(up, sorted((y0, y1))))
            crossed = across[run] < x0 + (up[run] - y0) / (y1 - y0) * (x1 - x0)
            winding[run] += crossed * np.int32(1 if y1 > y0 else -1)
    enclosed = np.zeros(len(x), bool)
    enclosed[near] = winding != 0
    return enclosed
