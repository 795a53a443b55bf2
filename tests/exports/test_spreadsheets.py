import csv
import html
import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenlens
from eigenlens.exports import coordinates
from eigenlens.exports.coordinates import write_csv


def sheets(projection, folder):
    projection.save(folder / "out.xlsx")
    return openpyxl.load_workbook(folder / "out.xlsx")


def test_csv_has_names_annotations_and_exact_coordinates(awkward, tmp_path):
    p = eigenlens.project(awkward, label="类别")
    p.save(tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().startswith("\ufeffname,类别,remark,PC1,PC2\n".encode())
    back = pd.read_csv(tmp_path / "out.csv", index_col=0)
    assert list(back.index[:2]) == ["'=样本0", "样本1"]
    assert list(back["remark"][:8]) == ["'=1+1", "'@SUM(A1)", "'+cmd", "'-2+3", *awkward["remark"][4:8]]
    np.testing.assert_allclose(back[["PC1", "PC2"]], p.coordinates, rtol=1e-13)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('=+-@,;"\n\r\t 1.a汉', min_size=1, max_size=5), min_size=1, max_size=5))
def test_any_text_survives_csv_and_none_is_a_formula(texts):
    file = io.StringIO(newline="")
    write_csv(pd.DataFrame({texts[0]: texts, "x": -1.5}), file)
    rows = list(csv.reader(io.StringIO(file.getvalue(), newline="")))
    assert [row[1] for row in rows[1:]] == ["-1.5"] * len(texts)
    for (cell, _), original in zip(rows, [texts[0], *texts], strict=True):
        assert cell.removeprefix("'") == original
        assert cell[0] not in "=@\t\r" and (cell[0] not in "+-" or set(cell[1:]) <= set("1.,"))


def test_workbook_holds_everything_and_keeps_text_as_text(awkward, tmp_path):
    p = eigenlens.project(awkward, label="类别")
    book = sheets(p, tmp_path)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n"}
    rows = list(book["Coordinates"].values)
    assert [row[:3] for row in rows[1:]] == list(awkward[["类别", "remark"]].itertuples(name=None))
    np.testing.assert_allclose([row[3:] for row in rows[1:]], p.coordinates)
    assert [row[0] for row in book["Loadings"].values][1:] == p.features
    eigenvalues = np.linalg.eigvalsh(awkward[p.features].corr())[::-1]
    np.testing.assert_allclose([row[1] for row in book["Eigenvalues"].values][1:], eigenvalues)
    assert [row[1] for row in book["Quality"].values][1:] == pytest.approx(list(p.quality().values()))
    assert ("Scaling", "Standardised") in book["Settings"].values
    assert set(p.notes) <= {row[0] for row in book["Notes"].values}


def test_the_paper_sheet_groups_items_by_factor_and_bolds_the_salient(tmp_path):
    p = eigenlens.project("questionnaire", "fa", 3, rotation="oblimin")
    sheet = sheets(p, tmp_path)["Loadings for a paper"]
    rows = list(sheet.iter_rows(min_row=3, max_row=14))
    assert [[cell.font.b for cell in row[1:4]] for row in rows] == np.repeat(np.eye(3), 4, axis=0).tolist()
    for name, *cells, communality in rows:
        np.testing.assert_allclose([cell.value for cell in cells], p.loadings.loc[name.value])
        assert communality.value == pytest.approx(1 - p.statistics["uniquenesses"][name.value])
    below = [row[0] for row in sheet.iter_rows(min_row=15, values_only=True)]
    assert {"% of variance", "Cronbach’s alpha", "Correlation with Factor 2"} <= set(below)
    forms = {row[0].value: row[1].number_format for row in sheet.iter_rows(min_row=15)}
    assert forms["Cronbach’s alpha"] == forms["Correlation with Factor 2"] == ".00" != forms["SS loadings"]
    assert below[-1].startswith(
        "Note. N = 600. Correlation: Pearson. Extraction: Maximum likelihood. Rotation: Oblimin."
    )


