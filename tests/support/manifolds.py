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


def answers(rows=300, items=6, seed=0):
    """Yes or no, from two groups who mostly say one or the other: few rows differ, and distances tie."""
    random = np.random.default_rng(seed)
    groups = random.integers(0, 2, rows)
    return (random.random((rows, items)) < np.where(groups[:, None], 0.8, 0.2)) * 1.0, groups


def rounded(values):
    """The same distances but for their scale, and for rounding that breaks the ties."""
    return (values + np.arange(values.shape[1]) / 7) * 0.1


def as_near_as_kth(distances, k):
    """Densely, for distances that tie exactly."""
    others = distances + np.diag(np.full(len(distances), np.inf))
    return others <= np.sort(others)[:, k - 1 : k]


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
