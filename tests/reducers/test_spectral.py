import re

import numpy as np
import pytest
from scipy.linalg import eigh
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.stats import spearmanr
from sklearn.datasets import make_swiss_roll

import eigenlens
from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.sources import as_source
from eigenlens.reducers.methods import joining
from support.manifolds import adjacency, assert_equal_up_to_sign, cloud, islands, note_with, raw


def textbook(points, neighbors, graph="either", t=np.inf, **_):
    weights = adjacency(points, neighbors, graph == "mutual") * np.exp(
        -cdist(points, points, "sqeuclidean") / t
    )
    degrees = np.diag(weights.sum(axis=1))
    return eigh(degrees - weights, degrees, subset_by_index=(1, 4))


def edges_of(points, **options):
    recipe = build_recipe(as_source(points), {"method": "spectral", "scale": "none", **options})
    return compute(recipe).reduction.edges


@pytest.mark.parametrize(
    "points, options",
    [
        (cloud(90), {"neighbors": 6}),
        (cloud(90), {"neighbors": 50, "graph": "mutual", "weights": "heat", "t": 4}),
        (make_swiss_roll(1100, random_state=2)[0], {"neighbors": 8, "weights": "heat", "t": 5}),
        (cloud(1100, 8), {"neighbors": 10}),
    ],
    ids=["dense", "mutual", "factored", "lanczos"],
)
def test_solves_the_textbook_problem(points, options):
    values, vectors = textbook(points, **options)
    found = raw(points, "spectral", components=4, **options)
    np.testing.assert_allclose(found.spectrum[:4], values, 1e-7)
    assert_equal_up_to_sign(found.coordinates, vectors)


def test_a_ring_keeps_both_of_its_equal_eigenvalues():
    angles = np.arange(500) * 2 * np.pi / 500
    found = raw(np.c_[np.cos(angles), np.sin(angles)], "spectral", neighbors=2)
    np.testing.assert_allclose(found.spectrum[:4], 1 - np.cos(angles[[1, 1, 2, 2]]))


@pytest.mark.parametrize("graph", ["either", "mutual"])
def test_the_edges_are_those_of_the_graph(graph):
    points = cloud(70)
    expected = np.argwhere(np.triu(adjacency(points, 5, graph == "mutual")))
    assert sorted(edges_of(points, neighbors=5, graph=graph).tolist()) == expected.tolist()


def test_too_many_edges_are_not_sent():
    assert edges_of(cloud(400), neighbors=300) is None


def test_the_defaults_unroll_the_swiss_roll():
    position = BUILTINS["swiss_roll"].load().frame["position"]
    assert (
        abs(spearmanr(eigenlens.project("swiss_roll", "spectral").coordinates.iloc[:, 0], position)[0]) > 0.99
    )


@pytest.mark.parametrize("method", ["spectral", "isomap", "lle"])
@pytest.mark.parametrize("dataset", ["iris", "digits", "wine"])
def test_no_class_collapses_by_default(dataset, method):
    found = eigenlens.project(dataset, method)
    picture, classes = found.coordinates, BUILTINS[dataset].load().frame[found.label]
    assert picture.groupby(classes).std().max(axis=1).min() > 0.02 * picture.std().max()


@pytest.mark.parametrize("method", ["spectral", "isomap", "lle"])
@pytest.mark.parametrize("components", [1, 2])
def test_pieces_keep_their_own_shapes_and_do_not_overlap(method, components):
    sizes = (40, 25, 60, 25, 30)
    points, cuts = islands(*sizes), np.cumsum(sizes)[:-1]
    parts = np.split(raw(points, method, neighbors=7, components=components).coordinates.to_numpy(), cuts)
    for number, (part, rows) in enumerate(zip(parts, np.split(points, cuts), strict=True)):
        alone = raw(rows, method, neighbors=7, components=components).coordinates.to_numpy()
        part_shape, shape = ((each - each.mean(axis=0)) / each[:, 0].std() for each in (part, alone))
        assert_equal_up_to_sign(part_shape, shape, 1e-5)
        for other in parts[:number]:
            assert ((part.min(axis=0) > other.max(axis=0)) | (part.max(axis=0) < other.min(axis=0))).any()


@pytest.mark.parametrize("graph", ["either", "mutual"])
@pytest.mark.parametrize("whole_search", [True, False])
def test_the_note_names_neighbours_that_join_the_pieces(graph, whole_search, monkeypatch):
    if not whole_search:
        monkeypatch.setattr(joining, "MOST_LINKS_SEARCHED", 1)
    points = islands(40, 25, 60, 30)
    note = note_with(raw(points, "spectral", neighbors=12, graph=graph), "falls into")
    named = int(re.search(r"(\d+) neighbours would join", note)[1])
    fewer, enough = (
        connected_components(adjacency(points, k, graph == "mutual"))[0] for k in (named - 1, named)
    )
    assert enough == 1 and (fewer > 1 or not whole_search)


def test_an_isolated_point_stands_apart():
    found = raw(np.vstack([cloud(50, 2), [[40, 40]]]), "spectral", neighbors=20, graph="mutual")
    assert note_with(found, "single point")
    assert found.coordinates.iloc[-1, 0] > found.coordinates.iloc[:-1, 0].max()
    assert found.spectrum.min() > 1e-3


def test_edges_that_weigh_nothing_are_explained():
    points = np.vstack([cloud(50, 2), [[40, 40]]])
    note = note_with(raw(points, "spectral", weights="heat", t=1), "weigh nothing")
    mended = raw(points, "spectral", weights="heat", t=float(re.search(r"t = (\S+)\.$", note)[1]))
    assert mended.statistics["pieces"] == 1
    with pytest.raises(eigenlens.InputError, match="saturates"):
        raw(points, "spectral", weights="heat", t=1e-12)


@pytest.mark.parametrize("method", ["spectral", "isomap", "lle"])
def test_copies_of_a_row_share_its_place(method):
    points = cloud(40)
    found = raw(np.repeat(points, 12, axis=0), method, neighbors=8)
    assert note_with(found, "440 rows repeat")
    expected = np.repeat(raw(points, method, neighbors=8).coordinates.to_numpy(), 12, axis=0)
    np.testing.assert_allclose(found.coordinates, expected, atol=1e-7)


def test_a_barely_joined_graph_is_explained():
    assert note_with(eigenlens.project("iris", "spectral", neighbors=25), "one spot")
