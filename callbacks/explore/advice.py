"""Judges what the likely next step is. It is only offered: nothing is done unasked."""

from collections.abc import Mapping

import numpy as np

from eigenlens.analysis.display import NAMES
from eigenlens.analysis.suitability import Suitability
from eigenlens.core.notes import warnings_in
from eigenlens.core.result import Plan, Result, Statistic
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import advice
from eigenlens.server.url_state import UrlState

MOST_ROWS_TO_NAME = 100
MANY = 500
"""Features, as genes are. Also how many rows are looked at."""


def next_step(state: UrlState, table: Table, result: Result, statistics: Mapping[str, Statistic]) -> Children:
    if suitability := Suitability.of(statistics):
        return advice.on_factors(suitability, result.reduction.components)
    if not table.named_rows or state.dataset in BUILTINS:
        return None
    # A warning speaks first, where the picture itself shows the need.
    if not warnings_in(result.notes) and _are_raw_counts(table, result.plan):
        return advice.normalise()
    if table.reading.get("transpose") and not state.annotations and result.plan.label is None:
        return advice.add_sample_sheet()
    if (
        len(table.frame) <= MOST_ROWS_TO_NAME
        and NAMES.name not in state.link
        and state.display.show == "projection"
    ):
        return advice.name_points()
    return None


def _are_raw_counts(table: Table, plan: Plan) -> bool:
    """Whole and heavily skewed, which pixels, ratings and genotypes are not."""
    as_read = plan.settings.get("normalize") == "none" and not plan.settings.get("log")
    if not as_read or len(plan.features) < MANY or plan.kind != "measurements" or "coding" in plan.settings:
        return False
    corner = table.cells(list(dict.fromkeys(plan.columns[:100])), slice(MANY))
    values = np.nan_to_num(corner.select_dtypes("number").to_numpy(float))
    whole = values.size and values.min() >= 0 and not (values % 1).any()
    return bool(whole and values.max() > max(255, 10 * np.median(values)))
