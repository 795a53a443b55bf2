import gzip
import io
import zipfile

import joblib
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from eigenlens.core.errors import InputError
from eigenlens.data import limits
from eigenlens.data.readers.numerals import parse_numbers
from eigenlens.data.sources import as_source, file_source

NUMERIC = ["height", "leaves", "mass"]


def notes(table):
    return " ".join(map(str, table.notes))


def npy(array):
    content = io.BytesIO()
    np.save(content, array)
    return content.getvalue()


@pytest.mark.parametrize(
    ("decimal", "expected"),
    [
        ("point", {".5": 0.5, "1e-3": 0.001, "1,234.5": 1234.5, "12,34,567": 1234567, "−3": -3, "１２": 12}),
        ("point", {"(4.5)": -4.5, "4.5-": -4.5, "-$1,000": -1000, "$-2": -2, "7 %": 7, "R$ 3": 3, "5元": 5}),
        ("point", dict.fromkeys(["1,5", "0,123", "1.2.3", "10²", "1-2", "1/2", "A1", "12:30", "$"], np.nan)),
        ("comma", {"1,5": 1.5, "1.234": 1234, "1\u202f234,5 €": 1234.5, "1.5": np.nan, "31.01.2024": np.nan}),
    ],
)
def test_numerals(decimal, expected):
    np.testing.assert_array_equal(parse_numbers(pa.array(list(expected)), decimal)[0], [*expected.values()])


TYPED = {
    "aligned": lambda frame: frame.to_string(),
    "as R writes it": lambda frame: frame.to_csv(sep=" ", index_label=False),
    "spaces and decimal commas": lambda frame: frame.to_csv(sep=" ", decimal=",", index_label=False),
    "full-width commas": lambda frame: frame.to_csv().replace(",", "，"),
    "a commented header": lambda frame: "# by us\n#name" + frame.to_csv(),
    "a title of as many cells": lambda frame: "Plants, by plot, dry, 2031, final\n\n" + frame.to_csv(),
    "groups above the names": lambda frame: ",Size,,Yield,\n" + frame.to_csv(),
    "years under the names": lambda frame: frame.to_csv().replace("\n", "\n,2031,2031,2030,\n", 1),
    "totals, means and a source": lambda frame: frame.to_csv() + "合计,1,2,3,\nMean,1,2,3,\nSource: us, 2031",
    "a unit in each cell": lambda frame: frame.assign(mass=frame.mass.map("{} g".format)).to_csv(),
    "both marks": lambda frame: frame.assign(mass=frame.mass.map(str).str.replace(".", ",")).to_csv(sep=";"),
}


@pytest.mark.parametrize("way", TYPED)
def test_ways_of_typing(way, read, plants):
    frame = read(TYPED[way](plants)).frame
    assert list(frame.index) == list(plants.index)
    assert list(frame.columns) == list(plants.columns)
    np.testing.assert_array_equal(frame[NUMERIC], plants[NUMERIC])


@pytest.mark.parametrize("names", [(0, 1, 2), (2001, 2002, 2010), (400.5, 401.0, 401.5)])
def test_a_header_of_numbers(names, read, plants):
    frame = (plants[NUMERIC] / 9).set_axis(names, axis=1)
    assert list(read(frame.to_csv(index=False)).frame.columns) == list(map(str, names))
    assert len(read(frame.to_csv(index=False), header=False).frame) == 13


def test_rows_that_only_resemble_headers_or_totals_are_data(read, plants):
    assert len(read("1,2,3\n3,1,2\n2,5,4\n5,4,1\n1,3,3\n").frame) == 5
    assert len(read(plants.assign(soil=["Good", "Average"] * 6).to_csv()).frame) == 12


def test_a_row_taken_for_totals_can_be_kept(read, plants):
    plants.loc["Total"] = [1, 2, 3, "sand"]
    for given in (plants, plants.to_csv()):
        assert "Total" in notes(read(given))
        assert (len(read(given).frame), len(read(given, totals=False).frame)) == (12, 13)


def test_an_ambiguous_mark_is_named_and_can_be_changed(read):
    text = "a;b\n1,250;2\n3,500;4\n2,125;9\n"
    assert read(text).frame["a"][0] == 1.25
    assert "two ways" in notes(read(text))
    assert read(text, decimal="point").frame["a"][0] == 1250


