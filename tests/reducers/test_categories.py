"""MCA, CA and FAMD."""

import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist

import eigenlens
from eigenlens.api import project
from eigenlens.core.errors import InputError
from eigenlens.core.notes import warnings_in
from eigenlens.reducers.numerics.cross_counts import cross_counts
from support.r_surveys import from_r, tables
from support.reductions import flips

pytestmark = pytest.mark.filterwarnings("error")
ANSWERS, GAPPY, MIXED, COUNTS = (tables()[name] for name in ("answers", "gappy_answers", "mixed", "counts"))
CASES = {"mca": (ANSWERS, "mca"), "gappy_mca": (GAPPY, "mca"), "ca": (COUNTS, "ca"), "famd": (MIXED, "famd")}
every_case = pytest.mark.parametrize("name", CASES)


def fitted(name, components=3):
    table, method = CASES[name]
    return project(table, method, components, features=list(table))


def said(projection):
    return " ".join(projection.notes)


@every_case
def test_it_equals_factominer(name):
    found, r = fitted(name), from_r(name)
    signs, ours = flips(found.coordinates[:5], r["coordinates"]), dict(found.statistics)
    is_category = ours["categories"].notna().all(axis=1)
    for key in ("contributions", "squared_cosines"):
        ours[key], ours[f"number_{key}"] = ours[key][is_category], ours[key][~is_category]
    ours |= {key: ours[key].dropna() * signs for key in ("categories", "correlations") if key in ours}
    ours |= {key: ours[key][:5] for key in ("row_contributions", "row_squared_cosines")}
    ours |= {"coordinates": found.coordinates[:5] * signs}
    count = len(r["eigenvalues"])
    ours |= {"eigenvalues": found.spectrum[:count], "shares": found.variance_ratio[:count]}
    for key, expected in r.items():
        np.testing.assert_allclose(ours[key], expected, rtol=1e-5, atol=1e-7, err_msg=key)


@every_case
def test_scores_and_neighbours_use_the_distance_that_all_dimensions_hold(name):
    found = fitted(name, len(fitted(name).spectrum))
    np.testing.assert_allclose(
        pdist(found._analysis.problem.data.values), pdist(found.coordinates), atol=1e-9
    )
    assert found.quality()["distance_correlation"] == pytest.approx(1, abs=1e-3)


@every_case
def test_new_rows_are_placed_as_the_fitted_ones(name):
    found, table = fitted(name), CASES[name][0]
    np.testing.assert_allclose(found.transform(table.iloc[::-7, ::-1]), found.coordinates[::-7], atol=1e-10)


@every_case
def test_a_saved_analysis_opens_whole_and_its_script_repeats_it(name, tmp_path):
    table, method = CASES[name]
    found = project(table, method, omit="2-3")
    found.save(tmp_path / "saved.eigenlens")
    again = eigenlens.load(tmp_path / "saved.eigenlens")
    assert again.notes == found.notes and again.quality() == found.quality()
    pd.testing.assert_frame_equal(again.statistics["categories"], found.statistics["categories"])
    np.testing.assert_allclose(again.transform(table[:1]), found.coordinates[:1], atol=1e-10)
    exec(found.script(), variables := {})
    np.testing.assert_allclose(variables["coordinates"], found.coordinates, atol=1e-10)


def test_a_missing_answer_is_a_category_unless_rows_are_dropped():
    found = project(GAPPY, "mca")
    assert found.statistics["counts"]["q0 = (missing)"] == GAPPY["q0"].isna().sum()
    assert "category of its own" in said(found) and "category of its own" in found.methods_paragraph()
    dropped = project(GAPPY, "mca", missing="drop")
    np.testing.assert_allclose(dropped.coordinates, project(GAPPY.dropna(), "mca").coordinates, atol=1e-10)


def test_a_row_with_no_answer_at_all_is_left_out():
    table = ANSWERS.assign(age=np.arange(300) * 7 % 61)
    table.iloc[4, :-1] = None
    found = project(table, "mca")
    assert 4 not in found.coordinates.index and not any("missing" in name for name in found.features)
    assert "missing values: 5." in said(found) and "category of its own" not in said(found)


def test_numbers_are_supplementary_unless_they_are_the_answers():
    with_age = project(ANSWERS.assign(age=np.arange(300) * 7 % 61), "mca")
    assert with_age.features == fitted("mca").features and "can colour it: age" in said(with_age)
    numbered = ANSWERS.apply(lambda column: pd.factorize(column, sort=True)[0])
    np.testing.assert_allclose(project(numbered, "mca").spectrum, with_age.spectrum)
    with pytest.raises(InputError, match="too many for MCA"):
        project(MIXED, "mca", features=list(MIXED))
    with pytest.raises(InputError, match="2 columns of categories"):
        project("iris", "mca")


def test_famd_of_numbers_alone_is_pca_and_of_categories_alone_mca():
    np.testing.assert_allclose(project("wine", "famd").spectrum, project("wine").spectrum)
    np.testing.assert_allclose(project(ANSWERS, "famd", label="").spectrum, 7 * fitted("mca").spectrum)


