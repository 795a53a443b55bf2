"""Generated tables, saved in generated ways, come back as they were."""

import csv
import gzip
import io

import numpy as np
import pandas as pd
import pytest

from eigenlens.data.options import READING

WORDS = {
    "cp1252": (["Länge", "température", "año", "coût", "Höhe", "pH"], ["Zürich", "None", "São Paulo"]),
    "gb18030": (["身高", "体重", "收入", "支出", "面积", "人口"], ["北京", "None", "上海"]),
    "any": (["<b>x</b>", "=A1", "a, b", 'say "hi"', "%{y}", "µ (m²)"], ["$5; $9", "two\nlines", "雪"]),
}


def pick(random, options):
    return options[random.integers(len(options))]


def generate(random, words, rows):
    names, groups = WORDS[words]
    width = random.integers(2, 7)
    values = (random.normal(0.5, 1, (rows, width)) * 10.0 ** random.integers(0, 6, width)).round(2)
    values[random.integers(2, rows - 1, 2), random.integers(width, size=2)] = np.nan
    frame = pd.DataFrame(values, columns=names[:width])
    frame.insert(pick(random, [0, width]), "kind", np.resize(groups, rows))
    return frame.set_axis([f"s{row}" for row in range(rows)]) if random.random() < 0.5 else frame


def as_rows(random, frame, mark):
    gap = pick(random, ["", "NA", "#N/A", "-"])
    thousands = pick(random, ["", "", "\xa0", "'", "." if mark == "," else ","])
    dress = pick(random, ["{}", "{}", "{}%", "${}", " {} "])

    def format(cell):
        if isinstance(cell, str):
            return cell
        digits = f"{cell:,.2f}".translate({ord(","): thousands, ord("."): mark})
        return gap if np.isnan(cell) else dress.format(digits)

    named = isinstance(frame.index[0], str)
    width = named + frame.shape[1]
    rows = [[name] * named + [format(cell) for cell in row] for name, *row in frame.itertuples()]
    if random.random() < 0.3:
        sums = [format(frame[name].sum()) if name != "kind" else "" for name in frame]
        rows.append(["Total"] * named + sums)
    if random.random() < 0.3:
        rows.insert(3, [""] * width)
    if random.random() < 0.3:
        rows.insert(0, [""] * named + ["" if name == "kind" else "kg" for name in frame])
    rows.insert(0, [pick(random, ["", "name"])] * named + list(frame.columns))
    if random.random() < 0.3:
        rows[:0] = pick(random, [[["Field notes"], []], [["# made today"], ["# by us"]]])
    return [[*row, ""] for row in rows] if random.random() < 0.2 else rows


def assert_same(table, frame):
    assert list(table.frame.columns) == list(frame.columns)
    assert list(table.frame.index) == list(frame.index)
    assert list(table.frame["kind"]) == list(frame["kind"])
    np.testing.assert_array_equal(table.frame.drop(columns="kind"), frame.drop(columns="kind"))
    assert table.roles == {name: "label" if name == "kind" else "feature" for name in frame}


def assert_guesses_can_be_given_back(read, content, table):
    declared = {option.name: option for option in READING}
    given = {name: declared[name].parse(declared[name].format(used)) for name, used in table.reading.items()}
    again = read(content, **given)
    pd.testing.assert_frame_equal(again.frame, table.frame)
    assert again.reading == table.reading


@pytest.mark.parametrize("seed", range(80))
def test_text(seed, read, small_blocks):
    random = np.random.default_rng(seed)
    encoding = pick(random, ["utf-8", "utf-8-sig", "utf-16", "cp1252", "gb18030"])
    words = encoding if encoding in WORDS else pick(random, list(WORDS))
    frame = generate(random, words, pick(random, [8, 15, 300]))
    text = io.StringIO(newline="")
    csv.writer(
        text,
        delimiter=pick(random, ",;\t|"),
        lineterminator=pick(random, ["\n", "\r\n", "\r"]),
        quoting=pick(random, [csv.QUOTE_MINIMAL, csv.QUOTE_ALL]) if words != "any" else csv.QUOTE_ALL,
    ).writerows(as_rows(random, frame, pick(random, ".,")))
    content = text.getvalue().encode(encoding)
    content = gzip.compress(content) if random.random() < 0.2 else content
    table = read(content)
    assert_same(table, frame)
    assert_guesses_can_be_given_back(read, content, table)


@pytest.mark.parametrize("seed", range(12))
def test_workbooks(seed, read):
    random = np.random.default_rng(seed)
    frame, content = generate(random, "cp1252", 10), io.BytesIO()
    engine = pick(random, ["openpyxl", "odf"])
    if seed % 2:
        frame.to_excel(content, engine=engine, index=isinstance(frame.index[0], str), startrow=2, startcol=1)
    else:
        typed = pd.DataFrame(map(pd.Series, as_rows(random, frame, pick(random, ".,"))))
        typed.to_excel(content, engine=engine, index=False, header=False)
    table = read(content.getvalue())
    assert_same(table, frame)
    assert_guesses_can_be_given_back(read, content.getvalue(), table)


@pytest.mark.parametrize("seed", range(12))
def test_parquet_frames_and_features_in_rows(seed, read, small_blocks):
    random = np.random.default_rng(seed)
    frame = generate(random, "any", pick(random, [8, 60]))
    assert_same(read(frame), frame)
    assert_same(read(frame.to_parquet()), frame)
    assert_same(read(frame.T, transpose=True), frame)
    frame.index = [f"s{row}" for row in range(len(frame))]
    content = frame.T.to_csv(sep=pick(random, ",;\t"))
    table = read(content, transpose=True)
    assert_same(table, frame)
    assert_guesses_can_be_given_back(read, content, table)
