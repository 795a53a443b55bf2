import numpy as np
import pytest

from eigenlens.api import project
from eigenlens.reducers.estimators.fa import extraction
from eigenlens.reducers.estimators.fa.rotation import varimax
from eigenlens.reducers.methods.fa.parallel import large_noise_spectrum, noise_spectrum
from support.r_results import from_r, results, survey, tables
from support.reductions import assert_same_up_to_sign, extras, figures, flips, notes, reduce

pytestmark = pytest.mark.filterwarnings("error")
SURVEY = tables()["survey"][0]
MODEL_FIT = {"chi2", "p_value", "rmsea", "rmsea_low", "rmsea_high", "tli", "rmsr", "bic"}
SUITABILITY = {"kmo", "bartlett_chi2", "bartlett_df", "bartlett_p"}
IN_R = [
    (name, function, rotation)
    for name, fits in results()["fa"].items()
    for function in ("factanal", "ml", "pa")
    for rotation in fits[function]
]


@pytest.mark.parametrize(("name", "function", "rotation"), IN_R)
def test_it_equals_factanal_and_psych(name, function, rotation):
    r, factors = from_r("fa", name, function, rotation), results()["fa"][name]["data"]["factors"]
    options = {"components": factors, "extraction": function.replace("factanal", "ml"), "rotation": rotation}
    found = reduce("fa", tables()[name][0], **options)
    signs = flips(found.loadings, r["loadings"])
    ours = {**figures(found), "loadings": found.loadings * signs, "scores": found.coordinates[:3] * signs}
    assert ("factor_correlations" in ours) == (rotation in ("promax", "oblimin"))
    if "factor_correlations" in r:
        ours["factor_correlations"] = ours["factor_correlations"] * np.outer(signs, signs)
    # In a Heywood case psych's χ² differs from factanal's, which is the one that is followed.
    compared = r.keys() - MODEL_FIT if function == "ml" and "Heywood" in notes(found) else r.keys()
    for key in compared:
        np.testing.assert_allclose(ours[key], r[key], atol=5e-4, err_msg=key)


@pytest.mark.parametrize("name", results()["fa"])
def test_suitability_equals_psych(name):
    r, found = from_r("fa", name, "data"), reduce("fa", tables()[name][0])
    np.testing.assert_allclose(found.spectrum.values, r["eigenvalues"], rtol=1e-6)
    for key in ("kmo", "bartlett_chi2", "bartlett_df"):
        assert figures(found)[key] == pytest.approx(r[key], rel=1e-6)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax"])
def test_alpha_equals_psych_on_the_answers_as_given_with_negative_items_reversed(scale):
    found = project(SURVEY, "fa", 3, scale, cache=False)
    by_trait = found.loadings.abs().idxmax(axis=1).iloc[:3]
    np.testing.assert_allclose(found.statistics["cronbach_alpha"][by_trait], from_r("survey")["alphas"], 1e-6)


def test_the_structure_is_the_covariance_of_features_and_scores():
    found = reduce("fa", SURVEY, components=3, rotation="oblimin")
    standard = (SURVEY - SURVEY.mean(axis=0)) / SURVEY.std(axis=0, ddof=1)
    np.testing.assert_allclose(figures(found)["structure"], standard.T @ found.coordinates / 299, atol=1e-10)


@pytest.mark.parametrize("method", ["ml", "pa"])
def test_copies_totals_and_constants_leave_the_factors_as_they_were(method):
    plain = reduce("fa", SURVEY, components=3, extraction=method)
    rounding = np.where(np.arange(300) % 2, 0.1 + 0.2, 0.3)
    padded = np.c_[SURVEY[:, :3].sum(axis=1), SURVEY, SURVEY[:, 5], rounding]
    found = reduce("fa", padded, components=3, extraction=method)
    np.testing.assert_allclose(found.coordinates, plain.coordinates, atol=1e-5)
    np.testing.assert_allclose(found.loadings[16:], [plain.loadings[5], np.zeros(3)], atol=1e-5)
    assert "without them: x0, x16." in notes(found) and "model: x17." in notes(found)
    assert not (MODEL_FIT | SUITABILITY) & figures(found).keys()


