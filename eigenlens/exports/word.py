"""A Word file in APA style: the methods paragraph, the figures and the tables."""

import io
import re
from collections.abc import Iterator
from datetime import UTC, datetime
from itertools import count

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.table import WD_CELL_VERTICAL_ALIGNMENT
from docx.enum.text import WD_ALIGN_PARAGRAPH as ALIGN
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.oxml.xmlchemy import BaseOxmlElement
from docx.shared import Cm, Inches, Pt, RGBColor
from docx.table import _Cell
from docx.text.paragraph import Paragraph

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.suitability import Suitability
from eigenlens.core.messages import Message, message, paragraph, text
from eigenlens.core.short_names import letters_in
from eigenlens.exports.apa_tables import ApaTable, appendix_tables, main_tables, statistics_table
from eigenlens.exports.description import methods_paragraph, title_of
from eigenlens.exports.formats import Export
from eigenlens.exports.paper_figures import PaperFigure, paper_figures
from eigenlens.figures.printing.raster import notes_on_fonts

PAGE_CM, MARGIN_CM = (21, 29.7), 2.5
TEXT_CM = PAGE_CM[0] - 2 * MARGIN_CM
MOST_ROWS_KEPT_TOGETHER = 38
TABLE_POINTS, SMALLEST_POINTS, PADDING_CM = 9.5, 7, 0.4
LONGEST_NAME, LONGEST_WORD, CM_PER_LETTER_AND_POINT = 36, 20, 0.0182
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def word_file(analysis: Analysis) -> Export:
    paper, figures = _Paper(analysis.language, title_of(analysis)), list(paper_figures(analysis))
    paper.write(text("Methods"), "Heading 1")
    paper.write(methods_paragraph(analysis, with_notes=False))
    if notes := analysis.result.notes:
        paper.write(text("Notes on the data and the fit"), "Heading 2")
        for note in notes:
            paper.write(str(analysis.table.titled(note)), "List Bullet")
    paper.write(text("Results"), "Heading 1")
    paper.write(paragraph(_findings(analysis)))
    for table in statistics_table(analysis):
        paper.add_table(table)
    for figure in figures:
        paper.add_figure(figure)
    for table in main_tables(analysis):
        paper.add_table(table)
    paper.write(text("Appendix"), "Heading 1").paragraph_format.page_break_before = True
    for table in appendix_tables(analysis):
        paper.add_table(table)
    paper.document.save(file := io.BytesIO())
    return Export(file.getvalue(), notes_on_fonts(each.raster for each in figures))


def _findings(analysis: Analysis) -> Iterator[Message]:
    suitability = Suitability.of(analysis.statistics)
    if suitability:
        yield suitability.verdict
    yield analysis.summary
    if suitability and suitability.suggested_factors is not None:
        yield message("Parallel analysis suggests {count}.", count=suitability.suggested_factors)


def _element(tag: str, **attributes: object) -> BaseOxmlElement:
    return OxmlElement(f"w:{tag}", {qn(f"w:{name}"): str(value) for name, value in attributes.items()})


