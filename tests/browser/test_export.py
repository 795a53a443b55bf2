import io
import re
import zipfile
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urljoin
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

import eigenlens
from support.serving import find_browser, serving

FIRST_VERSION = Path(__file__).parents[1] / "exports" / "frozen" / "version-1.eigenlens"
SVG = "{http://www.w3.org/2000/svg}"


def open_menu(visitor):
    menu = visitor.page.locator(".menu.export")
    if menu.get_attribute("open") is None:
        menu.locator("summary").click()
    return menu


def download(visitor, button, figure=None):
    """The file's name and its content."""
    menu = open_menu(visitor)
    if figure:
        visitor.select("Figure to export", figure)
    with visitor.page.expect_download() as coming:
        menu.get_by_role("button", name=button).click()
    visitor.page.keyboard.press("Escape")
    return coming.value.suggested_filename, Path(coming.value.path()).read_bytes()


def drawing(content):
    """An SVG file's texts, its number of markers, and whether it holds a bitmap."""
    root = ElementTree.fromstring(content)
    texts = ["".join(each.itertext()) for each in root.iter(f"{SVG}text")]
    points = sum(each.get("class") == "point plotly-customdata" for each in root.iter(f"{SVG}path"))
    return texts, points, root.find(f".//{SVG}image") is not None


def test_the_results_of_an_upload_download_in_every_format(visitor, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 3)), columns=["身高", "体重", "=A1"])
    table.insert(0, "姓名", [f"学生{row}" for row in range(12)])
    table.assign(班级=["甲", "乙"] * 6).to_csv(name := "成绩 2024.csv", index=False, encoding="gbk")
    visitor.open()
    visitor.upload(name)
    visitor.open(f"dataset={visitor.link['dataset']}&scale=minmax&group.前排=1-2&selected=2,5")
    wanted = eigenlens.project(name, scale="minmax").coordinates

    saved_as, content = download(visitor, "Coordinates")
    assert saved_as == "成绩_2024_pca_coordinates.csv"
    assert content.startswith("\ufeff姓名,班级,前排,PC1,PC2\n学生0,甲,1,".encode())
    np.testing.assert_allclose(pd.read_csv(io.BytesIO(content))[["PC1", "PC2"]], wanted)

    book = openpyxl.load_workbook(io.BytesIO(download(visitor, "Workbook")[1]))
    np.testing.assert_allclose([row[3:] for row in book["Coordinates"].values][1:], wanted)
    assert (book["Loadings"]["A4"].value, book["Loadings"]["A4"].data_type) == ("=A1", "s")

    exec(download(visitor, "Script")[1], variables := {})
    np.testing.assert_allclose(variables["coordinates"], wanted)

    with visitor.page.expect_download() as coming:
        visitor.page.locator("a[href^='api/export/selection.csv']").click()
    selection = pd.read_csv(coming.value.path(), index_col=0)
    assert list(selection.columns) == ["身高", "体重", "'=A1", "班级", "前排", "PC1", "PC2"]
    np.testing.assert_allclose(selection[["PC1", "PC2"]], wanted.loc[["学生1", "学生4"]])


def test_a_png_has_the_chosen_size_and_a_white_ground_in_the_dark_theme(newcomer):
    visitor = newcomer(color_scheme="dark")
    visitor.open()
    for side, pixels in (("Width", "1501"), ("Height", "997")):
        open_menu(visitor).get_by_label(side).fill(pixels)
    image = Image.open(io.BytesIO(download(visitor, "PNG image")[1])).convert("RGBA")
    assert image.size == (1501, 997) and image.getpixel((2, 2)) == (255, 255, 255, 255)
    assert (0xE6, 0x9F, 0x00, 255) in [colour for _, colour in image.getcolors(10**6)]
    drawing = download(visitor, "SVG drawing")[1].decode()
    assert "rgb(26, 31, 43)" in drawing and "rgb(231, 234, 241)" not in drawing  # the two themes' ink

    open_menu(visitor).get_by_label("Width").fill("99999")
    open_menu(visitor).get_by_role("button", name="PNG image").click()
    assert "Width must be a whole number from 200 to 8000" in visitor.text("#export-news.failed")