@pytest.mark.parametrize("method", ["ml", "pa"])
def test_more_columns_than_rows_finds_the_factors_but_gives_no_fit(method, monkeypatch):
    values = survey(60, 200, 2)[0]
    found = reduce("fa", values, extraction=method, rotation="oblimin")
    main = np.abs(found.loadings).argmax(axis=1)
    assert max((main == np.arange(200) % 2).mean(), (main != np.arange(200) % 2).mean()) > 0.97
    assert "no fit figures" in notes(found) and not (MODEL_FIT | SUITABILITY) & figures(found).keys()
    monkeypatch.setattr(extraction, "MOST_DENSE_FEATURES", 200)
    dense = reduce("fa", values, extraction=method, rotation="oblimin")
    assert_same_up_to_sign(found.loadings, dense.loadings, 1e-4)


def test_a_model_that_cannot_be_tested_says_so():
    unidentified, exact = reduce("fa", SURVEY[:, :4]), reduce("fa", SURVEY[:, :3], components=1)
    assert "not identified" in notes(unidentified) and "to 1 or fewer" in notes(unidentified)
    assert "no degrees of freedom" in notes(exact) and figures(exact)["df"] == 0
    for found in (unidentified, exact):
        assert figures(found).keys() & (MODEL_FIT | SUITABILITY) == SUITABILITY


def test_heywood_cases_are_named():
    at_the_bound = np.flatnonzero(from_r("fa", "diabetes", "factanal", "varimax")["uniquenesses"] < 0.0051)
    names = ", ".join(f"x{column}" for column in at_the_bound)
    assert f"Heywood cases: {names} have" in notes(reduce("fa", tables()["diabetes"][0], components=4))
    assert "Heywood" not in notes(reduce("fa", SURVEY, components=3))


def test_uncorrelated_features_are_pointed_out_and_suggest_no_factor():
    values = np.random.default_rng(0).normal(size=(200, 8))
    assert "may be noise" in notes(reduce("fa", values))
    assert extras("fa", values)["suggested_factors"] == 0


@pytest.mark.parametrize(("people", "items", "traits"), [(300, 15, 3), (900, 250, 6), (80, 400, 2)])
def test_parallel_analysis_finds_the_number_of_traits(people, items, traits):
    found = extras("fa", survey(people, items, traits)[0])
    assert found["suggested_factors"] == traits
    assert len(found["parallel_threshold"]) == min(people - 1, items)


@pytest.mark.parametrize(
    ("draw", "rows", "size", "draws"),
    [
        (noise_spectrum, 40, 6, 800),
        (noise_spectrum, 8, 30, 800),
        (large_noise_spectrum, 1000, 220, 10),
        (large_noise_spectrum, 100, 1200, 10),
    ],
)
def test_the_shortcuts_draw_the_spectra_of_real_random_tables(draw, rows, size, draws):
    random, spectra = np.random.default_rng(0), []
    for table in random.normal(size=(draws, rows, size)):
        centred = table - table.mean(axis=0)
        spectra.append(np.linalg.svdvals(centred / np.linalg.norm(centred, axis=0))[: rows - 1] ** 2)
    ours = [draw(rows - 1, size, random) for _ in range(draws)]
    np.testing.assert_allclose(np.mean(ours, axis=0), np.mean(spectra, axis=0), rtol=0.025)


@pytest.mark.parametrize("angle", [0.1, 0.3, 0.5, 0.7])
def test_varimax_turns_two_clean_factors_back_to_their_axes(angle):
    simple = np.repeat(np.eye(2), 4, axis=0)
    turned = simple @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    turn, converged = varimax(turned)
    assert converged
    np.testing.assert_allclose(turned @ turn, simple, atol=1e-4)


def test_alpha_after_snv_is_that_of_the_transformed_items():
    values = np.asarray(SURVEY, float)
    by_hand = (values - values.mean(axis=1, keepdims=True)) / values.std(axis=1, ddof=1, keepdims=True)
    found, expected = project(values, "fa", snv=True, scale="none"), project(by_hand, "fa", scale="none")
    np.testing.assert_allclose(found.statistics["cronbach_alpha"], expected.statistics["cronbach_alpha"])
