"""The names of factors reach every figure and file."""

import html

import numpy as np
import openpyxl
import pandas as pd

import eigenlens
from eigenlens.cli import main

NAMES = ["=Warmth <b>", "Factor 2", "Drive, 动力"]


def test_in_python(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    p = eigenlens.project("questionnaire", "fa", 3, component_names=[NAMES[0], None, NAMES[2]], flip=[1])
    assert list(p.coordinates) == list(p.loadings) == list(p.statistics["ss_loadings"].index) == NAMES
    assert html.unescape(p.figure().layout.xaxis.title.text).startswith("=Warmth <b> (")
    for ending in ("csv", "xlsx", "tex", "html", "eigenlens"):
        p.save(f"a.{ending}", component_names=[NAMES[0], "Second"])
    assert list(pd.read_csv("a.csv").columns[-3:]) == ["'=Warmth <b>", "Second", "Factor 3"]
    assert next(openpyxl.load_workbook("a.xlsx")["Composite ranking"].values)[-2] == "Second"
    assert all("Second" in (tmp_path / name).read_text("utf-8") for name in ("a.tex", "a.html"))
    assert list(eigenlens.load("a.eigenlens").coordinates) == [NAMES[0], "Second", "Factor 3"]
    exec(p.script(), variables := {})
    pd.testing.assert_frame_equal(variables["coordinates"], p.coordinates)


def test_two_names_alike_stay_apart():
    assert list(eigenlens.project("iris", component_names=["PC2"]).coordinates) == ["PC2", "PC2 (2)"]


def test_on_the_command_line_they_last_only_as_long_as_their_factors(tmp_path, monkeypatch):
    def factors(*flags):
        assert main(["project", "a.eigenlens", "-o", "a.csv", *flags]) == 0
        return pd.read_csv("a.csv").filter(regex="Factor|Warm")

    monkeypatch.chdir(tmp_path)
    flags = ["--method", "fa", "--components", "2", "--flip", "1", "--component-names", "Warm"]
    main(["project", "questionnaire", *flags, "-o", "a.eigenlens"])
    plain = eigenlens.project("questionnaire", "fa", 2).coordinates
    np.testing.assert_allclose(factors()[["Warm", "Factor 2"]], plain * [-1, 1], atol=1e-9)
    assert list(factors("--rotation", "oblimin")) == ["Factor 1", "Factor 2"]
