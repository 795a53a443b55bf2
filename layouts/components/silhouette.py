"""A small bar chart that needs no graph."""

import numpy as np
from dash import html

from eigenlens.core.table import Floats


def silhouette(heights: Floats, className: str, base: float = 0) -> html.Span:
    """Bars side by side, cut out of a box, so that the style sheet colours them. The box is 1 high."""
    edges = np.linspace(0, 100, len(heights) + 1).repeat(2)
    levels = 100 * (1 - np.r_[base, heights.repeat(2), base])
    corners = ",".join(f"{x:.1f}% {y:.1f}%" for x, y in zip(edges, levels, strict=True))
    return html.Span(className=className, style={"clipPath": f"polygon({corners})"})
