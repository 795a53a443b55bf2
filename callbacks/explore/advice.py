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
from eigenlens.data.inference.items import Block, abundances, has_long_tail
from eigenlens.data.options import OMIT
from eigenlens.layouts.components.controls import Children, Node
from eigenlens.layouts.explore import advice
from eigenlens.server.url_state import UrlState

MOST_ROWS_TO_NAME, MOST_SITES_TO_NAME = 100, 40
MOST_INDICATORS, FEWEST_SPECIES = 50, 10
MANY = 500
"""Features, as genes are. Also how many rows are looked at."""


def next_step(state: UrlState, table: Table, result: Result, statistics: Mapping[str, Statistic]) -> Children:
    own, suitability = state.dataset not in BUILTINS, Suitability.of(statistics)
    species = _species(table, result.plan) if own else None
    if suitability:
        offers = advice.on_factors(suitability, result.reduction.components)
    else:
        offers = (_of_the_table(state, table, result, species) if own else None) or []
    # Samples and species have names too, but only a few indicators add up to a score.
    indicators = own and not species and len(result.plan.features) <= MOST_INDICATORS
    if indicators and can_rank(table, result):
        if state.display.show == "projection":
            offers.append(advice.rank())
        elif state.display.table == "ranking" and _lost_to_gaps(state, table, result.plan):
            offers.append(advice.fill_gaps())
    return offers or None


def _lost_to_gaps(state: UrlState, table: Table, plan: Plan) -> bool:
    omitted = OMIT.positions(state.options.get(OMIT.name, ""), len(table.frame))
    dropped = "missing" not in state.options and plan.settings.get("missing") == "drop"
    return dropped and len(plan.rows) + len(omitted) < len(table.frame)


def _of_the_table(state: UrlState, table: Table, result: Result, species: Block | None) -> list[Node] | None:
    if species:
        if result.method in ("pca", "mds") and result.plan.metric == "euclidean":
            others = [] if state.options.keys() & {"features", "include"} else species.others
            excluded = LISTS["exclude"].format((*role_settings(state, table)[0].get("exclude", ()), *others))
            return advice.ordinate(len(table.frame) <= MOST_SITES_TO_NAME, others, excluded)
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


def _species(table: Table, plan: Plan) -> Block | None:
    """Amounts that are mostly zeros or have a long tail, unlike answers of yes or no, pixels and genes."""
    if (
        plan.kind != "measurements"
        or table.image_shape
        or table.sparse
        or len(plan.rows) > MANY
        or _are_raw_counts(table, plan)
    ):
        return None
    block = abundances(table, plan.columns, plan.rows)
    if not block or not (block.values >= 0).all() or len(np.unique(values := block.values)) <= 4:
        return None
    sparse = (values == 0).mean() >= 0.5 and values.shape[1] >= FEWEST_SPECIES
    return block if (sparse or has_long_tail(values)) and values.any(axis=1).all() else None


def _are_raw_counts(table: Table, plan: Plan) -> bool:
    """Whole and heavily skewed, which pixels, ratings and genotypes are not."""
    as_read = plan.settings.get("normalize") == "none" and not plan.settings.get("log")
    if not as_read or len(plan.features) < MANY or plan.kind != "measurements" or "coding" in plan.settings:
        return False
    corner = table.cells(list(dict.fromkeys(plan.columns[:100])), slice(MANY))
    values = np.nan_to_num(corner.select_dtypes("number").to_numpy(float))
    whole = values.size and values.min() >= 0 and not (values % 1).any()
    return bool(whole and values.max() > max(255, 10 * np.median(values)))
