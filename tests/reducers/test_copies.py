"""Repeated rows and tied distances, against dense formulas."""

from functools import partial

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.optimize import brentq
from scipy.sparse.csgraph import dijkstra
from scipy.spatial.distance import cdist
from scipy.special import softmax, xlogy
from scipy.stats import entropy
from sklearn.manifold import ClassicalMDS

from eigenlens.reducers.estimators.tsne import repulsion
from eigenlens.reducers.numerics import ties
from eigenlens.reducers.numerics.copies import Copies
from eigenlens.reducers.numerics.neighbors import nearest
from eigenlens.reducers.numerics.threads import ThreadPool
from support.manifolds import answers, as_near_as_kth, assert_equal_up_to_sign, cloud, rounded
from support.reductions import figures, notes, reduce

pytestmark = pytest.mark.filterwarnings("error")
VALUES = answers(400, 7)[0]
POINTS, OF_ROW, COUNTS = np.unique(VALUES, axis=0, return_inverse=True, return_counts=True)
MASSES, DISTANCES = COUNTS / COUNTS.mean(), 0.1 * cdist(POINTS, POINTS)
NEAR = as_near_as_kth(DISTANCES, 8)


@pytest.mark.parametrize("seed", range(12))
def test_copies_are_the_rows_that_are_equal(seed):
    random = np.random.default_rng(seed)
    values = random.choice([0.0, -0.0, 1.0, 2.0], (60, seed + 1), p=[0.4, 0.4, 0.1, 0.1])
    found = Copies.of(np.asfortranarray(values) if seed % 2 else values)
    first_equal = (values[:, None] == values).all(axis=2).argmax(axis=1)
    np.testing.assert_array_equal(found.rows[found.of_row], first_equal)
    np.testing.assert_array_equal(found.counts, np.unique(first_equal, return_counts=True)[1])


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("rows", [200, 3600])
def test_all_rows_as_near_as_the_kth_are_neighbours(rows, metric):
    points = np.unique(np.random.default_rng(0).integers(0, 5, (rows, 6)), axis=0)
    values = rounded(points)
    found = ties.with_ties(partial(nearest, values, metric=metric), 7, values, metric)
    expected = as_near_as_kth(cdist(points, points, metric.replace("manhattan", "cityblock")), 7)
    assert (found.matrix().toarray() == expected).all() and not found.notes


def test_ties_past_the_limit_are_named(monkeypatch):
    monkeypatch.setattr(ties, "MOST_LINKS", 40 * 20)
    assert "the first 20 were used" in notes(reduce("spectral", np.eye(40), neighbors=3))


@pytest.mark.parametrize("weights", ["binary", "heat"])
def test_spectral_embedding_weighs_edges_by_their_copies(weights):
    heat = {"t": 0.02} if weights == "heat" else {}
    graph = (NEAR | NEAR.T) * np.exp(-(DISTANCES**2) / heat.get("t", np.inf))
    graph *= 2 * np.outer(MASSES, MASSES) / np.add.outer(MASSES, MASSES)
    degrees = np.diag(graph.sum(axis=1))
    values, vectors = eigh(degrees - graph, degrees, subset_by_index=(1, 2))
    found = reduce("spectral", rounded(VALUES), neighbors=8, weights=weights, **heat)
    np.testing.assert_allclose(found.spectrum.values[:2], values)
    assert_equal_up_to_sign(found.coordinates[:, :2], vectors[OF_ROW])


@pytest.mark.parametrize("options", [{}, {"neighbors": 100}], ids=str)
def test_the_first_eigenmap_of_answers_follows_the_groups(options):
    values, groups = answers(1000)
    assert abs(np.corrcoef(reduce("spectral", values, **options).coordinates[:, 0], groups)[0, 1]) > 0.8


def test_a_complete_graph_is_called_meaningless():
    assert "means nothing" in notes(reduce("spectral", cloud(20), neighbors=19))


def test_isomap_scales_the_paths_between_all_rows():
    paths = dijkstra(DISTANCES * NEAR, directed=False)[np.ix_(OF_ROW, OF_ROW)]
    expected = ClassicalMDS(2, metric="precomputed").fit_transform(paths)
    assert_equal_up_to_sign(reduce("isomap", rounded(VALUES), neighbors=8).coordinates[:, :2], expected)


