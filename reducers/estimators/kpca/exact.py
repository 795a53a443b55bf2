"""The exact eigenvectors of the centred kernel matrix."""

from concurrent.futures import Executor, ThreadPoolExecutor

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.estimators.kpca.kernel_axes import Fit, KernelMap, LinearKernelMap
from eigenlens.reducers.estimators.kpca.kernels import Kernel, sample
from eigenlens.reducers.numerics.axes import axes_of_table
from eigenlens.reducers.numerics.blas import serial_blas
from eigenlens.reducers.numerics.eigenpairs import descending_eigenpairs, leading_eigenpairs
from eigenlens.reducers.numerics.lengths import directions
from eigenlens.reducers.numerics.linear import LinearMap

WHOLE_SPECTRUM_ROWS = 400
DENSE_ROWS = 4000
PANEL_ROWS = 128
SHARES = 4


def fit_linear(values: Floats, cosine: bool, count: int, report: OnProgress) -> Fit | None:
    """These two kernels are PCA, so they are exact at any size. None where all rows point the same way."""
    rows = directions(values) if cosine else values
    if cosine and np.ptp(rows, axis=0).max() < 1e-14:
        return None
    axes = axes_of_table(rows, count, report)
    linear = LinearMap(axes.mean, axes.vectors)
    return Fit(
        eigenvalues=axes.squares[: axes.rank],
        trace=float(axes.feature_squares.sum()),
        coordinates=linear(rows),
        place=LinearKernelMap(cosine, linear),
    )


def fit_exact(values: Floats, kernel: Kernel, count: int, report: OnProgress) -> Fit | None:
    """None where the matrix is too large to decompose whole and its leading eigenvalues are all alike."""
    size, diagonal = len(values), kernel.diagonal(values)
    # Only an indefinite kernel can have its largest entry off the diagonal.
    others = np.abs(kernel.matrix(sample(values))).max() if kernel.indefinite else 0
    noise = kernel.noise(size, max(np.abs(diagonal).max(), others))
    found = None
    if size > WHOLE_SPECTRUM_ROWS:
        with serial_blas() as threads, ThreadPoolExecutor(threads) as pool:
            triangle = _Triangle(values, kernel, pool, report)
            means = triangle.multiply(np.full((1, size), 1 / size))[0]
            found = leading_eigenpairs(triangle.multiply_centred, size, count, noise / 8)
    if found is None:
        if size > DENSE_ROWS:
            return None
        matrix = kernel.matrix(values)
        means = matrix.mean(axis=0)
        matrix -= means
        matrix -= matrix.mean(axis=1, keepdims=True)
        found = descending_eigenpairs(matrix)
    eigenvalues = found[0][found[0] > noise]
    roots = np.sqrt(eigenvalues[:count])
    vectors = found[1][:, : len(roots)]
    vectors = vectors - vectors.mean(axis=0)
    return Fit(
        eigenvalues=eigenvalues,
        trace=float(np.sum(diagonal - means)),
        coordinates=vectors * roots,
        place=KernelMap(kernel.in_double(), values, vectors / roots, means @ vectors / roots),
    )


class _Triangle:
    """The lower half of the kernel matrix, in panels of rows: half the work and half the memory."""

    def __init__(self, values: Floats, kernel: Kernel, pool: Executor, report: OnProgress) -> None:
        self._pool, self._report, self._panels = pool, report, list[Floats]()
        between, stage = kernel.against(values), message("Computing the kernel matrix")
        parts = spans(len(values), PANEL_ROWS)
        for panel in pool.map(lambda part: between(values[part], part.stop), parts):
            self._panels.append(panel)
            if len(self._panels) % 16 == 0:
                report(Progress(stage, panel.shape[1], len(values)))

    def multiply(self, vectors: Floats) -> Floats:
        rounded = vectors.astype(self._panels[0].dtype, copy=False)

        def share(panels: list[Floats]) -> Floats:
            product = np.zeros_like(vectors)
            for panel in panels:
                end = panel.shape[1]
                start = end - len(panel)
                # Only a large matrix is in single precision, and only that repays loading Numba.
                if panel.dtype == np.float32 and len(panel) == PANEL_ROWS:
                    from eigenlens.reducers.estimators.kpca.panel_products import add_products

                    add_products(panel, start, rounded, product)
                    product[:, start:end] += rounded[:, start:end] @ panel[:, start:].T
                else:
                    product[:, start:end] += rounded[:, :end] @ panel.T
                    product[:, :start] += rounded[:, start:end] @ panel[:, :start]
            return product

        # A set number of shares, so that the sum rounds alike however many threads there are.
        return np.asarray(
            sum(self._pool.map(share, [self._panels[first::SHARES] for first in range(SHARES)]))
        )

    def multiply_centred(self, vectors: Floats) -> Floats:
        self._report(Progress(message("Finding the eigenvectors")))
        product = self.multiply(vectors - vectors.mean(axis=1, keepdims=True))
        return np.asarray(product - product.mean(axis=1, keepdims=True))
