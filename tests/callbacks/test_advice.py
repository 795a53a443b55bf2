import numpy as np
import pandas as pd
import pytest

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.callbacks.explore.advice import next_step
from eigenlens.core.result import ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source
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
