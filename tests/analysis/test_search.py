import numpy as np
import pandas as pd
import pytest

from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.rows.search import find_rows
from eigenlens.data.cache import TableCache
from eigenlens.data.inference.prose import prose_columns
from eigenlens.data.sources import as_source


def table_of(source):
    return TableCache().read(build_recipe(as_source(source), {}).reading)


@pytest.fixture(scope="module")
def people():
    columns = {
        "age": [61, 20, 35.5, 80, np.nan],
        "height": [3, 170, 180, 165, 20],
        "patient id": [900, 3, 902, 903, 904],
        "town": ["Köln", "York", "New York", None, "York"],
        "seen": pd.to_datetime(["2020-01-05", "2021-03-01", "2021-03-09", "2022-01-01", None]),
        "note": ["Pain: it is mild", "Came-back on day 3", "Lost a card (twice)", "No pain at all", None],
    }
    return table_of(pd.DataFrame(columns))


@pytest.mark.parametrize(
    ("words", "rows"),
    [
        ("PAIN", [0, 3]),
        ("pain: it", [0]),  # no column has that name
        ("(twice", [2]),
        ("came back", [1]),
        ("köln", [0]),
        ("town: york", [1, 2, 4]),
        ("town = york", [1, 4]),
        ("note: york", []),
        ("age > 35.5", [0, 3]),
        ("Age ＞＝ ３５.５", [0, 2, 3]),
        ("age > old", []),
        ("2021-03", [1, 2]),
        ("seen < 2021-03-05", [0, 1]),
        ("3", [2, 1]),  # the third row, and the one with that id
        ("20", [1, 4]),
        ("Row 4", [3]),
        ("card 4", []),
        ("6", []),
        ("2-4", [1, 2, 3]),
        ("2-9", []),
    ],
)
def test_a_search_covers_every_column(people, words, rows):
    assert find_rows(people, words).tolist() == rows


def test_a_search_takes_its_words_literally_and_puts_a_whole_name_first():
    names = ["Ab (1) x", "ab (1)", "北京", "a.b"]
    table = table_of(pd.DataFrame(np.random.default_rng(0).normal(size=(4, 3)), index=names))
    found = [find_rows(table, words).tolist() for words in ("AB (1)", "京", ".", "z")]
    assert found == [[1, 0], [2], [3], []]


def test_sentences_are_prose_but_names_and_groups_are_not():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=list("abc")).assign(
        group=["the first of two", "the second of two"] * 20,
        code=[f"AB-{number} x" for number in range(40)],
        english=[f"Where is my card {number}?" for number in range(40)],
        chinese=[f"我的银行卡在哪里{number}" for number in range(40)],
    )
    assert prose_columns(table_of(frame)) == ["english", "chinese"]
