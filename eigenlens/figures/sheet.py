"""A lesson's figure: a few panels in one Plotly figure, which the page lays out on cards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from eigenlens.core.messages import Message
from eigenlens.figures.common import Figure, Trace, axis, layout
from eigenlens.figures.marks import axis_id

HIDDEN: Mapping[str, Any] = {"visible": False}
LARGEST_NUMBERS = 13


@dataclass(frozen=True, eq=False)
class Panel:
    title: Message | str
    traces: Sequence[Trace] = ()
    x: Mapping[str, Any] = field(default_factory=lambda: HIDDEN)
    y: Mapping[str, Any] = field(default_factory=lambda: HIDDEN)
    one_scale: bool = False
    margins: Literal["none", "ticks", "axes", "names"] = "none"
    """The room that its card leaves for what is written along the axes."""
    remark: Message | str | None = None
    """A line under the title."""
    secret: bool = False
    """It gives away the answer to the step's question."""


def sheet(panels: Sequence[Panel]) -> Figure:
    plan = layout(margin=dict.fromkeys("lrtb", 0), hovermode=False, dragmode=False, bargap=0.25)
    # Numbers in cells grow up to the figure's own type size.
    ticks, data = {"tickfont": {"size": plan["font"]["size"]}}, []
    plan["font"]["size"] = LARGEST_NUMBERS
    for number, panel in enumerate(panels, 1):
        x, y = axis_id("x", number), axis_id("y", number)
        tied = {"scaleanchor": x} if panel.one_scale else {}
        plan[axis_id("xaxis", number)] = {**axis(**ticks), **panel.x, "anchor": y, "fixedrange": True}
        plan[axis_id("yaxis", number)] = {**axis(**ticks), **panel.y, "anchor": x, "fixedrange": True, **tied}
        data += [{**trace, "xaxis": x, "yaxis": y} for trace in panel.traces]
    return {"data": data, "layout": plan}


def magnified(part: Any, factor: float) -> Any:
    """A figure with its type, markers and lines enlarged, or reduced."""
    if isinstance(part, list):
        return [magnified(each, factor) if isinstance(each, dict) else each for each in part]
    if not isinstance(part, dict):
        return part
    return {
        key: value * factor if key in ("size", "width") else magnified(value, factor)
        for key, value in part.items()
    }
