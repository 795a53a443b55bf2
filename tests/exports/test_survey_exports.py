"""The tables of surveys, in the report and in LaTeX."""

import re

import pytest

import eigenlens
from support.r_surveys import from_r, tables


def test_the_report_holds_every_table_of_a_factor_analysis(tmp_path):
    eigenlens.project("questionnaire", "fa", extraction="pc").save(tmp_path / "a.html")
    report = (tmp_path / "a.html").read_text("utf-8")
    wanted = (
        "Total variance explained",
        "Score coefficients",
        "MSA",
        "McDonald’s omega",
        "Composite ranking",
    )
    assert [title for title in wanted if not re.search(rf">\s*{title}\s*<", report)] == []


def test_latex_lists_the_categories_with_their_contributions(tmp_path):
    eigenlens.project(tables()["answers"]).save(tmp_path / "a.tex")
    cells = re.search(r"\nq0 = a & (.*) \\\\", (tmp_path / "a.tex").read_text("utf-8"))[1]
    r = from_r("mca")
    expected = [*abs(r["categories"][0, :2]), *r["contributions"][0, :2]]
    assert list(map(float, cells.replace("$-$", "").split(" & "))) == pytest.approx(expected, abs=1e-3)
