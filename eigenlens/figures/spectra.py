"""Spectra and their loadings, drawn as lines along the wavelengths."""

from collections.abc import Callable, Mapping

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import full_table
from eigenlens.core.messages import Message, message, text
from eigenlens.core.table import Floats
from eigenlens.figures.colours import Colouring, Group, css
from eigenlens.figures.common import Trace, axis, line_trace
from eigenlens.figures.lines import Lines
from eigenlens.figures.palettes import group_palette
from eigenlens.figures.projection.marks import FADED_OPACITY
from eigenlens.figures.projection.points import colouring_of

MOST_SPECTRA, MOST_LOADINGS, MOST_VALUES = 200, 8, 200_000


def spectra_figures(analysis: Analysis) -> Mapping[str, Callable[[Analysis], Lines]]:
    """Those that this analysis has, by name."""
    if analysis.table.kind != "spectra":
        return {}
    return {"spectra": _spectra} | (
        {} if analysis.result.reduction.loadings is None else {"loadings": _loadings}
    )


def _spectra(analysis: Analysis) -> Lines:
    """As the method got them, so that a step such as SNV shows."""
    table, plan = analysis.table, analysis.result.plan
    colouring = colouring_of(analysis.display, full_table(analysis), plan)
    faded = np.zeros(len(plan.rows), bool) if colouring.faded is None else colouring.faded
    shuffled = np.random.default_rng(0).permutation(len(plan.rows))
    most = min(MOST_SPECTRA, MOST_VALUES // len(plan.features) + 1)
    chosen = shuffled[np.argsort(faded[shuffled], kind="stable")][:most]
    values = analysis.result.steps.apply(table.frame.iloc[plan.rows[chosen]])
    looks = np.column_stack([~faded[chosen], colouring.codes[chosen]])
    traces = [
        lines_along(analysis, values[(looks == (strong, code)).all(axis=1)], css(colouring.palette[code]), 1)
        | {"opacity": 0.75 if strong else FADED_OPACITY}
        for strong, code in np.unique(looks, axis=0).tolist()
    ]
    some = message(
        "{shown:,} of the {count:,} spectra are drawn, at random.", shown=most, count=len(plan.rows)
    )
    notes = (some,) if most < len(plan.rows) else ()
    return along_spectrum(analysis, traces, text("Value, as prepared"), colouring, notes)


def _loadings(analysis: Analysis) -> Lines:
    loadings = analysis.result.reduction.loadings
    assert loadings is not None
    asked = range(analysis.result.reduction.components)
    shown = sorted(list(dict.fromkeys([*analysis.shown, *asked]))[:MOST_LOADINGS])
    names = analysis.axis_names(loadings.shape[1])
    palette = group_palette(len(shown), analysis.display.palette)
    pairs = list(zip(shown, palette, strict=True))
    groups = tuple(Group(names[at], colour, len(loadings)) for at, colour in pairs)
    traces = [lines_along(analysis, loadings.T[[at]], css(colour), 1.8) for at, colour in pairs]
    colouring = Colouring.for_legend(text("Component"), groups)
    return along_spectrum(analysis, traces, text("Loading"), colouring, ())


def _positions(analysis: Analysis) -> Floats | None:
    """Of the features, if every one's name gives it."""
    known, columns = analysis.table.wavelengths, analysis.result.plan.columns
    return np.array([known[each] for each in columns]) if known.keys() >= set(columns) else None


def lines_along(
    analysis: Analysis, curves: Floats, colour: str, width: float, hover: str = "%{x}: %{y:.4g}"
) -> Trace:
    """One trace, with a gap after each curve."""
    along = np.arange(1.0, curves.shape[1] + 1) if (known := _positions(analysis)) is None else known
    order = np.argsort(along)
    x = np.tile(np.r_[along[order], np.nan], len(curves))
    return line_trace(x, np.c_[curves[:, order], np.full(len(curves), np.nan)].ravel(), colour, width, hover)


def along_spectrum(
    analysis: Analysis, traces: list[Trace], values: str, colouring: Colouring, notes: tuple[Message, ...]
) -> Lines:
    across = text("Feature") if _positions(analysis) is None else text("Position in the spectrum")
    return Lines.of(traces, colouring, notes, xaxis=axis(across, zeroline=False), yaxis=axis(values))
