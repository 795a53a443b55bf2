"""Components drawn along the rows, as signals."""

from collections.abc import Sequence

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.core.messages import text
from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import css
from eigenlens.figures.common import MARGIN, Figure, axis, layout, line_trace, plain
from eigenlens.figures.palettes import group_palette

MOST_SAMPLES = 8000
MOST_TRACES = 10


def traces(analysis: Analysis) -> Figure:
    table, reduction, plan = analysis.table, analysis.result.reduction, analysis.result.plan
    names = analysis.axis_names(min(reduction.components, MOST_TRACES))
    recorded = [name for name in plan.features if name in table.roles] if table.sequence else []
    given = [(table.title(name), table.frame[name].to_numpy()[plan.rows]) for name in recorded[:MOST_TRACES]]
    return signals(plan.rows, list(zip(names, reduction.coordinates.T, strict=False)), given)


def signals(
    rows: Integers, found: Sequence[tuple[str, Floats]], given: Sequence[tuple[str, Floats]] = ()
) -> Figure:
    """The `found` signals in colour, under the `given` ones in grey. Each fills its own lane."""
    colours = ["var(--muted)"] * len(given) + [css(colour) for colour in group_palette(len(found))]
    named, lines = [*given, *found], []
    for lane, ((_, values), colour) in enumerate(zip(named, colours, strict=True)):
        kept = _outline(values)
        heights = 0.8 * (values[kept] - values.min()) / (np.ptp(values) or 1) - 0.4 - lane
        lines.append(line_trace(rows[kept] + 1, heights, colour, 1.3))
    names = {
        "tickvals": [-lane for lane in range(len(named))],
        "ticktext": [plain(name, 20) for name, _ in named],
    }
    return {
        "data": lines,
        "layout": layout(
            xaxis=axis(text("Row"), zeroline=False),
            yaxis=axis(**names, zeroline=False, showgrid=False, fixedrange=True, automargin=True),
            margin=MARGIN,
            dragmode="pan",
        ),
    }


def _outline(values: Floats) -> Integers:
    """Of a long signal, each stretch's lowest and highest sample: all that a screen can show of it."""
    if len(values) <= MOST_SAMPLES:
        return np.arange(len(values))
    length = -(-2 * len(values) // MOST_SAMPLES)
    stretches = np.pad(values, (0, -len(values) % length), "edge").reshape(-1, length)
    starts = np.arange(len(stretches)) * length
    return np.unique(np.r_[starts + stretches.argmin(axis=1), starts + stretches.argmax(axis=1)])
