"""The spread within groups, and the discriminants that it gives."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.lengths import squared_lengths
from eigenlens.reducers.numerics.linear import LinearMap, signs
from eigenlens.reducers.numerics.moments import beyond_rounding, column_means

ZERO_VARIANCE = 1e-8
"""The square of MASS's tolerance."""
LEAST_SHRINKAGE = 0.01


@dataclass(frozen=True, eq=False)
class Spread:
    """The groups, with each feature in units of its deviation within them."""

    mean: Floats
    scales: Floats
    sizes: Integers
    centres: Floats
    residuals: Floats
    """Each row less its group's centre."""
    squares: Floats
    """Each feature's sum of squares about the mean of all rows."""

    @property
    def varying(self) -> int:
        return int(np.count_nonzero(self.squares))

    @property
    def freedom(self) -> int:
        return max(1, len(self.residuals) - len(self.sizes))

    @property
    def wide(self) -> bool:
        return bool(self.residuals.shape[1] > len(self.residuals))

    def products(self) -> Floats:
        """The smaller of two matrices that have the eigenvalues of the covariance within groups."""
        side = self.residuals.T if self.wide else self.residuals
        return side.T @ side / self.freedom

    def fitting_shrinkage(self) -> float:
        """Oracle approximating shrinkage (Chen, Wiesel, Eldar and Hero, 2010), to two digits."""
        products = self.products()
        trace, squares = products.trace(), (products**2).sum()
        excess = (self.freedom + 1) * (squares - trace**2 / max(1, self.varying))
        wanted = min(1, (squares + trace**2) / excess) if excess > 0 else 1
        return float(f"{max(LEAST_SHRINKAGE, wanted):.2g}")


@dataclass(frozen=True, eq=False)
class Discriminants:
    place: LinearMap
    eigenvalues: Floats
    centres: Floats
    """The groups' means along every discriminant."""
    log_priors: Floats
    sphering: Floats
    """Features × directions that vary within groups. Without shrinkage, it whitens the residuals."""
    ignores_separation: bool
    """The groups differ along a direction with no spread within them, which only shrinkage can use."""

    def classify(self, scores: Floats) -> Integers:
        offsets = self.log_priors - (self.centres**2).sum(axis=1) / 2
        blocks = np.array_split(scores, 1 + len(scores) * len(offsets) // 2**20)
        return np.concatenate([(block @ self.centres.T + offsets).argmax(axis=1) for block in blocks])


@np.errstate(over="ignore", invalid="ignore")
def spread_of(values: Floats, codes: Integers) -> Spread:
    """`codes` number the groups from 0, with none empty."""
    require_memory(3 * values.nbytes + 5 * 8 * min(values.shape) ** 2, message("Use fewer features or rows."))
    mean, sizes = column_means(values), np.bincount(codes)
    residuals = np.subtract(values, mean, order="C")
    total = beyond_rounding(squared_lengths(residuals.T), mean, len(values))
    centres = np.empty((len(sizes), len(mean)))
    for group, members in enumerate(np.split(np.argsort(codes, kind="stable"), sizes.cumsum()[:-1])):
        block = residuals[members]
        centres[group] = block.mean(axis=0)
        block -= centres[group]
        residuals[members] = block
    within = squared_lengths(residuals.T)
    # A feature that is constant within groups has no unit of its own, so it takes a tenth of its spread.
    squares = np.where(within > 1e-20 * total, within, total / 100)
    scales = np.sqrt(np.where(total > 0, squares, np.inf) / max(1, len(values) - len(sizes)))
    residuals /= scales
    return Spread(mean, scales, sizes, centres / scales, residuals, total)


def discriminants(spread: Spread, shrinkage: float) -> Discriminants:
    variances, directions = np.linalg.eigh(spread.products())
    real = variances > ZERO_VARIANCE
    variances, directions = variances[real], directions[:, real]
    if spread.wide:
        directions = spread.residuals.T @ (directions / np.sqrt(variances * spread.freedom))
    gains = ((1 - shrinkage) * variances + shrinkage) ** -0.5
    gain_elsewhere = max(shrinkage, ZERO_VARIANCE) ** -0.5 if shrinkage else 0

    def sphere(vectors: Floats) -> Floats:
        along = (gains - gain_elsewhere)[:, None] * (directions.T @ vectors)
        return np.asarray(directions @ along + gain_elsewhere * vectors)

    centres = spread.centres.T
    between = sphere(centres) * np.sqrt(spread.sizes / spread.freedom)
    axes, strengths, _ = np.linalg.svd(between, full_matrices=False)
    count = min(len(spread.sizes) - 1, np.count_nonzero(strengths > 1e-9 * max(1, strengths[0])))
    weights = sphere(axes[:, :count])
    weights *= signs(weights / spread.scales[:, None])
    elsewhere = np.abs(centres - directions @ (directions.T @ centres)).max()
    return Discriminants(
        place=LinearMap(spread.mean, weights / spread.scales[:, None]),
        eigenvalues=strengths[:count] ** 2,
        centres=spread.centres @ weights,
        log_priors=np.log(spread.sizes / spread.sizes.sum()),
        sphering=directions * gains,
        ignores_separation=not shrinkage and bool(elsewhere > 0.01),
    )
