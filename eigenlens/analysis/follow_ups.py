"""The questions that a display asks about a result: a row's neighbours, a selection's contrast and so on."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import POINT
from eigenlens.analysis.features import correlations
from eigenlens.analysis.groups.effects import Split
from eigenlens.analysis.groups.markers import Contrast, find_contrast
from eigenlens.analysis.rows.open_row import Neighbours, Rebuilt, neighbours_of, rebuilding
from eigenlens.analysis.rows.search import are_called, searching
from eigenlens.analysis.supplementary.associations import Fit, fits_task
from eigenlens.analysis.tasks import Query, Task, query_task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message
from eigenlens.core.result import OnProgress
from eigenlens.core.rows import place_among
from eigenlens.core.table import Floats, Integers
from eigenlens.data.cache import TableCache

# The picture is not final without these. The other answers only fill the findings.
FOR_THE_PICTURE = ("matches", "neighbours", "correlations", "fits")

Run = Callable[[Mapping[str, Task]], Mapping[str, Any]]
"""From tasks to the answers that it has, both by their names in `Answers`."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Answers:
    """None is unasked or still to come."""

    point: int | None = None
    """The open row's position in the table."""
    matches: Integers | None = None
    neighbours: Neighbours | None = None
    rebuilt: Rebuilt | Message | None = None
    contrast: Contrast | None = None
    correlations: Floats | None = None
    fits: list[Fit] | None = None


def ask(analysis: Analysis, run: Run) -> Answers:
    found = run({"matches": searching(analysis)}) if analysis.display.find else {}
    point = _open_row(analysis, found.get("matches"))
    return Answers(point=point, **found, **run(_questions(analysis, point)))


def answers_for_picture(analysis: Analysis) -> Answers:
    """Worked out in this process."""

    def run(tasks: Mapping[str, Task]) -> dict[str, object]:
        return {name: analysis.worked_out(task) for name, task in tasks.items() if name in FOR_THE_PICTURE}

    return ask(analysis, run)


def rebuild_counts(analysis: Analysis) -> tuple[int, int]:
    """How many components rebuild the open row, and how many could."""
    kept = analysis.result.reduction.components
    most = int(analysis.result.plan.limits["components"]) if analysis.method.axes == "nested" else kept
    return analysis.display.k or kept, most


def row_meant(analysis: Analysis, matches: Integers | None) -> int | None:
    """The one row that a search plainly means."""
    meant = np.arange(0) if matches is None else matches[:2]
    if len(meant) > 1:
        meant = meant[are_called(analysis.table, meant, analysis.display.find or "")]
    return int(meant[0]) if len(meant) == 1 else None


def _open_row(analysis: Analysis, matches: Integers | None) -> int | None:
    display, rows = analysis.display, analysis.table.frame.index
    if display.point:
        if display.point > len(rows):
            problem = message(
                "There is no row {row:,}: the table has {count:,}.", row=display.point, count=len(rows)
            )
            raise InputError(problem, POINT.name)
        return display.point - 1
    return row_meant(analysis, matches)


def _questions(analysis: Analysis, point: int | None) -> dict[str, Task]:
    recipe, result, display = analysis.recipe, analysis.result, analysis.display
    plan, reduction, shown, tasks = result.plan, result.reduction, analysis.axes.components, dict[str, Task]()
    # Correlations also stand in for the loadings of a method that has none.
    if display.arrows == "circle" or (display.arrows == "biplot" and reduction.loadings is None):
        axes = [reduction.coordinates[:, at] for at in shown]
        tasks["correlations"] = query_task(_find_correlations, recipe, result, (recipe, *shown), axes)
    if display.supplementary and not display.raw:
        tasks["fits"] = fits_task(analysis, shown)
    if point is not None and place_among(plan.rows, point) is not None:
        tasks["neighbours"] = neighbours_of(recipe, result, point)
        if reduction.reconstruct:
            tasks["rebuilt"] = rebuilding(recipe, result, point, min(rebuild_counts(analysis)))
    if 0 < len(selection := analysis.selection) < len(plan.rows):
        split = Split(np.where(np.isin(plan.rows, selection), 0, 1), 1, plan.label)
        tasks["contrast"] = query_task(find_contrast, recipe, result, display.selected, split)
    return tasks


def _find_correlations(query: Query[Sequence[Floats]], on_progress: OnProgress, tables: TableCache) -> Floats:
    """Given the picture's axes."""
    return correlations(query.data(tables).matrix, np.column_stack(query.given))
