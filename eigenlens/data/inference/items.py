"""Which columns of a survey are its items, as against what it asks about the respondent."""

import numpy as np
import pandas as pd

from eigenlens.data.inference.conversion import as_type

FEWEST_ITEMS, FEWEST_IN_A_BLOCK, LEAST_SHARE = 6, 3, 0.6
LOWEST_TOP, HIGHEST_TOP = 3, 10


def rating_items(cells: pd.DataFrame) -> tuple[list[str], int, int] | None:
    """The columns that share the commonest rating scale, and its two ends. None unless they are most."""
    values = pd.DataFrame({name: as_type(column, "number") for name, column in cells.items()})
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
    enough = len(items) >= max(FEWEST_ITEMS, LEAST_SHARE * cells.shape[1])
    return (items, int(low), int(high)) if enough else None
