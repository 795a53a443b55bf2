import numpy as np
import pytest
from numba import config
from scipy.optimize import brentq
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_digits

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.data.sources import as_source
from eigenlens.reducers.estimators.umap import layout
from eigenlens.reducers.estimators.umap.fuzzy_graph import fuzzy_graph
from eigenlens.reducers.numerics.neighbors import nearest
from eigenlens.reducers.numerics.ties import with_ties
from support.manifolds import answers, as_near_as_kth, cloud, islands, note_with, raw, rounded


def share_kept(points, picture, k):
    before, after = (cdist(each, each).argsort(axis=1).argsort(axis=1) for each in (points, picture))
    return ((before > 0) & (before <= k) & (after <= k)).sum() / (k * len(points))


def graph_of(points, neighbors):
    return fuzzy_graph(with_ties(lambda k: nearest(points, k), neighbors - 1, points, "euclidean"), neighbors)


def run(points, listen, **options):
    return compute(build_recipe(as_source(points), {"method": "umap", "scale": "none", **options}), listen)


def test_digits_are_drawn_as_well_as_by_umap_learn():
    # umap-learn 0.6.1, UMAP(random_state=0).fit_transform(points), scored in the same way.
    their_share, their_correlation = 0.666, 0.440
    points = load_digits().data[:600] + cloud(600, 64) / 100
    found = raw(points, "umap")
    kept = share_kept(points, found.coordinates, 14)
    assert found.statistics["neighbors_kept"] == pytest.approx(kept)
    assert kept > their_share - 0.01 > share_kept(points, raw(points, "pca").coordinates, 14)
    assert np.corrcoef(pdist(points), pdist(found.coordinates))[0, 1] > their_correlation - 0.02


@pytest.mark.parametrize("points", [cloud(60), np.unique(answers(300, 7)[0], axis=0)], ids=["plain", "tied"])
@pytest.mark.parametrize("neighbors", [2, 4, 15])
def test_the_graph_is_the_papers(points, neighbors):
    distances, one_way = cdist(points, points), np.zeros((len(points), len(points)))
    for row, near in enumerate(as_near_as_kth(distances, neighbors - 1)):
        excess, least = distances[row, near] - distances[row, near].min(), distances[row, near].mean() / 1000

        def surplus(sigma, excess=excess):
            return np.exp(-excess / sigma).sum() - np.log2(neighbors)

        one_way[row, near] = np.exp(-excess / (brentq(surplus, least, 1e3) if surplus(least) < 0 else least))
    expected = one_way + one_way.T - one_way * one_way.T
    np.testing.assert_allclose(graph_of(points, neighbors).toarray(), expected, atol=1e-4)


def test_the_curve_is_umap_learns():
    np.testing.assert_allclose(layout.curve(0.1), (1.577, 0.895), atol=1e-3)


@pytest.mark.parametrize("dimensions", [1, 2, 7])
def test_the_forces_are_the_papers(dimensions):
    """With every point drawn once as a negative sample, in more than one block."""
    count, (a, b) = 600, layout.curve(0.1)
    graph, laid = (
        graph_of(cloud(count), 15),
        layout.Layout(graph_of(cloud(count), 15), cloud(count, dimensions, 1)),
    )
    points, found = laid._points, np.zeros((3, dimensions, count), np.float32)
    draws = np.tile(np.arange(count), (2, 1))
    layout._step(laid._edges, (points, np.tile(points, 2), *found), draws, *np.float32([a, b, 1]), 0, 2)
    points, weights = points.T[laid._places].astype(float), graph.toarray()[..., None]
    gaps = points[:, None] - points
    squares = (gaps**2).sum(axis=2, keepdims=True) + 1e-30
    pulls = (-2 * a * b * squares ** (b - 1) / (1 + a * squares**b) * gaps).clip(-4, 4)
    pushes = (2 * b / ((0.001 + squares) * (1 + a * squares**b)) * gaps).clip(-4, 4)
    expected = (weights * pulls).sum(axis=1) + 2.5 * weights.sum(axis=1) * pushes.sum(axis=1) / 32
    forces = found[1].T[laid._places] / (1 - layout.MOMENTUM)
    assert np.linalg.norm(forces - expected) < 0.01 * np.linalg.norm(expected)


def test_the_picture_follows_the_seed_and_not_the_threads(monkeypatch):
    monkeypatch.setattr(layout, "POINTS_PER_TASK", 300)
    pictures = []
    for threads, seed in ((1, 0), (3, 0), (3, 1)):
        monkeypatch.setattr(config, "NUMBA_NUM_THREADS", threads)
        pictures.append(raw(cloud(1600), "umap", seed=seed, iterations=30).coordinates)
    assert pictures[0].equals(pictures[1]) and not pictures[0].equals(pictures[2])


def test_more_components_keep_more_neighbours():
    kept = [raw(cloud(300, 8), "umap", components=each).statistics["neighbors_kept"] for each in (1, 2, 20)]
    assert kept[0] + 0.05 < kept[1] < kept[2] - 0.05


def test_equally_near_rows_are_equally_good_in_its_own_score():
    points = np.unique(answers(300, 7)[0], axis=0)
    found = raw(rounded(points), "umap")
    true, seen = (as_near_as_kth(cdist(each, each), 14) for each in (points, found.coordinates))
    assert found.statistics["neighbors_kept"] == pytest.approx((true & seen).sum() / (14 * len(points)))


def test_pieces_stay_apart():
    found = raw(islands(30, 30, 30), "umap", neighbors=8)
    assert note_with(found, "3 pieces")
    closest = cdist(found.coordinates, found.coordinates).argsort(axis=1)[:, 1]
    assert (closest // 30 == np.arange(90) // 30).all()


def test_the_frames_run_from_the_start_to_the_picture_with_copies_together():
    heard = []
    result = run(np.r_[cloud(100), cloud(20)], heard.append, components=3)
    frames = [each for each in heard if each.frame is not None]
    assert (frames[0].done, frames[-1].done) == (0, 400) and len(frames) > 50
    np.testing.assert_array_equal(frames[-1].frame, result.reduction.coordinates)
    np.testing.assert_array_equal(frames[9].frame[100:], frames[9].frame[:20])


def test_it_can_be_cancelled_in_the_layout():
    def listen(progress):
        if progress.total == 10_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run(cloud(300), listen, iterations=10_000)
