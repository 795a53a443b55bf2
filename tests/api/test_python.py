import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import eigenlens


def test_a_users_table_is_standardised_and_keeps_its_index():
    table = load_iris(as_frame=True).data.set_axis([f"flower {number}" for number in range(150)])
    projection = eigenlens.project(table)
    np.testing.assert_allclose(projection.spectrum, np.linalg.eigvalsh(table.corr())[::-1])
    assert list(projection.coordinates.index) == list(table.index)
    assert list(projection.loadings.index) == projection.features == list(table.columns)


def test_changing_a_result_or_the_input_cannot_spoil_the_next_call():
    values = np.random.default_rng(0).normal(size=(20, 3))
    first = eigenlens.project(values, scale="none")
    expected = first.coordinates.copy()
    first.coordinates.iloc[:] = 0
    pd.testing.assert_frame_equal(eigenlens.project(values, scale="none").coordinates, expected)
    values *= 2
    pd.testing.assert_frame_equal(eigenlens.project(values, scale="none").coordinates, 2 * expected)


@pytest.mark.parametrize(
    "wrong, words",
    [
        ({"method": "pcaa"}, "one of pca"),
        ({"perplexity": 5}, "PCA has no parameter"),
        ({"method": "tsne", "perplexty": 5}, "Did you mean “perplexity”"),
        ({"method": "kpca", "gamma": -1}, "above 0"),
        ({"components": 5}, "up to 4"),
        ({"components": True}, "whole number"),
        ({"seed": 1.5}, "whole number"),
        ({"scale": "zscore"}, "standard"),
    ],
)
def test_wrong_arguments_say_how_to_mend_them(wrong, words):
    with pytest.raises(eigenlens.InputError, match=words) as caught:
        eigenlens.project("iris", **wrong)
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_what_a_method_cannot_do_is_an_input_error():
    projection = eigenlens.project("iris", method="spectral")
    with pytest.raises(eigenlens.InputError, match="new rows"):
        projection.transform(load_iris().data)
    with pytest.raises(eigenlens.InputError, match="rebuild"):
        projection.reconstruct(2)
    with pytest.raises(eigenlens.InputError, match="from 1 to 4"):
        eigenlens.project("iris").reconstruct(5)
