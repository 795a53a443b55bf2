"""A lesson's figure: a few panels in one Plotly figure, which the page lays out on cards."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from eigenlens.core.messages import Message
from eigenlens.figures.common import Figure, Trace, axis, layout
from eigenlens.figures.projection.marks import axis_id

HIDDEN: Mapping[str, object] = {"visible": False}
LARGEST_NUMBERS = 13
Margins = Literal["none", "ticks", "axes", "names"]


@dataclass(frozen=True, eq=False)
class Panel:
    title: Message | str
    traces: Sequence[Trace] = ()
    x: Mapping[str, object] = field(default_factory=lambda: HIDDEN)
    y: Mapping[str, object] = field(default_factory=lambda: HIDDEN)
    one_scale: bool = False
    margins: Margins = "none"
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


def magnified(figure: Figure, factor: float) -> Figure:
    """With its type, markers and lines enlarged, or reduced."""

    def within(part: object) -> object:
        if isinstance(part, list):
            return [magnified(each, factor) if isinstance(each, dict) else each for each in part]
        return magnified(part, factor) if isinstance(part, dict) else part

    return {key: part * factor if key in ("size", "width") else within(part) for key, part in figure.items()}
