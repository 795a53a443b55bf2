"""The small charts beside the projection: scree, cumulative variance, or what stands in for them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.core.messages import Message, message, text
from eigenlens.core.result import Reduction, Spectrum, Statistic
from eigenlens.core.table import Floats
from eigenlens.figures.common import Figure, Trace, axis, layout, plain

MOST_BARS = 20
THRESHOLDS = (0.9, 0.95)


@dataclass(frozen=True, eq=False)
class Chart:
    figure: Figure
    title: Message
    """What its values are."""
    help: Message | None = None
    spectrum: Spectrum | None = None
    references: Sequence[Statistic] = ()
    """The lines drawn over a spectrum."""
    added: "Accumulation | None" = None

    def __post_init__(self) -> None:
        # The page has a heading over the chart instead.
        self.figure["layout"]["meta"]["titles"]["yaxis"] = str(self.title)


def charts_of(analysis: Analysis, statistics: Mapping[str, Statistic]) -> dict[str, Chart]:
    """The scree chart or what stands in for it, and the cumulative chart."""
    reduction, joint, found = analysis.result.reduction, analysis.method.axes == "joint", {}
    if spectrum := reduction.spectrum:
        lines = [each for each in statistics.values() if each.dimensions == ("spectrum",)]
        figure = scree(spectrum, range(reduction.components) if joint else analysis.shown, lines)
        whose = message("Of the correlations, before any fit. One bar is lit for each factor.")
        found["scree"] = Chart(figure, spectrum.title, whose if joint else None, spectrum, lines)
        if added := accumulation(reduction, joint):
            found["cumulative"] = Chart(cumulative(added.shares, added.thresholds), added.title, added=added)
    elif diagnostic := reduction.diagnostic:
        steps, values = diagnostic.steps, diagnostic.values
        figure = bars(values, analysis.shown) if steps is None else curve(steps.tolist(), values)
        found["scree"] = Chart(figure, diagnostic.title, diagnostic.help)
    return found


def scree(spectrum: Spectrum, shown: Collection[int], references: Sequence[Statistic] = ()) -> Figure:
    """`shown` holds the indices of the bars to light: the plot's axes, or as many as there are factors."""
    figure = bars(spectrum.values, shown)
    if spectrum.shares is not None:
        figure["data"][0]["customdata"] = spectrum.shares[:MOST_BARS].tolist()
        figure["data"][0]["hovertemplate"] = "%{x}: %{y:.4g} (%{customdata:.1%})<extra></extra>"
    for reference in references:
        values = reference.value[:MOST_BARS]
        line = _line(range(1, len(values) + 1), values, f"{plain(reference.label)}: %{{y:.4g}}")
        line |= {"name": plain(reference.label), "showlegend": True}
        figure["data"].append(line | {"line": {"color": "var(--warning)", "width": 1.5, "dash": "dash"}})
    return figure


def bars(values: Floats, shown: Collection[int]) -> Figure:
    values = values[:MOST_BARS]
    trace = {
        "type": "bar",
        "x": list(range(1, len(values) + 1)),
        "y": values.tolist(),
        "marker": {"color": ["var(--accent)" if at in shown else "var(--bar)" for at in range(len(values))]},
        "hovertemplate": "%{x}: %{y:.4g}<extra></extra>",
    }
    return _chart([trace], text("Component"), _component_axis(len(values)), {})


@dataclass(frozen=True, eq=False)
class Accumulation:
    """What the cumulative chart adds up."""

    title: Message
    shares: Floats
    thresholds: Sequence[float]
    """The shares to mark, unless asking for more components would change them all."""


def accumulation(reduction: Reduction, joint: bool) -> Accumulation | None:
    """Factors have shares of their own: their spectrum is the data's, and not the model's."""
    spectrum = reduction.spectrum
    if spectrum is None or spectrum.shares is None:
        return None
    if not joint or reduction.axis_shares is None:
        title = spectrum.shares_title or message("Cumulative variance")
        return Accumulation(title, spectrum.shares, THRESHOLDS)
    return Accumulation(message("Variance explained by the factors"), reduction.axis_shares, ())


def cumulative(shares: Floats, thresholds: Sequence[float] = THRESHOLDS) -> Figure:
    totals = np.cumsum(shares)
    trace = _line(range(1, len(totals) + 1), totals, "%{x}: %{y:.1%}")
    trace |= {"mode": "lines+markers" if len(totals) <= MOST_BARS else "lines", "marker": {"size": 5}}
    dotted = {"line": {"color": "var(--muted)", "width": 1, "dash": "dot"}}
    marks = [
        _line([0.5, count, count], np.array([threshold, threshold, 0])) | dotted
        for threshold, count in reaching(shares, thresholds).items()
        if count
    ]
    percentages = {"range": [0, 1.06], "tickvals": [0, 0.5, min(thresholds, default=1)], "tickformat": ".0%"}
    return _chart([trace, *marks], text("Component"), _component_axis(len(totals)), percentages)


def reaching(shares: Floats, thresholds: Sequence[float]) -> dict[float, int | None]:
    """How many components reach each threshold; None where all of these fall short."""
    totals = np.cumsum(shares) + 1e-12
    return {each: int(np.argmax(totals >= each)) + 1 if totals.max() >= each else None for each in thresholds}


def curve(steps: Sequence[int], values: Floats, last_step: int | None = None) -> Figure:
    hover = text("Step {step}", step="%{x}") + ": %{y:.4g}"
    return _chart(
        [_line(steps, values, hover)],
        text("Step"),
        {"range": [0, last_step or steps[-1]]},
        {"rangemode": "tozero"},
    )


def _line(x: Sequence[float], y: Floats, hover: str = "") -> Trace:
    return {
        "type": "scatter",
        "mode": "lines",
        "x": np.asarray(x).tolist(),
        "y": np.asarray(y).tolist(),
        "line": {"color": "var(--accent)", "width": 2},
        **({"hovertemplate": f"{hover}<extra></extra>"} if hover else {"hoverinfo": "skip"}),
    }


def _component_axis(count: int) -> dict[str, object]:
    return {"range": [0.4, count + 0.6], **({"dtick": 1} if count <= 13 else {"nticks": 7})}


def _chart(
    traces: list[Trace], counted: str, across: Mapping[str, object], up: Mapping[str, object]
) -> Figure:
    return {
        "data": traces,
        "layout": layout(
            xaxis=axis(fixedrange=True, showgrid=False, zeroline=False, tickangle=0, **across),
            yaxis=axis(fixedrange=True, nticks=4, minexponent=3, **up),
            margin={"l": 46, "r": 10, "t": 6, "b": 20},
            bargap=0.22,
            hovermode="x",
            dragmode=False,
            legend={"x": 1, "xanchor": "right"},
            meta={"titles": {"xaxis": counted}},
        ),
    }
