import numpy as np
import pytest
from sklearn import datasets

from eigenlens.data.builtin import BUILTINS


@pytest.mark.parametrize("name", ["iris", "digits", "wine"])
def test_the_classic_tables_are_scikit_learn_s(name):
    frame, expected = BUILTINS[name].load().frame, getattr(datasets, f"load_{name}")()
    assert list(frame.columns[:-1]) == list(expected.feature_names)
    np.testing.assert_array_equal(frame.iloc[:, :-1], expected.data)
    np.testing.assert_array_equal(frame.iloc[:, -1].cat.codes, expected.target)


def test_the_swiss_roll_is_scikit_learn_s():
    expected = np.column_stack(datasets.make_swiss_roll(1500, random_state=0))
    np.testing.assert_allclose(BUILTINS["swiss_roll"].load().frame, expected, rtol=1e-14)
