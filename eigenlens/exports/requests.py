"""Exports as work for the server's pool."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display import Display
from eigenlens.core.messages import use_language
from eigenlens.core.recipe import Recipe, Source
from eigenlens.core.result import OnProgress, Result
from eigenlens.data.cache import TableCache
from eigenlens.exports.formats import Export, Format, Image
from eigenlens.exports.pictures import drawing, fitted
from eigenlens.figures.common import Figure
from eigenlens.figures.projection.density import Window


@dataclass(frozen=True)
class ExportRequest:
    """An analysis on its way to a worker. What is not compared follows from the rest."""

    recipe: Recipe
    display: Display
    language: str
    result: Result = field(compare=False)
    format: Format | None = None
    plotted: bool = True
    panels: Sequence[tuple[Recipe, Result]] = field(default=(), compare=False)
    pane: Window | None = None
    """What a drawing's names are placed for."""
    new_rows: Source | None = None
    image: Image = field(default_factory=Image)

    def analysis(self, on_progress: OnProgress, tables: TableCache) -> Analysis:
        table = tables.read(self.recipe.reading)
        return Analysis(
            self.recipe,
            self.result,
            table,
            self.display,
            tables,
            self.plotted,
            self.panels,
            on_progress=on_progress,
            new_rows=self.new_rows,
        )


def write_file(order: ExportRequest, on_progress: OnProgress, tables: TableCache) -> Export:
    assert order.format is not None
    with use_language(order.language):
        return order.format.write(order.analysis(on_progress, tables), order.image)


def draw_projection(order: ExportRequest, on_progress: OnProgress, tables: TableCache) -> Figure:
    with use_language(order.language):
        return drawing(order.analysis(on_progress, tables), order.display.show, order.pane)[0]


def draw_fitted(order: ExportRequest, on_progress: OnProgress, tables: TableCache) -> Figure:
    with use_language(order.language):
        return fitted(order.analysis(on_progress, tables), order.image)[0]
