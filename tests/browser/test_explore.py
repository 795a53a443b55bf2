import json
from functools import partial

import numpy as np
from playwright.sync_api import expect
from sklearn.datasets import load_iris, make_swiss_roll
from sklearn.decomposition import PCA

import eigenlens

IRIS = load_iris().data


def assert_same_picture(drawn, expected):
    expected = np.asarray(expected)
    np.testing.assert_allclose(
        drawn * np.sign((drawn * expected).sum(axis=0)), expected, atol=1e-4 * np.ptp(expected)
    )


def test_it_opens_on_a_finished_pca_of_iris(newcomer):
    visitor = newcomer()
    assert visitor.open() == "ready"
    reference = PCA().fit(IRIS)
    assert_same_picture(visitor.points(), reference.transform(IRIS)[:, :2])
    assert visitor.plot("[graph.layout.xaxis.title.text, graph.layout.yaxis.title.text]") == [
        "PC1 (92.5&#37;)",
        "PC2 (5.3&#37;)",
    ]
    np.testing.assert_allclose(visitor.plot("graph.data[0].y", "scree"), reference.explained_variance_)
    np.testing.assert_allclose(
        visitor.plot("graph.data[0].y", "cumulative"), reference.explained_variance_ratio_.cumsum()
    )
    assert visitor.page.locator(".thresholds b").all_inner_texts() == ["90%: 1", "95%: 2"]
    assert visitor.page.evaluate("document.documentElement.scrollHeight <= innerHeight")


def test_only_the_parameters_that_apply_are_shown(visitor):
    def boxes():
        return [
            box.get_attribute("aria-label") for box in visitor.page.locator("#parameters .box input").all()
        ]

    visitor.open("method=kpca&kernel=poly&degree=2")
    assert {"Gamma", "Degree"} <= set(boxes())
    assert visitor.select("Kernel", "cosine") == "ready"
    assert not {"Gamma", "Degree"} & set(boxes())
    assert visitor.link == {"method": "kpca", "kernel": "cosine"}


def test_a_typed_value_and_the_slider_agree_with_the_link(visitor):
    visitor.open("method=kpca")
    visitor.type("Gamma", 0.5)
    assert_same_picture(visitor.points(), eigenlens.project("iris", method="kpca", gamma=0.5).coordinates)
    visitor.page.get_by_role("slider", name="Gamma").press("ArrowRight")
    visitor.settle()
    assert float(visitor.link["gamma"]) > 0.5
    assert visitor.page.get_by_role("textbox", name="Gamma").input_value() == visitor.link["gamma"]
    assert visitor.page.evaluate("document.activeElement.role") == "slider"
    visitor.press("Reset Gamma")
    assert "gamma" not in visitor.link


def test_any_components_go_on_the_axes_in_2d_and_3d(visitor):
    scores = PCA().fit_transform(IRIS)
    visitor.open()
    visitor.select("y axis", "4")
    assert_same_picture(visitor.points(), scores[:, [0, 3]])
    visitor.choose("3D")
    assert_same_picture(visitor.points(), scores[:, [0, 3, 2]])


def test_3d_asks_tsne_for_a_third_dimension(visitor):
    visitor.open("method=tsne")
    visitor.choose("3D")
    assert_same_picture(visitor.points(), eigenlens.project("iris", method="tsne", components=3).coordinates)


def test_raw_data_are_drawn_in_their_own_units(visitor):
    visitor.open()
    visitor.choose("Raw data")
    visitor.select("x axis", "petal length (cm)")
    np.testing.assert_allclose(visitor.points(), IRIS[:, [2, 1]], 1e-6)
    visitor.choose("Swiss roll")
    np.testing.assert_allclose(visitor.points(), make_swiss_roll(1500, random_state=0)[0], 1e-5)
    visitor.choose("SVD")
    assert_same_picture(visitor.points(), eigenlens.project("swiss_roll", method="svd").coordinates)


def test_hovering_shows_the_row_and_a_digits_image(visitor):
    visitor.open()
    card = visitor.hover(*visitor.points()[118])
    assert all(part in card for part in ("Row 119", "virginica", "7.7", "2.6", "6.9", "2.3"))
    visitor.choose("Digits")
    points = visitor.points()
    row = points[:, 0].argmax()
    assert f"Row {row + 1:,}" in visitor.hover(*points[row])
    assert (
        visitor.page.locator("#card img").evaluate("image => image.decode().then(() => image.naturalWidth)")
        == 8
    )


