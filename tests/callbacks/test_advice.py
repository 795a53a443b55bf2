import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.result_tables import result_tables
from eigenlens.analysis.supplementary.associations import chart_task
from eigenlens.callbacks.explore.advice import next_step
from eigenlens.core.result import ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source
from eigenlens.layouts.explore.associations import chart
from eigenlens.server.url_state import parse_url
from support.r_meadows import SPECIES, meadows
from support.studies import gene_counts

COUNTS = gene_counts(600, 12)[0]
RANDOM = np.random.default_rng(0)


def named(values):
    return pd.DataFrame(values).rename(index="row{}".format, columns="x{}".format)


def offered(frame, link=""):
    view, tables = parse_url(link), TableCache()
    recipe = build_recipe(as_source(frame), view.options)
    result = compute(recipe, ignore_progress, tables)
    return str(next_step(view, tables.read(recipe.reading), result, result.reduction.statistics))


@pytest.mark.parametrize(
    ("frame", "link", "words"),
    [
        (COUNTS.T.mul(1e6 / COUNTS.sum(), axis=0).round(), "", "raw counts"),
        (meadows()[SPECIES], "", "NMDS"),
        (meadows()[SPECIES], "method=mds&metric=braycurtis", "environment"),
        (COUNTS, "transpose=true&log=true", "sample sheet"),
        (named(RANDOM.normal(size=(200, 6))), "method=fa", "do not suit"),
    ],
)
def test_the_next_step_is_offered(frame, link, words):
    assert words in offered(frame, link)


@pytest.mark.parametrize("highest", [255, 2], ids=["pixels", "genotypes"])
def test_other_whole_numbers_are_left_in_peace(highest):
    assert offered(named(RANDOM.integers(0, highest + 1, (120, 600)))) == "None"


def survey():
    items = pd.DataFrame(np.random.default_rng(1).integers(1, 6, (150, 10))).add_prefix("q")
    items["q4"] = items["q4"].clip(2, 4)  # an item whose ends nobody chose
    return pd.concat(
        [pd.DataFrame({"children": np.arange(150) % 4, "age": 20 + np.arange(150) % 41}), items], axis=1
    )


def doubts(frame, method="pca", **options):
    return " ".join(eigenlens.project(frame, method, **options).notes)


def test_a_surveys_background_is_offered_to_be_left_out():
    assert "answers from 1 to 5, unlike children, age." in doubts(survey(), "fa")
    assert "exclude=['q0', 'children', 'age']" in doubts(survey(), exclude=["q0"])


def test_a_rare_item_at_the_edge_is_no_background():
    scored = survey().drop(columns=["children", "age"]) - 1
    scored.insert(0, "rare", np.resize([0, 0, 0, 0, 1, 3], 150))
    assert "answers from" not in doubts(scored)
    assert "unlike age." in doubts(scored.assign(age=survey()["age"]))


def test_chosen_features_and_a_second_scale_are_not_questioned():
    longer = pd.DataFrame(np.random.default_rng(2).integers(1, 8, (150, 3))).add_prefix("r")
    assert "answers" not in doubts(survey().join(longer), exclude=["children", "age"])
    assert "answers" not in doubts(survey(), include=["age"])


def test_site_variables_are_not_taken_for_species():
    random = np.random.default_rng(3)
    species = named(random.geometric(0.1, (30, 12)) * (random.random((30, 12)) < 0.35))
    species["x3"] = random.poisson(40, 30)  # common everywhere
    before = {
        "slope": np.arange(30) % 14,
        "soil": ["peat", "sand"] * 15,
        "altitude": random.integers(400, 600, 30),
    }
    sites = pd.DataFrame(before, species.index).join(species).assign(longitude=random.normal(-80, 1, 30))
    assert "Apart from slope, altitude, longitude, these" in (said := offered(sites))
    assert "slope,altitude,longitude" in said
    options = {"metric": "braycurtis", "exclude": ["longitude"]}
    assert "exclude=['longitude', 'slope', 'altitude']" in doubts(sites, "mds", **options)
    assert "abundances" not in doubts(species, "mds", metric="braycurtis")


@pytest.mark.parametrize("method", ["pca", "fa"])
def test_a_ranking_names_its_firms_and_what_counts_against_them(method):
    random = np.random.default_rng(4)
    firms = named(random.normal(size=(40, 1)) * [1, 1, 1, 1, -1] + random.normal(0, 0.5, (40, 5)))
    firms = firms.assign(name=[f"firm {row}" for row in range(40)])
    ranking = result_tables(eigenlens.project(firms, method)._analysis)["ranking"].contents()
    assert ranking.frame["name"].equals(firms["name"][ranking.frame.index])
    assert str(ranking.notes[-1]).endswith("less is better: x4.")


def test_only_named_rows_are_offered_a_ranking():
    regions = named(RANDOM.normal(size=(30, 6)))
    assert "Rank by" in offered(regions) and "Rank by" in offered(regions, "method=fa")
    assert "Rank by" not in offered(regions.reset_index(drop=True)) + offered(regions, "method=ica")
    regions.iloc[0, 0] = np.nan
    assert "with gaps" in offered(regions, "show=tables&table=ranking")
    assert "with gaps" not in offered(regions, "show=tables&table=ranking&omit=1")


def test_background_on_the_items_scale_is_told_by_standing_apart():
    frame = survey()
    frame.insert(0, "health", 1 + np.arange(150) % 5)
    assert "unlike health, children, age." in doubts(frame)


def test_only_background_that_goes_with_an_axis_is_drawn_at_one_click():
    frame = named(np.random.default_rng(2).normal(size=(120, 3)))
    frame = frame.assign(side=np.where(frame["x0"] > 0, "east", "west"), desk=np.resize(["a", "b"], 120))
    analysis = eigenlens.project(frame)._analysis
    task, axes = chart_task(analysis)
    heading, *_ = chart(analysis, analysis.worked_out(task), axes)
    assert "side" in str(heading) and "desk" not in str(heading)
