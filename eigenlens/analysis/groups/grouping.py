"""The groups that are being explained: clusters, named groups, or those of any column."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import DERIVED, full_table, offered_columns
from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import BY, BY_CLUSTERS, BY_GROUPS, LINES, MOST_FEATURES, SHOW
from eigenlens.analysis.groups.effects import Split
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.table import Integers, Table
from eigenlens.data.inference.prose import prose_columns
from eigenlens.data.preprocessing.target import MOST_NUMERIC_GROUPS

MOST_GROUPS = 1000
ROWS_LOOKED_AT = 2000
FOUND = (BY_CLUSTERS, BY_GROUPS)
"""The derived columns that hold groups. A row in none of their groups is still known to be outside each."""


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str | None
    """None for groups that Python was given under no column's name."""
    title: str
    values: pd.Index
    """Of the groups that have rows, as the column has them."""
    names: list[str]
    """The same, as the reader is shown them."""
    codes: Integers
    """Of the picture's rows, with −1 for one in no group."""

    @property
    def split(self) -> Split:
        """A gap in a label may hide any group, so its row is left out, unless such rows are all the rest."""
        count = len(self.values)
        column = None if self.column in FOUND else self.column  # so that naming the clusters is the same task
        outside = count if self.column in FOUND or count == 1 else -1
        return Split(np.where(self.codes < 0, outside, self.codes), count, column)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.codes[self.codes >= 0], minlength=len(self.values))


def groupings(analysis: Analysis) -> dict[str, str]:
    """The title of each column that holds groups: those found or named first, then the label."""
    others = (name for name, role in analysis.table.roles.items() if role != "feature")
    return _among(analysis, (*FOUND, analysis.result.plan.label, *others, *analysis.result.steps.categories))


def grouping_column(analysis: Analysis) -> str | None:
    """The one that was chosen, or else the colour's, the clusters, the named groups or the label."""
    by, colour = analysis.display.by, analysis.display.color
    if by and by not in DERIVED:
        return by
    return next(iter(_among(analysis, (by, colour, *FOUND, analysis.result.plan.label))), None)


def _among(analysis: Analysis, names: Iterable[str | None]) -> dict[str, str]:
    table, rows, derived, found = analysis.table, analysis.result.plan.rows, offered_columns(analysis), {}
    prose, coded = prose_columns(table), {analysis.result.plan.label, *analysis.result.steps.categories}
    for name in filter(None, names):
        if name in FOUND and name in derived:
            if name != BY_GROUPS or any(
                0 < len(analysis.in_picture(each)) < len(rows) for each in analysis.groups.values()
            ):
                found[name] = str(derived[name])
        elif name in table.frame and name not in prose and (table.roles[name] != "feature" or name in coded):
            found |= {name: table.title(name)} if _holds_groups(table.frame[name].iloc[rows]) else {}
    return found


def groups_in_use(analysis: Analysis) -> bool:
    """Whether the reader has turned to the groups, so that a document should explain them."""
    display, column = analysis.display, grouping_column(analysis)
    shown = display.explain == "groups" or display.table == "markers" or heatmap_in_use(display)
    return bool(column and (shown or display.by or display.clustering or column in FOUND))


def heatmap_in_use(display: Display) -> bool:
    link = display.link
    return link.get(SHOW.name) == "heatmap" or LINES.name in link or MOST_FEATURES.name in link


def grouping_of(analysis: Analysis, by: object = None) -> Grouping | None:
    """`by` is a column, or the rows' groups themselves. None if there are none, or they are still to come."""
    rows = analysis.result.plan.rows
    if by is not None and not np.isscalar(by):
        values = _aligned(analysis, by)
        own = values.name if values.name in analysis.table.frame else None  # or it would mark itself
        return _grouped(values, own, str(values.name or BY.label), analysis.table)
    column = grouping_column(analysis) if by is None else str(by)
    table = full_table(analysis, column)
    if column is None or (column in offered_columns(analysis) and column not in table.roles):
        return None
    if column not in table.roles:
        problem = message(
            "There is no column “{name}” to group by. The table has {names}.",
            name=column,
            names=listing(groupings(analysis) or table.roles),
        )
        raise InputError(problem, BY.name)
    return _grouped(table.column(column).iloc[rows], column, table.title(column), table)


def required_grouping(analysis: Analysis, by: object = None) -> Grouping:
    if grouping := grouping_of(analysis, by):
        return grouping
    raise InputError(message("There are no groups to compare. Find clusters, or name a column."), BY.name)


def _holds_groups(column: pd.Series) -> bool:
    if column.dtype == "category":
        gaps, *sizes = np.bincount(column.cat.codes.to_numpy(np.intp) + 1).tolist()
        count = np.count_nonzero(sizes)
        return bool(count + bool(gaps) > 1 and count <= min(MOST_GROUPS, sum(sizes) * 2 / 3))
    first = column.iloc[:: len(column) // ROWS_LOOKED_AT + 1]
    few = 1 < first.nunique() <= min(MOST_NUMERIC_GROUPS, first.count() / 2)
    return few and first.dtype.kind == "f" and not (first.dropna() % 1).any()


def _aligned(analysis: Analysis, by: object) -> pd.Series:
    """A Series goes by the rows' names where it has them, and anything else by position."""
    index, rows = analysis.table.frame.index, analysis.result.plan.rows
    if np.ndim(by) == 1:  # type: ignore[arg-type]
        given = pd.Series(by)
        if isinstance(by, pd.Series) and given.index.is_unique and given.index.isin(index).all():
            numbered = isinstance(given.index, pd.RangeIndex) and len(given) == len(rows) < len(index)
            return given if numbered else given.reindex(index[rows])
        if len(given) in (len(index), len(rows)):
            return given.iloc[rows] if len(given) == len(index) else given
    problem = message("Give a column’s name, or one group for each of the {count:,} rows.", count=len(rows))
    raise InputError(problem, BY.name)


def _grouped(cells: pd.Series, column: str | None, title: str, table: Table) -> Grouping:
    codes, values = pd.factorize(cells, sort=True)
    values, known = pd.Index(values.tolist()), int((codes >= 0).sum())
    if not len(values) or (len(values) == 1 and known == len(codes) and column != BY_CLUSTERS):
        problem = message("“{name}” does not divide these rows, so there is nothing to compare.", name=title)
        raise InputError(problem, BY.name)
    is_measured = (
        values.dtype.kind == "f" and len(values) > min(MOST_NUMERIC_GROUPS, known / 2) and np.any(values % 1)
    )
    if is_measured or len(values) > MOST_GROUPS or (len(values) == known and column not in FOUND):
        problem = message(
            "“{name}” has {count:,} different values in {rows:,} rows, so they are no groups. "
            "Choose a column of up to {limit:,} categories.",
            name=title,
            count=len(values),
            rows=known,
            limit=MOST_GROUPS,
        )
        raise InputError(problem, BY.name)
    spelled = (f"{each:.12g}" if isinstance(each, float) else str(each) for each in values)
    return Grouping(column, title, values, [table.title(column or "", each) for each in spelled], codes)