def test_lle_counts_each_copys_misfit():
    misfit = np.eye(len(POINTS))
    for row, near in enumerate(NEAR):
        gram = (POINTS[near] - POINTS[row]) @ (POINTS[near] - POINTS[row]).T
        blend = np.linalg.solve(gram + 0.01 * np.trace(gram) * np.eye(len(gram)), np.ones(len(gram)))
        misfit[row, near] = -blend / blend.sum()
    vectors = eigh(misfit.T * MASSES @ misfit, np.diag(MASSES), subset_by_index=(1, 2))[1]
    found = reduce("lle", rounded(VALUES), neighbors=8, regularization=0.01)
    assert_equal_up_to_sign(found.coordinates[:, :2], vectors[OF_ROW], 1e-5)


def test_nonmetric_mds_keeps_ties_through_rounding():
    plain, other = (reduce("mds", each, variant="nonmetric") for each in (VALUES[:80], rounded(VALUES[:80])))
    assert figures(other)["stress"] == pytest.approx(figures(plain)["stress"], rel=1e-6)


@pytest.mark.parametrize(("perplexity", "components"), [(3, 2), (12, 2), (12, 3)])
def test_tsne_minimises_the_divergence_of_weighted_points(perplexity, components):
    conditional = np.zeros(DISTANCES.shape)
    for row, near in enumerate(as_near_as_kth(DISTANCES, 3 * perplexity)):

        def excess(beta, squares=100 * DISTANCES[row, near] ** 2):
            return np.exp(entropy(softmax(-beta * squares))) - perplexity

        beta = brentq(excess, 0, 100) if excess(100) < 0 else 100
        conditional[row, near] = softmax(-beta * 100 * DISTANCES[row, near] ** 2)
    p = COUNTS[:, None] * conditional
    p = (p + p.T) / (2 * len(VALUES))

    def divergence(points):
        q = np.outer(COUNTS, COUNTS) * (1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(len(points)))
        return (xlogy(p, p) - xlogy(p, q / q.sum())).sum()

    found = reduce("tsne", rounded(VALUES), perplexity=perplexity, components=components)
    points = np.empty((len(POINTS), components))
    points[OF_ROW] = found.coordinates
    assert figures(found)["kl_divergence"] == pytest.approx(divergence(points), abs=1e-3)
    assert divergence(points) < min(divergence(0.7 * points), divergence(1.5 * points)) + 0.01


def test_a_perplexity_past_the_different_rows_gives_way():
    assert "so the perplexity is 5." in notes(reduce("tsne", answers(300, 4)[0], perplexity=30))


@pytest.mark.parametrize("heaviest", [2, 2000])
@pytest.mark.parametrize("meshed", [False, True])
def test_repulsion_counts_each_pair_by_its_masses(heaviest, meshed, monkeypatch):
    monkeypatch.setattr(repulsion, "ALWAYS_EXACT_ROWS", 0 if meshed else 3000)
    monkeypatch.setattr(repulsion, "PAIRS_PER_NODE", 1)
    points = 10 * cloud(1000, 2).astype(np.float32)
    masses = np.random.default_rng(0).uniform(0.5, 2, 1000).astype(np.float32)
    masses[[7, 500]] = heaviest
    masses = masses[repulsion.heavy_first(np.arange(1000), masses)]
    chosen = repulsion.Repulsion(points, masses).cheapest()
    assert isinstance(chosen, repulsion.ExactRepulsion) != meshed
    with ThreadPool() as pool:
        pool.run(chosen.tasks())
    (forces, normaliser), w = chosen.result(), 1 / (1 + cdist(points, points, "sqeuclidean")) - np.eye(1000)
    expected = (w**2 @ masses)[:, None] * points - (w**2 * masses) @ points
    assert np.linalg.norm(forces - expected) < (0.04 if meshed else 1e-4) * np.linalg.norm(expected)
    assert normaliser == pytest.approx(masses @ w @ masses, rel=2e-3)


def test_landmarks_are_not_spent_on_copies():
    points = cloud(300, 8)
    values = np.r_[points, np.zeros((4700, 8))]
    found = reduce("kpca", values, kernel="rbf", gamma=0.5)
    assert "landmarks" in notes(found)
    counts = np.r_[np.ones(300), 4700]
    kernel = np.exp(-0.5 * cdist(values[:301], values[:301], "sqeuclidean"))
    centring = np.eye(301) - counts / 5000
    roots = np.sqrt(counts)[:, None]
    eigenvalues, vectors = eigh(roots * (centring @ kernel @ centring.T) * roots.T)
    expected = (vectors * np.sqrt(eigenvalues.clip(0)) / roots)[:, :-3:-1]
    assert_equal_up_to_sign(found.coordinates[:301, :2], expected, 1e-4)
