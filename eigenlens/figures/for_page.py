"""A figure as the page is sent it."""

import numpy as np

from eigenlens.figures.common import Figure, Trace, unpacked
from eigenlens.figures.printing.theme import themed, variables


def for_page(figure: Figure, theme: str | None) -> Figure:
    filled = themed(figure, variables(theme))
    return {**filled, "data": [_with_colours(trace) for trace in filled["data"]]}


def _with_colours(trace: Trace) -> Trace:
    """Gives each point its colour. Plotly's script takes three times as long over codes and a scale."""
    marker = dict(trace.get("marker", {}))
    if "colorscale" not in marker:
        return trace
    palette = np.array([colour for _, colour in marker.pop("colorscale")], object)
    return {**trace, "marker": marker | {"color": palette[unpacked(marker["color"])].tolist()}}
