"""The other columns and the checks of a label, in files."""

import docx
import pandas as pd
import pytest

import eigenlens
from support.r_meadows import SPECIES, from_r, meadows


def test_the_workbook_and_the_document_hold_what_python_gives(tmp_path):
    p = eigenlens.project(meadows(), "mds", features=SPECIES, label="soil", metric="braycurtis")
    p.save(tmp_path / "all.xlsx")
    sheets = pd.read_excel(tmp_path / "all.xlsx", None, index_col=0, engine="openpyxl")
    assert sheets["Other columns"].to_numpy() == pytest.approx(p.associations().to_numpy())
    assert sheets["Arrows and centres"].to_numpy() == pytest.approx(p.supplementary().to_numpy())
    assert sheets["PERMANOVA"].loc["soil", "R²"] == pytest.approx(from_r()["permanova"]["braycurtis"][0])
    p.save(tmp_path / "paper.docx", by="soil", supplementary=True)
    paper = docx.Document(tmp_path / "paper.docx")
    assert "soil accounted for 13.6%" in " ".join(each.text for each in paper.paragraphs)
    cells = [cell.text for table in paper.tables for row in table.rows for cell in row.cells]
    assert "soil = clay" in cells and any("no row stands out" in each for each in cells)
