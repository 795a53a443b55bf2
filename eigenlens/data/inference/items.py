"""Which columns of a survey are its items, as against what it asks about the respondent."""

import numpy as np
import pandas as pd

from eigenlens.data.inference.conversion import as_type

FEWEST_ITEMS, LEAST_SHARE = 6, 0.6
LOWEST_TOP, HIGHEST_TOP = 3, 10


def rating_items(cells: pd.DataFrame) -> tuple[list[str], int, int] | None:
    """The columns that share the commonest rating scale, and its two ends. None unless they are most."""
    values = pd.DataFrame({name: as_type(column, "number") for name, column in cells.items()})
    lows, highs = values.min(), values.max()
    rated = ~(values % 1 > 0).any() & highs.between(LOWEST_TOP, HIGHEST_TOP) & (lows >= -highs)
    if rated.sum() < FEWEST_ITEMS:
        return None
    high, low = highs[rated].mode().max(), lows[rated].mode().min()
    # Nobody need choose the lowest answer, so it may be that only a few items show it.
    low = min(low, 1)
    full = np.flatnonzero(rated & (highs == high) & (lows >= low))
    if len(full) < FEWEST_ITEMS:
        return None
    # Sex or education would fit within the scale too, but stand before the items or after them.
    among = values.columns[full[0] : full[-1] + 1]
    items = [name for name in among if rated[name] and highs[name] <= high]
    return (items, int(low), int(high)) if len(items) >= LEAST_SHARE * cells.shape[1] else None
