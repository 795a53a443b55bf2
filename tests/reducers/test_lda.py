import numpy as np
import pandas as pd
import pytest
from scipy.linalg import eigh
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.pipeline import make_pipeline

import eigenlens
from eigenlens.core.errors import InputError
from support.r_results import from_r, results, tables
from support.reductions import assert_same_up_to_sign, figures, notes, posed, reduce

pytestmark = pytest.mark.filterwarnings("error")
WINE, CULTIVARS = tables()["wine"]


def noise(rows, columns, groups=3):
    return np.random.default_rng(columns).normal(size=(rows, columns)), np.arange(rows) % groups


@pytest.mark.parametrize("name", results()["lda"])
def test_it_equals_mass(name):
    r, found = from_r("lda", name), reduce("lda", *tables()[name])
    assert found.loadings.shape == r["scalings"].shape
    assert_same_up_to_sign(found.loadings, r["scalings"], 1e-5)
    assert_same_up_to_sign(found.coordinates[:3], r["scores"], 1e-6)
    np.testing.assert_allclose(
        found.spectrum.shares, r["singular_values"] ** 2 / np.sum(r["singular_values"] ** 2)
    )
    for key in ("singular_values", "training_accuracy", "cv_accuracy", "wilks_lambda"):
        np.testing.assert_allclose(figures(found)[key], r[key], rtol=1e-6, err_msg=key)
    assert not found.notes


@pytest.mark.parametrize("shape", [(40, 6), (15, 40)])
@pytest.mark.parametrize("shrinkage", [0.2, 1])
def test_shrinkage_solves_the_dense_problem(shape, shrinkage):
    values, groups = noise(*shape)
    values *= np.arange(1, shape[1] + 1)
    centres = np.array([values[groups == group].mean(axis=0) for group in range(3)])[groups]
    within, between = (each.T @ each for each in (values - centres, centres - values.mean(axis=0)))
    eigenvalues, vectors = eigh(between, (1 - shrinkage) * within + shrinkage * np.diag(within.diagonal()))
    found = reduce("lda", values, groups, shrinkage=shrinkage)
    np.testing.assert_allclose(found.spectrum.values, eigenvalues[:-3:-1])
    assert_same_up_to_sign(found.loadings, vectors[:, :-3:-1] * np.sqrt(shape[0] - 3), 1e-9)


@pytest.mark.parametrize("columns", [30, 36, 37, 38, 300, 20_000])
def test_noise_that_looks_separated_is_exposed(columns):
    found = reduce("lda", *noise(40, columns))
    assert figures(found)["training_accuracy"] > 0.9 and figures(found)["cv_accuracy"] < 0.55
    assert "does not hold up" in notes(found)


def test_a_wide_table_gets_shrinkage_by_default_and_real_groups_hold_up():
    values, groups = noise(45, 500)
    values[:, :60] += 2.0 * (groups[:, None] == np.arange(60) % 3)
    shrinkage, found = posed("lda", values, groups)[1].settings["shrinkage"], reduce("lda", values, groups)
    assert 0 < shrinkage == figures(found)["shrinkage"] and f"shrinkage of {shrinkage:g}" in notes(found)
    assert figures(found)["cv_accuracy"] > 0.95 and "hold up" not in notes(found)


def test_a_feature_that_is_constant_within_groups_is_used_by_default():
    values, groups = noise(60, 4)
    values[:, 0] = groups / 10
    assert figures(reduce("lda", values, groups))["cv_accuracy"] == 1
    assert "Try a shrinkage of" in notes(reduce("lda", values, groups, shrinkage=0))


def test_copies_and_constants_leave_the_picture_as_it_was():
    plain, padded = (
        reduce("lda", WINE, CULTIVARS),
        reduce("lda", np.c_[WINE, WINE[:, 0], np.ones(178)], CULTIVARS),
    )
    assert_same_up_to_sign(padded.coordinates, plain.coordinates, 1e-9)
    assert figures(padded)["cv_accuracy"] == figures(plain)["cv_accuracy"]


def test_rows_without_a_label_are_placed_but_not_fitted():
    known = np.arange(178) % 10 > 0
    found = reduce("lda", WINE, np.where(known, 2 * CULTIVARS, -1))  # with unused names between the groups
    without = reduce("lda", WINE[known], CULTIVARS[known])
    np.testing.assert_allclose(found.coordinates, without.transform(WINE))
    assert "18 rows have no “kind”" in notes(found)


def test_a_group_of_one_row_counts_as_missed():
    values, groups = noise(21, 2, groups=2)
    groups[-1] = 2
    found = figures(reduce("lda", values + 50 * groups[:, None], groups))
    assert (found["training_accuracy"], found["cv_accuracy"]) == (1, pytest.approx(20 / 21))


def test_a_continuous_label_is_cut_into_equal_bands():
    values = noise(101, 4)[0]
    label = np.append(np.exp(values[:100, 0] + values[:100, 1]), np.nan)
    found = reduce("lda", values, label_values=label)
    expected = reduce("lda", values, np.append(label[:100].argsort().argsort() // 20, -1))
    np.testing.assert_allclose(found.coordinates, expected.coordinates)
    assert "into 5 bands" in notes(found)


@pytest.mark.parametrize(
    ("groups", "advice"),
    [
        (None, "Choose the column"),
        ([0] * 6, "another label"),
        (list(range(6)), "another label"),
        ([-1] * 6, "another label"),
        ([0, 0, 0, 1, 1, 1], "no direction"),
    ],
)
def test_a_label_that_gives_nothing_to_separate_is_refused(groups, advice):
    with pytest.raises(InputError, match=advice) as refusal:
        reduce("lda", np.tile(WINE[:3, :2], (2, 1)), groups)
    assert refusal.value.setting == "label"


def test_after_pca_it_equals_a_pipeline_and_keeps_the_features_loadings():
    values, groups = noise(60, 200)
    values[:, :20] += groups[:, None] * np.linspace(-1, 2, 20) + (groups[:, None] == 1)
    table = pd.DataFrame(values).add_prefix("f").assign(group=np.array(list("abc"))[groups])
    found = eigenlens.project(table, "lda", scale="none", via_components=8)
    expected = make_pipeline(PCA(8), LinearDiscriminantAnalysis()).fit_transform(values, groups)
    assert_same_up_to_sign(
        found.coordinates.to_numpy() / found.coordinates.to_numpy().std(axis=0),
        expected / expected.std(axis=0),
        1e-8,
    )
    np.testing.assert_allclose((values - values.mean(axis=0)) @ found.loadings, found.coordinates, atol=1e-9)
    np.testing.assert_allclose(found.transform(table[:5]), found.coordinates[:5], atol=1e-9)
    assert "shrinkage" not in found.statistics


def test_few_rows_of_counts_are_not_given_as_many_components():
    random, groups = np.random.default_rng(0), np.arange(56) % 3
    means = random.gamma(1, 8, 600) * np.exp(random.normal(0, 0.11, (3, 600)))
    table = pd.DataFrame(random.poisson(means[groups] * random.gamma(8, 1 / 8, (56, 600)))).add_prefix("g")
    table["group"] = np.array(list("abc"))[groups]
    usual, reduced, overfitted = (
        eigenlens.project(table, "lda", kind="counts", **options).statistics["cv_accuracy"]
        for options in ({}, {"via": "pca"}, {"via_components": 50})
    )
    assert min(usual, reduced) > 0.8 > overfitted
