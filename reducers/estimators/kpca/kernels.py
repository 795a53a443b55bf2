"""The five kernels, and the values of gamma that suit a table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.lengths import refuse_extreme_sizes, squared_lengths

SAMPLE_ROWS = 200
BLOCK_CELLS = 200_000
"""A block of the kernel matrix this large stays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Kernel:
    name: str
    gamma: float = 1.0
    degree: int = 1
    coef0: float = 0.0
    single: bool = False
    """An RBF kernel in single precision: thrice as quick, in half the memory."""

    @classmethod
    def of(cls, settings: Settings) -> Kernel:
        numbers = {name: settings[name] for name in ("gamma", "degree", "coef0") if name in settings}
        return cls(settings["kernel"], **numbers)

    @property
    def indefinite(self) -> bool:
        return self.name == "sigmoid" or (self.degree > 1 and self.coef0 < 0)

    @property
    def is_pca(self) -> bool:
        """It gives the PCA of the rows, or of their directions, and so needs no kernel matrix."""
        return self.name in ("linear", "cosine")

    def noise(self, rows: int, largest_entry: float) -> float:
        """An eigenvalue below this could come from rounding the entries of the kernel matrix."""
        return 4 * rows * float(np.finfo(np.float32 if self.single else float).eps) * largest_entry

    def in_double(self) -> Kernel:
        return replace(self, single=False)

    def against(self, anchors: Floats) -> Callable[[Floats, int | None], Floats]:
        """A function of rows, giving their kernel values with the anchors, or with the first few of them."""
        if self.name == "rbf":
            return _Gaussian(self.gamma, anchors, self.single)
        return lambda rows, count: self._of_products(rows @ anchors[:count].T)

    def matrix(self, rows: Floats) -> Floats:
        return self.against(rows)(rows, None)

    def blocks(self, rows: Floats, anchors: Floats, height: int = 0) -> Iterator[tuple[slice, Floats]]:
        """The kernel values of rows × anchors, a few rows at a time."""
        between = self.against(anchors)
        for part in spans(len(rows), height or max(64, BLOCK_CELLS // len(anchors))):
            yield part, between(rows[part], None)

    def diagonal(self, rows: Floats) -> Floats:
        return np.ones(len(rows)) if self.name == "rbf" else self._of_products(squared_lengths(rows))

    def _of_products(self, products: Floats) -> Floats:
        products *= self.gamma
        products += self.coef0
        if self.name == "sigmoid":
            return np.tanh(products, out=products)
        # Multiplying is several times quicker than `power`.
        power = products.copy() if self.degree > 2 else products
        for _ in range(self.degree - 1):
            power *= products
        return power


class _Gaussian:
    """One matrix product gives the whole exponent, 2γ x·z − γ‖x‖² − γ‖z‖²."""

    LEAST_EXPONENT = -50.0
    """Anything smaller is as good as zero, and leads to denormal numbers, which are very slow."""

    def __init__(self, gamma: float, anchors: Floats, single: bool) -> None:
        self._type: type[np.floating] = np.float32 if single else np.float64
        self._gamma, self._anchors, self._origin = gamma, anchors, anchors.mean(axis=0)
        centred = anchors - self._origin
        lengths = gamma * squared_lengths(centred)
        self._reach = lengths.max()
        self._extended = np.column_stack([2 * gamma * centred, np.ones(len(anchors)), -lengths])
        self._rounded = self._extended.astype(self._type) if self._reach < 1e3 else self._extended

    def __call__(self, rows: Floats, count: int | None) -> Floats:
        extended = np.ones((len(rows), rows.shape[1] + 2))
        centred = np.subtract(rows, self._origin, out=extended[:, :-2])
        extended[:, -2] = -self._gamma * squared_lengths(centred)
        reach = 2 * (self._reach - extended[:, -2].min())
        if reach < 1e3:
            exponents = extended.astype(self._type, copy=False) @ self._rounded[:count].T
        elif reach < 1e7:
            exponents = extended @ self._extended[:count].T
        else:
            # The three terms would cancel, leaving only their rounding errors.
            from scipy.spatial.distance import cdist

            exponents = -self._gamma * cdist(rows, self._anchors[:count], "sqeuclidean")
        if reach > -self.LEAST_EXPONENT:
            np.maximum(exponents, self.LEAST_EXPONENT, out=exponents)
        exponents = exponents.astype(self._type, copy=False)
        return np.asarray(np.exp(exponents, out=exponents))


def sample(values: Floats, count: int = SAMPLE_ROWS) -> Floats:
    """The same few rows every time, for judging the scale of the data."""
    if len(values) <= count:
        return values
    return values[np.random.default_rng(0).choice(len(values), count, replace=False)]


def suitable_gamma(name: str, values: Floats) -> float:
    """A gamma that neither saturates the kernel nor makes it overflow."""
    rows = sample(values)
    refuse_extreme_sizes(rows)
    if name == "rbf":
        rows = rows - rows[0]
        lengths = squared_lengths(rows)
        sums = lengths[:, None] + lengths
        squares = sums - 2 * rows @ rows.T
        apart = squares[squares > 1e-12 * sums]
        typical = np.median(apart) if apart.size else 2 * values.var(axis=0).sum()
    else:
        typical = squared_lengths(rows).mean() or squared_lengths(values).mean()
    return float(f"{(0.25 if name == 'sigmoid' else 1) / (typical or 1):.2g}")
