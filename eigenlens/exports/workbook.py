"""Everything about an analysis, as an Excel workbook."""

import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from functools import cache

import numpy as np
import pandas as pd
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell
from xlsxwriter.worksheet import Worksheet

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.result_tables import GATHERED, result_tables
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.result import Dimension, Progress
from eigenlens.core.short_names import letters_in
from eigenlens.core.table import Floats
from eigenlens.exports.coordinates import EXCEL_COLUMNS, annotated_table, past_excel
from eigenlens.exports.description import all_notes, methods_paragraph, settings_of, single_figures
from eigenlens.exports.formats import Export
from eigenlens.exports.paper import PaperTable, heading_of, paper_table

WIDEST_COLUMN, LONGEST_SHEET_NAME, LONGEST_CELL = 90, 31, 32_767
PAPER_COLUMN, LINE_POINTS = 14, 17
ROWS_BETWEEN_REPORTS = 5000
MOST_ROWS_WITH_STATISTICS = 100_000
MOST_MARKERS = 20_000


def workbook(analysis: Analysis) -> Export:
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheets = _Sheets(book, analysis)
        sheets.add(text("Coordinates"), annotated_table(analysis))
        if paper := paper_table(analysis):
            sheets.add_for_paper(text("Loadings for a paper"), paper)
        for title, frame in _tables(analysis, sheets.notes):
            sheets.add(title, frame)
        sheets.add(
            text("Settings"), pd.DataFrame(settings_of(analysis), columns=[text("Setting"), text("Value")])
        )
        said = [methods_paragraph(analysis), analysis.quality.summary, *all_notes(analysis), *sheets.notes]
        said += sheets.notes_on_cuts()
        sheets.add(text("Notes"), pd.DataFrame({text("Notes"): map(str, said)}))
    return Export(file.getvalue(), (*sheets.notes, *sheets.notes_on_cuts()))


def _tables(analysis: Analysis, notes: list[Message]) -> Iterator[tuple[str, pd.DataFrame]]:
    reduction = analysis.result.reduction
    if reduction.loadings is not None:
        yield text("Loadings"), _framed(analysis, reduction.loadings, ("feature", "component"))
    for name, gathered in result_tables(analysis).items():
        try:
            frame = gathered.contents().frame
            frame = _strongest(frame, notes) if name == "markers" else frame
            yield str(gathered.title), frame.reset_index(allow_duplicates=True)
        except InputError as error:  # the other sheets still hold
            notes.append(message("{label}: {value}", label=gathered.title, value=error.message))
    if spectrum := reduction.spectrum:
        columns = {
            text("Component"): np.arange(len(spectrum.values)) + 1,
            str(spectrum.title): spectrum.values,
        }
        if spectrum.shares is not None:
            columns |= {
                text("Share of total"): spectrum.shares,
                text("Cumulative share"): spectrum.shares.cumsum(),
            }
        columns |= _along(analysis, "spectrum")
        yield text("Eigenvalues"), pd.DataFrame({name: pd.Series(each) for name, each in columns.items()})
    if diagnostic := reduction.diagnostic:
        by_step = diagnostic.steps is not None
        places = diagnostic.steps if by_step else np.arange(len(diagnostic.values)) + 1
        curve = {
            text("Step") if by_step else text("Component"): places,
            str(diagnostic.title): diagnostic.values,
        }
        yield str(diagnostic.title), pd.DataFrame(curve)
    for title, figures in (
        (text("Statistics"), single_figures(analysis)),
        (text("Quality"), analysis.quality.statistics),
    ):
        if rows := [(str(each.label), each.value, str(each.help or "")) for each in figures.values()]:
            yield title, pd.DataFrame(rows, columns=[text("Statistic"), text("Value"), text("Meaning")])
    titles: dict[Dimension, str] = {"feature": text("By feature"), "component": text("By component")}
    for dimension, title in titles.items():
        if columns := _along(analysis, dimension):
            yield title, pd.DataFrame(columns).reset_index(names=heading_of(dimension))
    for each in (analysis.statistics[name] for name in analysis.statistics if name not in GATHERED):
        if "row" in each.dimensions and len(each.value) > MOST_ROWS_WITH_STATISTICS:
            note = message(
                "“{sheet}” is left out past {limit:,} rows. Python’s “statistics” has it.",
                sheet=each.label,
                limit=MOST_ROWS_WITH_STATISTICS,
            )
            notes.append(note)
        elif len(each.dimensions) == 2 or each.dimensions == ("row",):
            yield str(each.label), _framed(analysis, each.value, each.dimensions)


def _strongest(markers: pd.DataFrame, notes: list[Message]) -> pd.DataFrame:
    if len(markers) <= MOST_MARKERS:
        return markers
    most = MOST_MARKERS // markers.index.get_level_values(0).nunique()
    note = message(
        "The sheet of markers has each group’s {count:,} strongest. Python’s “markers” has them all."
    )
    notes.append(note.given(count=most))
    return markers.groupby(level=0).head(most)


def _along(analysis: Analysis, dimension: Dimension) -> dict[str, pd.Series | Floats]:
    return {
        str(each.label): analysis.labelled(each.value, each.dimensions)
        for each in analysis.statistics.values()
        if each.dimensions == (dimension,)
    }


