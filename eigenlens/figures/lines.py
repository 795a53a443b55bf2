"""A figure of lines that takes the projection's place, such as spectra or a dendrogram."""

from collections.abc import Mapping
from dataclasses import dataclass

from eigenlens.core.messages import Message
from eigenlens.figures.colours import Colouring
from eigenlens.figures.common import MARGIN, Figure, Trace, layout
from eigenlens.figures.printing.printed_legend import colour_key


@dataclass(frozen=True)
class Lines:
    figure: Figure
    colouring: Colouring
    """What the legend shows."""
    notes: tuple[Message, ...] = ()

    @staticmethod
    def of(
        traces: list[Trace], colouring: Colouring, notes: tuple[Message, ...], **axes: Mapping[str, object]
    ) -> "Lines":
        """`axes` are Plotly's `xaxis` and `yaxis`, and perhaps a `margin`."""
        usual = layout(
            margin=MARGIN, dragmode="pan", hovermode="closest", meta={"key": colour_key(colouring)}
        )
        return Lines({"data": traces, "layout": usual | axes}, colouring, notes)
