"""A sample sheet loses no sample, and has reading options of its own."""

import numpy as np
import openpyxl
import pandas as pd
import pytest

import eigenlens
from eigenlens.cli import main
from eigenlens.core.settings import Settings
from eigenlens.data.readers import workbooks

SAMPLES = [f"{condition}-{number}" for condition in ("ctl", "trt") for number in range(1, 7)]
CONDITIONS = [name[:3] for name in SAMPLES]
GENES = ["A1BG", "ID1", "ID2", "ID3", "ID4", "IDS", "zip", *(f"G{number}" for number in range(23))]
DOSES = [[name, name[:3], "vehicle" if at < 3 else 2.5 * at] for at, name in enumerate(SAMPLES)]
HEADER = ["sample", "condition", "dose"]
SHEETS = {
    "words in the first rows": [HEADER, *DOSES],
    "words under true units": [HEADER, ["", "", "mg"], DOSES[0], *([*row[:2], 1.5] for row in DOSES[1:])],
    "words and no header": DOSES,
    "no header": [row[:2] for row in DOSES],
    "a title and no header": [["Samples of May"], *(row[:2] for row in DOSES)],
    "names spelled loosely": [[name.upper().replace("-", "_"), kind] for name, kind, _ in DOSES],
    "a sparse last row": [
        [*HEADER, "RIN", "sex", "tissue"],
        *([name, name[:3], at, 7.5, "F", "liver"] for at, name in enumerate(SAMPLES[:-1])),
        ["trt-6", "trt", "", "", "", ""],
        ["Source: the lab’s notebook"],
    ],
}


@pytest.fixture
def counts():
    return pd.DataFrame(np.random.default_rng(0).poisson(80, (30, 12)), GENES, SAMPLES).rename_axis("gene")


def as_csv(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def rows_of(frame):
    return [[frame.index.name, *frame.columns], *frame.reset_index().to_numpy().tolist()]


@pytest.mark.parametrize("name", SHEETS)
def test_a_row_whose_key_matches_is_never_dropped(name, counts, read, tmp_path):
    for sheet in (as_csv(SHEETS[name]), workbook(tmp_path / "sheet.xlsx", Samples=SHEETS[name])):
        table = read(counts, annotations=sheet, transpose=True)
        assert table.frame.iloc[:, len(GENES)].tolist() == CONDITIONS
        assert not any("no match" in str(note) for note in table.notes)


def test_a_sample_with_too_many_cells_is_refused_not_dropped(counts, read):
    with pytest.raises(eigenlens.InputError, match="more than the table’s 3 cells: 13") as refusal:
        read(counts, annotations=as_csv([HEADER, *DOSES[:-1], [*DOSES[-1], "redo"]]), transpose=True)
    assert refusal.value.setting == "annotations_separator"


def test_another_tab_of_the_workbook_is_joined(counts, tmp_path):
    swapped = [HEADER, *([name, "early" if at % 2 else "late", 1] for at, name in enumerate(SAMPLES[:8]))]
    book = workbook(tmp_path / "book.xlsx", Counts=rows_of(counts), Old=swapped, Samples=[HEADER, *DOSES])
    eigenlens.project(book, transpose=True, annotations=book).save(output := tmp_path / "out.csv")
    assert pd.read_csv(output)["condition"].tolist() == CONDITIONS
    assert main(["project", str(book), "--transpose", "--annotations-sheet", "Old", "-o", str(output)]) == 0
    assert pd.read_csv(output)["condition"].tolist()[:2] == ["late", "early"]


def test_the_annotations_have_options_of_their_own(counts, save):
    rows = [["проба", "группа"], *([name, "опыт" if "t-" in name else "фон"] for name in SAMPLES)]
    sheet = save(as_csv(rows, ";").encode("cp1251"))
    options = {"transpose": True, "annotations": sheet, "annotations_encoding": "cp1251"}
    assert eigenlens.project(save(counts.to_csv()), **options).label == "группа"
    with pytest.raises(eigenlens.InputError, match="“Sheet” does not apply"):
        eigenlens.project(counts, **options, annotations_sheet="Samples")
    with pytest.raises(eigenlens.InputError, match="no annotations"):
        eigenlens.project(counts, annotations_header=False)


def test_genes_named_like_identifiers_are_features(counts):
    counts.loc["patient_id"] = np.arange(12) * 7 + 100
    assert eigenlens.project(counts, transpose=True).features == GENES
    assert {"ID1", "ID4"} < set(eigenlens.project(counts.T).features)
    assert eigenlens.project(counts.T[["G1", "ID1", "ID2", "G2"]]).features == ["G1", "G2"]


@pytest.mark.parametrize("stray", ["F200000", "XFD40"])
def test_a_stray_cell_in_a_workbook_brings_no_empty_rows_or_columns(stray, counts, read, tmp_path):
    book = openpyxl.load_workbook(path := workbook(tmp_path / "book.xlsx", Counts=rows_of(counts)))
    book.active[stray] = "x"
    book.save(path)
    with path.open("rb") as file:
        grid = workbooks.open_workbook(file, path.name, Settings())[0]
    assert grid.most_rows * grid.layout.width < 200_000
    np.testing.assert_array_equal(read(path).frame[SAMPLES], counts)


def test_a_cell_too_far_for_memory_is_named(counts, read, tmp_path):
    sheets = {"Counts": rows_of(counts), "Clean": rows_of(counts)}
    book = openpyxl.load_workbook(path := workbook(tmp_path / "book.xlsx", **sheets))
    book["Counts"]["Z1048576"] = "x"
    book["Clean"]["Z1048576"].number_format = "0.00"
    book.save(path)
    with pytest.raises(eigenlens.InputError, match="Z1048576 of the sheet “Counts”"):
        read(path)
    np.testing.assert_array_equal(read(path, sheet="Clean").frame[SAMPLES], counts)


def test_only_the_tables_own_columns_are_said_to_be_no_features(counts):
    sheet = pd.DataFrame({"condition": CONDITIONS, "dose": np.arange(12) / 7, "lab": [*"xyz"] * 4}, SAMPLES)
    notes = eigenlens.project(counts.T.iloc[:, 7:].assign(day=pd.Timestamp("2024")), annotations=sheet).notes
    assert [each for each in notes if "Not features" in each] == ["Not features, being text or dates: day."]
