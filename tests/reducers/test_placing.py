"""New rows in the pictures of t-SNE and UMAP."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

import eigenlens
from eigenlens.reducers.numerics.neighbors import exact_neighbors
from support.manifolds import cloud, islands, raw

both = pytest.mark.parametrize("method", ["tsne", "umap"])


@both
def test_new_rows_keep_as_many_neighbours_as_with_umap_learn(method):
    fitted, new = load_digits().data[::2], load_digits().data[1::2]
    found = raw(fitted, method)
    true, seen = (
        cdist(*pair).argsort(axis=1)[:, :10]
        for pair in ((new, fitted), (found.transform(new), found.coordinates))
    )
    # umap-learn 0.6.1: UMAP(random_state=0).fit(fitted).transform(new)
    assert (true[:, :, None] == seen[:, None]).any(axis=2).mean() > 0.509


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation", "braycurtis"])
def test_new_rows_find_their_neighbours_among_the_fitted_alone(metric):
    values = abs(cloud(90))
    found = exact_neighbors(values, np.arange(20, 90), 5, metric=metric, among=20)
    distances = cdist(values[20:], values[:20], metric.replace("manhattan", "cityblock"))
    np.testing.assert_array_equal(found.indices, distances.argsort(axis=1)[:, :5])


@both
def test_a_fitted_row_lands_on_itself_also_in_a_saved_analysis(method, tmp_path):
    values = np.r_[cloud(10), cloud(60)]
    found = eigenlens.project(values, method, components=3)
    found.save(tmp_path / "saved.eigenlens")
    for each in (found, eigenlens.load(tmp_path / "saved.eigenlens")):
        np.testing.assert_array_equal(each.transform(values[5:40]), found.coordinates[5:40])


def test_new_rows_go_through_the_first_reduction():
    """Only the two leading components count, so a change along the last moves no row."""
    values = cloud(80)
    found = raw(values, "umap", via="pca", via_components=2)
    last = np.linalg.svd(values - values.mean(axis=0))[2][-1]
    np.testing.assert_array_equal(found.transform(values + 3 * last), found.coordinates)


def test_a_row_between_two_clusters_joins_one():
    values = islands(40, 40)
    found = raw(values, "umap")
    placed = found.transform(values.mean(axis=0, keepdims=True))
    gap = cdist(found.coordinates[:40], found.coordinates[40:]).min()
    assert cdist(placed, found.coordinates).min() < gap / 5


def test_a_table_of_distances_takes_no_new_rows():
    distances = cdist(cloud(20), cloud(20))
    with pytest.raises(eigenlens.InputError, match="new rows"):
        eigenlens.project(distances, "umap").transform(distances)
