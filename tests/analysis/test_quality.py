import tracemalloc

import numpy as np
import pytest
from scipy.spatial.distance import cdist, pdist
from scipy.stats import rankdata, spearmanr
from sklearn.datasets import load_digits
from sklearn.manifold import trustworthiness
from sklearn.metrics import pairwise_distances
from sklearn.neighbors import NearestNeighbors

import eigenlens
from eigenlens.analysis.scores import quality
from eigenlens.analysis.scores.neighborhoods import Nearest
from eigenlens.analysis.scores.quality import point_errors, score, scored_rows
from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.errors import InputError
from eigenlens.core.result import ignore_progress
from eigenlens.reducers.numerics.copies import Copies
from support.manifolds import answers, rounded


def cloud(rows, features, seed=0):
    """A table, and a picture of it that is neither perfect nor useless."""
    random = np.random.default_rng(seed)
    values = random.normal(size=(rows, features)) * 0.7 ** np.arange(features)
    return values, values[:, :2] + 0.1 * random.normal(size=(rows, min(2, features)))


def neighbors(values, k=10, rows=slice(None)):
    return NearestNeighbors(n_neighbors=k + 1).fit(values).kneighbors(values[rows])[1][:, 1:]


def kept(first, second):
    return np.mean([len(set(a) & set(b)) / len(a) for a, b in zip(first, second, strict=True)])


def by_definition(values, picture, k=10):
    return {
        "neighbors_kept": kept(neighbors(values, k), neighbors(picture, k)),
        "trustworthiness": trustworthiness(values, picture, n_neighbors=k),
        "continuity": trustworthiness(picture, values, n_neighbors=k),
        "distance_correlation": spearmanr(pdist(values), pdist(picture)).statistic,
    }


@pytest.mark.parametrize(
    ("rows", "features", "k"), [(3, 2, 1), (8, 1, 3), (20, 5, 9), (21, 40, 10), (300, 3, 10), (400, 30, 10)]
)
def test_scores_equal_their_definitions(rows, features, k):
    values, picture = cloud(rows, features)
    found = score(values, picture)
    assert (found.neighbors, found.notes) == (k, ())
    assert found.scores == pytest.approx(by_definition(values, picture, k), abs=1e-6)


def test_tied_distances_get_their_mean_rank():
    pixels = load_digits().data[:600]
    picture = pixels @ np.random.default_rng(0).normal(size=(64, 2))
    found, expected = score(pixels, picture).scores, by_definition(pixels, picture)
    assert found["distance_correlation"] == pytest.approx(expected["distance_correlation"], abs=1e-7)
    assert found == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(("factor", "offset"), [(1e-120, 0), (1e120, 0), (1, 1e7)])
def test_units_and_origin_do_not_matter(factor, offset):
    values, picture = cloud(200, 12)
    moved = score(values * factor + offset, picture / factor).scores
    assert moved == pytest.approx(by_definition(values, picture), abs=1e-5)


def test_a_wild_value_does_not_blur_the_other_rows():
    values, picture = cloud(200, 12)
    values[0, 0] = picture[0, 0] = 99_999_999
    assert score(values, picture).scores == pytest.approx(by_definition(values, picture), abs=2e-3)


def test_a_table_full_of_duplicates_is_a_perfect_picture_of_itself():
    values = np.random.default_rng(0).integers(0, 3, (300, 2)).astype(float)
    assert list(score(values, values).scores.values()) == pytest.approx([1, 1, 1, 1])


def places(distances, k=10):
    """How likely each row is among another's k nearest, were ties broken at random."""
    others = distances + np.diag(np.full(len(distances), np.inf))
    kth = np.sort(others)[:, k - 1 : k]
    nearer, tied = others < kth, others == kth
    return nearer + tied * ((k - nearer.sum(axis=1)) / tied.sum(axis=1))[:, None]


