"""Tables that gather several of a result's figures, for the page and every export alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters import summary
from eigenlens.analysis.clusters.column import clusters_of
from eigenlens.analysis.groups import marker_tables
from eigenlens.analysis.groups.given_groups import HOW_LISTED, given_column
from eigenlens.analysis.groups.grouping import grouping_column, groups_in_use
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.supplementary import supplementary_tables
from eigenlens.analysis.supplementary.associations import EXPLAINED, NEIGHBOURS_EXPLAINED, WARPING
from eigenlens.analysis.supplementary.columns import beyond_the_label, supplementary_columns
from eigenlens.core.messages import Message, message, text
from eigenlens.core.table import Floats

GATHERED = frozenset({"unrotated_ss", "corrected_shares", "composite", "composite_rank"})
"""The statistics that need no table besides these."""
MOST_ROWS_UNASKED = 2000


@dataclass(frozen=True, eq=False)
class ResultTable:
    title: Message
    help: Message
    frame: Callable[[], pd.DataFrame]
    """Headed in the current language. Its named index says what each row is, and a blank is NaN.
    Its `attrs` may hold `notes` on what was found."""
    in_documents: bool = True


def result_tables(analysis: Analysis) -> dict[str, ResultTable]:
    statistics, tables = analysis.result.reduction.statistics, {}
    if "unrotated_ss" in statistics:
        about = message("The correlations’ eigenvalues, and the factors’ sums of squared loadings.")
        tables["variance"] = ResultTable(
            message("Total variance explained"), about, partial(_variance, analysis)
        )
    if "categories" in statistics:
        about = message("How much of the table’s inertia each dimension holds.")
        tables["inertia"] = ResultTable(message("Inertia by dimension"), about, partial(_inertia, analysis))
    if (composite := statistics.get("composite")) and composite.help:
        tables["ranking"] = ResultTable(
            message("Composite ranking"), composite.help, partial(_ranking, analysis)
        )
    if grouping_column(analysis):
        frame = partial(marker_tables.readers_table, analysis)
        tables["markers"] = ResultTable(message("Markers"), marker_tables.ABOUT, frame)
    if clusters := clusters_of(analysis):
        about = message("{reason} {advice}", reason=summary.SILHOUETTE_HELP, advice=summary.STABILITY_HELP)
        tables["clusters"] = ResultTable(
            message("Clusters"), about, partial(summary.cluster_table, analysis, clusters)
        )
        if (counts := summary.cross_table(analysis, clusters)) is not None:
            about = message("How many rows of each group are in each cluster.")
            tables["cross_table"] = ResultTable(message("Clusters by label"), about, counts.copy)
    if outliers.in_use(analysis):
        about = message("Every row’s T² and Q, the furthest past its limits first.")
        tables["outliers"] = ResultTable(
            message("Outliers"), about, partial(outliers.outlier_table, analysis)
        )
    return tables | _of_other_columns(analysis)


def _of_other_columns(analysis: Analysis) -> dict[str, ResultTable]:
    """The checks of a label take time on a large table, so there they wait to be asked for."""
    display, plan, tables = analysis.display, analysis.result.plan, dict[str, ResultTable]()
    asked, of = display.link.get("table"), supplementary_tables
    if (
        display.supplementary
        or asked in ("associations", "supplementary")
        or beyond_the_label(analysis.table, plan)
    ) and any(supplementary_columns(analysis.table, plan)):
        about = NEIGHBOURS_EXPLAINED if analysis.recipe.method in WARPING else EXPLAINED
        tables["associations"] = ResultTable(
            message("Other columns"), about, partial(of.associations_table, analysis)
        )
        tables["supplementary"] = ResultTable(
            message("Arrows and centres"),
            of.PLACES,
            partial(of.places_table, analysis),
            bool(display.supplementary),
        )
    for name, title, about, make, in_use in (
        ("permanova", Message("PERMANOVA"), of.PERMANOVA, of.permanova_table, groups_in_use(analysis)),
        (
            "disagreements",
            message("Labels that disagree"),
            HOW_LISTED,
            of.disagreements_table,
            display.explain == "outliers" or bool(display.by),
        ),
    ):
        if (in_use or asked == name or len(plan.rows) <= MOST_ROWS_UNASKED) and given_column(analysis):
            tables[name] = ResultTable(title, about, partial(make, analysis), in_use or asked == name)
    return tables


def _variance(analysis: Analysis) -> pd.DataFrame:
    reduction, rotation = analysis.result.reduction, analysis.result.plan.settings["rotation"]
    assert reduction.spectrum and reduction.spectrum.shares is not None
    values, statistics = reduction.spectrum.values, reduction.statistics
    total = values[0] / reduction.spectrum.shares[0]
    columns = _with_shares(text("Eigenvalue"), values, total, "")
    columns |= _with_shares(text("Extracted"), statistics["unrotated_ss"].value, total, text("Extracted"))
    if rotation != "none" and reduction.components > 1:
        columns |= _with_shares(text("Rotated"), statistics["ss_loadings"].value, total, text("Rotated"))
    return _numbered(columns, text("Factor"))


def _inertia(analysis: Analysis) -> pd.DataFrame:
    spectrum = analysis.result.reduction.spectrum
    assert spectrum and spectrum.shares is not None
    columns = _with_shares(text("Eigenvalue"), spectrum.values, spectrum.values[0] / spectrum.shares[0], "")
    if corrected := analysis.result.reduction.statistics.get("corrected_shares"):
        columns |= _percentages(corrected.value[corrected.value > 0], text("Benzécri"))
    return _numbered(columns, text("Dimension"))


def _ranking(analysis: Analysis) -> pd.DataFrame:
    statistics, rows = analysis.result.reduction.statistics, analysis.result.plan.rows
    names = analysis.names("row") if analysis.table.named_rows else pd.Index(rows + 1)
    factors = analysis.display.axis_names(analysis.method, analysis.components)
    ranks = statistics["composite_rank"].value
    leading = pd.DataFrame({text("Ranking"): ranks, text("Composite score"): statistics["composite"].value})
    frame = pd.concat([leading, pd.DataFrame(analysis.coordinates, columns=factors)], axis=1)
    return frame.set_axis(names.to_flat_index().rename(names.name or text("Row"))).iloc[
        np.argsort(ranks, kind="stable")
    ]


def _with_shares(title: str, values: Floats, total: float, of: str) -> dict[str, Floats]:
    return {title: values, **_percentages(values / total, of)}


def _percentages(shares: Floats, of: str) -> dict[str, Floats]:
    return {f"{of} %".strip(): 100 * shares, text("{of} cum. %", of=of).strip(): 100 * shares.cumsum()}


def _numbered(columns: dict[str, Floats], name: str) -> pd.DataFrame:
    frame = pd.DataFrame({title: pd.Series(values) for title, values in columns.items()})
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name=name))
