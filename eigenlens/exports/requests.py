"""Exports as work for the server's pool."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from eigenlens.core.messages import Message, use_language
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Result
from eigenlens.core.settings import Settings
from eigenlens.data.cache import TableCache
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.exports.formats import Format
from eigenlens.figures.common import Figure


@dataclass(frozen=True)
class ExportRequest:
    """An analysis on its way to a worker. What is not compared follows from the rest."""

    recipe: Recipe
    view: Settings
    language: str
    result: Result = field(compare=False)
    format: Format | None = None
    axes: tuple[int, ...] = ()
    picture: Figure | None = field(default=None, compare=False)
    caption: Sequence[Message] = field(default=(), compare=False)
    panels: Sequence[tuple[Recipe, Result]] = field(default=(), compare=False)

    def analysis(self, on_progress: OnProgress, tables: TableCache) -> Analysis:
        return Analysis(
            self.recipe,
            self.result,
            tables,
            self.view,
            axes=self.axes,
            picture=self.picture,
            caption=self.caption,
            panels=self.panels,
            language=self.language,
            on_progress=on_progress,
        )


def write_file(order: ExportRequest, on_progress: OnProgress, tables: TableCache) -> Export:
    assert order.format is not None
    with use_language(order.language):
        return order.format.write(order.analysis(on_progress, tables))


def draw_charts(order: ExportRequest, on_progress: OnProgress, tables: TableCache) -> dict[str, Figure]:
    from eigenlens.exports.pictures import chart_figures

    with use_language(order.language):
        return chart_figures(order.analysis(on_progress, tables))
