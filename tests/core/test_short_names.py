import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import eigenlens
from eigenlens.core.short_names import short_names
from eigenlens.figures.labels import fit_name

STEM = "How far do you agree with each of these? - "


@pytest.mark.parametrize(
    ("pattern", "items", "short"),
    [
        ("How far do you agree with each? [{}]", ["I am shy", "I am lazy", "I am calm", "No"], "…[{}]"),
        ("Q4 - Rate the hotel on the following - {}", ["Room size", "Room price", "Room view", "Bar"], "…{}"),
        ("5.请您评价以下各个方面的满意程度—{}", ["服务态度", "服务质量", "服务效率", "价格"], "…{}"),
        ("{}(规模以上工业企业，亿元，当年价格)", ["营业收入", "利润总额", "资产总计"], "{}…"),
        ("{} deaths (per 1,000 live births)", ["Infant", "Neonatal", "Maternal"], "{}…"),
        ("Say how well the word {} describes you on most days", ["shy", "lazy", "calm"], "…{}…"),
    ],
)
def test_what_differs_is_kept(pattern, items, short):
    assert short_names(tuple(map(pattern.format, items))) == {
        pattern.format(each): short.format(each) for each in items
    }


def test_two_names_that_begin_alike_stay_whole():
    names = ("I do not enjoy working with our customers", "I do not enjoy working late at night")
    assert tuple(short_names(names).values()) == names


def test_items_that_are_asked_under_two_questions_are_not_confused():
    stems = ("How satisfied are you with this: ", "How important to you is this: ")
    assert short_names(tuple(stem + item for stem in stems for item in ("food", "rooms", "staff"))) == {}


@settings(derandomize=True, max_examples=60, deadline=None)
@given(
    st.lists(st.lists(st.sampled_from([STEM, "a", "b c", " ", "[", "满意", ": "]), max_size=6).map("".join))
)
def test_short_names_differ_and_are_made_of_their_own_parts_in_order(names):
    short = short_names(tuple(set(names)))
    assert len(set(short.values())) == len(short)
    for name, each in short.items():
        letters = iter(name)
        assert all(letter in letters for letter in each.replace("…", ""))


def test_a_short_name_that_must_still_be_cut_loses_its_end():
    cut = fit_name("…statement A5 about yourself", 110)
    assert cut.startswith("…statement A5") and cut.endswith("…")


def test_plots_have_short_names_and_tables_whole_ones():
    items = ["I am shy", "I am lazy", "I am calm"]
    answers = np.random.default_rng(0).normal(size=(40, 3))
    frame = pd.DataFrame(answers, columns=[STEM + each for each in items])
    pca = eigenlens.project(frame)
    written = {each.text for each in pca.figure(arrows="biplot").layout.annotations}
    assert written - {""} == {f"…{each}" for each in items}
    assert list(pca.loadings.index) == list(frame)

    mca = eigenlens.project((frame > 0).replace({True: "red", False: "blue"}).astype(str), "mca").figure()
    assert "…I am shy = red" in {each.text for each in mca.layout.annotations}
    assert f"{STEM}I am shy = red" in mca.data[-1].hovertext