def test_latex_and_the_report_print_the_same_table_as_the_workbook(tmp_path):
    p = eigenlens.project("questionnaire", "fa", 3, rotation="oblimin")
    for name in ("out.tex", "out.html"):
        p.save(tmp_path / name)
    latex, report = ((tmp_path / name).read_text("utf-8") for name in ("out.tex", "out.html"))
    for name, *values in sheets(p, tmp_path)["Loadings for a paper"].iter_rows(3, 14, values_only=True):
        printed = [f"{value:z.2f}".replace("0.", ".").replace("-", "−") for value in values]
        in_report = re.search(f'"row">{re.escape(html.escape(name))}</th>(.*)', report)[1]
        assert re.findall(r"−?\.\d\d", in_report) == printed and in_report.count("<b>") == 1
        in_latex = re.search(f"\n{re.escape(name)} &(.*)", latex)[1].replace("$-$", "−")
        assert re.findall(r"−?\.\d\d", in_latex) == printed and in_latex.count(r"\textbf") == 1
    assert "\n\\% of variance & " in latex and "Correlation with Factor 2" in report


def test_names_stay_text_in_latex_and_tiny_weights_keep_their_digits(awkward, tmp_path):
    awkward.iloc[:, :4] *= 1e6
    awkward.columns = [r"[a]_1 & \input{x}", "50% $", *awkward.columns[2:]]
    p = eigenlens.project(awkward, "lda", label="类别", scale="none")
    p.save(tmp_path / "out.tex")
    latex = (tmp_path / "out.tex").read_text("utf-8")
    assert "\n" + r"{[}a]\_1 \& {\textbackslash}input\{x\} & " in latex
    first = re.search(r"\n50\\% \\\$ & (\S+)", latex)[1].replace("$-$", "-")
    assert float(first) == pytest.approx(p.loadings.iloc[1, 0], rel=0.01)
    with pytest.raises(eigenlens.InputError, match="MDS has no loadings"):
        eigenlens.project("iris", "mds").save(tmp_path / "out.tex")


def test_a_components_loadings_for_a_paper_are_correlations(awkward, tmp_path):
    p = eigenlens.project(awkward)
    for name, first, *_ in sheets(p, tmp_path)["Loadings for a paper"].iter_rows(3, 6, values_only=True):
        assert first == pytest.approx(awkward[name].corr(p.coordinates["PC1"]))


@pytest.mark.parametrize("method", ["ipca", "svd", "kpca", "ica", "lda", "spectral", "mds"])
def test_every_kind_of_result_makes_a_workbook(method, tmp_path):
    p = eigenlens.project("wine", method)
    book = sheets(p, tmp_path)
    np.testing.assert_allclose([row[2:] for row in book["Coordinates"].values][1:], p.coordinates)
    assert ("Loadings" in book) == (p.loadings is not None)
    assert ("Eigenvalues" in book) == (p.spectrum is not None)


def test_a_cell_past_excels_limit_is_said_to_be_cut(awkward, tmp_path):
    awkward.loc["样本1", "remark"] = "x" * 40_000
    with pytest.warns(UserWarning, match="32,767 characters .* cut in Coordinates!C3"):
        book = sheets(eigenlens.project(awkward, label="类别"), tmp_path)
    assert book["Coordinates"]["C3"].value == "x" * 32_766 + "…"
    assert "Coordinates!C3" in list(book["Notes"].values)[-1][0]


def test_a_table_past_excels_limit_is_said_to_be(monkeypatch, tmp_path):
    monkeypatch.setattr(coordinates, "EXCEL_ROWS", 150)
    p = eigenlens.project("iris", "svd")
    with pytest.warns(UserWarning, match="151 rows × 4 columns are more than Excel’s 150"):
        book = sheets(p, tmp_path)
    assert "is therefore empty" in book["Coordinates"]["A1"].value
    assert book["Loadings"].max_row == 5
    with pytest.warns(UserWarning, match="The file is whole"):
        p.save(tmp_path / "out.csv")
    assert len(pd.read_csv(tmp_path / "out.csv")) == 150
