"""The loadings for a paper, as a LaTeX table."""

from collections.abc import Iterable

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.exports.paper import Cell, Row, paper_table

ROOMY_COLUMNS = 5
_ESCAPES = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these two would be taken for options of the line break before it.
        "[": "{[}",
        "*": "{*}",
        "−": "$-$",
    }
)


def loadings_latex(analysis: Analysis) -> Export:
    """A long table, so that a long questionnaire runs on over the pages."""
    if not (paper := paper_table(analysis)):
        problem = message(
            "{method} has no loadings. Try PCA or factor analysis.", method=analysis.method.title
        )
        raise InputError(problem)
    foot = [r"\midrule", *map(_row, paper.foot())] if len(paper.below) else []
    tighter = r"\footnotesize\setlength{\tabcolsep}{3pt}" if len(paper.headings) > ROOMY_COLUMNS else ""
    lines = [
        r"% \usepackage{booktabs,longtable}",
        rf"\begingroup{tighter}",
        rf"\begin{{longtable}}{{l*{{{len(paper.headings) - 1}}}{{r}}}}",
        rf"\caption{{{_escaped(paper.title)}}} \\",
        r"\toprule",
        _line(map(_escaped, paper.headings)),
        r"\midrule",
        r"\endhead",
        *map(_row, paper.body()),
        *foot,
        r"\bottomrule",
        r"\end{longtable}",
        rf"\noindent\footnotesize {_escaped(paper.note)}\par",
        r"\endgroup",
    ]
    return Export("".join(f"{line}\n" for line in lines).encode())


def _row(row: Row) -> str:
    name, cells = row
    return _line([_escaped(name), *map(_number, cells)])


def _number(cell: Cell) -> str:
    return rf"\textbf{{{_escaped(cell)}}}" if cell.bold else _escaped(cell)


def _line(cells: Iterable[str]) -> str:
    return " & ".join(cells) + r" \\"


def _escaped(words: object) -> str:
    return str(words).translate(_ESCAPES)
