"""What every route to the kernel's principal axes returns."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from eigenlens.core.messages import Message
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.kpca.kernels import Kernel
from eigenlens.reducers.numerics.lengths import directions
from eigenlens.reducers.numerics.linear import LinearMap


@dataclass(frozen=True, eq=False)
class KernelMap:
    """Places rows by their kernel values with the anchors: all the rows, or the landmarks."""

    kernel: Kernel
    anchors: Floats
    weights: Floats
    offset: Floats

    def __call__(self, rows: Floats) -> Floats:
        placed = np.empty((len(rows), self.weights.shape[1]))
        for part, block in self.kernel.blocks(rows, self.anchors):
            placed[part] = block @ self.weights - self.offset
        return placed

    def scaled(self, factors: Floats) -> KernelMap:
        """The map onto as many axes as there are factors, each multiplied by its own."""
        count = len(factors)
        return replace(self, weights=self.weights[:, :count] * factors, offset=self.offset[:count] * factors)


@dataclass(frozen=True, eq=False)
class LinearKernelMap:
    """Places rows under the linear kernel, or the cosine kernel, which is linear in their directions."""

    cosine: bool
    linear: LinearMap

    def __call__(self, rows: Floats) -> Floats:
        return self.linear(directions(rows) if self.cosine else rows)

    def scaled(self, factors: Floats) -> LinearKernelMap:
        return replace(self, linear=LinearMap(self.linear.mean, self.linear.weights * factors))


@dataclass(frozen=True, kw_only=True, eq=False)
class Fit:
    eigenvalues: Floats
    """Those that stand clear of rounding errors, falling. There may be none."""
    trace: float
    coordinates: Floats
    place: KernelMap | LinearKernelMap
    landmarks: int | None = None
    error: float | None = None
    notes: tuple[Message, ...] = ()
