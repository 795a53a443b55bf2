"""What the steps say of every table, on wide, narrow and unlabelled ones and across their controls."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from sklearn.decomposition import PCA
from sklearn.neighbors import kneighbors_graph

import eigenlens
from eigenlens.core.errors import InputError
from support.lessons import Shown, claim, settings_of

RANDOM = np.random.default_rng(0)


def survey(rows, traits, items, labelled=True):
    """Each trait drives a block of items. Later items follow theirs more closely, and vary more."""
    hidden = RANDOM.normal(size=(rows, traits)).repeat(items, axis=1)
    values = hidden * np.linspace(0.8, 2, traits * items) + RANDOM.normal(size=hidden.shape)
    frame = pd.DataFrame(values * np.linspace(1, 30, traits * items) + 100).add_prefix("item ")
    return frame.assign(kind=np.where(hidden[:, -1] > 0, "high", "low")) if labelled else frame


TABLES = {
    "narrow": survey(50, 1, 2),
    "unlabelled": survey(60, 2, 3, labelled=False),
    "wide": survey(90, 5, 5),
    "wider than long": survey(24, 4, 30),
}
on_each = pytest.mark.parametrize("name", TABLES)
with_factors = pytest.mark.parametrize("name", ["unlabelled", "wide", "wider than long"])


def raw(name):
    return TABLES[name].select_dtypes("number")


def standard(name):
    return ((raw(name) - raw(name).mean()) / raw(name).std()).to_numpy()


def across(name, lesson, number, *phrases, most=4):
    """The step at its defaults and over the ranges of its controls."""
    claim(lesson, number, *phrases)
    settings = settings_of(lesson, number, TABLES[name], most)
    return [Shown(lesson, number, TABLES[name], **each) for each in settings]


def named(shown, panel):
    return shown.exhibit.panels[panel - 1].y["ticktext"]


@on_each
def test_a_pair_of_features(name):
    best = PCA(2).fit(raw(name)).explained_variance_ratio_.sum()
    for shown in across(name, "pca-steps", 1, "none keeps more variance in view than PCA"):
        assert shown["share"] <= best + 1e-9
    for shown in across(name, "pca-steps", 2, "always add up to the same total"):
        assert shown["kept"] + shown["error"] == approx(2)
    for shown in across(name, "pca-steps", 3, "keeps its shape and its variance"):
        assert shown["variance"] == approx(shown.points(1).var(axis=0, ddof=1).sum(), rel=1e-4)
    for shown in across(name, "pca-steps", 4, "Choose a pair to find its cell"):
        column, row = shown.box(1)
        assert shown.cells(1)[row, column] == approx(np.cov(shown.points(2).T)[0, 1], abs=1e-3)
    for shown in across(name, "pca-steps", 5, "Two directions do so, at right angles"):
        lined_up = np.flatnonzero(shown.lines(2)[0][:180] < 1e-3)
        assert len(lined_up) == 2 and np.ptp(lined_up) == 90


@on_each
def test_components(name):
    pca = PCA().fit(standard(name))
    for shown in across(name, "pca-steps", 6, "less than the one before"):
        at = shown.controls["component"] - 1
        assert shown["variance"] == approx(pca.explained_variance_[at])
        assert np.abs(shown.traces(2)[0]["x"]).max() == approx(np.abs(pca.components_[at]).max())
    for shown in across(name, "pca-steps", 7, "share of the variance"):
        assert shown["kept"] == approx(pca.explained_variance_ratio_[: shown.controls["keep"]].sum())
    for shown in across(name, "pca-steps", 8, "the flat picture with the most variance", most=9):
        assert shown["kept"] <= pca.explained_variance_ratio_[:2].sum() + 1e-9 and shown.holds_all(1)


@on_each
def test_units(name):
    show = claim("pca-steps", 9, "its part in the first component grows", "whatever their units")
    each = [show(TABLES[name], factor=factor) for factor in (0.01, 1, 100)]
    assert each[0]["raw"] < each[1]["raw"] < each[2]["raw"]
    assert [shown["standard"] for shown in each] == approx([each[0]["standard"]] * 3)
    parts = PCA(1, svd_solver="full").fit(raw(name)).components_[0] ** 2
    assert max(each[1].traces(3)[0]["x"]) == approx(parts.max())

    shown = claim("svd", 4, "swings onto the first principal component")(TABLES[name], centring=100)
    assert shown["angle"] == approx(0, abs=1e-5) and shown["singular"] == approx(shown["eigenvalue"])
    assert shown.exhibit.table is None  # its link opens the student's table, and no copy of it


@pytest.mark.parametrize("table", [*TABLES.values(), "digits"], ids=[*TABLES, "digits"])
def test_gamma_runs_from_all_alike_to_none(table):
    show = claim("kernels", 3, "everything is alike", "like only itself", "Structure shows in between")
    usual, small, large = (show(table, **each)["likeness"] for each in settings_of("kernels", 3, table, 3))
    assert small > 0.99 and 0.02 < usual < 0.6 and large < 0.01


@on_each
def test_kernels(name):
    shown = claim("kernels", 4, "gives back ordinary PCA")(TABLES[name], scale="standard")
    flat = PCA(2, svd_solver="full").fit_transform(standard(name))
    assert np.abs(shown.points(1)) == approx(np.abs(flat), abs=1e-3)
    # The grid has no control for gamma.
    notes = Shown("kernels", 6, TABLES[name]).notes
    assert "saturates" in notes and "Try" not in notes


@with_factors
def test_an_item_is_compared_with_all_others(name):
    correlations = raw(name).corr() - np.eye(raw(name).shape[1])
    for shown in across(name, "factors", 1, "see which others move with it"):
        item, closest = (shown.exhibit.link[axis] for axis in "xy")
        assert closest == correlations[item].abs().idxmax() and closest in named(shown, 2)
        assert shown["strongest"] == approx(correlations.loc[item, closest])


@with_factors
def test_what_is_left_over_counts_every_item(name):
    def largest(loadings):
        rest = raw(name).corr().to_numpy() - loadings @ loadings.T
        return np.abs(rest - np.diag(rest.diagonal())).max()

    pca = PCA(svd_solver="full").fit(standard(name))
    for shown in across(name, "factors", 5, "claim more of the variance", most=3):
        count = shown.controls["factors"]
        left = largest(eigenlens.project(TABLES[name], "fa", components=count).loadings.to_numpy())
        assert shown["fa_left"] == approx(left) and shown["pca"] > shown["fa"]
        assert shown["pca_left"] == approx(
            largest((pca.components_.T * pca.explained_variance_**0.5)[:, :count])
        )
        shown = Shown("factors", 2, TABLES[name], factors=count)
        assert shown["left"] == approx(left) and np.abs(shown.cells(2)).max() == approx(left, abs=1e-4)


@with_factors
def test_rotating_keeps_the_fit(name):
    for number, control, values in (
        (3, "angle", (0, 40, 90)),
        (4, "rotation", ("none", "varimax", "oblimin")),
    ):
        explained = [
            Shown("factors", number, TABLES[name], **{control: each})["explained"] for each in values
        ]
        assert explained == approx([explained[0]] * 3)


@pytest.mark.parametrize("name", ["narrow", "wide", "wider than long"])
def test_lda_ignores_units(name):
    first, second = across(name, "lda", 3, "can at most flip")
    assert np.abs(first.points(2)) == approx(np.abs(second.points(2)), abs=1e-3)


@pytest.mark.parametrize(
    ("lesson", "number", "name", "lack"),
    [
        ("lda", 3, "unlabelled", "a label"),
        ("factors", 3, "narrow", "5 features"),
        ("factors", 2, "narrow", "3 features"),
    ],
)
def test_a_step_says_what_the_table_lacks(lesson, number, name, lack):
    with pytest.raises(InputError, match=f"This step needs {lack}.* another table"):
        Shown(lesson, number, TABLES[name])


@on_each
def test_the_graph_joins_nearest_neighbours(name):
    for shown in across(name, "eigenmaps", 5, "falls into pieces", most=3):
        graph = kneighbors_graph(standard(name), shown.controls["neighbors"])
        assert shown["edges"] == (graph + graph.T).nnz / 2
        assert shown["pieces"] == connected_components(graph, directed=False)[0]
        assert ("pieces" in shown.notes) == (shown["pieces"] > 1)
    show = claim("eigenmaps", 4, "the smaller their eigenvalues, the closer neighbours stay")
    early, late = (show(TABLES[name], up=up) for up in (2, 6))
    near = kneighbors_graph(standard(name), 5).nonzero()
    gaps = [
        np.mean(np.square(np.subtract(*(each.points(1)[rows] for rows in near)))) for each in (early, late)
    ]
    assert early["up"] < late["up"] and gaps[0] < gaps[1]


@on_each
def test_pca_can_only_shorten_distances(name):
    for shown in across(name, "pca-vs-tsne", 3, "PCA can only shorten distances", most=3):
        true, drawn = shown.points(1).T
        assert true == approx(cdist(standard(name), standard(name))[shown.controls["row"] - 1], abs=1e-4)
        assert (drawn <= true + 1e-4).all()
