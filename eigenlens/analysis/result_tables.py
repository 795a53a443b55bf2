"""Tables that gather several of a result's figures, for the page and every export alike."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import compress

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters import summary
from eigenlens.analysis.clusters.column import clusters_of
from eigenlens.analysis.groups import given_group_tables, marker_tables
from eigenlens.analysis.groups.given_groups import HOW_LISTED, given_column
from eigenlens.analysis.groups.grouping import grouping_column, groups_in_use
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.rows.outlier_summary import outlier_table
from eigenlens.analysis.supplementary import association_tables
from eigenlens.analysis.supplementary.associations import EXPLAINED, NEIGHBOURS_EXPLAINED, WARPING
from eigenlens.analysis.supplementary.columns import beyond_the_label, supplementary_columns
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.result import Result, Statistic
from eigenlens.core.table import Floats, Table
from eigenlens.reducers.methods.composite import composite

GATHERED = frozenset({"unrotated_ss", "corrected_shares", "composite", "composite_rank"})
"""The statistics that need no table besides these."""
MOST_ROWS_UNASKED, MOST_RANKED, MOST_TERMS = 2000, 400, 10
COMPONENTS_COMPOSITE = message(
    "The components’ scores, weighted by their parts of the kept variance. Each counts in the direction in "
    "which its loadings sum to more than 0."
)


@dataclass(frozen=True, eq=False)
class ResultTable:
    title: Message
    help: Message
    contents: Callable[[], NotedFrame]
    in_documents: bool = True


def result_tables(analysis: Analysis) -> dict[str, ResultTable]:
    statistics, tables = analysis.result.reduction.statistics, {}
    if extracted := statistics.get("unrotated_ss"):
        about = message("The correlations’ eigenvalues, and the factors’ sums of squared loadings.")
        tables["variance"] = ResultTable(
            message("Total variance explained"), about, partial(_variance, analysis, extracted)
        )
    if analysis.categories:
        about = message("How much of the table’s inertia each dimension holds.")
        tables["inertia"] = ResultTable(message("Inertia by dimension"), about, partial(_inertia, analysis))
    if ranking := _ranking_table(analysis):
        tables["ranking"] = ranking
    if grouping_column(analysis):
        marked = partial(marker_tables.readers_table, analysis)
        tables["markers"] = ResultTable(message("Markers"), marker_tables.ABOUT, marked)
    if clusters := clusters_of(analysis):
        about = message("{reason} {advice}", reason=summary.SILHOUETTE_HELP, advice=summary.STABILITY_HELP)
        tables["clusters"] = ResultTable(
            message("Clusters"), about, lambda: NotedFrame(summary.cluster_table(analysis, clusters))
        )
        if (counts := summary.cross_table(analysis, clusters)) is not None:
            about = message("How many rows of each group are in each cluster.")
            tables["cross_table"] = ResultTable(
                message("Clusters by label"), about, partial(NotedFrame, counts)
            )
    if outliers.in_use(analysis):
        about = message("Every row’s T² and Q, the furthest past its limits first.")
        tables["outliers"] = ResultTable(message("Outliers"), about, partial(outlier_table, analysis))
    return tables | _of_other_columns(analysis) | _of_given_groups(analysis)


def can_rank(table: Table, result: Result) -> bool:
    """Nobody reports the ranks of nameless respondents, or of a crowd."""
    few = table.named_rows and len(result.plan.rows) <= MOST_RANKED
    return few and result.method in ("pca", "fa") and result.plan.kind == "measurements"


def _ranking_table(analysis: Analysis) -> ResultTable | None:
    """Papers rank by the factors or by the components. Only the former keep it among their statistics."""
    result, asked = analysis.result, analysis.display.table == "ranking"
    usual, about = can_rank(analysis.table, result), None
    if found := result.reduction.statistics.get("composite"):
        about = found.help
    elif result.method == "pca" and result.plan.kind not in SQUARE and (usual or asked):
        about, usual = COMPONENTS_COMPOSITE, False
    title = message("Composite ranking")
    return ResultTable(title, about, partial(_ranking, analysis), usual or asked) if about else None


def _of_other_columns(analysis: Analysis) -> dict[str, ResultTable]:
    table, plan, drawn = analysis.table, analysis.result.plan, bool(analysis.display.supplementary)
    asked = drawn or analysis.display.table in ("associations", "supplementary")
    if not ((asked or beyond_the_label(table, plan)) and any(supplementary_columns(table, plan))):
        return {}
    about = NEIGHBOURS_EXPLAINED if analysis.recipe.method in WARPING else EXPLAINED
    shares = partial(association_tables.associations_table, analysis)
    places = partial(association_tables.places_table, analysis)
    return {
        "associations": ResultTable(message("Other columns"), about, shares),
        "supplementary": ResultTable(message("Arrows and centres"), association_tables.PLACES, places, drawn),
    }


def _of_given_groups(analysis: Analysis) -> dict[str, ResultTable]:
    """The checks of a label take time on a large table, so there they wait to be asked for."""
    display, small = analysis.display, len(analysis.result.plan.rows) <= MOST_ROWS_UNASKED
    tables = {
        "permanova": ResultTable(
            Message("PERMANOVA"),
            given_group_tables.PERMANOVA,
            partial(given_group_tables.permanova_table, analysis),
            in_documents=display.table == "permanova" or groups_in_use(analysis),
        ),
        "disagreements": ResultTable(
            message("Labels that disagree"),
            HOW_LISTED,
            partial(given_group_tables.disagreements_table, analysis),
            in_documents=display.table == "disagreements"
            or display.explain == "outliers"
            or bool(display.by),
        ),
    }
    wanted = {name: each for name, each in tables.items() if small or each.in_documents}
    return wanted if wanted and given_column(analysis) else {}


def _variance(analysis: Analysis, extracted: Statistic) -> NotedFrame:
    reduction, rotation = analysis.result.reduction, analysis.result.plan.settings["rotation"]
    assert reduction.spectrum and reduction.spectrum.shares is not None
    values, statistics = reduction.spectrum.values, reduction.statistics
    total = values[0] / reduction.spectrum.shares[0]
    columns = _with_shares(text("Eigenvalue"), values, total, "")
    columns |= _with_shares(text("Extracted"), extracted.value, total, text("Extracted"))
    if rotation != "none" and reduction.components > 1:
        columns |= _with_shares(text("Rotated"), statistics["ss_loadings"].value, total, text("Rotated"))
    return _numbered(columns, text("Factor"))


def _inertia(analysis: Analysis) -> NotedFrame:
    spectrum = analysis.result.reduction.spectrum
    assert spectrum and spectrum.shares is not None
    columns = _with_shares(text("Eigenvalue"), spectrum.values, spectrum.values[0] / spectrum.shares[0], "")
    if corrected := analysis.result.reduction.statistics.get("corrected_shares"):
        columns |= _percentages(corrected.value[corrected.value > 0], text("Benzécri"))
    return _numbered(columns, text("Dimension"))


def _ranking(analysis: Analysis) -> NotedFrame:
    from eigenlens.reducers.estimators.fa.model import leanings

    reduction, rows = analysis.result.reduction, analysis.result.plan.rows
    statistics, scores = reduction.statistics, reduction.coordinates[:, : reduction.components]
    assert reduction.axis_shares is not None and reduction.loadings is not None
    kept = slice(reduction.components)
    ties = statistics["structure"].value if "structure" in statistics else reduction.loadings[:, kept]
    if analysis.result.method == "pca":
        statistics = composite(scores, reduction.axis_shares[kept], leanings(ties))
        ties = ties * scores.var(axis=0)
    names = analysis.table.row_labels(rows)
    factors = analysis.axis_names(reduction.components)
    ranks = statistics["composite_rank"].value
    leading = pd.DataFrame({text("Ranking"): ranks, text("Composite score"): statistics["composite"].value})
    frame = pd.concat([leading, pd.DataFrame(scores, columns=factors)], axis=1)
    if names.astype("str").str.contains(r"\d").all():  # A firm's code says little without its name.
        texts = analysis.table.frame.select_dtypes("category").iloc[rows]
        for name in [name for name in texts if texts[name].is_unique and name not in frame][:1]:
            frame.insert(0, name, texts[name].to_numpy())
    frame = frame.set_axis(names.rename(names.name or text("Row")))
    weights = statistics["composite_weights"].value
    terms = zip(weights, factors, strict=True)
    total = " ".join(f"{'−' if weight < 0 else '+'} {abs(weight):.3f} × {name}" for weight, name in terms)
    formula = message("Composite score = {sum}.", sum=total.removeprefix("+ "))
    notes = [formula] * (len(factors) <= MOST_TERMS)
    if against := list(compress(analysis.result.plan.features, ties @ weights < 0)):
        doubt = message("Rows with more of these tend to rank lower, so check that less is better: {names}.")
        notes.append(doubt.given(names=listing(against)))
    return NotedFrame(frame.iloc[np.argsort(ranks, kind="stable")], notes)


def _with_shares(title: str, values: Floats, total: float, of: str) -> dict[str, Floats]:
    return {title: values, **_percentages(values / total, of)}


def _percentages(shares: Floats, of: str) -> dict[str, Floats]:
    return {f"{of} %".strip(): 100 * shares, text("{of} cum. %", of=of).strip(): 100 * shares.cumsum()}


def _numbered(columns: dict[str, Floats], name: str) -> NotedFrame:
    frame = pd.DataFrame({title: pd.Series(values) for title, values in columns.items()})
    return NotedFrame(frame.set_axis(pd.RangeIndex(1, len(frame) + 1, name=name)))
