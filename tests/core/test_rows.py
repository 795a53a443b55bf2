import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies
from sklearn.decomposition import PCA

import eigenlens
from eigenlens.core.rows import format_rows
from eigenlens.data.options import OMIT


@settings(derandomize=True, deadline=None)
@given(strategies.sets(strategies.integers(0, 39)))
def test_any_set_of_rows_survives_its_spelling(rows):
    assert OMIT.positions(format_rows(np.array(list(rows), int)), 40).tolist() == sorted(rows)


def test_runs_are_spelled_as_ranges_counted_from_one():
    assert format_rows(np.array([3, 16, 17, 18])) == "4,17-19"


@pytest.mark.parametrize("wrong", ["0", "5-2", "x", "1.5", "151", "1-149"])
def test_impossible_rows_are_refused(wrong):
    with pytest.raises(eigenlens.InputError):
        eigenlens.project("iris", omit=wrong)


def test_omitted_rows_take_no_part_and_notes_count_rows_as_the_table_does():
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 3)), columns=list("abc"))
    table.iloc[19, 0] = np.nan
    projection = eigenlens.project(table, scale="none", omit=[1, 2, 10])
    rest = table.drop([0, 1, 9, 19])
    assert list(projection.coordinates.index) == list(rest.index)
    np.testing.assert_allclose(projection.spectrum, PCA().fit(rest).explained_variance_)
    assert any(note.endswith("missing values: 20.") for note in projection.notes)