def with_ties_by_definition(values, picture):
    """For whole numbers, whose distances tie exactly."""
    count, (in_data, in_picture) = len(values), (cdist(each, each) for each in (values, picture))
    true, seen = places(in_data), places(in_picture)

    def lost(misplaced, distances):
        ranks = rankdata(distances - np.eye(count), axis=1) - 1
        return (misplaced * np.maximum(ranks - 10, 1)).sum() * 2 / (count * 10 * (2 * count - 31))

    return {
        "neighbors_kept": (seen * (true > 0)).sum() / (10 * count),
        "trustworthiness": 1 - lost(seen * (true == 0), in_data),
        "continuity": 1 - lost((true - seen).clip(0), in_picture),
        "distance_correlation": spearmanr(pdist(values), pdist(picture)).statistic,
    }


@pytest.mark.parametrize(("rows", "items"), [(200, 3), (200, 6), (400, 10), (120, 30)])
@pytest.mark.parametrize("parted", [False, True], ids=["copies together", "copies parted"])
def test_equally_near_rows_count_alike_in_any_order_and_through_rounding(rows, items, parted):
    values, random = answers(rows, items)[0], np.random.default_rng(0)
    picture = values @ random.integers(-3, 4, (items, 2)) + parted * random.integers(0, 2, (rows, 2))
    expected, order = with_ties_by_definition(values, picture), random.permutation(rows)
    values, picture = rounded(values)[order], rounded(picture)[order] + 1e-15 * random.random((rows, 2))
    assert score(values, picture).scores == pytest.approx(expected, abs=1e-6)
    error = 1 - (expected["trustworthiness"] + expected["continuity"]) / 2
    assert point_errors(values, picture).values.mean() == pytest.approx(error, abs=1e-6)


def test_ties_count_alike_in_a_table_that_is_searched_in_single_precision():
    values = answers(14_000, 26)[0]
    rows = scored_rows(values)[::20]
    found = Nearest.of(Space(rounded(values)), copies := Copies.of(values), rows, 10, ignore_progress)
    assert len(copies) > 10_000 and not found.notes
    distances = cdist(values[rows], values)
    distances[np.arange(len(rows)), rows] = np.inf
    near = distances <= np.sort(distances)[:, 9:10]
    for listed, expected in zip(found.places.tolil().rows, near, strict=True):
        assert listed == np.unique(copies.rows[copies.of_row[expected]]).tolist()


