"""Judges what the likely next step is. It is only offered: nothing is done unasked."""

from collections.abc import Mapping

import numpy as np

from eigenlens.analysis.display import NAMES
from eigenlens.analysis.suitability import Suitability
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Floats, Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import advice
from eigenlens.server.url_state import UrlState

MANY = 500
"""Rows or columns: more than a table of samples usually has names for. Also how many are looked at."""
MOST_ROWS_TO_NAME = 100


def next_step(state: UrlState, table: Table, result: Result, statistics: Mapping[str, Statistic]) -> Children:
    if suitability := Suitability.of(statistics):
        return advice.on_factors(suitability, result.reduction.components)
    if not table.named_rows or state.dataset in BUILTINS:
        return None
    rows, features, settings = len(table.frame), len(result.plan.features), result.plan.settings
    transposed = table.reading.get("transpose")
    untouched = not transposed and not {"transpose", "annotations"} & state.link.keys()
    if untouched and rows >= MANY and rows > 5 * features > 15 and _rows_set_the_size(_corner(table, result)):
        return advice.transpose()
    as_read = settings.get("normalize") == "none" and not settings.get("log")
    if as_read and features >= MANY and _are_counts(_corner(table, result)):
        return advice.normalise()
    if transposed and not state.annotations and result.plan.label is None:
        return advice.add_sample_sheet()
    if rows <= MOST_ROWS_TO_NAME and NAMES.name not in state.link and state.display.show == "projection":
        return advice.name_points()
    return None


def _corner(table: Table, result: Result) -> Floats:
    """Enough to judge by, and quick however large the table is."""
    names = [name for name in result.plan.features[:100] if name in table.roles]
    values: Floats = table.frame.iloc[:MANY][names].select_dtypes("number").to_numpy(float)
    return np.nan_to_num(values)


def _rows_set_the_size(values: Floats) -> bool:
    """Features differ in size far more than samples do."""
    sizes = np.arcsinh(values)
    return bool(values.size and sizes.mean(axis=1).var() > 0.7 * sizes.var())


def _are_counts(values: Floats) -> bool:
    """Whole and heavily skewed, which pixels, ratings and genotypes are not."""
    whole = values.size and values.min() >= 0 and not (values % 1).any()
    return bool(whole and values.max() > max(255, 10 * np.median(values)))
