"""The files, in the programs that they are for."""

import shutil
import subprocess

import numpy as np
import openpyxl
import pandas as pd
import pytest

import eigenlens

pytestmark = pytest.mark.integration
DOCUMENT = (
    r"\documentclass{article}\usepackage{booktabs,longtable}\begin{document}\input{table}\end{document}"
)


def run(program, *words, folder):
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    done = subprocess.run(
        [program, *words], cwd=folder, capture_output=True, encoding="utf-8", errors="replace", timeout=120
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    return done.stdout


def compiled(names, folder):
    """The text on the pages of a table of features with these names."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(20, len(names))), columns=names)
    eigenlens.project(frame).save(folder / "table.tex")
    (folder / "paper.tex").write_text(DOCUMENT, encoding="utf-8")
    run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "paper", folder=folder)
    return run("pdftotext", "-layout", "-enc", "UTF-8", "paper.pdf", "-", folder=folder)


def test_pdflatex_prints_greek_letters_and_signs(tmp_path):
    names = ["IL-1β", "TNF-α", "age ≥ 65", "[a] & 50% #1", "*b|c"]
    printed = compiled(names, tmp_path)
    assert [name for name in names if name not in printed] == []


def test_pdflatex_compiles_any_letter_and_any_length(tmp_path):
    letters = "".join(map(chr, [*range(1, 0x600), *range(0x1E00, 0x2C00), *range(0xFB00, 0xFB07)]))
    names = [letters[start : start + 40] for start in range(0, len(letters), 40)]
    with pytest.warns(UserWarning, match="pdflatex prints “\\?” for"):
        printed = compiled([*names, "身高 cm", "😀", "x" * 40_000, "word " * 8000, r"\input{none}"], tmp_path)
    assert "?? cm" in printed and r"\input{none}" in printed


def test_libreoffice_opens_the_workbook(awkward, tmp_path):
    p = eigenlens.project(awkward, label="类别")
    p.save(tmp_path / "book.xlsx", x=3)
    every_sheet = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,-1"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", every_sheet, "book.xlsx", folder=tmp_path)
    sheet = pd.read_csv(tmp_path / "book-Coordinates.csv", index_col=0)
    assert list(sheet[["类别", "remark"]].itertuples()) == list(awkward[["类别", "remark"]].itertuples())
    wanted = eigenlens.project(awkward, label="类别", components=3).coordinates
    np.testing.assert_allclose(sheet[["PC1", "PC2", "PC3"]], wanted, atol=1e-9)
    assert len(list(tmp_path.glob("book-*.csv"))) == len(
        openpyxl.load_workbook(tmp_path / "book.xlsx").sheetnames
    )


def test_libreoffice_prints_the_word_file_with_no_name_broken(tmp_path):
    names = ["Conscientiousness", "Agreeableness", "Extraversion"]
    p = eigenlens.project("questionnaire", "fa", 3, rotation="oblimin", component_names=names)
    p.save(tmp_path / "a.docx")
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    run("soffice", profile, "--headless", "--convert-to", "pdf", "a.docx", folder=tmp_path)
    lines = [line.split() for line in run("pdftotext", "-layout", "a.pdf", "-", folder=tmp_path).splitlines()]
    assert ["Feature", *names, "Communality"] in lines and ["Total", "variance", "explained"] in lines
    assert run("pdfimages", "-list", "a.pdf", folder=tmp_path).count(" rgb ") == 3
