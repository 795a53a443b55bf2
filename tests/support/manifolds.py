"""Data and dense textbook formulas for testing the nonlinear methods."""

import numpy as np
from scipy.spatial.distance import cdist

import eigenlens
from support.reductions import assert_same_up_to_sign

# Brownlee's stack loss data (1960), as R's `stackloss` holds them, standardised as `z <- scale(stackloss)`.
_STACKLOSS = np.array(
    [
        [80, 80, 75, 62, 62, 62, 62, 62, 58, 58, 58, 58, 58, 58, 50, 50, 50, 50, 50, 56, 70],
        [27, 27, 25, 24, 22, 23, 24, 24, 23, 18, 18, 17, 18, 19, 18, 18, 19, 19, 20, 20, 20],
        [89, 88, 90, 87, 87, 87, 93, 93, 87, 80, 89, 88, 82, 93, 89, 86, 72, 79, 80, 82, 91],
        [42, 37, 37, 28, 18, 18, 19, 20, 15, 14, 14, 13, 11, 12, 8, 7, 8, 8, 9, 15, 15],
    ]
).T
STACKLOSS = (_STACKLOSS - _STACKLOSS.mean(axis=0)) / _STACKLOSS.std(axis=0, ddof=1)


def raw(values, method, **options):
    return eigenlens.project(values, method=method, scale="none", cache=False, **options)


def cloud(rows, features=5, seed=0):
    """Gaussian, with a different spread along each feature, so that no two eigenvalues are alike."""
    return np.random.default_rng(seed).normal(size=(rows, features)) * 0.75 ** np.arange(features)


def islands(*sizes):
    return cloud(sum(sizes), 3) + 100 * np.repeat(np.arange(len(sizes)) ** 1.5, sizes)[:, None]


def adjacency(points, k, mutual=False):
    ranks = cdist(points, points).argsort(axis=1).argsort(axis=1)
    near = (ranks >= 1) & (ranks <= k)
    return near & near.T if mutual else near | near.T


def assert_equal_up_to_sign(found, expected, tolerance=1e-6):
    """`tolerance` is a share of the largest value."""
    expected = np.asarray(expected)
    assert np.shape(found) == expected.shape
    assert_same_up_to_sign(found, expected, tolerance * np.abs(expected).max())


def note_with(projection, words):
    [note] = [note for note in projection.notes if words in note]
    return note
