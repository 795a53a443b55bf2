"""Which correlations a factor model is fitted to: the coefficient, and what becomes of gaps."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.notes import Remedy, noted, suggestion
from eigenlens.core.result import OnProgress, ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.reducers.estimators.fa.correlations import Correlations, pearson
from eigenlens.reducers.estimators.fa.polychoric import polychoric
from eigenlens.reducers.numerics.pairwise import FEWEST_SHARED_ROWS, completed, pairwise_correlations

FEW_LEVELS = 7
MOST_LEVELS = 12


def is_matrix(data: Prepared) -> bool:
    """The table is the correlations themselves."""
    return data.kind == "correlations"


def is_pairwise(data: Prepared) -> bool:
    """Those of a wide table would be far from positive definite, so there it has to be asked for."""
    missing, tall = data.settings.get("missing"), len(data.rows) > len(data.features)
    return data.gaps is not None and (missing == "pairwise" or (missing == "model" and tall))


def correlations_of(data: Prepared, coefficient: str, report: OnProgress = ignore_progress) -> Correlations:
    if is_matrix(data):
        return data.once(("correlations", coefficient), lambda: _given(data, coefficient))
    return data.once(("correlations", coefficient), lambda: _estimated(data, coefficient, report))


def correlation_notes(data: Prepared, coefficient: str) -> Iterator[Message]:
    if is_pairwise(data):
        words = message(
            "Each correlation is of the rows that have both features. Filled values serve the scores."
        )
        yield noted(words, "pairwise")
    if unknown := correlations_of(data, coefficient).borrowed:
        yield plural(
            "{count:,} pair of features shares too few rows, so its correlation is inferred from the others.",
            "{count:,} pairs of features share too few rows, so their correlations are inferred from the "
            "others.",
            unknown,
        )
    if coefficient == "pearson" and not is_matrix(data) and _has_few_levels(data):
        words = message(
            "Every feature has {levels} levels or fewer. If they are ordered answers, Pearson’s correlations "
            "understate how closely they are related.",
            levels=FEW_LEVELS,
        )
        yield suggestion(
            words, Remedy(message("Use polychoric correlations"), Settings(correlation="polychoric"))
        )


def _given(data: Prepared, coefficient: str) -> Correlations:
    if coefficient != "pearson":
        problem = message("The table already holds correlations, so there are no others to choose.")
        raise InputError(problem, "correlation")
    size, rows = len(data.features), data.settings.get("observations") or 0
    return Correlations(rows, np.arange(size), np.zeros(size), np.ones(size), data.values, False).holding(
        data.values
    )


def _estimated(data: Prepared, coefficient: str, report: OnProgress) -> Correlations:
    import pandas as pd

    filled, gappy = pearson(data.values, report), is_pairwise(data)
    if coefficient == "pearson" and not gappy:
        return filled
    values = (_observed(data) if gappy else data.values)[:, filled.columns]
    if coefficient == "spearman" and not gappy:
        ranked = pearson(pd.DataFrame(values).rank().to_numpy(), report)
        return replace(filled, held=ranked.held, wide=ranked.wide)
    require_memory(4 * values.nbytes + 8 * 8 * filled.size**2, message("Use fewer features."))
    if coefficient == "polychoric":
        matrix = polychoric(_levels(values, [data.features[each] for each in filled.columns]), report)
    elif coefficient == "spearman":
        matrix = pd.DataFrame(values).corr("spearman", FEWEST_SHARED_ROWS).to_numpy()
    else:
        matrix = pairwise_correlations(values)
    unknown, deviations = np.isnan(matrix), filled.deviations.copy()
    matrix = completed(matrix, filled.times(np.eye(filled.size)))
    # Filling narrows a feature, and the scores are of the features as they were observed.
    mean = filled.mean.copy()
    mean[filled.columns], deviations[filled.columns] = (
        np.nanmean(values, axis=0),
        np.nanstd(values, axis=0, ddof=1),
    )
    borrowed = int(np.triu(unknown, 1).sum())
    return replace(filled, mean=mean, deviations=deviations, borrowed=borrowed).holding(matrix)


def _observed(data: Prepared, rows: slice = slice(None)) -> Floats:
    """With the gaps back."""
    return data.values[rows] if data.gaps is None else np.where(data.gaps[rows], np.nan, data.values[rows])


def _levels(values: Floats, names: list[str]) -> Integers:
    import pandas as pd

    levels = np.column_stack([pd.factorize(column, sort=True)[0] for column in values.T])
    if len(many := np.flatnonzero(levels.max(axis=0) >= MOST_LEVELS)):
        problem = message(
            "Polychoric correlations need answers with up to {most} levels, but there are more in {names}. "
            "Exclude those, or choose Spearman’s.",
            most=MOST_LEVELS,
            names=listing(names[each] for each in many),
        )
        raise InputError(problem, "correlation")
    return levels


def _has_few_levels(data: Prepared) -> bool:
    """The first rows settle it for most tables. A short table has few levels whatever it measures."""
    return len(data.rows) > 4 * FEW_LEVELS and all(
        (np.diff(np.sort(_observed(data, rows), axis=0), axis=0) > 0).sum(axis=0).max() < FEW_LEVELS
        for rows in (slice(100), slice(None))
    )
