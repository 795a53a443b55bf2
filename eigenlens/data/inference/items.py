"""The block of like columns in a table: a survey's items, or species. The others describe the rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.inference.conversion import as_type

FEWEST_ITEMS, FEWEST_IN_A_BLOCK, LEAST_SHARE = 6, 3, 0.6
LOWEST_TOP, HIGHEST_TOP, LEAST_ZEROS = 3, 10, 0.25
MOST_ITEMS, MOST_SPECIES, _ROWS_SAMPLED = 500, 1000, 2000


@dataclass(frozen=True, eq=False)
class Block:
    values: Floats
    """Of some of the rows."""
    others: list[str]
    """The features beside it."""


def _sample(table: Table, columns: list[str], rows: Integers) -> pd.DataFrame:
    cells = table.cells(columns, rows[:: len(rows) // _ROWS_SAMPLED + 1])
    return cells.assign(
        **{name: as_type(cells[name], "number") for name in cells.select_dtypes(exclude="float")}
    )


def rating_items(table: Table, features: Sequence[str], rows: Integers) -> Block | None:
    """The features that share the commonest rating scale. None unless they are most."""
    columns = list(dict.fromkeys(features))
    if not FEWEST_ITEMS < len(columns) < MOST_ITEMS:
        return None
    first = table.cells(columns, slice(1)).select_dtypes("float").to_numpy()
    if np.count_nonzero(first % 1 > 0) > len(columns) / 2:  # One row rules most tables out.
        return None
    values = _sample(table, columns, rows)
    lows, highs = values.min(), values.max()
    rated = ~(values % 1 > 0).any() & highs.between(LOWEST_TOP, HIGHEST_TOP) & (lows >= -highs)
    if rated.sum() < FEWEST_ITEMS:
        return None
    high, low = highs[rated].mode().max(), lows[rated].mode().min()
    low = min(low, 1)  # Nobody need choose the lowest answer.
    within = rated & (highs <= high)
    full, items = within & (highs == high) & (lows >= low), list[str]()
    # Sex or education would fit within the scale too, but stand before a block of items or after it.
    for _, block in full[within].groupby((~within).cumsum()[within]):
        if len(ends := np.flatnonzero(block)) >= FEWEST_IN_A_BLOCK:
            items += block.index[ends[0] : ends[-1] + 1].tolist()
    # A questionnaire may have other scales besides.
    tops = highs[rated & ~within]
    more = [
        *tops.index[tops.map(tops.value_counts()) >= FEWEST_IN_A_BLOCK],
        *(name for name in columns if getattr(table.dtypes[name], "ordered", False)),
    ]
    if low == 0:  # A rare symptom, or a rare species, does not reach the top of the scale.
        more += values.columns[within & ((values == 0).mean() > 0.5)].tolist()
    return _block(values, items, more)


def abundances(table: Table, features: Sequence[str], rows: Integers) -> Block | None:
    """The run of features that are most like species: never negative, and absent or uneven here and there."""
    columns = list(dict.fromkeys(features))
    if not FEWEST_ITEMS <= len(columns) < MOST_SPECIES or not {*columns} <= {*table.numbers}:
        return None
    values = _sample(table, columns, rows)
    whole = ~(values % 1 > 0).any()
    possible = (values.min() >= 0) & (whole if whole[values.max() > 0].mean() >= LEAST_SHARE else True)
    likely = (values.min() == 0) | (values.std() > 0.75 * values.mean())
    # A common species may be even everywhere, so one such column does not end the run.
    merits = pd.Series(np.where(possible, np.where(likely, 1, -0.9), -5), columns)
    merits = merits.reindex(
        [name for name, role in table.roles.items() if name in merits or role != "feature"]
    )
    gains = np.r_[0, merits.fillna(-5).cumsum()]
    end = int((gains - np.minimum.accumulate(gains)).argmax())
    block = _block(values, merits.iloc[gains[: end + 1].argmin() : end].dropna().index.tolist())
    return block if block and (block.values == 0).mean() >= LEAST_ZEROS else None


def has_long_tail(amounts: Floats) -> bool:
    return bool(amounts.max() >= 10 * np.median(amounts[amounts > 0]))


def are_sightings(values: Floats) -> bool:
    """Counts of what was seen, with no 0 for what was not: 1 is the commonest, and some are far larger."""
    seen = values[~np.isnan(values)]
    if not len(seen) or seen.min() != 1 or (seen % 1).any() or seen.max() <= 2 * HIGHEST_TOP:
        return False
    return bool(np.unique(seen, return_counts=True)[1].argmax() == 0)


def _block(values: pd.DataFrame, names: list[str], akin: Sequence[str] = ()) -> Block | None:
    if len(names) < max(FEWEST_ITEMS, LEAST_SHARE * values.shape[1]):
        return None
    return Block(values[names].to_numpy(), values.columns.difference([*names, *akin], sort=False).tolist())
