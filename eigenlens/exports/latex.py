"""The loadings for a paper, as a LaTeX table."""

from collections.abc import Iterable

from eigenlens.analysis.analysis import Analysis
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.exports.formats import Export
from eigenlens.exports.latex_text import PLACEHOLDERS, escaped
from eigenlens.exports.paper import Cell, Row, category_table, paper_table

ROOMY_COLUMNS, LONGEST_UNWRAPPED = 5, 45


def loadings_latex(analysis: Analysis) -> Export:
    """A long table, so that a long questionnaire runs on over the pages."""
    if not (paper := paper_table(analysis) or category_table(analysis)):
        problem = message("{method} has no loadings.", method=analysis.method.title)
        raise InputError(problem)
    body, count = paper.body(), len(paper.headings) - 1
    foot = [r"\midrule", *map(_row, paper.foot())] if len(paper.below) else []
    tighter = r"\footnotesize\setlength{\tabcolsep}{3pt}" if len(paper.headings) > ROOMY_COLUMNS else ""
    first, rows = "l", list(map(_row, body))
    if any(len(name) > LONGEST_UNWRAPPED for name, _ in body):
        first, rows = r"p{0.45\linewidth}", [rf"\raggedright {row}" for row in rows]
    table = [
        rf"\begin{{longtable}}{{{first}*{{{count}}}{{r}}}}",
        rf"\caption{{{escaped(paper.title)}}} \\",
        r"\toprule",
        _line(map(escaped, paper.headings)),
        r"\midrule",
        r"\endhead",
        *rows,
        *foot,
        r"\bottomrule",
        r"\end{longtable}",
        rf"\noindent\footnotesize {escaped(paper.note)}\par",
    ]
    foreign = list(dict.fromkeys(letter for line in table for letter in line if not letter.isascii()))
    note = message(
        "pdflatex prints “?” for {letters} unless your document loads a package for them, such as ctex "
        "for Chinese.",
        letters=listing(foreign),
    )
    head = [
        r"% \usepackage{booktabs,longtable}",
        rf"\begingroup{tighter}",
        *(PLACEHOLDERS if foreign else ()),
    ]
    content = "".join(f"{line}\n" for line in (*head, *table, r"\endgroup"))
    return Export(content.encode(), (note,) if foreign else ())


def _row(row: Row) -> str:
    name, cells = row
    return _line([escaped(name), *map(_number, cells)])


def _number(cell: Cell) -> str:
    return rf"\textbf{{{escaped(cell)}}}" if cell.bold else escaped(cell)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"
