"""The Tables pane, for the methods of surveys."""

import numpy as np
import pytest

import eigenlens
from support.r_surveys import from_r, tables
from support.serving import serving
from support.tab import Tab


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as server:
        yield Tab(server.url)


def listed(tab, table, link):
    """The rows' names, and their numbers."""
    dataset = tab.send(tables()[table].to_csv(index=False))["id"]
    reply = tab.settle(f"dataset={dataset}&show=tables&{link}")
    rows = reply["outputs"]["tables"]["children"][1]["props"]["rowData"]
    return [row[-1] for row in rows], np.array([row[:-1] for row in rows], float)


def test_total_variance_explained_and_the_ranking(tab):
    r, link = from_r("pc_varimax"), "method=fa&extraction=pc"
    names, numbers = listed(tab, "items", f"{link}&table=variance")
    assert len(names) == 15 and np.isnan(numbers[3:, 3:]).all()
    for at, key in enumerate(("eigenvalues", "unrotated_ss", "ss_loadings")):
        expected = np.c_[r[key], r[key] / 0.15, r[key].cumsum() / 0.15]
        np.testing.assert_allclose(numbers[: len(expected), 3 * at : 3 * at + 3], expected, atol=5e-3)
    names, numbers = listed(tab, "items", f"{link}&table=ranking")
    assert list(numbers[:, 0]) == list(range(1, 301)) and (np.diff(numbers[:, 1]) < 0).all()
    assert numbers[names.index("2"), 1] == pytest.approx(r["composite"][1], abs=5e-4)


def test_the_ranking_is_headed_in_the_pages_language(tab):
    page = tab.show("dataset=questionnaire&method=fa&show=tables&table=ranking&lang=zh")[1]
    assert '"headerName": "因子 1"' in page and "Factor 1" not in page


def test_a_survey_lists_its_questions_and_both_shares(tab):
    r = from_r("mca")
    names, numbers = listed(tab, "answers", "table=eta_squared")
    assert names == list(tables()["answers"])
    np.testing.assert_allclose(numbers, r["eta_squared"][:, :2], rtol=1e-5)
    numbers = listed(tab, "answers", "table=inertia")[1][:3] / 100
    np.testing.assert_allclose(numbers[:, [1, 3]].T, [r["shares"][:3], r["corrected_shares"]], rtol=1e-5)


def test_a_mixed_table_lists_categories_and_numbers_apart(tab):
    features = eigenlens.project(tables()["mixed"], "famd").features
    categories = listed(tab, "mixed", "method=famd")[0]
    numbers = listed(tab, "mixed", "method=famd&table=correlations")[0]
    assert numbers == ["item7", "item8", "item9"] and sorted(categories + numbers) == sorted(features)
