"""Each stage of t-SNE against its dense formula."""

from functools import partial

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from scipy.special import softmax, xlogy
from scipy.stats import entropy
from sklearn.decomposition import PCA

from eigenlens.core.errors import InputError
from eigenlens.reducers.estimators.tsne import repulsion
from eigenlens.reducers.estimators.tsne.affinities import conditional_probabilities, joint_probabilities
from eigenlens.reducers.estimators.tsne.forces import Attraction, ExactRepulsion
from eigenlens.reducers.estimators.tsne.mesh import MeshRepulsion, kernel_spectrum
from eigenlens.reducers.estimators.tsne.optimiser import Optimiser, Schedule
from eigenlens.reducers.numerics.initialisation import starting_points
from eigenlens.reducers.numerics.linear import signs
from eigenlens.reducers.numerics.neighbors import nearest
from eigenlens.reducers.numerics.threads import ThreadPool
from eigenlens.reducers.numerics.ties import with_ties

pytestmark = pytest.mark.filterwarnings("error")
ROWS, K, PERPLEXITY = 101, 21, 7
VALUES = np.random.default_rng(0).normal(size=(ROWS, 6)) * [5, 3, 2, 1, 1, 1]


@pytest.fixture
def pool():
    with ThreadPool() as pool:
        yield pool


def cloud(rows, dimensions, spread):
    """Uneven clumps, as t-SNE makes."""
    random = np.random.default_rng(rows)
    points = random.normal(size=(8, dimensions))[np.arange(rows) % 8] + 0.2 * random.normal(
        size=(rows, dimensions)
    )
    return (spread * points).astype(np.float32)


def dense_p():
    squares, conditional = cdist(VALUES, VALUES, "sqeuclidean"), np.zeros((ROWS, ROWS))
    for row in range(ROWS):
        near = np.argsort(squares[row])[1 : K + 1]
        beta = brentq(
            lambda beta, d=squares[row, near]: np.exp(entropy(softmax(-beta * d))) - PERPLEXITY, 0, 100
        )
        conditional[row, near] = softmax(-beta * squares[row, near])
    return (conditional + conditional.T) / (2 * ROWS)


P = dense_p()


def sparse_p(pool, order=None):
    near = with_ties(partial(nearest, VALUES), K, VALUES, "euclidean")
    return joint_probabilities(near, PERPLEXITY, np.arange(ROWS) if order is None else order, pool)


def closeness(points):
    return 1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(len(points))


def weighted_gaps(weights, points):
    return weights.sum(axis=1)[:, None] * points - weights @ points


def dense_divergence(points):
    w = closeness(points)
    return (xlogy(P, P) - xlogy(P, w / w.sum())).sum()


def relative_error(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("perplexity", [1, 1.5, 7, 20.9, 21])
@pytest.mark.parametrize("unit", [1e-200, 1, 1e200])
def test_each_row_gets_the_perplexity_at_any_scale(perplexity, unit):
    found = conditional_probabilities(nearest(VALUES, K).distances * unit, perplexity)
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-5)
    np.testing.assert_allclose(np.exp(entropy(found, axis=1)), perplexity, rtol=1e-3)


def test_ties_share_equally_and_a_far_neighbour_gets_nothing():
    found = conditional_probabilities(np.array([[0.0, 0, 0, 0], [1, 1, 1, 2], [1, 2, 3, 1e12]]), 2)
    np.testing.assert_allclose(found[:2], [[1 / 4] * 4, [1 / 3, 1 / 3, 1 / 3, 0]], atol=1e-6)
    assert np.exp(entropy(found[2])) == pytest.approx(2, rel=1e-3) and found[2, 3] == 0


def test_joint_probabilities_in_any_order_and_any_number_of_tasks(pool, monkeypatch):
    monkeypatch.setattr("eigenlens.reducers.estimators.tsne.affinities.ENTRIES_PER_TASK", 200)
    order = np.random.default_rng(1).permutation(ROWS)
    found = sparse_p(pool, order)
    matrix = csr_array((found.weights, found.columns, found.starts), shape=P.shape).toarray()
    np.testing.assert_allclose(matrix, P[np.ix_(order, order)], rtol=2e-3, atol=1e-10)
    assert found.entropy == pytest.approx(entropy(P.ravel()), rel=1e-5)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("spread", [1e-4, 1, 50])
