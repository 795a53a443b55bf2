"""The Outliers tab: the rows past the limits, and new rows."""

from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import LEVEL, NEW_ROWS, POINT
from eigenlens.analysis.rows import outlier_summary
from eigenlens.analysis.rows.new_rows import NewRows
from eigenlens.analysis.rows.outliers import Check
from eigenlens.core.messages import text
from eigenlens.core.rows import place_among
from eigenlens.data.inference.prose import texts_in
from eigenlens.figures.common import Figure, figure_number, shorten
from eigenlens.figures.projection.points import row_name
from eigenlens.layouts.components.controls import Node, button, command, icon_button, select, upload_button
from eigenlens.layouts.components.frames import (
    figure_list,
    fold,
    heading,
    labelled,
    small_chart,
    subheading,
    waiting,
)
from eigenlens.layouts.components.remedies import note_list
from eigenlens.layouts.explore.links import show_button
from eigenlens.layouts.explore.point import LONGEST_TEXT

ROWS_IN_SIGHT, FEWEST_LISTED = 5, 3
CHART_HEIGHT, LINES_HEIGHT = 180, 120
LEVELS = (0.95, 0.99, 0.999)


def pending() -> list[Node]:
    return [heading(text("Outliers")), waiting()]


def limits(
    analysis: Analysis,
    fitted: Check,
    new: NewRows | None,
    later: Check | None,
    chart: Figure,
    theme: str | None,
) -> list[Node]:
    rows, opened = analysis.result.plan.rows, (analysis.display.point or 0) - 1
    entries = [
        (fitted, at, row_name(analysis.table, rows[at]), int(rows[at]))
        for at in fitted.ranked[:ROWS_IN_SIGHT]
    ]
    if new and later:
        entries += [(later, at, new.name(at), int(new.rows[at])) for at in later.ranked[:ROWS_IN_SIGHT]]
    entries.sort(key=lambda each: -each[0].ratios[:, each[1]].max())
    # The verdict is about the new rows, so those past a limit go first.
    entries.sort(key=lambda each: each[0] is fitted or not each[0].outlier[each[1]])
    past = len(fitted.flagged) + (len(later.flagged) if later else 0)
    entries = entries[: min(max(past, FEWEST_LISTED), ROWS_IN_SIGHT)]
    if (at := place_among(rows, opened)) is not None and opened not in [each[3] for each in entries]:
        entries.append((fitted, at, row_name(analysis.table, opened), opened))
    keys = [html.Span(each, className="line-key") for each in (text("Fitted rows"), text("New rows"))]
    everything = show_button(analysis.display, text("See all"), "tables", table="outliers")
    return [
        heading(text("Outliers"), _enlarge(analysis, "outliers")),
        html.P(
            str(outlier_summary.new_verdict(later) if later else outlier_summary.verdict(analysis, fitted)),
            className="answer",
        ),
        small_chart("limits-chart", chart, text("T² against Q"), theme, CHART_HEIGHT),
        html.P(keys, className="limit-keys") if later else None,
        subheading(text("Furthest rows"), everything),
        html.Div(
            [_entry(analysis, new, *each, each[3] == opened >= 0) for each in entries],
            className="row-links ranked",
        ),
        command(
            text("Select the fitted outliers") if later else text("Select the outliers"), "select_outliers"
        )
        if len(fitted.flagged)
        else None,
    ]


def lines(analysis: Analysis, figure: Figure, theme: str | None) -> list[Node]:
    title = text("Where they differ")
    return [
        subheading(title, _enlarge(analysis, "contributions")),
        small_chart("contributions-chart", figure, title, theme, LINES_HEIGHT),
    ]


def details(analysis: Analysis, fitted: Check, later: Check | None) -> list[Node]:
    level = analysis.display.level
    levels = {LEVEL.format(each): f"{100 * each:g}%" for each in sorted({*LEVELS, level})}
    figures = {text("T² limit"): fitted.limits.t2, text("Q limit"): fitted.limits.q}
    if later:
        figures |= {text("T² limit, new rows"): later.limits.t2, text("Q limit, new rows"): later.limits.q}
    meaning = text("T² is how far out a row lies within the components, and Q how far it lies beside them.")
    folded = [
        html.P(meaning, className="help"),
        labelled(LEVEL.label, select(LEVEL.name, levels, LEVEL.format(level), LEVEL.label)),
        figure_list((name, figure_number(value), None) for name, value in figures.items()),
        html.P(str(outlier_summary.verdict(analysis, fitted)), className="help") if later else None,
    ]
    return [
        html.P(str(outlier_summary.about_model(analysis, fitted)), className="help"),
        fold(text("The limits"), folded),
    ]


def new_rows(analysis: Analysis, new: NewRows | None) -> list[Node]:
    about = text("They are placed without refitting, drawn hollow, and checked against the limits.")
    notes = note_list(new.notes) if new and new.notes else None
    if not analysis.new_rows:
        chooser = upload_button([html.B(text("Add new rows")), text("or drop a file here")], NEW_ROWS)
        return [html.Div(chooser, title=about), notes]
    name = (new and new.file) or analysis.new_rows.name
    remove = icon_button("close", text("Remove the new rows"), NEW_ROWS, None)
    parts = [html.Span(text("New rows"), title=about), html.B(name, title=name), remove]
    return [html.Div(parts, className="new-file"), notes]


def _enlarge(analysis: Analysis, figure: str) -> Node:
    shown = analysis.display.show == figure
    label = text("Back to the projection") if shown else text("Enlarge")
    return show_button(analysis.display, label, None if shown else figure, f"enlarge-{figure}")


def _entry(
    analysis: Analysis, new: NewRows | None, check: Check, at: int, name: str, row: int, is_open: bool
) -> Node:
    """A row of the second table has no place in the first, so it cannot be opened."""
    ratios = check.ratios[:, at]
    far = f"{'Q' if ratios.argmax() else 'T²'} ×{ratios.max():.1f}".replace("inf", "∞")
    shares = ", ".join(f"{each} {share:+.0%}" for each, share in outlier_summary.causes(analysis, check, at))
    # The dimensions of an embedding tell a reader nothing, and its text does.
    table, words = analysis.table, ""
    if table.kind == "vectors":
        (words,) = texts_in(table, new.frame.iloc[[at]] if new and row < 0 else table.frame.iloc[[row]])
        words = shorten(words, LONGEST_TEXT)
    face = [
        html.Span(name, className="" if row in analysis.result.plan.rows else "hollow"),
        html.Small(far, className="past" if ratios.max() > 1 else ""),
        html.Small(
            words or outlier_summary.spelled_causes(analysis, check, at, short=True),
            className="causes" if analysis.table.kind == "spectra" else "causes long",
        ),
    ]
    said = text(
        "{name}: {ratio:.1f} times its limit. {shares}", name=name, ratio=ratios.max(), shares=words or shares
    )
    if row < 0:
        return html.Div(face, title=said)
    return button(face, POINT.name, str(row + 1), className="ranked-row", title=said, aria_pressed=is_open)
