import re

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import cophenet, linkage
from scipy.stats import zscore

import eigenlens
from eigenlens.analysis.groups import heatmap as numbers
from eigenlens.analysis.groups.heatmap import heat_of
from eigenlens.figures.common import unpacked
from eigenlens.figures.heatmap import heatmap
from eigenlens.figures.labels import text_width
from eigenlens.figures.printing.cells import rectangles
from eigenlens.figures.printing.standalone import for_print


def study(rows, features=6):
    """Feature 0 marks the group a, 1 marks b and 2 marks c."""
    random, codes = np.random.default_rng(0), np.arange(rows) % 3
    values = random.normal(size=(rows, features)) + 8 * np.eye(features)[codes]
    return pd.DataFrame(values).add_prefix("f").assign(group=np.array(list("abc"))[codes])


def seen(frame, **display):
    return eigenlens.project(frame)._analysis.as_seen(display)


def test_few_rows_are_z_scores_in_the_order_of_wards_tree():
    frame = study(30)
    heat = heat_of(seen(frame, lines="rows"))
    expected = zscore(frame[list(heat.features)].to_numpy(), ddof=1)
    np.testing.assert_allclose(heat.values[heat.lines], expected)
    np.testing.assert_allclose(cophenet(heat.line_tree), cophenet(linkage(expected, "ward")))
    assert (np.diff(pd.factorize(frame.group[np.argsort(heat.lines)])[0]) >= 0).all()
    assert not heat.notes


@pytest.mark.parametrize("lines", ["grouped", "rows", "groups"])
def test_many_rows_are_averaged_with_their_like_and_the_markers_are_chosen(lines, monkeypatch):
    monkeypatch.setattr(numbers, "MOST_CLUSTERED", 60)
    frame = study(1200, 60)
    heat = heat_of(seen(frame, lines=lines, most_features=3))
    assert sorted(heat.features) == ["f0", "f1", "f2"]
    expected = frame[list(heat.features)].apply(zscore, ddof=1).groupby(heat.lines).mean()
    np.testing.assert_allclose(heat.values, expected)
    assert frame.group.groupby(heat.lines).nunique().max() == 1
    said = " ".join(map(str, heat.notes))
    assert "3 of 60 features" in said
    assert len(heat.values) == 3 if lines == "groups" else "300 lines is the mean of about 4" in said


def test_without_groups_the_features_follow_the_axes():
    p = eigenlens.project(study(90, 60).drop(columns="group"), scale="none")
    assert set(heat_of(p._analysis.as_seen({"most_features": 2})).features) < {"f0", "f1", "f2"}


def test_a_matrix_keeps_its_values_and_its_diagonal():
    matrix = study(60).drop(columns="group").corr()
    heat = heat_of(seen(matrix))
    np.testing.assert_allclose(heat.values, matrix.loc[list(heat.features), list(heat.features)])


@pytest.mark.parametrize(
    "long_name", ["Household income per head, adjusted ", "城镇居民人均可支配收入按不变价格计算"]
)
def test_long_names_fit_the_margins_and_keep_their_ends(long_name):
    plan = heatmap(seen(study(12).add_prefix(long_name))).figure["layout"]
    names = plan["xaxis"]["ticktext"]
    assert max(map(text_width, names)) < plan["margin"]["b"] < plan["meta"]["fitted"][1] / 3
    assert len(set(names)) == len(names) >= 6


def test_in_print_each_cell_is_an_outline_of_its_own_colour():
    figure = heatmap(seen(study(12))).figure
    cells = figure["data"][0]
    values, shades = unpacked(cells["z"]).reshape(12, 6), [colour for _, colour in cells["colorscale"]]
    drawn = np.full(values.shape, np.nan)
    for colour, corners in rectangles(cells):
        for left, bottom, right, top in np.rint(corners + 0.5).astype(int):
            drawn[bottom:top, left:right] = np.linspace(cells["zmin"], cells["zmax"], 64)[
                shades.index(colour)
            ]
    np.testing.assert_allclose(drawn, values.clip(cells["zmin"], cells["zmax"]), atol=0.04)
    printed = for_print(figure)
    assert {trace["type"] for trace in printed["data"]} == {"scatter"}
    assert {shape["fillcolor"] for shape in printed["layout"]["shapes"]} >= set(dict(rectangles(cells)))


def test_a_pdf_holds_no_bitmap_and_documents_take_the_heatmap_when_asked(tmp_path):
    p = eigenlens.project(study(12))
    p.save(tmp_path / "heat.pdf", "heatmap")
    assert any("standard deviations" in note for note in p.notes)
    content = (tmp_path / "heat.pdf").read_bytes()
    assert content.startswith(b"%PDF")
    assert not re.search(rb"/Subtype\s*/Image", content)
    for figure in ("heatmap", "projection"):
        p.save(tmp_path / "report.html", figure)
        words = (tmp_path / "report.html").read_text("utf-8")
        assert ('<div id="heatmap">' in words) == ("What marks each group" in words) == (figure == "heatmap")
    assert p.figure("heatmap", lines="groups").data[0].type == "heatmap"