def test_an_svg_is_vectors_with_its_legend_at_the_current_zoom(visitor):
    visitor.open("dataset=digits")
    texts, points, bitmap = drawing(download(visitor, "SVG drawing", "Projection")[1])
    assert points == 1797 and not bitmap
    assert {"digit", "PC1 (14.9%)", *"0123456789"} <= set(texts)

    visitor.open("dataset=iris")
    visitor.plot('Plotly.relayout(graph, {"xaxis.range": [-3.2, -2.4], "yaxis.range": [0, 0.6]})')
    texts, _, _ = drawing(download(visitor, "SVG drawing", "Projection")[1])
    assert "−2.8" in texts and "3" not in texts
    assert {"Component", "Variance"} <= set(drawing(download(visitor, "SVG drawing", "Scree chart")[1])[0])


def test_the_projection_and_the_loadings_download_while_tables_are_showing(visitor):
    visitor.open("dataset=wine&show=tables&x=3")
    texts, points, _ = drawing(download(visitor, "SVG drawing", "Projection")[1])
    assert points == 178 and "PC3 (11.1%)" in texts
    assert rb"malic\_acid & " in download(visitor, "LaTeX")[1]


@pytest.mark.parametrize(
    "link, panels, titles",
    [("view=grid&preset=kpca-rbf", 4, ["Gamma 0.5", "Gamma 10"]), ("view=compare", 2, ["PCA", "t-SNE"])],
)
def test_panels_keep_their_titles_and_their_results(visitor, link, panels, titles, tmp_path):
    visitor.open(link)
    visitor.page.wait_for_function(
        "id => eigenlens.plots.meta(id).panels.every(([, detail]) => detail.includes('kept'))",
        arg=visitor.link["view"],
    )
    texts, points, bitmap = drawing(download(visitor, "SVG drawing")[1])
    assert points == 150 * panels and not bitmap and "setosa" in texts
    assert all(any(title in each for each in texts) for title in titles)
    assert " ".join(texts).count("% kept") == panels
    assert open_menu(visitor).locator(".file:visible").count() == 1
    parts = zipfile.ZipFile(io.BytesIO(download(visitor, "Save the analysis")[1])).namelist()
    assert sum(name.endswith("/coordinates.npy") for name in parts) >= panels


def test_the_files_hold_the_axes_in_sight(visitor):
    visitor.open("dataset=wine&x=3&y=4&omit=1-20")
    table = pd.read_csv(io.BytesIO(download(visitor, "Coordinates")[1]))
    np.testing.assert_allclose(table[["PC3", "PC4"]], visitor.points(), atol=1e-5)
    assert b"projection onto PC3, PC4 had" in download(visitor, "Report")[1]

    visitor.open("dataset=wine&components=1&show=tables")
    assert b"PC2" not in download(visitor, "LaTeX")[1]

    visitor.open("dataset=wine&method=kpca")
    open_menu(visitor).get_by_role("button", name="Workbook").wait_for()
    visitor.page.locator('[data-file="loadings.tex"]').wait_for(state="hidden")
    visitor.page.keyboard.press("Escape")


def test_a_lesson_offers_no_export(visitor):
    visitor.open(link := "view=learn&lesson=svd&step=1")
    assert not visitor.page.locator(".menu.export").is_visible()
    refusal = visitor.page.request.get(urljoin(visitor.page.url, f"api/export/coordinates.csv?{link}"))
    assert "Open the step in Explore" in refusal.json()["problem"]


def test_a_failure_is_a_message_and_no_file(visitor):
    assert visitor.open("method=tsne&perplexity=500") == "error"
    open_menu(visitor).get_by_role("button", name="Workbook").click()
    assert "Perplexity 500 is too large" in visitor.text("#export-news.failed")
    visitor.page.keyboard.press("Escape")


