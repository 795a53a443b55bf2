"""A distance gives the same picture and scores whether it is chosen, or SciPy's matrix of it is given."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import trustworthiness

import eigenlens
from eigenlens.analysis.scores.quality import score

RANDOM = np.random.default_rng(0)
GRADIENT = np.exp(-((RANDOM.uniform(size=(60, 1)) - np.linspace(0, 1, 40)) ** 2) / 0.1)
AMOUNTS = RANDOM.gamma(2, GRADIENT) * (RANDOM.uniform(size=GRADIENT.shape) < GRADIENT)


def matrix(values, metric):
    return squareform(pdist(values > 0 if metric == "jaccard" else values, metric))


@pytest.mark.parametrize("method", ["mds", "isomap", "spectral"])
@pytest.mark.parametrize("metric", ["braycurtis", "jaccard", "correlation"])
def test_a_chosen_distance_equals_its_matrix(method, metric):
    values = np.vstack([AMOUNTS, AMOUNTS[:3]])
    chosen = eigenlens.project(values, method, metric=metric, scale="none")
    given = eigenlens.project(matrix(values, metric), method, kind="distances")
    np.testing.assert_allclose(chosen.coordinates, given.coordinates, atol=1e-6)
    assert chosen.quality() == pytest.approx(given.quality(), abs=1e-3)


def test_scores_use_the_distances():
    amounts = AMOUNTS + 0.01  # Rows that share nothing tie at 1, and scikit-learn breaks ties by order.
    distances, picture = matrix(amounts, "braycurtis"), amounts[:, [10, 30]] + RANDOM.normal(size=(60, 2))
    expected = trustworthiness(distances, picture, n_neighbors=10, metric="precomputed")
    for values, metric in ((distances, "precomputed"), (amounts, "braycurtis")):
        assert score(values, picture, metric=metric).scores["trustworthiness"] == pytest.approx(expected)


def test_tsne_of_distances_is_that_of_their_points():
    options = {"method": "tsne", "init": "random", "iterations": 250, "perplexity": 10}
    own = eigenlens.project(AMOUNTS, scale="none", **options).statistics["kl_divergence"]
    given = eigenlens.project(matrix(AMOUNTS, "euclidean"), **options).statistics["kl_divergence"]
    assert given == pytest.approx(own, rel=0.01)


def test_classical_shares_are_of_the_positive_eigenvalues():
    centring = np.eye(60) - 1 / 60
    values = np.linalg.eigvalsh(-0.5 * centring @ matrix(AMOUNTS, "braycurtis") ** 2 @ centring)[::-1]
    found = eigenlens.project(AMOUNTS, "mds", variant="classical", metric="braycurtis")
    assert values[-1] < 0
    np.testing.assert_allclose(found.variance_ratio[:5], values[:5] / values.clip(0).sum())


def test_the_structure_check_shuffles_the_distances():
    assert eigenlens.project(matrix(AMOUNTS, "braycurtis")).check_structure().found
    assert (
        not eigenlens.project(squareform(np.random.default_rng(1).uniform(size=435))).check_structure().found
    )
