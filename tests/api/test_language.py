"""Python, the command line and their files, under EIGENLENS_LANG."""

import html
import os
import re

import openpyxl
import pytest

import eigenlens
from support.serving import run_command
from support.wording import english_in, words, words_of_builtins


@pytest.fixture
def factors(monkeypatch):
    monkeypatch.setenv("EIGENLENS_LANG", "zh")
    return eigenlens.project("questionnaire", "fa", components=2, rotation="oblimin", omit="1-3")


def test_python_speaks_chinese_but_keeps_its_names(factors):
    assert factors.notes[0] == "已按要求剔除 600 行中的 3 行：1、2、3。"
    assert list(factors.coordinates) == list(factors.loadings) == ["Factor 1", "Factor 2"]
    with pytest.raises(eigenlens.InputError, match="“困惑度”必须是"):
        eigenlens.project("iris", "tsne", perplexity="many")


def test_the_workbook_and_the_report_are_in_chinese(factors, tmp_path):
    factors.save(tmp_path / "a.xlsx")
    factors.save(tmp_path / "a.html")
    book, report = openpyxl.load_workbook(tmp_path / "a.xlsx"), (tmp_path / "a.html").read_text("utf-8")
    assert [cell.value for cell in book["载荷"][1]] == ["特征", "因子 1", "因子 2"]
    assert '<html lang="zh"' in report and "采用极大似然法提取因子" in report
    cells = [cell for sheet in book for row in sheet.values for cell in row if isinstance(cell, str)]
    said = re.split("<.*?>", re.sub(r"(?s)<(script|style)\b.*?</\1>", "", report))
    allowed = words_of_builtins() | words("questionnaire numpy scipy pandas numba")
    assert english_in([*book.sheetnames, *cells, *map(html.unescape, said)], allowed) == set()


def test_the_command_line_follows_the_variable():
    chinese = {**os.environ, "EIGENLENS_LANG": "zh", "PYTHONUTF8": "1"}
    refused = run_command("project", "iris", "--exclude", "nothing", env=chinese)
    assert refused.returncode == 2 and "没有名为“nothing”的列" in refused.stderr
