import html
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA

import eigenlens
from eigenlens.exports.pictures import drawing
from eigenlens.figures.common import unpacked


def drawn(projection, name="projection", **display):
    return drawing(projection._analysis.as_seen(display, drawn=True), name)


def marked(figure):
    [trace] = [each for each in figure["data"] if "hovertext" in each]
    return pd.DataFrame(
        {each: unpacked(trace[each]) for each in "xy"}, map(html.unescape, trace["hovertext"])
    )


def test_the_map_shows_the_categories_with_most_inertia_in_its_plane():
    p = eigenlens.project("habits", components=3)
    figure, notes = drawn(p, x=3, y=1, strongest=5)
    places = p.categories[["Dim 3", "Dim 1"]]
    strongest = (p.statistics["counts"] * (places**2).sum(axis=1)).nlargest(5).index
    assert list(marked(figure).index) == list(strongest) and f"5 of {len(places)}" in str(notes[-1])
    np.testing.assert_allclose(marked(figure), places.loc[strongest], atol=1e-5)
    assert any("customdata" in trace for trace in figure["data"])
    assert len(drawn(p, categories="alone")[0]["data"]) == len(drawn(p, categories="none")[0]["data"]) == 1


def test_names_of_categories_in_one_spot_are_all_written_apart():
    answers = np.random.default_rng(0).choice(["yes", "no"], (60, 3))
    frame = pd.DataFrame(answers[:, [0, 0, 0, 0, 0, 0, 1, 2]]).add_prefix("question ")
    figure, _ = drawn(eigenlens.project(frame, "mca", label=""), categories="alone")
    names = [
        each
        for each in figure["layout"]["annotations"]
        if each["text"][9] in "012345" and "yes" in each["text"]
    ]
    shifts = [
        (each["ax"], -each["ay"]) if each["showarrow"] else (each["xshift"], each["yshift"]) for each in names
    ]
    assert len(shifts) == 6
    assert all(abs(a[0] - b[0]) > 90 or abs(a[1] - b[1]) >= 14 for a, b in combinations(shifts, 2))


def test_a_map_of_one_dimension_has_its_categories_along_the_axis():
    p = eigenlens.project(pd.DataFrame({"a": [10, 20, 5, 9], "b": [3, 30, 8, 1]}), "ca", 1)
    np.testing.assert_allclose(
        marked(drawn(p, categories="alone")[0])["x"][["a", "b"]], p.categories["Dim 1"], 1e-5
    )


@pytest.fixture
def curves():
    waves = np.arange(1000, 900, -2)
    return pd.DataFrame(
        np.random.default_rng(0).normal(size=(12, 50)).cumsum(axis=1), columns=list(map(str, waves))
    )


def test_spectra_are_lines_as_they_were_prepared(curves):
    [trace] = drawn(eigenlens.project(curves, snv=True, omit="1"), "spectra")[0]["data"]
    x, y = (unpacked(trace[each]).reshape(11, 51)[:, :-1] for each in "xy")
    assert (x == np.arange(902, 1001, 2)).all()
    expected = curves.sub(curves.mean(axis=1), axis=0).div(curves.std(axis=1), axis=0).to_numpy()[1:, ::-1]
    np.testing.assert_allclose(y[np.argsort(y[:, 0])], expected[np.argsort(expected[:, 0])], atol=1e-5)


def test_their_loadings_are_lines_too(curves):
    figure, _ = drawn(eigenlens.project(curves, component_names=["Level"]), "loadings")
    lines = np.array([unpacked(trace["y"])[:-1] for trace in figure["data"]])
    np.testing.assert_allclose(np.abs(lines), np.abs(PCA(2).fit(curves).components_[:, ::-1]), atol=1e-5)
    assert [entry["name"] for entry in figure["layout"]["meta"]["key"][0]["entries"]] == ["Level", "PC2"]
