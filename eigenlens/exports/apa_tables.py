"""A result's tables as a paper prints them. They follow the dimensions of whatever statistics it has."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import clusters_of
from eigenlens.analysis.groups.grouping import groups_in_use
from eigenlens.analysis.groups.marker_tables import markers_for
from eigenlens.analysis.noted_frame import NotedFrame
from eigenlens.analysis.result_tables import GATHERED, MOST_RANKED, ResultTable, result_tables
from eigenlens.analysis.rows.outlier_summary import outlier_table
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message, paragraph, text
from eigenlens.core.result import Dimension, Spectrum, Statistic
from eigenlens.exports.description import settings_of, shown_names, single_figures, spelled_figure
from eigenlens.exports.paper import Cell, heading_of, paper_table, strongest_part
from eigenlens.figures.common import shorten

MOST_ROWS, MOST_EIGENVALUES, MOST_COLUMNS = 120, 30, 10
OF_OTHER_COLUMNS = ("associations", "supplementary", "permanova", "disagreements")
LONGEST_TEXT = 100
ROWS_OF_A_CUT = 20
"""A table that would be longer than its limit is only sampled."""

Line = Sequence[str | Cell]


@dataclass(frozen=True)
class ApaTable:
    title: str
    headings: Sequence[str]
    body: Sequence[Line]
    note: str = ""
    foot: Sequence[Line] = ()
    of_words: bool = False
    prose: int | None = None
    """The place of a column of the rows’ texts, which is set to the left and gets the spare width."""


def statistics_table(analysis: Analysis) -> Iterator[ApaTable]:
    if figures := single_figures(analysis):
        yield _of_figures(text("{method}: statistics", method=analysis.method.title), figures)


def main_tables(analysis: Analysis, any_ranking: bool = False) -> Iterator[ApaTable]:
    gathered, plan = result_tables(analysis), analysis.result.plan
    ranking, marked = gathered.pop("ranking", None), gathered.pop("markers", None)
    checked = gathered.pop("outliers", None)
    later = [gathered.pop(name) for name in OF_OTHER_COLUMNS if name in gathered]
    of_clusters = [gathered.pop(name) for name in ("clusters", "cross_table") if name in gathered]
    yield from map(_gathered, gathered.values())
    if not gathered.keys() & {"variance", "inertia"} and (spectrum := analysis.result.reduction.spectrum):
        yield _eigenvalues(spectrum)
    if paper := paper_table(
        analysis, None if len(plan.features) <= MOST_ROWS else ROWS_OF_A_CUT, MOST_COLUMNS
    ):
        body: list[Line] = [[name, *cells] for name, cells in paper.body()]
        foot: list[Line] = [[name, *cells] for name, cells in paper.foot()]
        yield ApaTable(paper.title, paper.headings, body, paper.remarks, foot)
    else:
        yield from _along(analysis, "component", text("By component"))
        yield from _along(analysis, "column", text("By column"))
        yield from _along(
            analysis, "feature", text("By category") if analysis.categories else text("By feature")
        )
    if ranking and ranking.in_documents:
        yield _ranked(ranking)
    yield from (_gathered(each) for each in later if each.in_documents)
    yield from map(_gathered, of_clusters)
    yield from _members(analysis)
    if marked and groups_in_use(analysis):
        yield _markers(analysis)
    if checked and len((past := outlier_table(analysis, brief=True)).frame):
        about = text("The rows past a limit, the furthest first. ↑ is higher than expected, and ↓ lower.")
        yield _of_frame(checked.title, past, [about])
    if ranking and any_ranking and not ranking.in_documents and analysis.recipe.method == "fa":
        yield _ranked(ranking)


def feature_tables(analysis: Analysis) -> Iterator[ApaTable]:
    """Those that the loadings have kept out of the main tables."""
    if analysis.result.reduction.loadings is not None:
        yield from _along(analysis, "feature", text("By feature"), but=["correlations"])


def appendix_tables(analysis: Analysis) -> Iterator[ApaTable]:
    yield from feature_tables(analysis)
    quality = analysis.quality
    about = [
        text("These scores are of {names}.", names=shown_names(analysis)),
        quality.summary,
        *quality.notes,
    ]
    yield _of_figures(text("Quality of the picture"), quality.statistics, paragraph(about))
    yield ApaTable(text("Settings"), [text("Setting"), text("Value")], settings_of(analysis), of_words=True)


def _ranked(ranking: ResultTable) -> ApaTable:
    found = ranking.contents()
    narrowed = replace(found, frame=found.frame.iloc[:, :MOST_COLUMNS])
    return _of_frame(ranking.title, narrowed, [ranking.help], MOST_RANKED)


def _members(analysis: Analysis) -> Iterator[ApaTable]:
    """Which provinces or sites fell together is the finding itself."""
    few = analysis.table.named_rows and len(analysis.result.plan.rows) <= MOST_RANKED
    if few and (clusters := clusters_of(analysis)):
        rows = analysis.names("row")
        body = [
            (name, str(listing(map(str, rows[clusters.codes == code]), MOST_RANKED)))
            for code, name in enumerate(clusters.names)
        ]
        yield ApaTable(
            text("The rows of each cluster"), [text("Cluster"), text("Members")], body, of_words=True
        )


def _markers(analysis: Analysis) -> ApaTable:
    grouping, markers = markers_for(analysis)
    body = [
        (
            f"{name} ({size:,})",
            str(listing(f"{each.title(analysis.table)} ({each.strength})" for each in leading)) or "–",
        )
        for name, size, leading in zip(grouping.names, grouping.sizes, markers.leading, strict=True)
    ]
    note = text(
        "In brackets are each group’s rows, and each marker’s Cohen’s d against the rest; or, with ×, how "
        "many times as frequent it is in the group as in all rows. The Excel workbook has them all."
    )
    headings = [grouping.title, text("Markers")]
    return ApaTable(text("What marks each group"), headings, body, note, of_words=True)


def _gathered(table: ResultTable) -> ApaTable:
    try:
        found = table.contents()
    except InputError as error:  # the rest of the document still holds
        found = NotedFrame(notes=[error.message])
    if found.frame.empty:
        line = [str(table.title), paragraph(found.notes)]
        return ApaTable(line[0], [text("Statistic"), text("Notes")], [line], of_words=True)
    return _of_frame(table.title, found, [table.help], MOST_EIGENVALUES)


def _of_figures(title: str, figures: Mapping[str, Statistic], note: str = "") -> ApaTable:
    body = [(str(each.label), spelled_figure(each).replace("-", "−")) for each in figures.values()]
    return ApaTable(title, [text("Statistic"), text("Value")], body, note)


def _of_frame(title: object, found: NotedFrame, about: Iterable[object], most: int = MOST_ROWS) -> ApaTable:
    frame = found.frame
    part = frame if len(frame) <= most else frame.iloc[:ROWS_OF_A_CUT]
    columns = [
        column.tolist() if column.dtype.kind == "O" else _cells(column, found.decimals)
        for _, column in part.items()
    ]
    if prose := list(frame).index(found.prose) + 1 if found.prose else None:
        columns[prose - 1] = [
            shorten(" ".join(str(each).split()), LONGEST_TEXT) for each in columns[prose - 1]
        ]
    body = list(zip(map(str, part.index), *columns, strict=True))
    cut = message("The first {shown:,} of {count:,}; the Excel workbook has them all.")
    notes = [*found.notes, *about, None if part is frame else cut.given(shown=len(part), count=len(frame))]
    headings = [str(frame.index.name), *frame.columns]
    return ApaTable(str(title), headings, body, paragraph(filter(None, notes)), prose=prose)


def _eigenvalues(spectrum: Spectrum) -> ApaTable:
    columns = {str(spectrum.title): spectrum.values}
    if (shares := spectrum.shares) is not None:
        columns |= {text("% of total"): 100 * shares, text("Cumulative %"): 100 * shares.cumsum()}
    frame = pd.DataFrame(columns, pd.RangeIndex(1, len(spectrum.values) + 1, name=text("Component")))
    return _of_frame(text("Eigenvalues"), NotedFrame(frame), (), MOST_EIGENVALUES)


def _along(
    analysis: Analysis, dimension: Dimension, title: str, but: Sequence[str] = ()
) -> Iterator[ApaTable]:
    """The statistics whose rows are these. They share one table if that fits the page."""
    frames = {
        each: _framed(analysis, each)
        for name, each in analysis.statistics.items()
        if each.dimensions[:1] == (dimension,) and name not in (*GATHERED, *but)
    }
    matrices = [each for each in frames if len(each.dimensions) > 1]
    too_wide = sum(frame.shape[1] for frame in frames.values()) >= MOST_COLUMNS - 1
    if (
        too_wide
        or len(frames) == 1
        or len(analysis.names(dimension)) > MOST_ROWS
        or analysis.method.axes == "joint"
    ):
        for each in matrices:
            whole = frames.pop(each).dropna(how="all")
            part, cuts = strongest_part(
                whole, None if len(whole) <= MOST_ROWS else ROWS_OF_A_CUT, MOST_COLUMNS
            )
            yield _of_frame(each.label, NotedFrame(part), [each.help, *cuts])
    if frames:
        parts = [
            frame.add_prefix(f"{each.label}\n") if each in matrices else frame
            for each, frame in frames.items()
        ]
        notes = [
            message("{label}: {value}", label=each.label, value=each.help) for each in frames if each.help
        ]
        yield _of_frame(title, NotedFrame(pd.concat(parts, axis=1)), notes)


def _framed(analysis: Analysis, statistic: Statistic) -> pd.DataFrame:
    values, dimension = analysis.labelled(statistic.value, statistic.dimensions), statistic.dimensions[0]
    label = f"{statistic.label} (%)" if statistic.share else str(statistic.label)
    frame = (values.to_frame(label) if values.ndim == 1 else values) * (100 if statistic.share else 1)
    return frame.rename(index=analysis.table.title).rename_axis(heading_of(dimension))


def _cells(column: pd.Series, decimals: int | None) -> list[Cell]:
    """All in one form, which suits their size unless their table fixes its `decimals`."""
    values = column.to_numpy(float)
    known = np.abs(values[np.isfinite(values)])
    largest, form = known.max(initial=0), "0.000"
    if column.dtype.kind == "i":
        form = "0"
    elif decimals:
        form = "0." + "0" * decimals
    elif largest >= 1e7 or 0 < largest < 0.005:
        form = "0.00E+00"
    elif largest < 0.05:
        form = "0.0000"
    elif largest > 1 and not (known % 1).any():
        form = "0"
    elif largest >= 1000:
        form = "0.00"
    return [Cell(value, form) for value in values.tolist()]
