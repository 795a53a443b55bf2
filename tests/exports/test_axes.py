"""Every format holds the axes and the rows in sight."""

import io
import re

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import zscore
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.manifold import trustworthiness

import eigenlens
from eigenlens.cli import main

KEPT = zscore(load_wine().data[20:], ddof=1)
SCORES = PCA().fit_transform(KEPT)
DISPLAY_OPTIONS = [({"x": 4, "y": 3}, [2, 3]), ({"dims": 3}, [0, 1, 2]), ({"z": 5}, [0, 1, 4])]


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def assert_holds(table, axes):
    names = [f"PC{number + 1}" for number in range(max(axes) + 1)]
    assert list(table.columns[2:]) == names and list(table["row"]) == list(range(21, 179))
    np.testing.assert_allclose(table[names].abs(), abs(SCORES[:, : len(names)]), atol=1e-9)


@pytest.mark.parametrize("display, axes", DISPLAY_OPTIONS)
def test_from_python(display, axes, tmp_path):
    p = eigenlens.project("wine", omit="1-20")
    before = p.quality()
    for ending in ("csv", "parquet", "xlsx", "tex", "html", "eigenlens"):
        p.save(f"a.{ending}", **display)
    eigenlens.load("a.eigenlens").save("again.csv")
    for table in (
        *map(pd.read_csv, ("a.csv", "again.csv")),
        pd.read_parquet("a.parquet"),
        pd.read_excel("a.xlsx", engine="openpyxl"),
    ):
        assert_holds(table, axes)
    last, trust = f"PC{max(axes) + 1}", trustworthiness(KEPT, SCORES[:, axes], n_neighbors=10)
    book = openpyxl.load_workbook("a.xlsx")
    assert next(book["Loadings"].values)[-1] == last
    assert {row[0]: row[1] for row in book["Quality"].values}["Trustworthiness"] == pytest.approx(trust)
    assert f"{last} & Communality" in (tmp_path / "a.tex").read_text("utf-8")
    names = ", ".join(f"PC{number + 1}" for number in axes)
    assert f"onto {names} had a trustworthiness of {trust:.3f}" in (tmp_path / "a.html").read_text("utf-8")
    assert p.quality() == before and p.coordinates.shape[1] == 2


@pytest.mark.parametrize("display, axes", DISPLAY_OPTIONS)
def test_from_the_command_line(display, axes, capfd):
    flags = [f"--{name}={value}" for name, value in display.items()]
    assert main(["project", "wine", "--omit", "1-20", *flags]) == 0
    assert_holds(pd.read_csv(io.StringIO(capfd.readouterr().out)), axes)


def test_a_report_scores_its_figure_and_not_all_the_components(tmp_path):
    eigenlens.project("wine", components=6, omit="1-20").save("a.html")
    said = re.search(r"trustworthiness of (0\.\d+)", (tmp_path / "a.html").read_text("utf-8"))[1]
    assert said == f"{trustworthiness(KEPT, SCORES[:, :2], n_neighbors=10):.3f}"


def test_a_third_axis_is_fitted_or_refused():
    assert main(["project", "wine", "--method", "fa", "--dims", "3", "-o", "a.csv"]) == 0
    np.testing.assert_allclose(
        pd.read_csv("a.csv").iloc[:, 2:], eigenlens.project("wine", "fa", 3).coordinates
    )
    with pytest.raises(eigenlens.InputError, match="Ask for 3 components"):
        eigenlens.project("wine", "fa").save("a.csv", z=3)
    with pytest.raises(eigenlens.InputError, match="cannot show “40”"):
        eigenlens.project("wine").save("a.csv", x=40)