def test_the_report_and_a_notebooks_plot_work_offline(visitor, browser, tmp_path):
    visitor.open("dataset=wine&x=3&ellipses=true")
    (tmp_path / "report.html").write_bytes(download(visitor, "Report")[1])
    frame = pd.DataFrame(np.eye(5) + np.arange(5), columns=["</script><b id=x>", *"bcde"])
    hostile = eigenlens.project(frame.assign(kind=["</script><b id=x>"] * 2 + ["y"] * 3), label="kind")
    hostile.save(tmp_path / "hostile.html")
    cell = "<meta charset=utf-8>" + hostile._repr_mimebundle_()["text/html"]
    (tmp_path / "cell.html").write_text(cell, encoding="utf-8")

    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.on("pageerror", lambda error: faults.append(str(error)))
        for name, points in (("hostile", 5), ("cell", 5), ("report", 178)):
            page.goto((tmp_path / f"{name}.html").as_uri())
            plot = page.locator(".js-plotly-plot").first
            assert plot.locator(".scatterlayer .point").count() == points
            assert plot.evaluate("graph => graph._context.showSendToCloud") is False
            assert page.locator("#x").count() == 0
        assert page.text_content("#projection .xtitle") == "PC3 (11.1%)"
        assert page.locator("#scree .bars .point").count() == 13
        assert "178 observations of 13 features. The features were standardised" in page.inner_text(
            "#methods"
        )
        assert re.search(r"Trustworthiness\s+0\.7", page.inner_text("main"))
    assert faults == []


def test_a_saved_analysis_reopens_to_the_same_picture_on_another_server(visitor, newcomer, tmp_path):
    odd_rows = ",".join(map(str, range(1, 178, 2)))
    visitor.open(f"dataset=wine&method=mds&iterations=20&color=ash&group.odd={odd_rows}")
    before = visitor.points()
    (path := tmp_path / "wine.eigenlens").write_bytes(download(visitor, "Save the analysis")[1])
    assert list(eigenlens.load(path).groups["odd"]) == list(range(0, 178, 2))

    with serving(tmp_path, FIRST_VERSION) as server:
        other = newcomer(server.url)
        other.page.goto(re.search(r"http\S+", server.greeting).group())
        assert other.settle() == "ready"
        stored = eigenlens.load(FIRST_VERSION).coordinates
        np.testing.assert_allclose(other.points(), stored[["PC2", "PC1"]], atol=1e-6)
        assert "north" in other.text("#legend")

        other.open("lang=en")
        assert other.upload(path) == "ready" and other.link["lang"] == "en"
        assert np.array_equal(other.points(), before)
        assert other.link["color"] == "ash" and other.link["group.odd"].startswith("@")
        assert other.type("Iterations", 2) == "ready"
        assert not np.allclose(other.points(), before, atol=0.01)

        path.write_bytes(path.read_bytes()[:-100])
        assert other.upload(path) == "error"
        assert "“wine.eigenlens” is damaged" in other.text("#status")
        other.page.goto("about:blank")


def test_python_draws_images_through_a_browser(browser, tmp_path, monkeypatch):
    monkeypatch.setenv("BROWSER_PATH", find_browser(SimpleNamespace(chromium=browser.browser_type)))
    p = eigenlens.project("iris")
    p.save(tmp_path / "a.png", width=1000, height=701)
    assert Image.open(tmp_path / "a.png").size == (1000, 701)
    p.save(tmp_path / "a.svg", color="petal width (cm)")
    texts, points, bitmap = drawing((tmp_path / "a.svg").read_bytes())
    assert points == 150 and not bitmap and {"petal width (cm)", "0.1", "2.5"} <= set(texts)


def test_forty_groups_all_have_their_place_in_the_legend(visitor, tmp_path):
    names = [f"group number {number}" for number in range(40)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)), columns=list("abc"))
    table.assign(group=names * 5).to_csv(tmp_path / "forty.csv", index=False)
    visitor.open()
    visitor.upload(tmp_path / "forty.csv")
    visitor.open(f"dataset={visitor.link['dataset']}&label=group&centres=false")
    texts, points, _ = drawing(download(visitor, "SVG drawing", "Projection")[1])
    # A long key is written as one text for each of its columns.
    assert points == 200 and set(names) == set(re.findall(r"group number \d+", " ".join(texts)))


def test_a_factor_is_named_and_flipped_on_its_way_to_word(visitor):
    visitor.open("dataset=wine&method=fa&components=2")
    before = visitor.points()
    visitor.type("Name of Factor 1", "Body")
    visitor.press("Flip Factor 1")
    np.testing.assert_allclose(visitor.points(), before * [-1, 1], atol=1e-5)
    document = zipfile.ZipFile(io.BytesIO(download(visitor, "Document")[1])).read("word/document.xml")
    assert b"The observations on Body and Factor 2" in document
    visitor.select("Rotation", "oblimin")
    assert not {"name.1", "flip"} & visitor.link.keys()
