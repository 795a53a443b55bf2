import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

import eigenlens
from eigenlens.analysis.groups.markers import cluster_names
from eigenlens.analysis.groups.words import terms_in
from eigenlens.core import sparse


def cohens_d(values, inside, rest):
    one, other = values[inside], values[rest]
    pooled = ((len(one) - 1) * one.var(ddof=1) + (len(other) - 1) * other.var(ddof=1)) / (
        len(one) + len(other) - 2
    )
    return (one.mean() - other.mean()) / np.sqrt(pooled)


@pytest.fixture
def farms():
    random = np.random.default_rng(0)
    crop = np.repeat(["oats", "rice", "rye"], 40)
    frame = pd.DataFrame(random.normal(size=(120, 3)) * [1, 10, 100], columns=["rain", "heat", "area"])
    frame["rain"] += 3 * (crop == "rice")
    frame["heat"] -= 25 * (crop == "rye")
    soil = np.where(random.random(120) < np.where(crop == "oats", 0.9, 0.1), "clay", "sand")
    return frame.assign(crop=crop, soil=soil)


def test_features_and_categories_equal_the_textbook(farms):
    farms.loc[[3, 50], "rain"], farms.loc[[7, 90], "crop"] = np.nan, None
    found = eigenlens.project(farms, label="crop").markers("crop")
    assert all(each.abs().is_monotonic_decreasing for _, each in found.groupby("group").effect)
    found, known = found.set_index(["group", "feature"]), farms.dropna()
    for crop in ("oats", "rice", "rye"):
        inside, clay = known.crop == crop, known.soil == "clay"
        for name, values in {
            "rain": known.rain,
            "area": known.area,
            "soil = clay": clay.astype(float),
        }.items():
            expected = cohens_d(values, inside, ~inside), values[inside].mean(), values[~inside].mean()
            assert tuple(found.loc[(crop, name), ["effect", "inside", "rest"]]) == pytest.approx(expected)
        assert found.enrichment[crop, "soil = clay"] == pytest.approx(clay[inside].mean() / clay.mean())
    assert "crop" not in set(found["column"])


def test_groups_are_given_by_row_name_or_by_position(farms):
    p = eigenlens.project(farms.rename(index="farm {}".format), omit="1-5")
    expected, crop = p.markers("crop").query("kind == 'number'"), farms.crop.rename(index="farm {}".format)
    for by in (crop.sample(frac=1, random_state=0), farms.crop, list(crop[5:])):
        found = p.markers(by).query("kind == 'number'")
        assert found[["group", "feature", "effect"]].values.tolist() == expected.iloc[:, :3].values.tolist()
    assert "crop" not in set(p.markers(crop)["column"])


@pytest.mark.parametrize(
    ("by", "words"),
    [("crops", "no column"), ("area", "no groups"), ([1, 2], "120 rows"), (np.ones(120), "does not divide")],
)
def test_what_is_no_grouping_is_refused(farms, by, words):
    with pytest.raises(eigenlens.InputError, match=words):
        eigenlens.project(farms).markers(by)


def test_clusters_are_named_after_what_they_were_found_in_and_noise_after_nothing(farms):
    analysis = eigenlens.project(farms)._analysis
    assert [name.split(", ")[0] for name in cluster_names(analysis, pd.Categorical(farms.crop))[1:]] == [
        "rain↑",
        "heat↓",
    ]
    assert cluster_names(analysis, pd.Categorical(np.arange(120) % 2)) == ["", ""]


def test_many_clusters_are_crossed_with_a_label_of_many_classes():
    classes, values = np.arange(400) % 100, np.random.default_rng(0).normal(size=(400, 40))
    frame = pd.DataFrame({"vector": list(values), "label": [f"class {each}" for each in classes]})
    assert (
        cluster_names(eigenlens.project(frame)._analysis, pd.Categorical(classes))[99] == "label = class 99"
    )


