import numpy as np
import pandas as pd
import pytest

from eigenlens.analysis.overview import order_rows, summarise
from eigenlens.core.recipe import Reading
from eigenlens.core.result import ignore_progress
from eigenlens.data.cache import TableCache
from eigenlens.data.sources import as_source


def summary_of(values):
    reading = Reading(as_source(pd.DataFrame({"x": values})))
    return summarise((reading, ("x",)), ignore_progress, TableCache())[0]


def test_the_histogram_is_numpys():
    values = np.random.default_rng(0).gamma(2, size=400)
    summary = summary_of([np.nan, *values])
    assert summary.bars == tuple(np.histogram(values, "rice")[0])
    assert (summary.gaps, summary.decimals) == (1, None)


@pytest.mark.parametrize("count, bars", [(6, [1] * 6), (20, [1] * 20), (30, [5] * 6)])
def test_an_even_spread_of_whole_numbers_is_flat(count, bars):
    assert list(summary_of(np.roll(np.arange(count, dtype=float), 3)).bars) == bars


@pytest.mark.parametrize("values", [[-1.7e308, 1.7e308, 3], [0, 5e-324, 0], [2.0, 2, 2], [1, 1 + 2e-16, 1]])
def test_extreme_values_are_all_counted(values):
    assert sum(summary_of(values).bars) == 3


def test_a_late_decimal_is_not_rounded_away():
    assert summary_of([*[1.5, 2.5] * 200, 1.125]).decimals == 3


@pytest.mark.parametrize(
    "column, rising, order",
    [
        ("x", True, [2, 0, 3, 1]),
        ("x", False, [0, 3, 2, 1]),
        ("word", True, [3, 0, 1, 2]),
        ("", True, [3, 2, 1, 0]),
    ],
)
def test_sorting_keeps_ties_in_order_and_gaps_last(column, rising, order):
    frame = pd.DataFrame({"x": [5, np.nan, 1, 5], "word": ["b", "C", None, "a"]}, index=list("zyxw"))
    assert (
        order_rows((Reading(as_source(frame)), column, rising), ignore_progress, TableCache()).tolist()
        == order
    )