def test_aligned_columns_of_a_large_file(read, small_blocks):
    values = np.random.default_rng(0).normal(0, [1, 100, 1e4], (400, 3)).round(2)
    frame = pd.DataFrame(values, [f"row{number}" for number in range(400)], ["a", "b", "c"])
    np.testing.assert_array_equal(read(frame.to_string()).frame, values)


def test_late_oddities_are_found_and_placed(read, small_blocks):
    lines = [f"{row * 7 % 101}.5,{row * 3 % 17}.25,a" for row in range(1500)]
    lines[700], lines[900], lines[1100], lines[1400] = "lost,1,a", "1,2,a,3", "NA,NA,", "inf,2,forêt"
    table = read("\n".join(["x,y,site", *lines]).encode("cp1252"))
    assert len(table.frame) == 1499
    assert table.frame["x"].isna().sum() == 3
    assert "forêt" in table.frame["site"].cat.categories
    assert all(part in notes(table) for part in ("“lost” in row 701", "line 902", "1 infinite value"))


def test_codes_keep_their_spelling_and_dates_are_read_only_when_certain(read):
    table = read("id,sure,unsure,x\n007,31/01/2030,01/02/2030,1\n010,01/02/2030,03/04/2030,2\n")
    assert list(table.frame.index) == ["007", "010"]
    assert list(table.frame["sure"]) == [pd.Timestamp(2030, 1, 31), pd.Timestamp(2030, 2, 1)]
    assert list(table.frame["unsure"]) == ["01/02/2030", "03/04/2030"]


def test_the_sheet_with_numbers_is_chosen(read, plants):
    content = io.BytesIO()
    with pd.ExcelWriter(content, engine="openpyxl") as book:
        pd.DataFrame({"About": ["Our plants"]}).to_excel(book, sheet_name="Notes", index=False)
        plants.to_excel(book, sheet_name="All")
        plants.head(5).to_excel(book, sheet_name="Some")
    table = read(content.getvalue())
    assert (table.reading["sheet"], table.sheets) == ("All", ("Notes", "All", "Some"))
    assert len(read(content.getvalue(), sheet="Some").frame) == 5
    with pytest.raises(InputError, match="Notes, All, Some"):
        read(content.getvalue(), sheet="Other")


@pytest.mark.parametrize(
    ("column", "place", "values", "role"),
    [
        ("SampleID", 2, [5, 9, 2, 77, 31, 8, 4, 60, 1, 3, 7, 6], "annotation"),
        ("k", 0, range(3, 27, 2), "annotation"),
        ("k", 0, range(3, 120, 10), "feature"),
        ("NO", 1, np.linspace(0.1, 2, 12), "feature"),
        ("k", 3, [1, 2, 3] * 4, "label"),
        ("cylinders", 1, [4, 6, 8] * 4, "feature"),
        ("class", 1, [4, 6, 8] * 4, "label"),
        ("created_at", 1, range(45_000, 45_360, 30), "annotation"),
        ("created_at", 1, range(1_900_000_000, 1_900_000_360, 30), "annotation"),
        ("joined", 1, range(30, 390, 30), "feature"),
        ("class size", 1, [20, 25, 30] * 4, "feature"),
    ],
)
def test_roles_of_numbers(column, place, values, role, read, plants):
    frame = plants[NUMERIC]
    frame.insert(place, column, list(values))
    assert read(frame).roles[column] == role
    assert set(read(frame.to_numpy()).roles.values()) == {"feature"}


def test_likert_items_are_features_and_the_telling_text_is_the_label(read):
    answers = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (60, 4))).add_prefix("q")
    answers.insert(1, "coin", ["heads", "tails"] * 30)
    answers.insert(2, "mood", np.where(answers.sum(axis=1, numeric_only=True) > 12, "high", "low"))
    assert [*read(answers).roles.values()] == ["feature", "annotation", "label", *["feature"] * 3]
    assert read(answers.assign(desk=list("aabb") * 15)).roles["mood"] == "label"


