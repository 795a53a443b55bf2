import numpy as np
import pytest
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import pdist, squareform
from scipy.stats import spearmanr
from sklearn.datasets import make_swiss_roll
from sklearn.decomposition import PCA
from sklearn.manifold import ClassicalMDS, Isomap, LocallyLinearEmbedding, smacof
from sklearn.metrics.pairwise import cosine_distances
from sklearn.neighbors import kneighbors_graph

import eigenlens
from eigenlens.core.result import ignore_progress
from eigenlens.reducers.methods import isomap, landmarks, mds
from eigenlens.reducers.numerics.paths import shortest_paths
from support.manifolds import STACKLOSS, assert_equal_up_to_sign, cloud, note_with, raw

ROLL = make_swiss_roll(600, random_state=3)[0]


@pytest.mark.parametrize(
    "points, metric", [(ROLL, "euclidean"), (cloud(80), "manhattan"), (cloud(80), "cosine")]
)
def test_isomap_equals_scikit_learns(points, metric):
    peer = Isomap(n_neighbors=8, n_components=3, metric=metric, eigen_solver="dense")
    found = raw(points, "isomap", neighbors=8, components=3, metric=metric)
    assert_equal_up_to_sign(found.coordinates, peer.fit_transform(points))
    np.testing.assert_allclose(found.spectrum[:3], peer.kernel_pca_.eigenvalues_)


@pytest.mark.parametrize("points", [ROLL, np.random.default_rng(0).normal(size=(129, 20))])
def test_the_compiled_paths_are_dijkstras(points):
    graph = kneighbors_graph(points, 8, mode="distance")
    graph = graph.maximum(graph.T)
    np.testing.assert_allclose(shortest_paths(graph, ignore_progress), dijkstra(graph), rtol=1e-14)


@pytest.mark.parametrize("points", [ROLL, cloud(80, 20), cloud(400, 20)])
def test_lle_equals_scikit_learns(points):
    peer = LocallyLinearEmbedding(n_neighbors=10, reg=0.002, eigen_solver="dense")
    found = raw(points, "lle", neighbors=10, regularization=0.002)
    assert_equal_up_to_sign(found.coordinates, peer.fit_transform(points), 1e-4)
    assert found.spectrum[:2].sum() == pytest.approx(peer.reconstruction_error_, rel=1e-5)


def test_classical_mds_equals_r():
    # R 4.2.2: fit <- cmdscale(dist(z, "manhattan"), 2, eig = TRUE); fit$eig[1:3]; abs(fit$points[1:2, ])
    found = raw(STACKLOSS, "mds", variant="classical", metric="manhattan")
    np.testing.assert_allclose(found.spectrum[:3], [225.416688472, 22.179543558, 12.573958049])
    np.testing.assert_allclose(
        found.coordinates[:2].abs(), [[6.9781153751, 0.73790775701], [6.3170358407, 1.55175337512]]
    )


def test_cosine_mds_puts_a_row_of_zeros_at_right_angles_to_the_rest():
    points = np.vstack([cloud(30), np.zeros(5)])
    expected = ClassicalMDS(2, metric="precomputed").fit_transform(cosine_distances(points))
    assert_equal_up_to_sign(raw(points, "mds", variant="classical", metric="cosine").coordinates, expected)


def test_classical_mds_equals_pca():
    points = cloud(500)
    assert_equal_up_to_sign(raw(points, "mds", variant="classical").coordinates, PCA(2).fit_transform(points))


@pytest.mark.parametrize("rows, features, components", [(60, 5, 2), (403, 60, 3)])
def test_metric_mds_takes_scikit_learns_steps(rows, features, components):
    points = cloud(rows, features)
    points[7] = points[3]
    start = PCA(components, svd_solver="full").fit_transform(points)
    expected = smacof(squareform(pdist(points)), n_components=components, init=start, max_iter=5, eps=0)[0]
    found = raw(points, "mds", iterations=5, components=components)
    assert_equal_up_to_sign(found.coordinates, expected)
    assert note_with(found, "still falling")
    misfit = pdist(expected) - pdist(points)
    assert found.statistics["stress"] == pytest.approx(
        np.sqrt(np.sum(misfit**2) / np.sum(pdist(points) ** 2))
    )


@pytest.mark.parametrize(
    "method, metric",
    [("isomap", "euclidean"), ("mds", "manhattan"), ("mds", "cosine"), ("mds", "braycurtis")],
)
def test_landmarks_come_near_the_exact_axes_and_say_how_near(method, metric, monkeypatch):
    points = np.abs(make_swiss_roll(900, random_state=3)[0] + 12)[np.r_[:900, :100]]
    options = {"metric": metric, "cache": False} | ({"variant": "classical"} if method == "mds" else {})
    exact = eigenlens.project(points, method, scale="none", **options)
    for module in (landmarks, isomap):
        monkeypatch.setattr(module, "MOST_ROWS_EXACT", 700)
    monkeypatch.setattr(isomap, "MOST_ROWS_UNCOMPILED", 0)
    monkeypatch.setattr(mds, "ROWS_FOR_STRESS", 500)
    found = eigenlens.project(points, method, scale="none", **options)
    error = found.statistics["landmark_error"]
    assert note_with(found, f"off by {error:.2%}") and "500 random landmarks" in found.methods_paragraph()
    assert 0 < error < 0.05
    np.testing.assert_allclose(found.spectrum[:2], exact.spectrum[:2], rtol=2 * error)
    assert np.corrcoef(pdist(found.coordinates), pdist(exact.coordinates))[0, 1] > 0.999


def test_classical_mds_of_many_rows_is_still_pca():
    points = cloud(10_001)
    found = raw(points, "mds", variant="classical")
    assert_equal_up_to_sign(found.coordinates, PCA(2).fit_transform(points))
    few = raw(points[:1000], "mds", variant="classical")
    assert found.statistics["stress"] == pytest.approx(few.statistics["stress"], rel=0.1)
    assert note_with(found, "stress is that of 3,000 random rows")


def test_nonmetric_mds_reaches_the_stress_of_r():
    # R 4.2.2: MASS::isoMDS(dist(z), tol = 1e-8, maxit = 500)$stress, in per cent
    found = raw(STACKLOSS, "mds", variant="nonmetric")
    assert 100 * found.statistics["stress"] == pytest.approx(3.7889718865, rel=0.01)
    assert spearmanr(pdist(found.coordinates), pdist(STACKLOSS))[0] > 0.99


@pytest.mark.parametrize("method", ["isomap", "mds"])
def test_rows_in_one_direction_have_no_cosine_picture(method):
    with pytest.raises(eigenlens.InputError):
        raw(np.outer(2.0 ** np.arange(12), [1, 2]), method, metric="cosine")


@pytest.mark.parametrize("method, rows", [("isomap", 100_001), ("lle", 10_001), ("mds", 5001)])
def test_too_many_rows_are_refused_with_a_method_that_can(method, rows):
    with pytest.raises(eigenlens.InputError, match=rf"{rows:,} rows.*Try .*(PCA|t-SNE)"):
        raw(cloud(rows, 2), method)