def test_colour_and_theme_keep_the_zoom_and_another_axis_ends_it(visitor):
    visitor.open("dataset=wine")
    visitor.page.mouse.move(*visitor.place(1, 1))
    whole = visitor.plot("graph._fullLayout.xaxis.range")
    visitor.page.mouse.wheel(0, -400)
    visitor.page.get_by_role("button", name="Reset zoom").wait_for()
    zoomed = visitor.plot("graph._fullLayout.xaxis.range")
    assert np.ptp(zoomed) < np.ptp(whole)
    visitor.select("Colour", "alcohol")
    assert "alcohol" in visitor.text("#legend")
    for _ in range(2):
        visitor.press("Switch between light and dark")
    np.testing.assert_allclose(visitor.plot("graph._fullLayout.xaxis.range"), zoomed, atol=0.02)
    visitor.select("y axis", "3")
    assert visitor.plot("graph._fullLayout.xaxis.autorange")


def test_a_row_that_is_found_outside_the_zoom_comes_into_sight(visitor):
    def ranges():
        return np.array(visitor.plot("[graph._fullLayout.xaxis.range, graph._fullLayout.yaxis.range]"))

    visitor.open()
    points = visitor.points()
    visitor.page.mouse.move(*visitor.place(*points[0]))
    while ranges()[0, 1] > points[118, 0]:
        visitor.page.mouse.wheel(0, -400)
    visitor.page.wait_for_timeout(150)  # Plotly redraws once the wheel has come to rest
    spans = np.ptp(ranges(), axis=1)
    visitor.type("Find a row", 119)
    visitor.select("Colour", "")
    np.testing.assert_allclose(ranges().mean(axis=1), points[118], atol=0.02)
    np.testing.assert_allclose(np.ptp(ranges(), axis=1), spans, 0.01)
    visitor.press("Reset zoom")


def test_loadings_sort_by_size_and_hide_small_values(visitor):
    visitor.open("show=tables")
    visitor.page.locator("#tables").get_by_role("columnheader", name="PC2").click()
    first = visitor.page.locator("#tables [row-index='0']", has_text="sepal width")
    first.first.wait_for()
    visitor.select("Hide below", "0.3")
    cells = visitor.page.locator("#tables [row-index='0'] [role=gridcell]")
    expect(cells).to_have_text(["sepal width (cm)", "", "0.730"])


def test_gene_identifiers_are_shown_whole(visitor, tmp_path):
    names = [f"ENSG{number:011}" for number in range(4)]
    np.savetxt(tmp_path / "genes.csv", IRIS, "%g", ",", header=",".join(names), comments="")
    visitor.open()
    visitor.upload(tmp_path / "genes.csv")
    for go, pane in (
        (partial(visitor.choose, "Tables"), "#tables"),
        (partial(visitor.press, "Data"), "#data-table"),
    ):
        go()
        name = visitor.page.locator(pane).get_by_text(names[0], exact=True)
        assert name.evaluate("name => 0 < name.scrollWidth && name.scrollWidth <= name.clientWidth")


def test_a_methods_statistics_and_parallel_analysis_follow_the_picture(visitor):
    visitor.open("dataset=questionnaire&method=fa&components=3")
    visitor.page.wait_for_function("document.querySelector('#scree .js-plotly-plot').data.length === 2")
    statistics = eigenlens.project("questionnaire", method="fa", components=3).statistics
    assert f"{statistics['kmo']:.3f}" in visitor.text(".findings")


def test_a_menu_of_many_genes_takes_the_typed_name_and_then_offers_the_rest_again(visitor):
    visitor.open("dataset=counts")
    menu = visitor.page.get_by_role("combobox", name="Colour", exact=True)
    names = [each[0] for each in json.loads(menu.evaluate("menu => menu.closest('.select').dataset.options"))]
    for name in (names[-1], names[-2]):
        menu.click()
        visitor.page.get_by_role("option", name="None", exact=True).wait_for()
        expect(visitor.page.get_by_role("option", selected=True)).to_be_focused()
        visitor.page.keyboard.type(name.lower())
        visitor.page.keyboard.press("Enter")
        expect(visitor.page.locator("#legend")).to_contain_text(name)
        visitor.settle()
    menu.click()
    expect(visitor.page.get_by_role("option", selected=True)).to_be_focused()
    visitor.page.keyboard.press("ArrowDown")
    expect(visitor.page.get_by_role("option", name="None", exact=True)).to_be_focused()
    visitor.page.keyboard.press("Enter")
    expect(menu).to_have_text("None")
