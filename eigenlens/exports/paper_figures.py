"""An analysis's figures for a sheet of paper, each with its title and note."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import SHOW
from eigenlens.analysis.groups.grouping import heatmap_in_use
from eigenlens.analysis.rows import outliers
from eigenlens.core.messages import Message, paragraph, text
from eigenlens.exports.pictures import drawing
from eigenlens.figures.charts import charts_of
from eigenlens.figures.common import MARGIN, Figure
from eigenlens.figures.line_figures import line_figures
from eigenlens.figures.printing.raster import Raster, rasterised
from eigenlens.figures.projection.density import Window

WIDTH, HEIGHT, CHART_HEIGHT = 550, 440, 210
"""Pixels within the axes."""
HEATMAP_PANE = (620, 600)


@dataclass(frozen=True)
class PaperFigure:
    title: str
    raster: Raster
    note: str


def paper_figures(analysis: Analysis) -> Iterator[PaperFigure]:
    for chart in charts_of(analysis, analysis.statistics).values():
        title = text("Scree chart") if chart.spectrum else str(chart.title)
        yield _drawn(title, chart.figure, [chart.help] if chart.help else [], CHART_HEIGHT)
    pane = Window((0, 1), (0, 1), WIDTH + MARGIN["l"] + MARGIN["r"], HEIGHT + MARGIN["t"] + MARGIN["b"], None)
    for title, flat in _projections(analysis):
        figure, notes = drawing(flat, pane=pane)
        yield _drawn(title, figure, notes, HEIGHT)
    if heatmap_in_use(analysis.display):
        figure, notes = drawing(analysis, "heatmap", Window((0, 1), (0, 1), *HEATMAP_PANE))
        (width, height), margin = HEATMAP_PANE, figure["layout"]["margin"]
        drawn = rasterised(figure, int(width - margin["l"]), int(height - margin["b"]))
        yield PaperFigure(text("Heatmap"), drawn, paragraph(notes))
    if outliers.in_use(analysis):
        closed = analysis.with_display(replace(analysis.display, point=None, find=None))
        yield _drawn(text("T² against Q"), *drawing(closed, "outliers", pane), HEIGHT)
    for name in line_figures(analysis):
        figure, notes = drawing(analysis, name)
        yield _drawn(str(SHOW.options[name]), figure, notes, HEIGHT * 2 // 3)


def _drawn(title: str, figure: Figure, notes: Sequence[Message], height: int) -> PaperFigure:
    return PaperFigure(title, rasterised(figure, WIDTH, height), paragraph(notes))


def _projections(analysis: Analysis) -> Iterator[tuple[str, Analysis]]:
    """Paper is flat, so three axes make two figures. The map of categories also stands by itself."""
    axes, display = analysis.axes, replace(analysis.display, dims="2", z=None, point=None, find=None)
    first, *others = axes.chosen
    for second in others or [""]:
        names = {"x": axes.options[first], "y": axes.options[second or first]}
        plane = text("{x} and {y}", **names) if second else names["x"]
        maps = (
            {"alone": text("The categories on {axes}", axes=plane)} if second and analysis.categories else {}
        )
        maps["none" if maps and display.categories == "alone" else display.categories] = text(
            "The observations on {axes}", axes=plane
        )
        for categories, title in maps.items():
            flat = replace(display, x=first, y=second or None, categories=categories)
            yield title, analysis.with_display(flat)
