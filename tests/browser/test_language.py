"""The page in Chinese, and the way there and back."""

import numpy as np
import pandas as pd
import pytest

from eigenlens.data.builtin import BUILTINS
from eigenlens.lessons.course import LESSONS
from support.visitor import Visitor
from support.wording import EVERY_WORDING, english_in

ON_A_CHINESE_TABLE = [
    "point=3&arrows=biplot",
    "selected=1-12&show=rows",
    "method=kpca&kernel=poly",
    "method=ica&show=traces",
    "method=fa&rotation=oblimin&show=tables",
    "method=lda&show=raw",
    "method=tsne",
    "method=spectral&graph=mutual&neighbors=3",
    "view=compare",
    "view=compare&compare.show=check",
    "view=grid&vary1=scale&vary2=whiten",
    "view=data",
]


@pytest.fixture(scope="module")
def reader(browser, server):
    """Their browser asks for Chinese."""
    visitor = Visitor(browser, server.url, locale="zh-CN")
    yield visitor
    visitor.page.context.close()
    assert visitor.faults == []


def english_on(visitor, allowed=frozenset()):
    return english_in(visitor.page.evaluate(EVERY_WORDING), allowed)


def language_of(visitor):
    """By the document, by its fixed frame and by the latest reply, which must agree."""
    ways = (
        visitor.page.get_attribute("html", "lang"),
        visitor.text(".chooser b"),
        visitor.text("#views > * >> nth=0"),
    )
    return {("zh", "打开文件", "探索"): "zh", ("en", "Open a file", "Explore"): "en"}[ways]


def reloaded(visitor, by):
    with visitor.page.expect_event("load"):
        by()
    visitor.settle()
    return language_of(visitor)


def switch(visitor, name):
    return reloaded(visitor, visitor.page.get_by_role("button", name=name).click)


def test_no_view_has_any_english(reader, tmp_path):
    random = np.random.default_rng(0)
    scores = random.normal(size=(40, 1)) + random.normal(size=(40, 6))
    table = pd.DataFrame(scores, columns=["语文", "数学", "英语", "物理", "化学", "生物"])
    table.iloc[5, 2] = np.nan
    table.assign(班级=["一班", "二班"] * 20).to_csv(tmp_path / "成绩.csv", index=False)
    reader.open()
    assert reader.upload(tmp_path / "成绩.csv") == "ready"
    assert "40 行中有 1 行含缺失值" in reader.text("main")
    assert "主成分分析" in reader.text(".sidebar") and "碎石图" in reader.text(".app")
    dataset = reader.link["dataset"]
    for link in ON_A_CHINESE_TABLE:
        assert reader.open(f"dataset={dataset}&{link}") == "ready", link
        assert english_on(reader, {"csv"}) == set(), link


def test_the_browser_adds_no_english_to_a_lesson(reader):
    name = "svd"  # what the server sends is checked for them all, without a browser
    for number, step in enumerate(LESSONS[name].steps, 1):
        answered = "&try.guess=1" if step.answers else ""
        assert reader.open(f"view=learn&lesson={name}&step={number}{answered}") == "ready"
        assert english_on(reader, {"csv"}) == set(), number


@pytest.mark.parametrize(
    "link",
    [
        "dataset=iris&method=fa&point=3&arrows=biplot&centres=true&shape=species",
        "dataset=wine&selected=1-12&show=rows",
        "dataset=questionnaire&show=tables",
        "dataset=signals&show=traces",
        "dataset=rings&show=raw",
        "dataset=digits&scale=standard",
        "dataset=iris&view=data",
        "dataset=lesson:factors:6",
    ],
)
def test_built_in_names_are_translated(reader, link):
    assert reader.open(link) == "ready"
    if "view=data" in link:
        reader.page.get_by_text("5.1", exact=True).first.wait_for()
    assert english_on(reader, {"csv"}) == set()


def test_links_keep_the_english_names_and_a_users_own_stay_as_they_are(reader, tmp_path):
    reader.open("dataset=iris&show=raw")
    assert "花萼长度" in (card := reader.hover(5.1, 3.5)) and "山鸢尾" in card
    reader.page.get_by_role("button", name="山鸢尾").click()
    assert reader.settle() == "ready" and reader.link["focus"] == "setosa"
    reader.page.locator("#legend .pick").click()
    assert reader.settle() == "ready" and reader.link["selected"] == "1-50"
    assert reader.select("着色", "花瓣宽度（cm）") == "ready" and reader.link["color"] == "petal width (cm)"
    reader.open("dataset=iris&show=tables&table.find=花瓣")
    reader.page.get_by_role("gridcell", name="花瓣宽度").wait_for()
    assert "花萼" not in reader.text("#tables")
    reader.open()
    BUILTINS["iris"].load().frame.to_csv(tmp_path / "iris.csv", index=False)
    assert reader.upload(tmp_path / "iris.csv") == "ready" and "setosa" in reader.text("#legend")


def test_one_cached_result_and_one_refusal_serve_both_languages(visitor, reader):
    for who, summary, refusal in (
        (visitor, "97.8% of the variance", "too large"),
        (reader, "97.8% 的方差", "过大"),
    ):
        assert who.open("dataset=iris") == "ready" and summary in who.text("main")
        assert who.open("method=tsne&perplexity=900") == "error" and refusal in who.text("#status")
    assert "Reset Perplexity" in english_on(visitor)  # the search for English does find it


@pytest.mark.thorough
def test_the_switch_keeps_the_view_and_is_remembered_unless_a_link_says_otherwise(newcomer):
    visitor = newcomer(extra_http_headers={"Accept-Language": "fr,zh-TW;q=0.9,en;q=0.8"})
    visitor.open("dataset=wine&x=3&selected=1-9")
    assert language_of(visitor) == "zh"
    before = visitor.points()
    assert switch(visitor, "English") == "en"
    assert visitor.link == {"dataset": "wine", "x": "3", "selected": "1-9", "lang": "en"}
    assert np.array_equal(visitor.points(), before)
    assert reloaded(visitor, lambda: visitor.page.goto(visitor.url)) == "en"

    assert reloaded(visitor, lambda: visitor.page.goto(f"{visitor.url}/?dataset=wine&lang=zh")) == "zh"
    visitor.page.get_by_role("link", name="Eigenlens").click()
    assert visitor.settle() == "ready" and visitor.link == {"lang": "zh"} and language_of(visitor) == "zh"
    assert switch(visitor, "English") == "en"
    assert reloaded(visitor, visitor.page.go_back) == "zh"
