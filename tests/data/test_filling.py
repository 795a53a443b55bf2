"""Gaps that are filled from a model, or correlated pair by pair."""

import numpy as np
import pandas as pd

import eigenlens
from eigenlens.data.preprocessing.low_rank import LowRank
from eigenlens.reducers.numerics.pairwise import completed

RANDOM = np.random.default_rng(0)
WEIGHTS, NOISE = RANDOM.normal(size=(2, 10)), 0.3
WHOLE = RANDOM.normal(size=(400, 2)) @ WEIGHTS + NOISE * RANDOM.normal(size=(400, 10))
GAPS = RANDOM.random(WHOLE.shape) < 0.25
GAPPY = np.where(GAPS, np.nan, WHOLE)


def test_guesses_are_nearly_as_good_as_those_of_the_true_model():
    covariance, best = WEIGHTS.T @ WEIGHTS + NOISE**2 * np.eye(10), WHOLE.copy()
    for row, gaps in zip(best, GAPS, strict=True):
        row[gaps] = covariance[gaps][:, ~gaps] @ np.linalg.solve(covariance[~gaps][:, ~gaps], row[~gaps])
    filled = LowRank.of(GAPPY).filled(GAPPY)
    np.testing.assert_array_equal(filled[~GAPS], WHOLE[~GAPS])
    assert np.linalg.norm(filled - WHOLE) < 1.1 * np.linalg.norm(best - WHOLE)


def test_new_rows_are_filled_as_the_table_was():
    found = eigenlens.project(GAPPY)
    np.testing.assert_allclose(found.transform(GAPPY[found.coordinates.index]), found.coordinates, atol=1e-9)


def test_filled_counts_can_still_be_logged():
    counts = np.where(GAPS, np.nan, np.exp(WHOLE).round())
    assert np.nanmin(LowRank.of(counts).filled(counts)) == 0


def test_pairwise_pca_is_that_of_pandas_correlations():
    found = eigenlens.project(GAPPY, missing="pairwise")
    expected = np.linalg.eigvalsh(pd.DataFrame(GAPPY[found.coordinates.index]).corr())[::-1]
    np.testing.assert_allclose(found.spectrum, expected.clip(0), atol=1e-9)


def test_a_row_with_no_answer_to_speak_of_is_left_out():
    table = GAPPY.copy()
    table[:20, 0], table[:20, 1:] = 1, np.nan
    assert eigenlens.project(table).coordinates.index[0] == 20
    assert len(eigenlens.project(table, missing="median").coordinates) == 400


def test_a_pair_never_seen_together_takes_the_value_that_the_others_imply():
    loadings = np.kron(np.eye(2), [[0.8], [0.7], [0.6], [0.8]])
    true = loadings @ loadings.T + np.diag(1 - (loadings**2).sum(axis=1))
    known, start = true.copy(), true.copy()
    known[[0, 1], [1, 0]], start[[0, 1], [1, 0]] = np.nan, 0.85
    np.testing.assert_allclose(completed(known, start), true, atol=1e-4)