@pytest.mark.parametrize("metric", ["cosine", "manhattan"])
@pytest.mark.parametrize(("rows", "features"), [(100, 4), (350, 12)])
def test_scores_are_by_the_distance_that_is_named(metric, rows, features):
    (values, picture), shared = cloud(rows, features), {}
    score(values, picture, shared=shared)
    found, true = (
        score(values, picture, shared=shared, metric=metric),
        pairwise_distances(values, metric=metric),
    )
    nearest = NearestNeighbors(n_neighbors=10, metric=metric).fit(values).kneighbors()[1]
    pairs = true[np.triu_indices(rows, 1)]
    expected = {
        "neighbors_kept": kept(nearest, neighbors(picture)),
        "trustworthiness": trustworthiness(values, picture, n_neighbors=10, metric=metric),
        "distance_correlation": spearmanr(pairs, pdist(picture)).statistic,
    }
    assert {name: found.scores[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    assert found.shepard[:, 0].mean() == pytest.approx(pairs.mean(), rel=0.04)


@pytest.mark.parametrize(
    "options", [{"method": "tsne", "metric": "cosine"}, {"method": "kpca", "kernel": "cosine"}]
)
def test_a_result_is_scored_by_its_own_distance(options):
    values = cloud(100, 4)[0]
    found = eigenlens.project(values, scale="none", cache=False, **options)
    expected = trustworthiness(values, found.coordinates, n_neighbors=10, metric="cosine")
    assert found.quality()["trustworthiness"] == pytest.approx(expected, abs=1e-5)


def test_a_picture_that_collapses_to_a_dot_scores_as_chance():
    values, _ = cloud(400, 5)
    found = score(values, np.zeros((400, 2)))
    assert found.scores["continuity"] == pytest.approx(0.5, abs=0.03)
    assert np.isnan(found.scores["distance_correlation"])
    assert str(found.summary) == "Many nearby points are not alike; long distances mean little."


def test_a_trustworthy_picture_that_keeps_few_neighbours_says_so():
    values = np.random.default_rng(0).uniform(size=(3000, 3)) * [1, 1, 0.25]
    found = score(values, values[:, :2] + np.random.default_rng(1).normal(0, 0.03, (3000, 2)))
    assert found.scores["trustworthiness"] > 0.95 and "seldom true neighbours" in str(found.summary)


def test_two_rows_cannot_be_scored():
    with pytest.raises(InputError, match="at least 3 rows"):
        score(*cloud(2, 2))


def test_shared_work_serves_another_picture_and_changes_nothing():
    (values, picture), shared = cloud(200, 6), {}
    score(values, picture, shared=shared)
    assert score(values, values[:, 2:4], shared=shared).scores == score(values, values[:, 2:4]).scores


def test_a_sample_estimates_the_exact_scores_and_says_so(monkeypatch):
    values, picture = cloud(1500, 10)
    monkeypatch.setattr(quality, "EXACT_ROWS", 1000)
    monkeypatch.setattr(quality, "SAMPLED_ROWS", 600)
    found, expected = score(values, picture), by_definition(values, picture)
    assert found.scores == pytest.approx(expected, abs=0.012)
    assert "600 random rows, with neighbours searched among all 1,500" in str(found.notes[0])
    errors = point_errors(values, picture)
    assert 1 - errors.values.mean() == pytest.approx(
        (expected["trustworthiness"] + expected["continuity"]) / 2, abs=0.005
    )
    assert "estimated" in str(errors.notes[0])


def test_a_large_table_is_searched_in_full_in_bounded_memory():
    values, picture = cloud(140_000, 4)
    rows = scored_rows(values)
    Space(values[:11_000]).neighbors(rows[:1], 1, ignore_progress)  # Compiling is slow under tracemalloc.
    tracemalloc.start()
    found = score(values, picture)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert found.scores["neighbors_kept"] == pytest.approx(
        kept(neighbors(values, rows=rows), neighbors(picture, rows=rows)), abs=1e-4
    )
    assert (
        Space(values).neighbors(rows, 10, ignore_progress).indices == neighbors(values, rows=rows)
    ).mean() > 0.999


def test_each_points_error_follows_from_dense_ranks():
    values, picture = cloud(120, 6)
    picture[7] = -5 * picture[7] - 9
    in_data, in_picture = (cdist(each, each).argsort().argsort() for each in (values, picture))
    penalties = sum(
        (np.maximum(ranks - 10, 0) * (others <= 10)).sum(axis=1)
        for ranks, others in ((in_data, in_picture), (in_picture, in_data))
    )
    errors = point_errors(values, picture)
    np.testing.assert_allclose(errors.values, penalties / (10 * (2 * 120 - 31)), atol=1e-9)
    assert (errors.values.argmax(), errors.notes) == (7, ())


def test_the_shepard_pairs_are_true_distances():
    values, picture = cloud(30, 12)
    expected = np.column_stack([pdist(values), pdist(picture)])
    np.testing.assert_allclose(score(values, picture).shepard, expected, rtol=1e-6)
    values, _ = cloud(500, 3)
    pairs = score(values, 3 * values).shepard
    assert pairs.min() > 0
    np.testing.assert_allclose(pairs[:, 1], 3 * pairs[:, 0], rtol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("rows", [60, 400])
def test_a_fill_value_leaves_the_other_rows_scored(rows):
    values = np.random.default_rng(0).normal(size=(rows, 4))
    values[0, 0] = 1e6
    expected = score(values, values[:, :2]).scores
    values[0, 0] = 1e36
    assert score(values, values[:, :2]).scores == pytest.approx(expected, abs=0.02)
