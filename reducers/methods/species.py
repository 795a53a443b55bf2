"""Where the features of a table of abundances lie among its rows, as vegan's `wascores` has it."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.result import Statistic
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.lengths import ratio


def species_scores(abundances: Floats, coordinates: Floats) -> dict[str, Statistic]:
    """A feature that no row has gets NaN."""
    totals, masses = abundances.sum(axis=0), abundances.sum(axis=1) / abundances.sum()
    centre = masses @ coordinates
    averages = abundances.T @ (coordinates - centre) / np.where(totals > 0, totals, np.nan)[:, None]
    spread = totals @ np.nan_to_num(averages) ** 2 / totals.sum()
    # Averaging shrinks them towards the centre, so they are stretched back to the rows' variance.
    stretch = np.sqrt(ratio(masses @ (coordinates - centre) ** 2, spread))
    about = message("The mean of the rows, weighted by the feature and stretched to their variance.")
    return {
        "weighted_averages": Statistic(
            message("Weighted averages"), centre + averages * stretch, about, ("feature", "component")
        ),
        "totals": Statistic(message("Total"), totals, None, ("feature",)),
    }
