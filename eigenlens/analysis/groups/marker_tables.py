"""The markers of a grouping as tables: for Python, and for a reader."""

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.groups.effects import Marker
from eigenlens.analysis.groups.grouping import Grouping, grouping_of, required_grouping
from eigenlens.analysis.groups.markers import Markers, markers_of
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.core.messages import message, text
from eigenlens.core.table import Table

ABOUT = message(
    "Each group against all other rows. Cohen’s d is the gap between the means in standard deviations, of "
    "the values as prepared. A category or a word has the share of rows that hold it, and its enrichment: "
    "the group’s share over that of all rows."
)
KINDS = {"number": message("Number"), "category": message("Category"), "word": message("Word")}


def markers_for(analysis: Analysis, by: object = None) -> tuple[Grouping, Markers]:
    """Worked out in this process."""
    grouping = required_grouping(analysis, by)
    return grouping, analysis.worked_out(markers_of(analysis, grouping.split))


def found_markers(analysis: Analysis) -> tuple[Grouping, Markers] | None:
    """None while they are still to come."""
    grouping = grouping_of(analysis)
    markers = grouping and analysis.answer(markers_of(analysis, grouping.split))
    return (grouping, markers) if grouping and markers else None


def python_table(analysis: Analysis, by: object) -> pd.DataFrame:
    grouping, markers = markers_for(analysis, by)
    return markers.frame.drop(columns="category").assign(group=grouping.values[markers.frame["group"]])


def readers_table(analysis: Analysis) -> NotedFrame:
    grouping, markers = markers_for(analysis)
    frame, kinds = markers.frame, {kind: str(title) for kind, title in KINDS.items()}
    names = [
        np.array(grouping.names, object)[frame["group"]],
        titles(frame, analysis.table),
        frame["kind"].map(kinds),
    ]
    index = pd.MultiIndex.from_arrays(names, names=[grouping.title, text("Marker"), text("Type")])
    return NotedFrame(frame[list(headings())].rename(columns=headings()).set_axis(index))


def headings() -> dict[str, str]:
    return {
        "effect": text("Cohen’s d"),
        "inside": text("In the group"),
        "rest": text("In the rest"),
        "enrichment": text("Enrichment"),
    }


def titles(frame: pd.DataFrame, table: Table) -> list[str]:
    if not table.titles:
        return list(frame["feature"])
    return [Marker(*line).title(table) for line in frame.itertuples(index=False)]
