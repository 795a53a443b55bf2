"""What puts a spectrum past a limit, as a line along the wavelengths."""

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.core.messages import message, text
from eigenlens.core.rows import place_among
from eigenlens.core.table import Integers
from eigenlens.figures.colours import Colouring, Group, css
from eigenlens.figures.common import plain
from eigenlens.figures.lines import Lines
from eigenlens.figures.palettes import group_palette
from eigenlens.figures.projection.points import row_name
from eigenlens.figures.spectra import along_spectrum, lines_along

MOST_LINES = 12
USUAL = (166, 171, 181)


def contribution_lines(analysis: Analysis) -> Lines:
    """Of the open row; or else of the new rows past a limit; or else of the furthest fitted rows.

    It is blank while they are still to come.
    """
    blank = along_spectrum(analysis, [], "", Colouring.for_legend(), ())
    rows, point = analysis.result.plan.rows, (analysis.display.point or 0) - 1
    new, later, check = new_rows_of(analysis), outliers.new_check(analysis), outliers.fitted_check(analysis)
    if check is None or (new and len(new.rows) and later is None):
        return blank
    frame, chosen = None, check.ranked[: max(1, len(check.flagged))]
    if (opened := place_among(rows, point)) is not None:
        chosen = np.array([opened])
    elif new and later and len(found := _new_to_draw(new.rows, point, later.flagged)):
        frame, check, chosen = new.frame, later, found
    # One axis cannot hold both, so it is that of the statistic which is further out in the first row.
    by_q = int(check.ratios[:, chosen[0]].argmax())
    drawn = chosen[:MOST_LINES]
    if not (traced := outliers.contributions_of(analysis, drawn, frame)):
        return blank
    curves, usual = (each[by_q] for each in traced)
    names = [
        new.name(at) if new and frame is not None else row_name(analysis.table, rows[at]) for at in drawn
    ]
    palette = group_palette(len(drawn), analysis.display.palette)
    traces = [lines_along(analysis, 2 * np.array([usual, -usual]), css(USUAL), 1, hover="")]
    for name, curve, colour in zip(names, curves, palette, strict=True):
        hover = f"{plain(name)}<br>%{{x}}: %{{y:.3g}}"
        traces.append(lines_along(analysis, curve[None], css(colour), 1.3, hover))
    groups = [Group(name, colour, 1) for name, colour in zip(names, palette, strict=True)]
    groups.append(Group(text("Fitted rows, ±2 SD"), USUAL, len(rows)))
    key = Colouring.for_legend(text("Row"), groups)
    about = (
        message("Each line is a spectrum less what the components rebuild of it. Its squares add up to Q.")
        if by_q
        else message("Each line is a spectrum’s part within the components. Its squares add up to T².")
    )
    some = message("The {shown} furthest of {count:,} are drawn.", shown=len(drawn), count=len(chosen))
    title = text("Residual") if by_q else text("Contribution to T²")
    return along_spectrum(analysis, traces, title, key, (about, *[some] * (len(drawn) < len(chosen))))


def _new_to_draw(rows: Integers, point: int, flagged: Integers) -> Integers:
    return np.flatnonzero(rows == point) if point >= 0 and point in rows else flagged