def test_a_label_by_name_stays_out_of_the_axes():
    found = project(ANSWERS.rename(columns={"q1": "class"}), "mca")
    assert found.label == "class" and "class" not in found.statistics["eta_squared"].index


def test_steps_that_would_spoil_the_codes_give_way():
    found = project(MIXED, "famd", 3, "robust", list(MIXED), log=True, top=2)
    np.testing.assert_array_equal(found.coordinates, fitted("famd").coordinates)
    assert "not applied" in said(found) and "scaled" not in found.methods_paragraph()


@pytest.mark.parametrize("method", ["mca", "famd"])
def test_a_rare_answer_that_makes_an_axis_is_warned_of_and_the_remedy_works(method):
    def warnings(table, **options):
        return warnings_in(project(table, method, **options)._analysis.result.notes)

    table = ANSWERS.copy()
    table.iloc[[10, 11], 2:6] = "refused"
    (note,) = warnings(table, omit="1-3")
    assert "2 rows" in str(note) and "= refused" in str(note)
    assert note.remedy.options == {"omit": "1-3,11-12"}
    assert not warnings(table, **note.remedy.options) and not warnings(ANSWERS)


def test_ca_leaves_out_zeros_and_refuses_what_is_no_count():
    padded = pd.concat([COUNTS, 0 * COUNTS[:1]], ignore_index=True).assign(unused=0)
    found = project(padded, "ca", 3, features=list(padded))
    np.testing.assert_allclose(found.coordinates, fitted("ca").coordinates, atol=1e-12)
    assert "rows of zeros: 13." in said(found) and "columns of zeros: unused." in said(found)
    assert "chi2" not in project(COUNTS / 7, "ca").statistics
    assert len(project(COUNTS.mask(np.eye(12, 6) == 1), "ca").coordinates) == 6
    with pytest.raises(InputError, match="read its χ² test"):
        found.check_structure()
    with pytest.raises(InputError, match="negative values in word1"):
        project(COUNTS.assign(word1=-COUNTS["word1"]), "ca")
    with pytest.raises(InputError, match="same profile"):
        project(np.outer([3, 1, 5, 2], [2, 3, 4]), "ca")


@pytest.mark.parametrize("levels", [3, 40])
def test_cross_counts_are_the_burt_table(levels):
    codes = np.random.default_rng(0).integers(levels, size=(2500, 4)) + levels * np.arange(4)
    dummies = np.eye(4 * levels)[codes].sum(axis=1)
    np.testing.assert_array_equal(cross_counts(codes, 4 * levels), dummies.T @ dummies)


def test_mca_makes_no_table_of_dummies():
    codes = np.random.default_rng(0).integers(40, size=(20_000, 8))
    table = pd.DataFrame(
        {
            f"q{at}": pd.Categorical.from_codes(each, [f"a{n}" for n in range(40)])
            for at, each in enumerate(codes.T)
        }
    )
    fitted("mca")
    tracemalloc.start()
    found = project(table, "mca", cache=False)
    assert found.statistics["counts"].sum() == codes.size
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * len(codes) * len(found.features) / 3


@pytest.mark.parametrize(
    ("table", "via"), [(MIXED, "famd"), (MIXED.iloc[:, 2:5], "pca")], ids=["famd", "pca"]
)
def test_tsne_can_start_from_leading_coordinates(table, via):
    found = project(table, "tsne", via=via, via_components=2, iterations=30)
    direct = project(project(table, via).coordinates, "tsne", scale="none", iterations=30)
    np.testing.assert_allclose(found.coordinates, direct.coordinates, atol=1e-4)
    assert f"reduced by {via.upper()}" in said(found) and "first reduced" in found.methods_paragraph()


def test_a_survey_without_numbers_reaches_tsne_by_mca_and_one_with_numbers_keeps_them():
    found = project(ANSWERS, "tsne", iterations=30)
    np.testing.assert_array_equal(
        found.coordinates, project(ANSWERS, "tsne", via="mca", iterations=30).coordinates
    )
    assert project(MIXED, "tsne", iterations=30).features == list(MIXED.columns[2:5])


def test_a_survey_opens_in_mca_but_a_method_that_needs_numbers_takes_its_numbers():
    table = pd.concat([ANSWERS, MIXED.iloc[:, 2:4]], axis=1)
    found, numbers = project(table), list(table.columns[-2:])
    assert (found.kind, found.method) == ("categories", "mca")
    np.testing.assert_array_equal(project(table, "pca").coordinates, project(table[numbers]).coordinates)
    assert project(table, features=numbers).method == "pca"
    with pytest.raises(InputError, match="method='mca'"):
        project(ANSWERS, "pca")
    assert project(MIXED).kind == "measurements" and project(MIXED, kind="categories").method == "mca"


def test_ordered_answers_are_categories_to_mca_and_scores_to_famd():
    types, scored = {"q3": list("edcba")}, MIXED.assign(q3=MIXED["q3"].map("edcba".index))
    assert project(MIXED, "mca", types=types).features[-5:] == [f"q3 = {each}" for each in "edcba"]
    found, expected = project(MIXED, "famd", types=types), project(scored, "famd", include="q3")
    np.testing.assert_allclose(found.coordinates, expected.coordinates, atol=1e-10)