class _Paper:
    def __init__(self, language: str, title: str) -> None:
        self.document, self._tables, self._figures = docx.Document(), count(1), count(1)
        # Chinese type has no italics.
        self._italic = language != "zh"
        page, about = self.document.sections[0], self.document.core_properties
        page.page_width, page.page_height = map(Cm, PAGE_CM)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(MARGIN_CM)
        about.title, about.author, about.comments = _NOT_IN_XML.sub(" ", title)[:200], "", ""
        about.created = about.modified = datetime.now(UTC)
        self._set_styles()
        [footer] = page.footer.paragraphs
        footer.alignment = ALIGN.CENTER
        footer._p.append(_element("fldSimple", instr="PAGE"))
        self.write(title, "Title")

    def _set_styles(self) -> None:
        styles = self.document.styles
        for name in ("Table Text", "Table Note"):
            styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
        # Size, whether bold, and the space before and after.
        for name, (size, bold, before, after) in {
            "Normal": (11, False, 0, 8),
            "Title": (16, True, 0, 12),
            "Heading 1": (13, True, 14, 6),
            "Heading 2": (11, True, 14, 4),
            "Caption": (11, False, 14, 4),
            "Table Text": (TABLE_POINTS, False, 1.5, 1.5),
            "Table Note": (9, False, 4, 6),
        }.items():
            style = styles[name]
            for inherited in style.element.xpath("./w:rPr | ./w:pPr/w:pBdr"):
                inherited.getparent().remove(inherited)
            font, spacing = style.font, style.paragraph_format
            font.name, font.size, font.bold = "Times New Roman", Pt(size), bold
            font.color.rgb = RGBColor(0, 0, 0)
            style.element.rPr.rFonts.set(qn("w:eastAsia"), "SimHei" if bold else "SimSun")
            style.element.rPr.append(_element("lang", val="en-GB", eastAsia="zh-CN"))
            spacing.space_before, spacing.space_after = Pt(before), Pt(after)
            spacing.line_spacing = 1.25 if name == "Normal" else 1
            spacing.alignment = ALIGN.CENTER if name in ("Title", "Heading 1") else None
        styles["Caption"].paragraph_format.keep_with_next = True

    def write(self, words: str, style: str = "Normal") -> Paragraph:
        return self.document.add_paragraph(_NOT_IN_XML.sub(" ", words), style)

    def add_figure(self, figure: PaperFigure) -> None:
        self._caption(text("Figure {number}", number=next(self._figures)), figure.title)
        line, width = self.write(""), min(Inches(figure.raster.inches), Cm(TEXT_CM))
        line.alignment, line.paragraph_format.keep_with_next = ALIGN.CENTER, bool(figure.note)
        line.paragraph_format.line_spacing = 1
        picture = line.add_run().add_picture(io.BytesIO(figure.raster.content), width)
        picture._inline.docPr.set("descr", _NOT_IN_XML.sub(" ", figure.title))
        self._note(figure.note)

    def add_table(self, table: ApaTable) -> None:
        """With rules only across: over and under the headings, over the foot, and at the end."""
        self._caption(text("Table {number}", number=next(self._tables)), table.title)
        widths, size = _fitted(table)
        drawn = self.document.add_table(0, len(widths))
        drawn.autofit = False
        for column, width in zip(drawn.columns, widths, strict=True):
            column.width = Cm(width)
        lines = [table.headings, *table.body, *table.foot]
        for at, line in enumerate(lines):
            row, last = drawn.add_row(), at == len(lines) - 1
            row._tr.get_or_add_trPr().extend(map(_element, ["cantSplit", *["tblHeader"] * (at == 0)]))
            for place, (cell, content) in enumerate(zip(row.cells, line, strict=True)):
                _rule(cell, top=at in (0, 1 + len(table.body)), bottom=last or at == 0)
                cell.vertical_alignment = None if at else WD_CELL_VERTICAL_ALIGNMENT.BOTTOM
                [words] = cell.paragraphs
                words._p.style = "TableText"
                run = words.add_run(_NOT_IN_XML.sub(" ", str(content)))
                run.bold = getattr(content, "bold", None) or None
                run.font.size = Pt(size) if size < TABLE_POINTS else None
                if place not in (0, table.prose) and not table.of_words:
                    words.alignment = ALIGN.RIGHT
                together = len(lines) <= MOST_ROWS_KEPT_TOGETHER or at <= 1
                words.paragraph_format.keep_with_next = bool(table.note) if last else together
        self._note(table.note)

    def _caption(self, number: str, title: str) -> None:
        line = self.write("", "Caption")
        line.add_run(number).bold = True
        line.add_run(("\n" if self._italic else "\u3000") + _NOT_IN_XML.sub(" ", title)).italic = self._italic

    def _note(self, words: str) -> None:
        if words:
            line = self.write("", "Table Note")
            line.add_run(text("Note. ")).italic = self._italic
            line.add_run(_NOT_IN_XML.sub(" ", words))


def _fitted(table: ApaTable) -> tuple[list[float], float]:
    """The columns' widths in centimetres, and a size of type at which no word or number must break."""
    names, *others = zip(table.headings, *table.body, *table.foot, strict=True)
    words = [[word for cell in column for word in str(cell).split()] for column in others]
    wanted = [min(max(letters_in(str(name)) for name in names), LONGEST_NAME)]
    wanted += [min(max(map(letters_in, each), default=0), LONGEST_WORD) for each in words]
    room = TEXT_CM - PADDING_CM * len(wanted)
    size = max(SMALLEST_POINTS, min(TABLE_POINTS, int(2 * room / sum(wanted) / CM_PER_LETTER_AND_POINT) / 2))
    widths = [each * min(size * CM_PER_LETTER_AND_POINT, room / sum(wanted)) + PADDING_CM for each in wanted]
    if table.of_words:
        return [widths[0] + 1, TEXT_CM - widths[0] - 1], size
    if table.prose:
        widths[table.prose] += 0.75 * (TEXT_CM - sum(widths))
    spare = (TEXT_CM - sum(widths)) / len(widths)
    return [each + spare for each in widths], size


def _rule(cell: _Cell, **sides: bool) -> None:
    if ruled := [_element(side, val="single", sz=6, color="000000") for side in sides if sides[side]]:
        borders = _element("tcBorders")
        borders.extend(ruled)
        cell._tc.get_or_add_tcPr().append(borders)
