"""Kernel PCA and spectral embedding beside scikit-learn."""

import tracemalloc
from collections.abc import Iterator

import numpy as np
from harness import Row, fashion, timed
from scipy.sparse.csgraph import laplacian
from sklearn.datasets import load_digits, make_classification, make_swiss_roll
from sklearn.decomposition import KernelPCA
from sklearn.manifold import SpectralEmbedding
from sklearn.neighbors import kneighbors_graph

import eigenlens

NEIGHBORS = 10


def measure() -> Iterator[Row]:
    yield kernel_pca("digits", load_digits().data, target=None)
    yield kernel_pca("Fashion", fashion(10_000, 50))
    yield kernel_pca("Fashion, standardised", fashion(10_000, 50) / fashion(10_000, 50).std(axis=0))
    yield kernel_pca("generated classes", classes(12_000, 30))
    yield kernel_pca_of_a_million()
    yield spectral("Fashion", fashion(20_000, 50))
    yield spectral("generated classes", classes(6000, 30))
    yield spectral("swiss roll", make_swiss_roll(50_000, random_state=0)[0], target=None)


def classes(rows: int, features: int) -> np.ndarray:
    values, _ = make_classification(
        rows, features, n_informative=8, n_redundant=10, n_classes=5, random_state=0
    )
    return values


def project(values: np.ndarray, **options: object) -> eigenlens.Projection:
    return eigenlens.project(values, scale="none", cache=False, **options)


def size(values: np.ndarray) -> str:
    return f"{len(values):,} × {values.shape[1]}"


def agreement(found: eigenlens.Projection, exact: np.ndarray, whose: str = "the exact ones") -> str:
    least = np.abs(np.corrcoef(found.coordinates, exact, rowvar=False).diagonal(2)).min()
    return f"axes correlate {least:.5f} with {whose}"


def kernel_pca(name: str, values: np.ndarray, target: float | None = 8) -> Row:
    gamma = 0.5 / values.var(axis=0).sum()
    ours, found = timed(lambda: project(values, method="kpca", gamma=gamma))
    theirs, exact = timed(lambda: KernelPCA(2, kernel="rbf", gamma=gamma).fit_transform(values), repeats=1)
    quality = agreement(found, exact)
    return Row(f"Kernel PCA, rbf, {name}, {size(values)}", ours, "scikit-learn", theirs, target, quality)


def kernel_pca_of_a_million() -> Row:
    """scikit-learn cannot run this, so the comparison is with the size of the matrix it would need."""
    values = classes(1_000_000, 50)
    tracemalloc.start()
    seconds, found = timed(lambda: project(values, method="kpca"), repeats=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    quality = f"{seconds:.1f} s; error {found.statistics['landmark_error']:.2%} on exact rows of the kernel"
    work = f"Kernel PCA, rbf, peak memory, {size(values)}"
    return Row(work, peak / 1e9, "an n × n matrix", 8 * len(values) ** 2 / 1e9, None, quality, unit="GB")


def spectral(name: str, values: np.ndarray, target: float | None = 5) -> Row:
    ours, found = timed(lambda: project(values, method="spectral", neighbors=NEIGHBORS))
    # scikit-learn counts a row among its own neighbours.
    peer = SpectralEmbedding(2, n_neighbors=NEIGHBORS + 1, random_state=0)
    theirs, picture = timed(lambda: peer.fit_transform(values), repeats=1)
    one_way = kneighbors_graph(values, NEIGHBORS)
    matrix, degrees = laplacian(one_way.maximum(one_way.T), return_diag=True)

    def cost(points: np.ndarray) -> float:
        points = points - np.average(points, axis=0, weights=degrees)
        return np.trace(np.linalg.solve(points.T * degrees @ points, points.T @ (matrix @ points)))

    quality = (
        f"yᵀLy / yᵀDy on the exact graph, lower is better: {cost(found.coordinates.to_numpy()):.4g} "
        f"against {cost(picture):.4g}"
    )
    return Row(f"Spectral embedding, {name}, {size(values)}", ours, "scikit-learn", theirs, target, quality)
