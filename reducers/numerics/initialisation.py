"""Where the points of t-SNE and UMAP begin."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.eigenpairs import descending_eigenpairs
from eigenlens.reducers.numerics.linear import signs

SPREAD = 1e-4
JITTER = 0.01
DIRECTIONS, ROUNDS = 12, 4


def starting_points(
    values: Floats, components: int, init: str | Floats, seed: int, report: OnProgress = ignore_progress
) -> Floats:
    """`init` is "pca", "random", or points, of which only the shape counts."""
    points = np.random.default_rng(seed).standard_normal((len(values), components))
    if not isinstance(init, str) or init == "pca":
        # The jitter parts rows that PCA puts together, and fills any axis that the data lack.
        points *= JITTER
        scores = _principal_scores(values, components, report) if isinstance(init, str) else init
        points[:, : scores.shape[1]] += scores / max(each.std() for each in scores.T)
    points -= points.mean(axis=0)
    return SPREAD * points


def _principal_scores(values: Floats, components: int, report: OnProgress) -> Floats:
    """By subspace iteration: close enough for a start, and quick for a table of any shape."""
    # Without constant columns, which would change the random axes below, and so the picture.
    centred = np.ascontiguousarray(values.compress((values != values[0]).any(axis=0), axis=1))
    centred -= centred.mean(axis=0)
    centred /= max(centred.max(), -centred.min())
    axes = np.random.default_rng(0).standard_normal((centred.shape[1], DIRECTIONS))
    for done in range(ROUNDS):
        report(Progress(message("Finding the start"), done, ROUNDS))
        axes = np.linalg.svd(centred.T @ (centred @ axes), full_matrices=False)[0]
    scores = centred @ axes
    turn = descending_eigenpairs(scores.T @ scores)[1][:, :components]
    # PCA's own signs, so that moving between the two methods does not mirror the picture.
    return np.asarray(scores @ (turn * signs(axes @ turn)))
