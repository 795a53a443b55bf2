"""Judges what the likely next step is. It is only offered: nothing is done unasked."""

from collections.abc import Mapping

from eigenlens.analysis.display import NAMES
from eigenlens.analysis.suitability import Suitability
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import advice
from eigenlens.server.url_state import UrlState

MOST_ROWS_TO_NAME = 100


def next_step(state: UrlState, table: Table, result: Result, statistics: Mapping[str, Statistic]) -> Children:
    if suitability := Suitability.of(statistics):
        return advice.on_factors(suitability, result.reduction.components)
    if not table.named_rows or state.dataset in BUILTINS:
        return None
    if table.reading.get("transpose") and not state.annotations and result.plan.label is None:
        return advice.add_sample_sheet()
    if (
        len(table.frame) <= MOST_ROWS_TO_NAME
        and NAMES.name not in state.link
        and state.display.show == "projection"
    ):
        return advice.name_points()
    return None
