"""Tables as statistics offices, accountants and laboratories hand them out."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Reading
from eigenlens.datasets.batches import read_batches
from eigenlens.datasets.numerals import parse_numbers
from eigenlens.datasets.sources import unhashed_source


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
}


@pytest.mark.parametrize("way", SUMMED)
def test_summaries_are_left_out_wherever_they_stand(way, read, save, sizes):
    saved = pd.concat(SUMMED[way](sizes))
    table = read(saved.to_csv())
    assert_holds(table, sizes)
    assert "totals" in notes(table)
    assert_holds(read(saved.to_csv(), **table.reading), sizes)
    assert_holds(read(saved.to_csv(), totals=False), saved)
    assert_holds(next(read_batches(Reading(unhashed_source(save(saved.to_csv()))))).table, sizes)


@pytest.mark.parametrize("name", ["Max", "SD"])
def test_a_lone_statistic_is_a_name(name, read, sizes):
    frame = sizes.rename({"p11": name})
    assert_holds(read(frame.to_csv()), frame)
    assert_holds(read(pd.concat([frame, row("Total", frame.sum())]).to_csv()), frame)


def test_a_large_first_row_is_data(read, sizes):
    frame = pd.concat([row("giant", sizes.sum() * [0.9, 1.1, 1]), sizes])
    assert_holds(read(frame.to_csv()), frame)


TYPED = {
    "ideographic spaces": lambda frame: frame.to_csv().replace(",", "\u3000"),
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
