"""Factor analysis as SPSS and psych teach it: other extractions and correlations, and their tables."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal, norm

from eigenlens.api import project
from eigenlens.core.errors import InputError
from eigenlens.core.notes import Note
from eigenlens.core.result import ignore_progress
from eigenlens.reducers.estimators.fa.polychoric import polychoric
from support.r_results import survey
from support.r_surveys import from_r, tables
from support.reductions import assert_same_up_to_sign, figures, notes, reduce

pytestmark = pytest.mark.filterwarnings("error")
ITEMS = tables()["items"]
MINRES = {"extraction": "minres"}
IN_R = {
    **{
        f"{extraction}_{rotation}": ("items", {"extraction": extraction, "rotation": rotation})
        for extraction in ("pc", "minres")
        for rotation in ("none", "varimax", "promax", "oblimin")
    },
    "spearman": ("items", {**MINRES, "correlation": "spearman"}),
    "polychoric": ("unlike_items", {**MINRES, "correlation": "polychoric"}),
    **{
        f"pairwise_{each}": ("gappy_items", {**MINRES, "correlation": each, "missing": "pairwise"})
        for each in ("pearson", "spearman", "polychoric")
    },
    "smoothed": ("few_items", {"extraction": "pc", "correlation": "polychoric"}),
}


@pytest.mark.parametrize("name", IN_R)
def test_it_equals_psych_signs_and_all(name):
    table, options = tables()[IN_R[name][0]], IN_R[name][1]
    found, complete = project(table, "fa", 3, **options), table.dropna().index[:5]
    ours = found.statistics | {
        "eigenvalues": found.spectrum,
        "loadings": found.loadings,
        "scores": found.coordinates.loc[complete],
        "composite": found.statistics["composite"][complete],
    }
    for key, expected in from_r(name).items():
        np.testing.assert_allclose(ours[key], expected, atol=5e-4, rtol=1e-3 * (key == "chi2"), err_msg=key)
    assert ("was smoothed" in " ".join(found.notes)) == (name == "smoothed")


def test_principal_components_keep_the_eigenvalues_above_one_and_test_no_model():
    found = project(ITEMS, "fa", extraction="pc")
    assert found.loadings.shape[1] == (from_r("pc_none")["eigenvalues"] > 1).sum() == 3
    assert "bartlett_p" in found.statistics and not {"chi2", "rmsea"} & found.statistics.keys()
    everything = project(ITEMS, "fa", 15, extraction="pc")
    np.testing.assert_allclose(everything.statistics["communalities"], 1)
    assert "Heywood" not in " ".join(everything.notes)


def test_principal_components_of_a_wide_table_are_those_of_pca():
    values = survey(30, 80, 2)[0]
    found = project(values, "fa", 2, extraction="pc", rotation="none")
    assert_same_up_to_sign(
        found.coordinates, project(values, "pca", whiten=True).coordinates.to_numpy(), 1e-9
    )


@pytest.mark.parametrize("extraction", ["pc", "ml"])
def test_the_composite_turns_each_factor_to_a_positive_sum_unless_it_is_flipped(extraction):
    # The strongest item of the first trait is reversed, which under maximum likelihood turns its factor.
    table = ITEMS.assign(strong=-ITEMS.iloc[:, [0, 6, 9, 12]].sum(axis=1) + np.arange(300) % 3)
    plain = project(table, "fa", 3, extraction=extraction, rotation="oblimin")
    leaning, parts = np.sign(plain.loadings.sum()), plain.statistics["ss_loadings"]
    assert (leaning < 0).any() == (extraction == "ml")
    np.testing.assert_allclose(
        plain.statistics["composite"], plain.coordinates @ (leaning * parts / parts.sum())
    )

    factor = int(leaning.to_numpy().argmax())
    turn = np.where(np.arange(3) == factor, -1, 1)
    flipped = project(table, "fa", 3, extraction=extraction, rotation="oblimin", flip=[factor + 1])
    np.testing.assert_allclose(flipped.coordinates, plain.coordinates * turn)
    np.testing.assert_allclose(flipped.loadings, plain.loadings * turn)
    np.testing.assert_allclose(flipped.statistics["structure"], plain.statistics["structure"] * turn)
    expected = plain.coordinates @ (turn * leaning * parts / parts.sum())
    np.testing.assert_allclose(flipped.statistics["composite"], expected)


def test_copies_share_a_rank():
    found = project(pd.concat([ITEMS, ITEMS[:7]], ignore_index=True), "fa", extraction="pc").statistics
    expected = found["composite"].round(9).rank(ascending=False, method="min")
    np.testing.assert_array_equal(found["composite_rank"], expected)


def test_a_flip_of_a_factor_that_is_gone_is_mentioned():
    assert "no factor 3 to flip" in notes(reduce("fa", ITEMS, flip="1,3"))


@pytest.mark.parametrize("rho", [-0.97, -0.4, 0.0, 0.75])
def test_polychoric_recovers_the_correlation_behind_exact_cell_shares(rho):
    down, across = [-9, 0, 1.3, 9], [-9, norm.ppf(0.2), 9]
    below = multivariate_normal([0, 0], [[1, rho], [rho, 1]]).cdf(np.dstack(np.meshgrid(down, across)))
    counts = (20_000 * np.diff(np.diff(below, axis=0), axis=1)).round().astype(int)
    levels = np.repeat(list(np.ndindex(counts.shape)), counts.ravel(), axis=0)
    assert polychoric(levels, ignore_progress)[0, 1] == pytest.approx(rho, abs=4e-3)


def test_polychoric_is_suggested_for_short_scales_and_refused_for_measurements():
    (note,) = reduce("fa", ITEMS, components=3).notes
    assert isinstance(note, Note) and note.weight == "fact"
    assert not reduce("fa", ITEMS, components=3, **note.remedy.options).notes
    measured = ITEMS.assign(item2=np.arange(300) * 7 % 13)
    assert not reduce("fa", measured, components=3).notes
    with pytest.raises(InputError, match="more in item2"):
        project(measured, "fa", correlation="polychoric")


def test_copies_and_constants_do_polychoric_no_harm():
    found = reduce("fa", ITEMS.assign(copy=ITEMS["item0"], same=3), components=3, correlation="polychoric")
    assert np.abs(found.coordinates).max() < 5 and not found.loadings[-1].any()
    np.testing.assert_allclose(found.loadings[0], found.loadings[-2], atol=1e-3)
    assert np.isfinite(figures(found)["omega"]).all()


def test_a_matrix_of_correlations_gives_the_factors_of_its_table_and_with_observations_their_tests():
    expected, options = from_r("minres_oblimin"), {"extraction": "minres", "rotation": "oblimin"}
    alone, counted = (project(ITEMS.corr(), "fa", 3, observations=each, **options) for each in (None, 300))
    for found in (alone, counted):
        np.testing.assert_allclose(found.coordinates, expected["loadings"], atol=5e-4)
        np.testing.assert_allclose(found.statistics["msa"], expected["msa"], atol=1e-6)
        assert "composite" not in found.statistics and "scores" not in found.methods_paragraph().split()
    assert counted.statistics["chi2"] == pytest.approx(expected["chi2"], rel=1e-3)
    assert counted.statistics["suggested_factors"] == 3
    assert not {"chi2", "bartlett_p", "suggested_factors"} & alone.statistics.keys()
    with pytest.raises(InputError, match="already holds correlations"):
        project(ITEMS.corr(), "fa", correlation="spearman")


def test_filled_gaps_do_not_count_and_a_pair_never_seen_together_takes_the_models_value():
    gappy = tables()["gappy_items"]
    np.testing.assert_allclose(project(gappy, "fa").spectrum, from_r("pairwise_pearson")["eigenvalues"], 1e-6)
    assert "pairwise complete" in project(gappy, "fa").methods_paragraph()
    assert "pairwise" not in project(gappy, "fa", missing="median").methods_paragraph()
    split = ITEMS.copy()
    split.iloc[:150, 0] = split.iloc[150:, 6] = np.nan
    found = project(split, "fa", 15, extraction="pc")
    implied = found.loadings @ found.loadings.T
    np.testing.assert_allclose(implied.where(split.corr().notna()), split.corr(), atol=1e-9)
    assert implied.iloc[0, 6] == pytest.approx(ITEMS.corr().iloc[0, 6], abs=0.15)
    assert "1 pair of features shares too few rows" in " ".join(found.notes)
