"""The Shepard diagram: distances in the picture against distances in the data."""

import numpy as np

from eigenlens.core.messages import text
from eigenlens.core.table import Floats
from eigenlens.figures.common import Figure, axis, layout, line_trace, positions

BANDS = 12
FEWEST_PAIRS_IN_A_BAND = 20


def shepard(pairs: Floats) -> Figure:
    """`pairs` has a row for each pair of points. The line joins the medians of equally full bands."""
    bands = np.array_split(
        pairs[np.argsort(pairs[:, 0])], int(np.clip(len(pairs) // FEWEST_PAIRS_IN_A_BAND, 1, BANDS))
    )
    medians = np.array([np.median(band, axis=0) for band in bands])
    dots = {"size": 3, "color": "var(--accent)", "opacity": float(np.clip(12 / len(pairs) ** 0.5, 0.2, 0.9))}
    traces = [
        {"type": "scatter", "mode": "markers", **positions(pairs.T), "marker": dots},
        line_trace(medians[:, 0], medians[:, 1], "var(--ink)", 1.5),
    ]
    fixed = {"fixedrange": True, "rangemode": "tozero", "nticks": 5}
    return {
        "data": traces,
        "layout": layout(
            xaxis=axis(text("Distance in the data"), **fixed),
            yaxis=axis(text("In the picture"), **fixed),
            margin={"l": 54, "r": 10, "t": 6, "b": 40},
            hovermode=False,
            dragmode=False,
        ),
    }
