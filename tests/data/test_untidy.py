"""Tables as statistics offices, accountants and laboratories hand them out."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import eigenlens
from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Reading
from eigenlens.data.readers.batches import read_batches
from eigenlens.data.readers.numerals import parse_numbers
from eigenlens.data.sources import unhashed_source


@pytest.fixture
def sizes(plants):
    return plants.drop(columns="soil")


def notes(table):
    return " ".join(map(str, table.notes))


def row(name, values):
    return values.round(2).to_frame(name).T


def assert_holds(table, frame):
    assert (list(table.frame.index), list(table.frame.columns)) == (list(frame.index), list(frame.columns))
    np.testing.assert_array_equal(table.frame, frame)


def test_accountants_numerals():
    expected = {"$-": 0, "- €": 0, "$   5.5": 5.5, "CHF 1’200.5": 1200.5, "EUR1": np.nan, "-": np.nan}
    np.testing.assert_array_equal(parse_numbers(pa.array(list(expected)), "point")[0], [*expected.values()])


SUMMED = {
    "statistics": lambda f: [f, f.agg(["count", "mean", "std", "min", "max"]).round(1)],
    "a named total on top": lambda f: [row("全  国", f.mean()), f],
    "a sum on top": lambda f: [row("World", f.sum()), f],
    "subtotals": lambda f: [f[:5], row("Subtotal", f[:5].sum()), f[5:], row("小计", f[5:].sum())],
    "subtotals and a sum": lambda f: [f[:5], row("Subtotal", f[:5].sum()), f[5:], row("All", f.sum())],
    "Excel's subtotals": lambda f: [f[:5], row("a Total", f[:5].sum()), f[5:], row("b 汇总", f[5:].sum())],
    "means of sections": lambda f: [f[:3], f[:3].agg(["mean", "std"]), f[3:], f[3:].agg(["mean", "std"])],
    "marks": lambda f: [f, row("平均分", f.mean()), row("最高分", f.max()), row("CV%", f.std() / f.mean())],
    "means and deviations without names": lambda f: [f, row("", f.mean()), row("", f.std())],
}


@pytest.mark.parametrize("way", SUMMED)
def test_summaries_are_left_out_wherever_they_stand(way, read, save, sizes):
    saved = pd.concat(SUMMED[way](sizes))
    table = read(saved.to_csv())
    assert_holds(table, sizes)
    assert "totals" in notes(table)
    assert_holds(read(saved.to_csv(), **table.reading), sizes)
    np.testing.assert_array_equal(read(saved.to_csv(), totals=False, row_names=True).frame, saved)
    assert_holds(next(read_batches(Reading(unhashed_source(save(saved.to_csv()))))).table, sizes)


@pytest.mark.parametrize("name", ["Max", "SD"])
def test_a_lone_statistic_is_a_name(name, read, sizes):
    frame = sizes.rename({"p11": name})
    assert_holds(read(frame.to_csv()), frame)
    assert_holds(read(pd.concat([frame, row("Total", frame.sum())]).to_csv()), frame)


def test_a_name_that_ends_in_total_is_a_name_unless_it_adds_up(read, sizes):
    frame = sizes.rename({"p4": "Groupe Total", "p8": "Below Average"})
    assert_holds(read(frame.to_csv()), frame)


@pytest.mark.parametrize(("name", "how"), [("Grand Total", "sum"), ("平均分", "mean")])
def test_a_column_of_totals_is_no_feature_if_it_adds_up(name, how, read, sizes):
    totals = sizes.agg(how, axis=1).round(2)
    assert read(sizes.assign(**{name: totals}).to_csv()).roles[name] == "annotation"
    assert read(sizes.assign(**{name: totals[::-1].to_numpy()}).to_csv()).roles[name] == "feature"


@pytest.mark.parametrize("names", [["a", "b", "c"], ["2019", "2020", "2021"], ["0", "15", "60"]])
def test_files_joined_end_to_end(names, read, sizes):
    frame = sizes.set_axis(names, axis=1).rename_axis("Subject")
    table = read(frame[:5].to_csv() + frame[5:].to_csv())
    assert_holds(table, frame)
    assert "1 repeat of the header" in notes(table)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("plant,Before,,After\n,h,w,h\n", ["Before h", "Before w", "After"]),
        ("plant,Control,,Treated\n,1,2,1\n", ["Control 1", "Control 2", "Treated"]),
        ("plant,age,Pressure,\n,,high,low\n", ["age", "Pressure high", "Pressure low"]),
        ("id,Q1,Q2,Q3\nID,Like it,Need it,Use it\n{i},{q1},{q2},{q3}\n", ["Q1", "Q2", "Q3"]),
        (",V1,V2,V3\n", ["V1", "V2", "V3"]),
    ],
)
def test_headers_of_several_rows(header, names, read, sizes):
    content = header + sizes.to_csv(header=False)
    assert_holds(table := read(content), sizes.set_axis(names, axis=1))
    assert_holds(read(content, **table.reading), table.frame)


def test_the_header_that_pandas_gives_an_array(read):
    counts = pd.DataFrame(np.random.default_rng(0).integers(1, 900, (12, 4)))
    np.testing.assert_array_equal(read(counts.to_csv(index=False)).frame, counts)


def test_a_group_that_is_merged_down_its_rows(read, plants, tmp_path):
    frame = plants.sort_values("soil").set_index("soil", append=True).swaplevel()
    frame.to_excel(tmp_path / "merged.xlsx", engine="openpyxl")
    table = read((tmp_path / "merged.xlsx").read_bytes())
    assert list(table.frame["soil"]) == sorted(plants["soil"]) and table.roles["soil"] == "label"


def test_rows_in_one_cell_are_named_as_the_cause(save, sizes):
    with pytest.raises(InputError, match="Each row stands in a single cell"):
        eigenlens.project(save("".join(f'"{line}"\n' for line in sizes.to_csv().split())))


def test_rows_in_one_cell_are_split_at_a_chosen_separator(read, save, sizes, small_blocks):
    frame = pd.concat([sizes.add_suffix(f", {plot}", axis=0) + plot for plot in range(9)])
    content = pd.Series(frame.to_csv().splitlines()).to_csv(index=False, header=False)
    with pytest.raises(InputError, match="separator='comma'"):
        eigenlens.project(save(content))
    assert_holds(read(content, separator="comma"), frame)


def test_a_large_first_row_is_data(read, sizes):
    frame = pd.concat([row("giant", sizes.sum() * [0.9, 1.1, 1]), sizes])
    assert_holds(read(frame.to_csv()), frame)


TYPED = {
    "ideographic spaces": lambda frame: frame.to_csv().replace(",", "\u3000"),
    "tabs that line up": lambda frame: re.sub(r"(p\d),", "\\1,,", frame.to_csv()).replace(",", "\t"),
    "footnote marks": lambda frame: frame.to_csv().replace("\np3", "*\np3").replace("\np7", "[2]\np7"),
    "both commas": lambda frame: frame.to_csv().replace(",", "，", 11),
    "a rule under the header": lambda frame: frame.to_csv(sep="|").replace("\n", "\n---|---|---|---\n", 1),
}


@pytest.mark.parametrize("way", TYPED)
def test_typed_by_hand(way, read, sizes):
    table = read(TYPED[way](sizes.rename_axis("plant")))
    assert_holds(table, sizes)
    assert not table.notes


def test_names_with_spaces_need_wide_gaps_or_quotes(read, sizes):
    frame = sizes.rename({"p0": "New York City", "p5": "San Luis Obispo"})
    lines = frame.to_csv(index_label="place")
    assert_holds(read(lines.replace(",", "   ")), frame)
    with pytest.raises(InputError, match="quotation marks"):
        read(lines.replace(",", " ").replace("place ", ""))


def test_a_geo_matrix_with_a_long_preamble(read, sizes, small_blocks):
    preamble = '!Series_title\t"A study"\n' + ("!Sample_taxid_ch1" + '\t"9606"' * 12 + "\n") * 60
    body = sizes.T.to_csv(sep="\t", index_label="ID_REF")
    text = f"{preamble}!series_matrix_table_begin\n{body}!series_matrix_table_end\n"
    assert_holds(read(text, transpose=True), sizes)


@pytest.mark.parametrize(
    ("title", "names"), [("gene", [7157, 672, 1956, 3, 90, 41]), ("nm", range(400, 412, 2))]
)
def test_features_named_by_numbers(title, names, read, sizes):
    frame = pd.concat([sizes, sizes + 1], axis=1).set_axis(list(map(str, names)), axis=1)
    assert_holds(read(frame.T.to_csv(index_label=title), transpose=True), frame)


def test_gene_positions_are_not_samples(read, sizes):
    counts = sizes.T.assign(Start=[5, 900, 70], Length=[30, 10, 20])
    assert list(read(counts.to_csv(), transpose=True).frame.index) == list(counts.columns)
    table = read(counts.assign(Chr="chr1").to_csv(), transpose=True)
    assert_holds(table, sizes)
    assert "Start, Length, Chr" in notes(table)


def test_a_sample_sheet_in_another_spelling(read, sizes):
    frame = sizes[:4].set_axis(["X1.a", "WT_2", "b", "B"])
    table = read(frame, annotations="sample,plot\nB,fourth\nwt-2,second\nb,third\n1-A,first\n")
    assert list(table.frame["plot"]) == ["first", "second", "third", "fourth"]
    assert "wt-2 = WT_2" in notes(table)


def test_each_column_has_its_own_unit_and_mark(read, sizes):
    spelled = sizes.astype("str") + np.array([" m²", "°C", " kg"])
    spelled["mass"] = spelled["mass"].str.replace(".", ",")
    assert_holds(read(spelled.to_csv(sep="\t")), sizes)
    assert_holds(read(spelled), sizes)


def test_text_that_looks_the_same_is_one_group(read, sizes):
    spellings = ["le pr\xe9", "le pre\u0301", "le\xa0pr\xe9", "bois"]
    assert list(read(sizes.assign(site=spellings * 3)).frame["site"].cat.categories) == ["bois", "le pr\xe9"]


def test_sections_and_footnotes_in_other_languages(read, sizes):
    parts = [sizes[:5], row("Nord Summe", sizes[:5].sum()), sizes[5:], row("Süd Summe", sizes[5:].sum())]
    assert_holds(read(pd.concat(parts).to_csv() + "Источник: Росстат, 2031"), sizes)
    assert read(sizes.to_csv() + "GO:0008150,1").frame.index[-1] == "GO:0008150"


def test_questions_and_their_codes_above_worded_answers(read):
    answers = pd.DataFrame(np.random.default_rng(0).choice(["ja", "nein"], (40, 4))).add_prefix("Q")
    heads = pd.DataFrame([["Wer?", "Wie?", "Was?", "Wo?"], [*"abcd"]], columns=answers.columns)
    assert_holds(read(pd.concat([heads, answers]).to_csv(index=False)), answers)
    assert len(read(pd.concat([heads[:1], answers]).to_csv(index=False)).frame) == 41


def test_row_numbers_before_wavelengths_name_no_features(read, sizes):
    content = sizes.assign(λ=range(400, 424, 2)).set_index("λ").reset_index().to_csv()
    assert_holds(read(content, transpose=True), sizes.set_axis(map(str, range(400, 424, 2))).T)


def test_a_count_of_rows_may_slip_but_not_start_again(read):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 4)), columns=[*"kabc"])
    assert read(frame.assign(k=[*range(1, 200), 900, *range(201, 401)])).roles["k"] == "annotation"
    assert read(frame.assign(k=[*range(200)] * 2)).roles["k"] == "feature"


@pytest.mark.parametrize("at", [1, 300])
def test_a_line_longer_than_any_block(at, read, small_blocks):
    frame = pd.DataFrame({"x": np.arange(400) / 7, "y": 1.5, "text": "a"})
    frame.loc[at, "text"] = "w" * 600_000
    assert_holds(read(frame.to_csv(index=False, lineterminator="\r")), frame)
