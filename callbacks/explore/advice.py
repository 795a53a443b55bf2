"""Judges what the likely next step is. It is only offered: nothing is done unasked."""

from collections.abc import Mapping

import numpy as np

from eigenlens.analysis.display_options import NAMES
from eigenlens.analysis.result_tables import can_rank
from eigenlens.analysis.suitability import Suitability
from eigenlens.analysis.supplementary.columns import supplementary_columns
from eigenlens.callbacks.data.columns import LISTS, role_settings
from eigenlens.core.notes import warnings_in
from eigenlens.core.result import Plan, Result, Statistic
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.inference.items import FEWEST_ITEMS, rating_items
from eigenlens.layouts.components.controls import Children, Node
from eigenlens.layouts.explore import advice
from eigenlens.server.url_state import UrlState

MOST_ROWS_TO_NAME, MOST_SITES_TO_NAME = 100, 40
MOST_INDICATORS, ROWS_OF_ANSWERS = 50, 2000
FEWEST_SPECIES = 10
MANY = 500
"""Features, as genes are. Also how many rows are looked at."""


def next_step(state: UrlState, table: Table, result: Result, statistics: Mapping[str, Statistic]) -> Children:
    own, suitability = state.dataset not in BUILTINS, Suitability.of(statistics)
    abundances = own and _are_abundances(table, result.plan)
    if own and not abundances and (offers := _without_background(state, table, result.plan)):
        return offers
    if suitability:
        offers = advice.on_factors(suitability, result.reduction.components)
    else:
        offers = (_of_the_table(state, table, result, abundances) if own else None) or []
    # Samples and species have names too, but only a few indicators add up to a score.
    indicators = own and not abundances and len(result.plan.features) <= MOST_INDICATORS
    if indicators and can_rank(table, result) and state.display.show == "projection":
        offers.append(advice.rank())
    return offers or None


def _without_background(state: UrlState, table: Table, plan: Plan) -> list[Node]:
    """Age and years of service beside a questionnaire's items would make a factor of their own."""
    columns = list(dict.fromkeys(plan.columns))
    chosen = state.options.keys() & {"features", "include"}
    if (
        chosen
        or plan.kind != "measurements"
        or table.image_shape
        or "coding" in plan.settings
        or not FEWEST_ITEMS < len(columns) < MANY
    ):
        return []
    cells = table.cells(columns, plan.rows[:: len(plan.rows) // ROWS_OF_ANSWERS + 1])
    if not (items := rating_items(cells)):
        return []
    names, low, high = items
    if not (others := [name for name in columns if name not in names]):
        return []
    excluded = LISTS["exclude"].format((*role_settings(state, table)[0].get("exclude", ()), *others))
    return advice.only_answers(list(map(table.title, others)), low, high, excluded)


def _of_the_table(state: UrlState, table: Table, result: Result, abundances: bool) -> list[Node] | None:
    if abundances:
        if result.method in ("pca", "mds") and result.plan.metric == "euclidean":
            return advice.ordinate(len(table.frame) <= MOST_SITES_TO_NAME)
        if not state.annotations and not any(supplementary_columns(table, result.plan)):
            return advice.add_environment()
    if not table.named_rows:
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
        return [advice.name_points()]
    return None


def _are_abundances(table: Table, plan: Plan) -> bool:
    """Amounts that are mostly zeros, which neither answers of yes or no nor pixels and genes are."""
    rows, features = len(plan.rows), len(plan.features)
    if (
        plan.kind != "measurements"
        or table.image_shape
        or rows > MANY
        or not FEWEST_SPECIES <= features < MANY
    ):
        return False
    values = table.cells(list(dict.fromkeys(plan.columns)), plan.rows).select_dtypes("number").to_numpy(float)
    if values.shape[1] < features or not (values >= 0).all():
        return False
    return bool((values == 0).mean() >= 0.5 and values.any(axis=1).all() and len(np.unique(values)) > 4)


def _are_raw_counts(table: Table, plan: Plan) -> bool:
    """Whole and heavily skewed, which pixels, ratings and genotypes are not."""
    as_read = plan.settings.get("normalize") == "none" and not plan.settings.get("log")
    if not as_read or len(plan.features) < MANY or plan.kind != "measurements" or "coding" in plan.settings:
        return False
    corner = table.cells(list(dict.fromkeys(plan.columns[:100])), slice(MANY))
    values = np.nan_to_num(corner.select_dtypes("number").to_numpy(float))
    whole = values.size and values.min() >= 0 and not (values % 1).any()
    return bool(whole and values.max() > max(255, 10 * np.median(values)))
