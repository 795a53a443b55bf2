"""Three people's whole jobs, by clicks alone, and what each of them leaves with."""

import re
import socket
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pandas as pd
import pytest
from playwright.sync_api import expect
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr, zscore

from support.reductions import assert_same_up_to_sign
from support.serving import serving
from support.studies import SWAPPED, gene_counts, provinces, questionnaire

SVG = "{http://www.w3.org/2000/svg}"


def export(visitor, name, path):
    visitor.page.locator(".export > summary").click()
    with visitor.page.expect_download() as coming:
        visitor.page.locator(".menu.export").get_by_role("button", name=name).click()
    visitor.page.keyboard.press("Escape")
    coming.value.save_as(path)
    return path


def leading_features(visitor, count):
    cells = [visitor.page.locator(f"#tables [row-index='{row}'] [aria-colindex='1']") for row in range(count)]
    expect(cells[-1]).not_to_be_empty()
    return [cell.text_content() for cell in cells]


def principal_scores(values):
    left, sizes, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    return (left * sizes)[:, :2]


def test_a_biologist_finds_the_swap_and_leaves_with_a_figure_and_a_script(newcomer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    counts, sheet = gene_counts(2000)
    counts.to_csv("counts.csv")
    sheet.to_csv("samples.csv")
    expected = principal_scores(np.log1p(1e6 * counts / counts.sum()).T.to_numpy())

    biologist = newcomer()
    page = biologist.page
    biologist.open()
    biologist.upload("counts.csv")
    biologist.press("Make the columns the points")
    biologist.press("Normalise and take logs")
    biologist.select("Scaling", "none")
    assert "Before scaling: Counts per million, log(1 + x)" in biologist.text("#size")
    assert_same_up_to_sign(biologist.points(), expected, 1e-3)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Add a sample sheet").click()
    chooser.value.set_files("samples.csv")
    biologist.settle()

    # The control that lies furthest towards the treated samples.
    points, treated = biologist.points(), (sheet.condition.sort_index() == "treated").to_numpy()
    towards = points[:, 0] * np.sign(points[treated, 0].mean())
    assert towards[~treated].max() > 0 > np.sort(towards[~treated])[-2]
    assert counts.columns[~treated][towards[~treated].argmax()] == SWAPPED
    biologist.type("Find a row", SWAPPED)
    expect(page.locator("#inspector dd").first).to_have_text("control")
    expect(page.locator("#inspector .row-links button", has_text="treated")).to_have_count(10)

    biologist.press("Show the points’ names")
    drawing = ElementTree.parse(export(biologist, "SVG drawing", tmp_path / "figure.svg"))
    words = {"".join(each.itertext()) for each in drawing.iter(f"{SVG}text")}
    assert {"control", "treated"} < words and words & set(counts.columns)
    assert sum("point" in each.get("class", "").split() for each in drawing.iter(f"{SVG}path")) >= 48
    assert drawing.find(f".//{SVG}image") is None

    # A click offers the sheet's other columns, though there are too many genes for a menu.
    biologist.select("Colour", "batch")
    assert biologist.text("#legend h3") == "batch"

    biologist.press("See all")
    assert {gene.rstrip("0123456789") for gene in leading_features(biologist, 15)} == {"UP", "DOWN"}
    biologist.type("Find a feature", "gene1999")
    expect(page.locator("#tables .ag-row")).to_have_count(1)
    assert leading_features(biologist, 1) == ["GENE1999"]
    exec(export(biologist, "Script", tmp_path / "script.py").read_text("utf-8"), variables := {})
    assert_same_up_to_sign(variables["coordinates"], expected, 1e-6)


@pytest.mark.thorough
def test_a_psychologist_leaves_with_an_oblique_loadings_table(visitor, tmp_path):
    answers = questionnaire()
    answers.to_csv(tmp_path / "survey.csv", index=False)
    items = answers.loc[:, "A1":"O5"].dropna()
    plain, inverse = items.corr().to_numpy(), np.linalg.inv(items.corr())
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    kmo = 1 / (1 + ((partial**2).sum() - 25) / ((plain**2).sum() - 25))

    visitor.open()
    visitor.upload(tmp_path / "survey.csv")
    visitor.page.locator("#size").get_by_role("button").click()
    visitor.type("Find columns", "A1:O5")
    visitor.press("Only these")
    visitor.press("Explore")
    visitor.choose("Factor analysis")
    verdict = visitor.page.get_by_text(f"suit factor analysis (KMO {kmo:.2f}, Bartlett’s p < 0.001)")
    expect(verdict).to_be_in_viewport(ratio=1)
    assert "Bartlett’s p\n< 0.001" in visitor.text("#statistics")
    visitor.press("Fit 5 factors")
    visitor.select("Rotation", "oblimin")
    visitor.choose("Tables")
    on_screen = leading_features(visitor, 15)
    expect(visitor.page.get_by_role("columnheader", name="Uniqueness")).to_be_in_viewport(ratio=1)

    book = openpyxl.load_workbook(export(visitor, "Loadings for a paper", tmp_path / "results.xlsx"))
    sheet = book["Loadings for a paper"]
    rows = [row for row in sheet.iter_rows(max_col=7) if row[0].value in items.columns]
    names = [row[0].value for row in rows]
    assert sorted(names) == list(items.columns) and names[:15] == on_screen
    for factor in range(5):
        block = rows[5 * factor : 5 * factor + 5]
        assert len({row[0].value[0] for row in block}) == 1
        assert all([bool(cell.font.b) for cell in row[1:6]] == list(np.arange(5) == factor) for row in block)
    # The loadings and the factors' correlations give back the items' correlations.
    pattern = np.array([[cell.value for cell in row[1:6]] for row in rows])
    between = np.array([row[1:6] for row in sheet.values if str(row[0]).startswith("Correlation with")])
    residuals = items[names].corr().to_numpy() - pattern @ between @ pattern.T
    assert np.abs(np.triu(residuals, 1)).max() < 0.1 < np.abs(between).min()
    assert any(f"N = {len(items)}." in str(row[0]) and "Oblimin" in row[0] for row in sheet.values)


@pytest.mark.thorough
def test_a_lecturer_teaches_in_chinese_and_a_student_joins_with_a_file(newcomer, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with serving(tmp_path, "--public-url", f"http://127.0.0.1:{port}", "--workers", 1, port=port) as server:
        lecturer = newcomer(server.url, viewport={"width": 1280, "height": 720}, locale="zh-CN")
        page = lecturer.page
        page.goto(re.search(r"http\S+", server.greeting).group())
        lecturer.settle()
        lecturer.press("学习")
        page.locator("a[href*='lesson=pca-steps']").first.click()
        lecturer.settle()
        headings = set()
        for _ in range(10):
            headings.add(lecturer.text("#lesson-words h2"))
            expect(page.locator("#lesson")).to_be_in_viewport(ratio=0.99)
            page.keyboard.press("PageDown")
            assert lecturer.settle() == "ready"
        assert len(headings) == 10 and all(re.search("[一-鿿]", each) for each in headings)

        lecturer.press("网格")
        for preset, panels in {"kernels": 4, "poly": 8, "rbf": 4, "sigmoid": 6}.items():
            page.locator(f"#grid-tools a[href*='preset=kpca-{preset}']").click()
            assert lecturer.settle() == "ready"
            assert len(lecturer.points("grid")) == 150 * panels
            expect(page.locator("#grid-panels .panel").last).to_be_in_viewport(ratio=0.99)

        lecturer.press("探索")
        lecturer.choose("瑞士卷")
        assert lecturer.choose("Isomap") == "ready"
        unrolled = pd.read_csv(export(lecturer, "CSV", tmp_path / "roll.csv"))
        assert abs(spearmanr(unrolled["position"], unrolled["Isomap 1"]).statistic) > 0.99

        page.locator(".share > summary").click()
        address, code = lecturer.text(".invitation .address"), lecturer.text(".invitation .code")
        student = newcomer(server.url, locale="zh-CN")
        student.page.goto(address)
        student.page.get_by_label("访问码").fill(code)
        student.press("加入")
        table = provinces()
        table.to_csv(tmp_path / "省份.csv", encoding="gbk")
        assert student.upload(tmp_path / "省份.csv") == "ready"
        assert "人均收入" in student.text("#details") and "省份" not in lecturer.text(".sidebar")
        found = pd.read_csv(export(student, "CSV", tmp_path / "mine.csv"), index_col=0)
        assert list(found.index) == list(table.index)
        np.testing.assert_allclose(pdist(found), pdist(principal_scores(zscore(table.to_numpy(), ddof=1))))
