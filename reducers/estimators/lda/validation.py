"""The group that each row is given by a model that has not seen it."""

import numpy as np

from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.estimators.lda.model import Discriminants, Spread, discriminants, spread_of

MOST_WORK_FOR_TEN_FOLDS = 1e9


def leave_one_out(spread: Spread, model: Discriminants, codes: Integers, report: OnProgress) -> Integers:
    """For a model without shrinkage. Taking a row out changes W by rank one, so nothing is refitted."""
    sphering = model.sphering / np.sqrt(spread.freedom)
    centres = spread.centres @ sphering
    lengths, guesses = (centres**2).sum(axis=1), np.empty_like(codes)
    for part in spans(len(codes), max(1, 2**21 // max(centres.shape))):
        report(Progress(message("Cross-validating"), part.start, len(codes)))
        own, residuals = codes[part], spread.residuals[part] @ sphering
        points, mine = residuals + centres[own], (np.arange(len(own)), own)
        distances = np.vecdot(points, points)[:, None] - 2 * points @ centres.T + lengths
        overlaps = np.vecdot(points, residuals)[:, None] - residuals @ centres.T
        growth = spread.sizes[own] / np.maximum(1, spread.sizes[own] - 1)
        remainder = (1 - growth * np.vecdot(residuals, residuals)).clip(1e-9)
        distances += (growth / remainder)[:, None] * overlaps**2
        # Its own group's centre moves away too, or vanishes with its only row.
        distances[mine] = np.where(spread.sizes[own] > 1, distances[mine] * growth**2, np.inf)
        guesses[part] = (model.log_priors - distances * (spread.freedom - 1) / 2).argmax(axis=1)
    return guesses


def fold_count(values: Floats) -> int:
    return min(len(values), 10 if values.size * min(values.shape) <= MOST_WORK_FOR_TEN_FOLDS else 5)


def in_folds(values: Floats, codes: Integers, shrinkage: float, seed: int, report: OnProgress) -> Integers:
    """Each fold is refitted from its rows: even scales taken from all of them would leak the labels."""
    folds, guesses, count = np.empty_like(codes), np.empty_like(codes), fold_count(values)
    by_group = np.lexsort((np.random.default_rng(seed).random(len(codes)), codes))
    folds[by_group] = np.arange(len(codes)) % count
    for fold in range(count):
        report(Progress(message("Cross-validating"), fold, count))
        unseen = folds == fold
        present, numbered = np.unique(codes[~unseen], return_inverse=True)
        model = discriminants(spread_of(values[~unseen], numbered), shrinkage)
        guesses[unseen] = present[model.classify(model.place(values[unseen]))]
    return guesses