def test_attraction_and_divergence(pool, dimensions, spread):
    points = cloud(ROWS, dimensions, spread)
    attraction, w = Attraction(sparse_p(pool), points), closeness(points)
    for measure in (False, True):
        attraction.forces[:] = 0
        pool.run(attraction.tasks(measure))
        assert relative_error(attraction.forces, weighted_gaps(P * w, points)) < 1e-4
    assert attraction.divergence(w.sum()) == pytest.approx(dense_divergence(points), abs=1e-4)


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize(("rows", "spread"), [(3, 1), (16, 1e-4), (17, 50), (1500, 10)])
def test_exact_repulsion(pool, dimensions, rows, spread):
    points = cloud(rows, dimensions, spread)
    exact, w = ExactRepulsion(points), closeness(points)
    pool.run(exact.tasks())
    forces, normaliser = exact.result()
    assert relative_error(forces, weighted_gaps(w**2, points)) < 1e-5
    assert normaliser == pytest.approx(w.sum(), rel=1e-5)


@pytest.mark.parametrize(
    ("spread", "tolerance"),
    [(1e-12, 1e-3), (1e-4, 1e-3), (1, 1e-3), (10, 0.02), ([20, 5], 0.02), ([9, 0], 0.02)],
)
def test_mesh_repulsion(pool, spread, tolerance):
    points = cloud(1500, 2, np.array(spread))
    mesh, w = MeshRepulsion(points, kernel_spectrum), closeness(points)
    pool.run(mesh.tasks())
    forces, normaliser = mesh.result()
    assert relative_error(forces, weighted_gaps(w**2, points)) < tolerance
    assert normaliser == pytest.approx(w.sum(), rel=2e-3)


def test_the_mesh_states_its_true_error(pool, monkeypatch):
    monkeypatch.setattr(repulsion, "ALWAYS_EXACT_ROWS", 0)
    monkeypatch.setattr(repulsion, "PAIRS_PER_NODE", 1)
    # Clumps much thinner than a cell are its worst case.
    points = cloud(1500, 2, np.array([30, 0.1]))
    chooser = repulsion.Repulsion(points)
    mesh = chooser.cheapest()
    pool.run(mesh.tasks())
    error = relative_error(mesh.result()[0], weighted_gaps(closeness(points) ** 2, points))
    assert dict(chooser.notes(pool)[0].arguments)["error"] == pytest.approx(error, rel=0.3)


def test_points_too_spread_for_a_mesh_get_exact_forces_or_are_refused():
    assert isinstance(repulsion.Repulsion(cloud(5000, 2, 1000)).cheapest(), ExactRepulsion)
    with pytest.raises(InputError, match="learning rate"):
        repulsion.Repulsion(cloud(100_000, 2, 1000)).cheapest()


@pytest.mark.parametrize("dimensions", [1, 2, 3])
def test_a_step_follows_the_numerical_gradient_in_scikit_learns_units(pool, dimensions):
    start = cloud(ROWS, dimensions, 2).astype(float)
    start -= start.mean(axis=0)
    nudges = 1e-5 * np.eye(start.size).reshape(-1, *start.shape)
    gradient = [(dense_divergence(start + each) - dense_divergence(start - each)) / 2e-5 for each in nudges]
    optimiser = Optimiser(sparse_p(pool), start, pool)
    list(optimiser.descend(Schedule(iterations=1, learning_rate=10.0, exaggeration=1.0), ()))
    # From rest, every gain falls to 0.8.
    assert relative_error((start - optimiser.points).ravel(), 10 * 0.8 * np.array(gradient)) < 1e-3


def test_the_divergence_leaves_out_the_exaggeration(pool):
    optimiser = Optimiser(sparse_p(pool), cloud(ROWS, 2, 2), pool)
    for _, divergence in optimiser.descend(
        Schedule(iterations=20, learning_rate=5.0, exaggeration=12.0), range(21)
    ):
        assert divergence == pytest.approx(dense_divergence(optimiser.points), abs=1e-4)


@pytest.mark.parametrize("columns", [6, 500])
def test_the_start_is_pca_with_its_signs(columns):
    values = VALUES @ np.linalg.qr(np.random.default_rng(2).normal(size=(columns, 6)))[0].T
    pca = PCA(2).fit(values)
    scores = pca.transform(values) * signs(pca.components_.T)
    assert (
        relative_error(starting_points(values + 1e9, 2, "pca", 0), 1e-4 * scores / scores[:, 0].std()) < 0.02
    )
