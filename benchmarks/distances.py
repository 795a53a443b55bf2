"""MDS and Isomap beside scikit-learn, and their landmarks beside the whole matrix."""

from collections.abc import Iterator

import numpy as np
from harness import Row, fashion, timed
from manifold import agreement, classes, project, size
from scipy.sparse.linalg import eigsh
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_digits, make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import Isomap, smacof


def metric_mds(name: str, values: np.ndarray) -> Row:
    """The peer gets the same start and takes as many steps, so it ends at the same stress."""
    ours, found = timed(lambda: project(values, method="mds"))
    steps = len(found._reduction.diagnostic.values) - 1

    def peer() -> np.ndarray:
        return smacof(squareform(pdist(values)), init=PCA(2).fit_transform(values), max_iter=steps, eps=0)[0]

    (theirs, picture), distances = timed(peer, repeats=1), pdist(values)
    stress = np.linalg.norm(pdist(picture) - distances) / np.linalg.norm(distances)
    quality = f"stress {found.statistics['stress']:.6f} against {stress:.6f}"
    return Row(f"Metric MDS, {name}, {size(values)}", ours, "scikit-learn", theirs, 5, quality)


def classical_mds(name: str, values: np.ndarray) -> Row:
    """scikit-learn finds every eigenvector, which would take minutes."""

    def peer() -> np.ndarray:
        products = squareform(pdist(values, "cityblock") ** 2 / -2)
        products -= products.mean(axis=0)
        products -= products.mean(axis=1, keepdims=True)
        return eigsh(products, 2, which="LA")[1][:, ::-1]

    ours, found = timed(lambda: project(values, method="mds", variant="classical", metric="manhattan"))
    theirs, exact = timed(peer, repeats=1)
    work = f"Classical MDS, Manhattan, {name}, {size(values)}"
    return Row(work, ours, "the whole matrix, by SciPy", theirs, None, agreement(found, exact))


def isomap(name: str, values: np.ndarray) -> Row:
    ours, found = timed(lambda: project(values, method="isomap", neighbors=8))
    theirs, exact = timed(lambda: Isomap(n_neighbors=8).fit_transform(values), repeats=1)
    return Row(f"Isomap, {name}, {size(values)}", ours, "scikit-learn", theirs, None, agreement(found, exact))


def measure() -> Iterator[Row]:
    yield metric_mds("generated classes", classes(4000, 20))
    yield metric_mds("digits", load_digits().data)
    yield classical_mds("Fashion", fashion(12_000, 50))
    yield isomap("swiss roll", make_swiss_roll(10_500, random_state=0)[0])
