"""MCA and FAMD are the principal axes of weighted dummies. Here those come from counts, with no dummies."""

from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.coded import Answers
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.cross_counts import cross_counts

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def moments(answers: Answers, report: OnProgress) -> tuple[Floats, Floats, Floats]:
    """Each feature's mean, the rows that have it (0 for a number), and the covariances, by n."""
    rows, weights, is_number = len(answers.codes), answers.weights, answers.is_number
    counts = cross_counts(answers.codes, len(weights), report)
    shares = counts.diagonal() / rows
    covariances = (counts / rows - np.outer(shares, shares)) * np.outer(weights, weights)
    if is_number.any():
        products = _dummies(answers).T @ answers.numbers
        products[is_number] = answers.numbers.T @ answers.numbers
        covariances[:, is_number], covariances[is_number] = products / rows, products.T / rows
    return shares * weights, counts.diagonal().copy(), covariances


def times(answers: Answers, vectors: Floats) -> Floats:
    return np.asarray(_dummies(answers) @ vectors + answers.numbers @ vectors[answers.is_number])


def squared_distances(answers: Answers, mean: Floats) -> Floats:
    """Of each row from the mean."""
    return np.asarray(
        _dummies(answers) @ (answers.weights - 2 * mean) + (answers.numbers**2).sum(axis=1) + mean @ mean
    )


def _dummies(answers: Answers) -> "csr_array":
    from scipy.sparse import csr_array

    (rows, columns), chosen = answers.codes.shape, answers.codes.ravel()
    starts = columns * np.arange(rows + 1)
    return csr_array((answers.weights[chosen], chosen, starts), shape=(rows, len(answers.weights)))