@pytest.mark.parametrize(("first", "names"), [("序号", "地区"), ("Rank", "地区"), ("id", "id")])
def test_names_after_a_serial_number_name_the_rows(read, first, names):
    assert read(f"{first},地区,a,b\n1,甲省,5.5,3\n2,乙省,1.5,9\n3,丙市,2.5,4\n").frame.index.name == names


def test_annotations_join_by_name_after_transposing(read, plants):
    extra = "plant,age,plot\n" + "".join(f"p{row},{row * 1.5},{'AB'[row % 2]}\n" for row in range(13, 1, -1))
    table = read(plants[NUMERIC].T.to_csv(), annotations=extra, transpose=True)
    np.testing.assert_array_equal(table.frame["age"], [np.nan, np.nan, *np.arange(2, 12) * 1.5])
    assert (table.roles["age"], table.roles["plot"]) == ("annotation", "label")
    assert "p0, p1" in notes(table) and "p13, p12" in notes(table)
    with pytest.raises(InputError, match="No row"):
        read(plants, annotations="name,plot\nx,A\ny,B\n")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" \n", "empty"),
        ("a,b\n", "no rows"),
        (b"GIF89a" + bytes(range(256)), "picture"),
        ('{"a": [1, 2]}', "JSON"),
        ('a,b,c\n1,2,x\n3,4,"y\n5,6,z\n', "line 3"),
        ("a,b\n1,5,2,5\n3,1,4,2\n7,7,1,9\n", "Line 1 names 2 columns"),
        (gzip.compress(b"a,b\n1,2\n" * 99)[:-12], "cut short"),
        (b"PK\x03\x04 and no more", "damaged"),
        (b"PAR1\x15 and no more", "damaged"),
        (npy(np.array([[{}, {}]])), "never loaded"),
        (npy(np.zeros((2, 2, 2))), "shape"),
        ("1," * 100_001, "100,000"),
    ],
    ids=lambda each: each if isinstance(each, str) and len(each) < 24 else "",
)
def test_unusable_files_name_the_cause(content, cause, read):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_sizes_past_the_limit_are_refused_unpacked_too(read, save, monkeypatch):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/workbook.xml", " " * 3_000_000)
    zeros = np.zeros((100_000, 4), np.uint8)
    monkeypatch.setattr(limits, "MOST_BYTES", 2_000_000)
    packed = gzip.compress(b"0,0\n" * 750_000), archive.getvalue(), pd.DataFrame(zeros).to_parquet()
    for content in (*packed, npy(zeros)):
        with pytest.raises(InputError, match="unpacks to"):
            read(content)
    with pytest.raises(InputError, match="the limit is"):
        file_source(save(b"0" * 2_000_001))


def test_floats_are_shared_so_a_copy_has_its_own_key(read):
    values = np.random.default_rng(0).random((50, 4))
    assert np.shares_memory(read(pd.DataFrame(values, copy=False)).frame.to_numpy(), values)
    before, copy = as_source(values), values.copy()
    assert as_source(values) == before != as_source(copy)
    values[49, 3] = 2
    assert as_source(values) != before


def test_a_table_is_mapped_back_from_disk(read, plants, tmp_path):
    table = read(plants[["height", "soil", "leaves", "mass"]].assign(day="2030-01-31").to_csv())
    joblib.dump(table, tmp_path / "table")
    mapped = joblib.load(tmp_path / "table", mmap_mode="r")
    assert mapped.frame.equals(table.frame)
    assert np.shares_memory(mapped.frame[NUMERIC].to_numpy(), mapped.frame["mass"].to_numpy())


@pytest.mark.parametrize(("gap", "sexes"), [("NA", ["f", "m"]), ("", ["f", "m", "NA"])])
def test_text_has_the_gaps_that_the_numbers_have(read, gap, sexes):
    lines = ["x,y,sex,continent", "1,2,f,EU", f"2,{gap},m,NA", "3,5,NA,EU", "4,1,f,AS", "5,3,m,NA"]
    table = read("\n".join(lines).encode())
    assert list(table.frame["sex"].cat.categories) == sexes
    assert list(table.frame["continent"].cat.categories) == ["AS", "EU", "NA"]
    assert ("counts as missing in sex." in notes(table)) == bool(gap)