def _framed(analysis: Analysis, values: Floats, dimensions: Sequence[Dimension]) -> pd.DataFrame:
    frame = pd.DataFrame(analysis.labelled(values, dimensions))
    if dimensions[0] == "row":
        frame.index = analysis.table.row_labels(analysis.result.plan.rows)
    return frame.rename_axis(heading_of(dimensions[0])).reset_index(allow_duplicates=True)


class _Sheets:
    def __init__(self, book: xlsxwriter.Workbook, analysis: Analysis) -> None:
        self._book, self._report = book, analysis.on_progress
        self.notes: list[Message] = []
        self._cut: list[str] = []
        self._heading = book.add_format({"bold": True, "bottom": 1})
        self._wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        self._date = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})

    def add(self, title: str, frame: pd.DataFrame) -> None:
        sheet = self._sheet(title)
        instead = message(
            "The sheet “{sheet}” is therefore empty. CSV and Python have no limit.", sheet=title
        )
        if too_large := past_excel(frame, instead):
            self.notes += too_large
            self._write(sheet, 0, too_large)
            return
        for place, (name, column) in enumerate(frame.head(100).items()):
            width = _width([name, *column] if column.dtype.kind in "OM" else [name])
            sheet.set_column(place, place, width, self._wrapped if width == WIDEST_COLUMN else None)
        sheet.freeze_panes(1, 1 if frame.shape[1] > 3 else 0)
        self._write(sheet, 0, frame.columns, self._heading)
        for row, cells in enumerate(frame.itertuples(index=False, name=None), 1):
            if row % ROWS_BETWEEN_REPORTS == 0:
                self._report(Progress(message("Writing the sheet “{sheet}”", sheet=title), row, len(frame)))
            self._write(sheet, row, cells)

    def notes_on_cuts(self) -> list[Message]:
        note = message(
            "Excel holds {limit:,} characters in a cell, so longer text is cut in {cells}. CSV has no limit.",
            limit=LONGEST_CELL,
            cells=listing(self._cut),
        )
        return [note] if self._cut else []

    def add_for_paper(self, title: str, paper: PaperTable) -> None:
        """In APA style, with rules only across. Copied into Word, it keeps its looks."""
        headings, body, foot = paper.headings, paper.body(), paper.foot()
        if len(headings) > EXCEL_COLUMNS:
            return

        @cache
        def style(**display: object) -> Format:
            return self._book.add_format({"font_name": "Times New Roman", "font_size": 12, **display})

        def write_across(row: int, words: str, **display: object) -> None:
            lines = math.ceil(letters_in(words) / (first_width + PAPER_COLUMN * (len(headings) - 1)))
            sheet.set_row(row, LINE_POINTS * lines)
            sheet.merge_range(row, 0, row, len(headings) - 1, "", style(**display))
            self._write(sheet, row, [words], style(text_wrap=True, valign="top", **display))

        sheet, first_width = self._sheet(title), 1.15 * _width(name for name, _ in (*body[:1000], *foot))
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, first_width)
        sheet.set_column(1, len(headings) - 1, PAPER_COLUMN)
        write_across(0, paper.title, italic=True)
        self._write(sheet, 1, headings[:1], style(top=1, bottom=1))
        self._write(sheet, 1, headings[1:], style(top=1, bottom=1, align="right"), 1)
        for at, (name, cells) in enumerate([*body, *foot]):
            rule = int(at == len(body))
            self._write(sheet, at + 2, [name], style(top=rule))
            for place, (value, form, bold) in enumerate(cells, 1):
                self._write(sheet, at + 2, [value], style(top=rule, num_format=form, bold=bold), place)
        write_across(len(body) + len(foot) + 2, paper.note, top=1)

    def _sheet(self, title: str) -> Worksheet:
        return self._book.add_worksheet(re.sub(r"[][:*?/\\']", " ", title)[:LONGEST_SHEET_NAME].strip())

    def _write(
        self,
        sheet: Worksheet,
        row: int,
        cells: Iterable[object],
        display: Format | None = None,
        start: int = 0,
    ) -> None:
        """Each cell is written as its own type: the library's `write` would guess formulas and links."""
        for place, cell in enumerate(cells, start):
            if isinstance(cell, float | int | np.number) and math.isfinite(cell):
                sheet.write_number(row, place, cell, display)
            elif pd.isna(cell):
                sheet.write_blank(row, place, None, display)
            elif isinstance(cell, datetime) and cell.year >= 1900 and cell.tzinfo is None:
                sheet.write_datetime(row, place, cell, self._date)
            else:
                self._write_text(sheet, row, place, str(cell), display)

    def _write_text(self, sheet: Worksheet, row: int, place: int, words: str, display: Format | None) -> None:
        if len(words) > LONGEST_CELL:
            words = words[: LONGEST_CELL - 1] + "…"
            self._cut.append(f"{sheet.name}!{xl_rowcol_to_cell(row, place)}")
        if words.startswith("<r>") and words.endswith("</r>"):
            # The library would take this for its own markup.
            sheet.write_rich_string(row, place, words[0], words[1], words[2:])
        else:
            sheet.write_string(row, place, words, display)


def _width(cells: Iterable[object]) -> int:
    return min(WIDEST_COLUMN, max(10, *(letters_in(str(cell)[:WIDEST_COLUMN]) for cell in cells)) + 2)
