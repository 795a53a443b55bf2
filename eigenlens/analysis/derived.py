"""Columns that are worked out and not read. Once added to a table, they are columns like any other."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import IN_NO_CLUSTER, clusters_of
from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import BY_CLUSTERS, BY_ERROR, BY_GROUPS
from eigenlens.analysis.rows import outlier_summary, outliers
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.analysis.scores.scoring import as_shown, compute_point_errors
from eigenlens.analysis.tasks import Task
from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats, Integers, Table


@dataclass(frozen=True, eq=False)
class Column:
    values: Floats | pd.Categorical
    rows: Integers
    """The position in the table of each value. The other rows have a gap."""
    notes: tuple[Message, ...] = ()
    """They go beside a picture that shows it."""


@dataclass(frozen=True)
class Derived:
    title: Message
    derive: Callable[[Analysis], Column | None]
    """None while an answer is still to come."""
    offered: Callable[[Analysis], object] = lambda analysis: True
    """Whether this analysis can have it."""
    unasked: Callable[[Analysis], object] = lambda analysis: False
    """Whether tables and files hold it even when the picture does not show it."""
    gap: Message | None = None
    """What the rows without a value are called."""


def _named_groups(display: Display, table: Table) -> Column:
    """A row in several belongs to the last."""
    groups, codes = display.named_groups(table), np.full(len(table.frame), -1)
    for code, members in enumerate(groups.values()):
        codes[members] = code
    return Column(pd.Categorical.from_codes(codes, pd.Index(list(groups))), np.arange(len(codes)))


def _clusters(analysis: Analysis) -> Column | None:
    clusters = clusters_of(analysis)
    return Column(clusters.values, analysis.result.plan.rows) if clusters else None


def _errors(analysis: Analysis) -> Column | None:
    about = as_shown(analysis.recipe, analysis.result, analysis.axes.components)
    errors = analysis.answer(Task(compute_point_errors, about))
    explained = message(
        "A point’s error is 0 when it keeps its nearest neighbours, "
        "and about 0.5 when it lies as if at random."
    )
    return (
        Column(errors.values.round(4), analysis.result.plan.rows, (explained, *errors.notes))
        if errors
        else None
    )


def _of_outliers(title: Message, statistic: str) -> Derived:
    def column(analysis: Analysis) -> Column | None:
        check, rows = outliers.fitted_check(analysis), analysis.result.plan.rows
        if check is None:
            return None
        values, new = getattr(check, statistic), new_rows_of(analysis) if analysis.display.left_out else None
        if new and analysis.display.explain == "outliers" and (later := outliers.new_check(analysis)):
            left_out = new.rows >= 0
            values, rows = np.r_[values, getattr(later, statistic)[left_out]], np.r_[rows, new.rows[left_out]]
        return Column(values, rows, (outlier_summary.about_model(analysis, check),))

    return Derived(title, column, lambda analysis: not outliers.refusal(analysis), outliers.in_use)


DERIVED: Mapping[str, Derived] = {
    BY_GROUPS: Derived(
        message("Named groups"),
        lambda analysis: _named_groups(analysis.display, analysis.table),
        offered=lambda analysis: analysis.display.groups,
        unasked=lambda analysis: True,
        gap=message("in no group"),
    ),
    BY_CLUSTERS: Derived(
        message("Cluster"),
        _clusters,
        offered=lambda analysis: analysis.display.clustering,
        unasked=lambda analysis: True,
        gap=IN_NO_CLUSTER,
    ),
    BY_ERROR: Derived(message("Each point’s error"), _errors),
    outliers.BY_T2: _of_outliers(outliers.T2, "t2"),
    outliers.BY_Q: _of_outliers(outliers.Q, "q"),
}
"""By the name that a link gives each, which is also its name in the table."""


def offered_columns(analysis: Analysis) -> dict[str, Message]:
    """The title of each that this analysis can have."""
    return {name: each.title for name, each in DERIVED.items() if each.offered(analysis)}


def derive(analysis: Analysis, *also: str | None) -> dict[str, Column | None]:
    """Those in use, and `also` these. They end at the first that is still to come, which is None."""
    named, columns = {analysis.display.color, analysis.display.shape, *also}, dict[str, Column | None]()
    for name in offered_columns(analysis):
        if name in named or DERIVED[name].unasked(analysis):
            columns[name] = DERIVED[name].derive(analysis)
            if columns[name] is None:
                break
    return columns


def with_columns(table: Table, columns: Mapping[str, Column | None]) -> Table:
    """They join it as annotations, under their titles. It shares the table's memory."""
    for name, column in columns.items():
        if column is not None and name not in table.roles:
            values = pd.Series(column.values, column.rows).reindex(pd.RangeIndex(len(table.frame)))
            frame = pd.concat([table.frame, values.set_axis(table.frame.index).rename(name)], axis=1)
            titles = {**table.titles, (name, None): DERIVED[name].title}
            titles |= {(name, ""): gap} if (gap := DERIVED[name].gap) else {}
            table = replace(table, frame=frame, roles={**table.roles, name: "annotation"}, titles=titles)
    return table


def full_table(analysis: Analysis, *also: str | None) -> Table:
    """With the derived columns in use, and `also` these. The page's lacks any that is still to come."""
    return with_columns(analysis.table, derive(analysis, *also))


def with_named_groups(table: Table, display: Display) -> Table:
    """They need no result, so a frame of a run can show them too."""
    wanted = display.groups and BY_GROUPS in (display.color, display.shape) and BY_GROUPS not in table.roles
    return with_columns(table, {BY_GROUPS: _named_groups(display, table)}) if wanted else table
