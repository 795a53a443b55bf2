"""Classical scaling, the last step of Isomap and the first of MDS."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.eigenpairs import descending_eigenpairs, leading_eigenpairs
from eigenlens.reducers.numerics.linear import signs

WHOLE_SPECTRUM_ROWS = 400


def classical_scaling(
    distances: Floats, count: int, report: OnProgress, counts: Integers | None = None
) -> tuple[Floats, Floats]:
    """The positive eigenvalues of −½ J D² J and up to `count` axes. `distances` becomes that matrix.

    With `counts`, the result is that of a table in which each row occurs so many times.
    """
    counts = np.ones(len(distances), int) if counts is None else counts
    shares, roots = counts / counts.sum(), np.sqrt(counts)[:, None]
    products = np.square(distances, out=distances)
    products -= shares @ products
    products -= (products @ shares)[:, None]
    products *= -0.5 * roots
    if counts.max() > 1:
        products *= roots.T

    def multiply(vectors: Floats) -> Floats:
        report(Progress(message("Finding the eigenvectors")))
        return np.asarray(vectors @ products)

    found = (
        leading_eigenpairs(multiply, len(products), count) if len(products) > WHOLE_SPECTRUM_ROWS else None
    )
    values, vectors = found or descending_eigenpairs(products)
    values = values[values > 1e-12 * values[0]]
    coordinates = vectors[:, : min(count, len(values))] * np.sqrt(values[:count]) / roots
    return values, coordinates * signs(coordinates)
