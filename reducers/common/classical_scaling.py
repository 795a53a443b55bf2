"""Classical scaling, the last step of Isomap and the first of MDS."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats
from eigenlens.reducers.common.components import signs
from eigenlens.reducers.common.eigenpairs import descending_eigenpairs, leading_eigenpairs

WHOLE_SPECTRUM_ROWS = 400


def classical_scaling(distances: Floats, count: int, report: OnProgress) -> tuple[Floats, Floats]:
    """The positive eigenvalues of −½ J D² J and up to `count` axes. Overwrites `distances`."""
    products = np.square(distances, out=distances)
    products -= products.mean(axis=0)
    products -= products.mean(axis=1, keepdims=True)
    products *= -0.5

    def multiply(vectors: Floats) -> Floats:
        report(Progress(message("Finding the eigenvectors")))
        return np.asarray(vectors @ products)

    found = (
        leading_eigenpairs(multiply, len(products), count) if len(products) > WHOLE_SPECTRUM_ROWS else None
    )
    values, vectors = found or descending_eigenpairs(products)
    values = values[values > 1e-12 * values[0]]
    coordinates = vectors[:, : min(count, len(values))] * np.sqrt(values[:count])
    return values, coordinates * signs(coordinates)
