"""A heatmap's cells as outlines. Plotly itself puts them into an SVG file as a bitmap."""

from collections.abc import Iterator

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.figures.common import Trace, unpacked


def rectangles(trace: Trace) -> Iterator[tuple[str, Floats]]:
    """Each colour with its rectangles' left, bottom, right and top. Like cells side by side make one."""
    values = unpacked(trace["z"]).reshape(tuple(map(int, trace["z"]["shape"].split(","))))
    along = ((values - trace["zmin"]) / (trace["zmax"] - trace["zmin"])).clip(0, 1)
    codes = np.nan_to_num(np.rint(along * (len(trace["colorscale"]) - 1)), nan=-1).astype(np.intp)
    changes = np.diff(codes, prepend=-2, append=-2) != 0
    (lines, starts), stops = np.nonzero(changes[:, :-1]), np.nonzero(changes[:, 1:])[1] + 1
    corners = np.column_stack([starts, lines, stops, lines + 1]) - 0.5
    corners = corners * np.tile([trace["dx"], trace["dy"]], 2) + np.tile([trace["x0"], trace["y0"]], 2)
    for code, (_, colour) in enumerate(trace["colorscale"]):
        if len(own := corners[codes[lines, starts] == code]):
            yield colour, own


def as_shapes(trace: Trace) -> Iterator[dict[str, object]]:
    for colour, corners in rectangles(trace):
        yield {
            "type": "path",
            "path": "".join(
                f"M{x:.6g},{y:g}H{right:.6g}V{top:g}H{x:.6g}Z" for x, y, right, top in corners.tolist()
            ),
            "fillcolor": colour,
            "opacity": trace.get("opacity", 1),
            # Without an edge, the ground would show through the seams.
            "line": {"color": colour, "width": 0.4},
            "layer": "below",
        }
