"""Classical scaling, the last step of Isomap and the first of MDS."""

from collections.abc import Callable

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.eigenpairs import descending_eigenpairs, leading_eigenpairs
from eigenlens.reducers.numerics.linear import signs

WHOLE_SPECTRUM_ROWS = 400
LANDMARKS, PROBES, EXTRA_AXES = 500, 100, 60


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


def landmark_scaling(
    distances_from: Callable[[Integers], Floats], counts: Integers, count: int, seed: int, report: OnProgress
) -> tuple[Floats, Floats, Floats]:
    """The same from the distances of a few rows to all (de Silva and Tenenbaum, 2004), and each axis's error.

    That is how far B y is from λ y, as a share of λ y, on exact rows of B = −½ J D² J that took no part.
    """
    require_memory(8 * (LANDMARKS + 4 * (count + EXTRA_AXES)) * len(counts), message("Use fewer rows."))
    shares = counts / counts.sum()
    drawn = np.random.default_rng(seed).choice(len(counts), LANDMARKS + PROBES, replace=False, p=shares)
    landmarks, probes = drawn[:LANDMARKS], drawn[LANDMARKS:]
    squares = distances_from(landmarks)
    squares *= squares
    # Among the landmarks' many axes, all the rows then choose the leading ones.
    values, anchors = classical_scaling(np.sqrt(squares[:, landmarks]), count + EXTRA_AXES, report)
    placed = squares.T @ (-0.5 * anchors / values[: anchors.shape[1]])
    del squares
    placed -= shares @ placed
    values, turn = descending_eigenpairs(placed.T * counts @ placed)
    coordinates = placed @ turn[:, :count]
    coordinates *= signs(coordinates)
    expected = coordinates[probes] * values[:count]
    exact = -0.5 * (distances_from(probes) ** 2 @ (coordinates * counts[:, None]))
    # The constant that centring would remove is unknown, so both sides lose their mean.
    return values[: 2 * count], coordinates, (exact - expected).std(axis=0) / expected.std(axis=0)