def test_sparse_counts_are_compared_on_every_gene_without_their_zeros(monkeypatch):
    monkeypatch.setattr(sparse, "DENSE_CELLS", 0)
    monkeypatch.setattr(sparse, "BLOCK_CELLS", 500)
    random, kinds = np.random.default_rng(0), np.arange(90) % 3
    counts = random.poisson(random.gamma(0.5, 2, size=(3, 60))[kinds])
    p = eigenlens.project(csr_array(counts), kind="counts", top=10, cache=False)
    monkeypatch.setattr(sparse.SparseMatrix, "dense", None)
    found, totals = p.markers(kinds).query("group == 1"), counts.sum(axis=1, keepdims=True)
    logs = np.log1p(counts / totals * np.median(totals)).T
    expected = [
        (cohens_d(gene, kinds == 1, kinds != 1), gene[kinds == 1].mean()) for gene in logs if gene.any()
    ]
    expected.sort(key=lambda each: -abs(each[0]))
    np.testing.assert_allclose(found[["effect", "inside"]][: len(expected)], expected)


def test_terms_are_words_pairs_of_words_and_whole_runs_of_characters():
    texts = ["Top-up? Top up, top UP", "the top up", None, "我的信用卡丢了", "信用卡被锁", "申请信用卡 top"]
    holds, terms = terms_in(pd.Series(texts, dtype="category"))
    found = {
        term: np.flatnonzero(column).tolist() for term, column in zip(terms, holds.toarray().T, strict=True)
    }
    assert found == {"top": [0, 1, 5], "up": [0, 1], "top up": [0, 1], "信用卡": [3, 4, 5]}
    assert holds.max() == 1
    assert terms_in(pd.Series(["联系客服半天不回复"] * 2))[1] == ["联系客服半天不回复"]
    assert terms_in(pd.Series(["酒店没有什么早餐", "早餐还是可以", "可以说酒店没有电梯"]))[1] == [
        "酒店",
        "早餐",
    ]
    pets = ["我的猫很可爱", "猫睡觉", "小猫吃鱼", "退款慢", "付款快"]
    holds, terms = terms_in(pd.Series(pets))
    assert terms == ["猫"] and holds.sum() == 3
    assert terms_in(pd.Series([None, "?", ""]))[0].shape == (3, 0)


@pytest.mark.parametrize(
    ("topics", "filler", "gap"),
    [
        (["exchange rate", "refund"], "please help today really need know app again", " "),
        (["汇率", "申请退款"], "请问 今天 需要 帮忙 知道 为什么 一直 没有", ""),
    ],
)
def test_groups_of_texts_are_named_after_their_telling_words(topics, filler, gap):
    random, topic = np.random.default_rng(0), np.arange(80) % 2
    texts = [gap.join(random.permutation([topics[at], *random.choice(filler.split(), 5)])) for at in topic]
    vectors = list(random.normal(size=(80, 40)) + topic[:, None])
    p = eigenlens.project(pd.DataFrame({"text": texts, "vector": vectors}))
    names = cluster_names(p._analysis, pd.Categorical(topic))
    assert [name.split(", ")[0] for name in names] == topics
    line = p.markers(topic).set_index(["group", "feature"]).loc[(1, topics[1])]
    assert tuple(line[["kind", "inside", "rest", "enrichment"]]) == ("word", 1, 0, 2)
    assert (p.markers(np.arange(80) // 2 % 2).kind == "word").sum() <= 1


def test_long_codes_stay_different_categories(farms):
    answers = farms[["crop", "soil"]].assign(county=np.resize([1101001, 1101002, 1101003], 120))
    found = eigenlens.project(answers, "mca", features=["soil", "county"], label="crop").markers()
    assert set(found.feature[found.column == "county"]) == {f"county = 110100{end}" for end in "123"}
    assert list(found) == ["group", "feature", "effect", "kind", "inside", "rest", "enrichment", "column"]
