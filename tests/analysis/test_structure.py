from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import pdist
from sklearn.datasets import make_blobs, make_moons
from sklearn.metrics import pairwise_distances

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.scores.comparison import compare
from eigenlens.analysis.scores.reruns import check_structure
from eigenlens.analysis.scores.structure import Evidence, judge, shuffled
from eigenlens.core.result import ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source
from support.manifolds import answers, as_near_as_kth, cloud


def check(source, **options):
    recipe, tables = build_recipe(as_source(source), options), TableCache()
    return check_structure(recipe, compute(recipe, tables=tables), ignore_progress, tables)


def labelled(values, groups=3):
    frame = pd.DataFrame(values).add_prefix("x")
    return frame.assign(group=[f"g{row % groups}" for row in range(len(frame))])


NOISE = {
    "normal": (lambda random: random.normal(size=(60, 6)), {}),
    "skewed": (lambda random: np.exp(2 * random.normal(size=(40, 4))), {}),
    "yes or no": (lambda random: random.integers(0, 2, (30, 5)) / 2, {}),
    "rows tied by their preparation": (lambda random: random.random((150, 3)), {"normalize": "cpm"}),
    "t-SNE in clumps": (lambda random: random.normal(size=(60, 8)), {"method": "tsne", "perplexity": 2}),
    "spectral": (lambda random: random.random((60, 5)), {"method": "spectral", "neighbors": 4}),
    "LDA, wide": (lambda random: labelled(random.normal(size=(24, 40))), {"method": "lda"}),
    "LDA, related columns and a random label": (
        lambda random: labelled(random.normal(size=(45, 20)) + 3 * random.normal(size=(45, 1))),
        {"method": "lda"},
    ),
}


@pytest.mark.parametrize("kind", NOISE)
def test_noise_is_not_called_structure(kind):
    make, options = NOISE[kind]
    verdicts = [check(make(np.random.default_rng(seed)), **options) for seed in range(5)]
    assert not any(verdict.found for verdict in verdicts)
    assert all("do not rely" in str(verdict.sentences[1]).lower() for verdict in verdicts)


@pytest.mark.parametrize(
    ("source", "options"),
    [
        ("iris", {}),
        ("iris", {"method": "lda"}),
        ("wine", {"method": "tsne", "perplexity": 2, "iterations": 250}),
        ("wine", {"method": "spectral"}),
        ("swiss_roll", {}),
        (make_moons(200, noise=0.05, random_state=0)[0], {}),
        (make_blobs(60, 200, cluster_std=15, random_state=0)[0], {"method": "kpca"}),
    ],
)
def test_real_structure_is_found(source, options):
    verdict = check(source, **options)
    assert verdict.found
    assert f"{verdict.real:.1%}" in str(verdict.sentences[0])


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_likeness_is_by_the_methods_distance(metric):
    values, options = cloud(40), {"method": "mds", "variant": "classical", "metric": metric, "scale": "none"}
    picture = compute(build_recipe(as_source(values), options)).reduction.coordinates
    true, near = pairwise_distances(values, metric=metric), as_near_as_kth(pairwise_distances(picture), 10)
    expected = 1 - true[near].mean() / np.sqrt((true**2).sum() / (40 * 39))
    assert check(values, **options).real == pytest.approx(expected, abs=1e-6)


def test_likeness_does_not_hang_on_the_order_of_rows_that_the_picture_ties():
    values = np.repeat(np.array(list(product([0, 3], [0, 2.5], [0, 1], [0, 0.5]))), 5, axis=0)
    # The picture shows two columns, so a row's 19 equally near rows differ from it in the other two.
    near = 5 * (1 + 0.5 + np.hypot(1, 0.5)) / 19
    expected = 1 - near / np.sqrt(np.mean(pdist(values) ** 2))
    for table in (values, np.random.default_rng(0).permutation(values)):
        assert check(table, scale="none").real == pytest.approx(expected, abs=1e-6)


def test_the_check_says_when_copies_blunt_it():
    assert "can miss real structure" in str(check(answers(600, 4)[0]).notes[0])


def test_only_a_seeded_method_is_run_with_other_seeds():
    assert check("iris").seed_agreement is None
    noise = np.random.default_rng(0).normal(size=(100, 20))
    unsteady, steady = (check(each, method="tsne", init="random", iterations=250) for each in (noise, "iris"))
    assert unsteady.seed_agreement < 0.6 < steady.seed_agreement < 1


def test_a_table_that_is_one_of_its_copies_almost_never_passes():
    draws = np.random.default_rng(0).gamma(8, size=(3000, 20))
    outcomes = [judge(Evidence(row[0]), list(map(Evidence, row[1:]))) for row in draws]
    assert outcomes.count("found") <= 15
    assert outcomes.count("unclear") == pytest.approx(3000 / 20, rel=0.25)


def test_a_copy_shuffles_each_column_among_the_rows_in_use():
    frame = labelled(np.arange(50.0)[:, None] ** [0.5, 1.5])
    frame.loc[3, "x0"], frame["half"] = np.nan, ["first"] * 25 + ["second"] * 25
    frame.index = [f"s{row % 40}" for row in range(50)]
    recipe, tables = build_recipe(as_source(frame), {"label": "group", "include": ["half"]}), TableCache()
    plan, table = compute(recipe, tables=tables).plan, tables.read(recipe.reading)
    copy = shuffled(table, plan, False, np.random.default_rng(0)).frame
    assert copy.iloc[3].equals(table.frame.iloc[3])
    assert copy["group"].equals(table.frame["group"])
    np.testing.assert_array_equal(np.sort(copy[["x0", "x1"]], axis=0), np.sort(frame[["x0", "x1"]], axis=0))
    assert abs(copy["x0"].corr(copy["x1"])) < 0.4
    assert 5 < (copy["half"][:25] == "first").sum() < 20


def test_only_recipes_with_the_same_rows_and_preparation_are_ranked():
    options = [
        {"scale": "none"},
        {},
        {"method": "tsne"},
        {"method": "ipca", "scale": "standard"},
        {"exclude": ["proline"]},
        {"method": "tsne", "perplexity": 900},
        {"method": "isomap", "metric": "cosine"},
    ]
    recipes = [build_recipe(as_source("wine"), each) for each in options]
    standings = compare(recipes, ignore_progress, TableCache())
    assert [each.rank for each in standings] == [None, 2, 1, 2, None, None, None]
    raw, *_, fewer, failed, cosine = (str(each.remark) for each in standings)
    assert "prepared differently (Scaling)" in raw
    assert "other features" in fewer
    assert "too large" in failed
    assert "another distance (Cosine)" in cosine
