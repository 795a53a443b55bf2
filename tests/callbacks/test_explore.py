"""Explore's callbacks, with no browser."""

import io
import json
import re
from base64 import b64decode

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.reducers.methods import methods
from support.serving import serving
from support.tab import Tab

IN_DATA_UNITS = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 1]]


@pytest.fixture(scope="module")
def tab(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("home")) as server:
        yield Tab(server.url)


def figures(tab, link):
    reply = tab.settle(link)
    assert reply["status"] == "ready"
    return {name: each["figure"] for name, each in reply["outputs"].items() if "figure" in each}


def points(figure):
    [trace] = [each for each in figure["data"] if "customdata" in each]
    rows, x, y = (
        np.frombuffer(b64decode(trace[k]["bdata"]), trace[k]["dtype"]) for k in ("customdata", *"xy")
    )
    return np.column_stack([x, y])[np.argsort(rows)].astype(float)


@pytest.mark.parametrize("name", [name for name in methods() if name not in ("mca", "ca", "famd", "stored")])
def test_each_method_draws_what_python_gives_with_a_chart_of_its_own(tab, name):
    drawn, projection = figures(tab, f"dataset=wine&method={name}"), eigenlens.project("wine", method=name)
    expected = projection.coordinates.to_numpy()
    np.testing.assert_allclose(points(drawn["projection"]), expected, atol=1e-4 * np.ptp(expected))
    charted = drawn["scree"]["data"][0]["y"]
    assert len(charted) >= 2
    if projection.spectrum is not None:
        np.testing.assert_allclose(charted, projection.spectrum[: len(charted)], 1e-5, 1e-9)
    assert bool(drawn["cumulative"]["data"]) == (projection.variance_ratio is not None)


def test_the_charts_of_a_factor_analysis_are_those_of_its_model(tab):
    drawn = figures(tab, link := "dataset=wine&method=fa&components=3")
    loadings = eigenlens.project("wine", "fa", components=3).loadings.to_numpy()
    explained = np.cumsum((loadings**2).sum(axis=0)) / 13
    np.testing.assert_allclose(drawn["cumulative"]["data"][0]["y"], explained)
    page = tab.show(link)[1]
    assert f"{explained[-1]:.1%}" in page and "90%: " not in page
    colours = drawn["scree"]["data"][0]["marker"]["color"]
    assert [each == colours[0] for each in colours] == [True] * 3 + [False] * 10


def test_raw_ratings_are_said_to_hide_one_another(tab):
    drawn = points(figures(tab, link := "dataset=questionnaire&show=raw")["projection"])
    assert f"fall on {len(np.unique(drawn, axis=0))} spots" in tab.show(link)[1]


def test_a_lasso_takes_what_a_single_axis_coloured_by_error_shows(tab):
    link = "method=ica&components=1&color=@error"
    assert (points(figures(tab, link)["projection"])[:, 1] > -0.5).all()
    strip = {"outline": [[-99, -0.5], [99, -0.5], [99, 0], [-99, 0]], "screen": IN_DATA_UNITS}
    assert tab.command("select_outline", link, strip)["changes"]["selected"] == "1-150"


def test_a_group_with_rows_left_out_counts_lists_and_downloads_the_same_rows(tab):
    link = "omit=1-10&group.mine=1-30&selected=1-30&show=rows"
    outputs = tab.settle(link)["outputs"]
    assert "20 rows selected" in str(outputs["inspector"]) and "'children': '20'" in str(outputs["kept"])
    assert "20 rows selected" in str(outputs["rows"])
    downloaded = pd.read_csv(io.BytesIO(tab.get(f"api/export/selection.csv?{link}").content))
    assert downloaded["row"].tolist() == list(range(11, 31))


@pytest.mark.parametrize(
    "link", ["point=151", "selected=9-2", "shape=petal width (cm)", "group.a=999", "k=0"]
)
def test_a_mangled_key_is_refused_with_a_way_out(tab, link):
    status, page = tab.show(link)
    assert status == "error" and "Reset it" in page


def listed(tab, link, sort=None, **block):
    """The linked table's headings, its number of rows, and a block of them."""
    grid = tab.settle(link)["outputs"]["rows"]["children"][1]["props"]["children"]["props"]
    order = [{"colId": f":{sort}", "sort": "desc"}] if sort else []
    [answer] = tab.rows("rows", grid["id"]["link"], sort=order, **block).json()["response"].values()
    found = answer["getRowsResponse"]
    return [each["headerName"] for each in grid["columnDefs"]], found["rowCount"], found["rowData"]


def test_the_linked_table_sorts_what_stands_out_by_any_column(tab):
    iris = eigenlens.project("iris")
    headings, count, rows = listed(tab, "selected=41-60&color=@error&group.mine=50-51", "@axis1", stop=5)
    assert headings[:6] == ["Row", "Each point’s error", "species", "Named groups", "PC1", "PC2"]
    largest = iris.coordinates["PC1"][40:60].nlargest(5)
    assert (count, [row[0] - 1 for row in rows]) == (20, largest.index.tolist())
    np.testing.assert_allclose([row[4] for row in rows], largest)

    _, count, rows = listed(tab, "selected=1-9&focus=virginica&omit=119", "petal length (cm)", stop=2)
    assert (count, [row[0] for row in rows]) == (49, [118, 123])
    headings, count, _ = listed(tab, "dataset=digits&show=rows&rows.page=9")
    assert (len(headings), count) == (1 + 67 - 50, 1797)
    assert tab.settle("selected=1-9&rows.open=false")["outputs"]["rows"]["children"] is None


def test_a_search_marks_lists_and_selects_its_hits_in_a_derived_column_too(tab):
    link = "group.odd+ones=3,70-71&find=odd"
    assert len(figures(tab, link)["projection"]["layout"]["shapes"]) == 3
    assert [row[0] for row in listed(tab, link)[2]] == [3, 70, 71]
    assert tab.command("select_found", link)["changes"]["selected"] == "3,70-71"


def test_a_rows_text_stands_in_for_its_number_and_its_vector(tab):
    vectors = np.random.default_rng(0).normal(size=(20, 32))
    frame = pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).add_prefix("v")
    frame["said"] = [f"Question {number} goes {'on and ' * 30}ends" for number in range(20)]
    link = f"dataset={tab.open_file(frame.to_csv(index=False))}&point=1"
    assert str(tab.settle(link)["outputs"]["inspector"]).count("and ends'") >= 11
    card = tab.call({"pointer": tab.request(link, row=4)}).text
    assert frame.said[4] in card and '"v0"' not in card


@pytest.mark.parametrize("explain", ["axes", "groups", "outliers"])
def test_a_link_that_leaves_the_raw_data_leaves_its_axes_behind(tab, explain):
    page = tab.show(f"dataset=wine&show=raw&x=ash&y=hue&clusters=ward&explain={explain}")[1]
    buttons = (json.loads(json.loads(each)) for each in re.findall(r'"button": ("(?:[^"\\]|\\.)*")', page))
    leaving = [changes for changes in buttons if "show" in changes]
    assert leaving and all(changes.items() >= {("x", None), ("y", None)} for changes in leaving)
