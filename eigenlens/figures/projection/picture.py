"""The whole picture that a display asks for: its points, what is drawn over them, and the notes on both."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import derive, with_columns
from eigenlens.analysis.display_options import BY_CLUSTERS
from eigenlens.analysis.follow_ups import Answers
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.notes import noted
from eigenlens.core.rows import place_among
from eigenlens.core.table import Integers, Table
from eigenlens.data.inference.prose import prose_columns
from eigenlens.figures.colours import cell_text
from eigenlens.figures.outliers import limits_chart
from eigenlens.figures.projection.category_map import with_categories
from eigenlens.figures.projection.marks import MOST_MARKERS, Arrows, Cloud, Extras
from eigenlens.figures.projection.name_choice import MANY_GROUPS
from eigenlens.figures.projection.new_rows import with_new_rows
from eigenlens.figures.projection.overlays import has_ellipse
from eigenlens.figures.projection.points import Picture, points_of, row_name
from eigenlens.figures.projection.supplementary import with_supplementary

MOST_ARROWS = 15
MOST_RINGED = 60
MOST_GROUPS_KNOWN_BY_COLOUR = 12


def full_picture(analysis: Analysis, answers: Answers) -> Picture:
    display, derived = analysis.display, derive(analysis)
    table = with_columns(analysis.table, derived)
    picture = points_of(analysis, table)
    shown = (derived.get(name or "") for name in dict.fromkeys((display.color, display.shape)))
    cloud, notes = picture.cloud, [note for column in shown if column for note in column.notes]
    cloud = replace(cloud, extras=_neighbourhood(cloud, answers))
    if answers.matches is not None and not cloud.colouring.in_focus(display.focus):
        cloud = _with_hits(cloud, answers.matches)
    extras = cloud.extras
    if display.names:
        extras = replace(extras, names=_point_names(table))
    if display.show == "outliers" and (chart := limits_chart(analysis, replace(cloud, extras=extras))):
        return chart
    if len(cloud.axes) > 1:
        centres = display.centres
        many = len(cloud.colouring.present) > MOST_GROUPS_KNOWN_BY_COLOUR
        many |= cloud.colouring.column == BY_CLUSTERS  # whose names say what marks them
        extras = replace(
            extras,
            ellipses=display.ellipses,
            centres=many if centres is None else centres,
            arrows=None if display.raw else _arrows(analysis, answers, notes),
        )
    cloud = replace(cloud, extras=extras)
    notes += _notes_on_drawing(analysis, cloud)
    cloud = with_categories(analysis, cloud, notes)
    if answers.fits is not None:
        cloud = with_supplementary(analysis, cloud, answers.fits, notes)
    return with_new_rows(analysis, replace(picture, cloud=cloud, notes=tuple(notes)))


def _with_hits(cloud: Cloud, rows: Integers) -> Cloud:
    """A single hit is the open row, and is marked as that."""
    if len(rows) < 2:
        return cloud
    hits = np.isin(cloud.rows, rows)
    extras = replace(cloud.extras, found=np.flatnonzero(hits).tolist() if hits.sum() <= MOST_RINGED else ())
    return replace(cloud, colouring=replace(cloud.colouring, faded=~hits), extras=extras)


def _point_names(table: Table) -> Callable[[int], str]:
    if table.named_rows:
        return partial(row_name, table)
    if prose := prose_columns(table):
        return lambda row: cell_text(table.frame[prose[0]].iloc[row])
    return lambda row: str(row + 1)


def _neighbourhood(cloud: Cloud, answers: Answers) -> Extras:
    if answers.point is None:
        return Extras()
    near = (place_among(cloud.rows, row) for row in (answers.neighbours.rows if answers.neighbours else ()))
    return Extras(
        point=place_among(cloud.rows, answers.point), neighbours=[at for at in near if at is not None]
    )


def _arrows(analysis: Analysis, answers: Answers, notes: list[Message]) -> Arrows | None:
    kind, table, result = analysis.display.arrows, analysis.table, analysis.result
    loadings, features = result.reduction.loadings, result.plan.features
    if kind == "biplot" and loadings is not None:
        tips = loadings[:, analysis.axes.components]
        notes.append(message("The arrows are the loadings, all stretched by one factor."))
    elif answers.correlations is not None:
        tips = answers.correlations
        notes.append(
            message("The arrows are each feature’s correlations with the axes; the circle marks 1.")
            if kind == "circle"
            else message("This method has no loadings, so the arrows follow the correlations with the axes.")
        )
    else:
        return None
    longest = np.argsort(-np.hypot.reduce(tips, axis=1), kind="stable")[:MOST_ARROWS]
    if len(longest) < len(features):
        notes.append(
            message(
                "Only the {shown} longest of {all:,} arrows are drawn.", shown=len(longest), all=len(features)
            )
        )
    return Arrows([table.short_title(features[at]) for at in longest], tips[longest], circle=kind == "circle")


def _notes_on_drawing(analysis: Analysis, cloud: Cloud) -> list[Message]:
    display, result, notes = analysis.display, analysis.result, []
    if display.dims == "3" and len(cloud.axes) < 3:
        notes.append(message("There is no third axis here, so the plot stays flat."))
    if undrawn := len(result.plan.rows) - len(cloud.rows):
        notes.append(
            plural(
                "{count:,} row has a gap in these columns and is not drawn.",
                "{count:,} rows have a gap in these columns and are not drawn.",
                undrawn,
            )
        )
    if display.raw and len(cloud.axes) > 1 and len(cloud.rows) <= MOST_MARKERS:
        # Ratings and counts do this, and the picture would pass for that of a few rows.
        spots = len(set(zip(*(values.tolist() for values in cloud.axes), strict=True)))
        if spots < len(cloud.rows) / 2:
            notes.append(
                plural(
                    "Rows with equal values hide one another: all {rows:,} fall on {count:,} spot.",
                    "Rows with equal values hide one another: all {rows:,} fall on {count:,} spots.",
                    spots,
                    rows=len(cloud.rows),
                )
            )
    if len(cloud.rows) > MOST_MARKERS and len(cloud.axes) < 3:
        dense = message("All {count:,} rows are drawn as a density. Zoom in for single points.")
        notes.append(noted(dense.given(count=len(cloud.rows)), "density"))
        if cloud.edges is not None:
            notes.append(message("Edges are drawn for up to {limit:,} rows.", limit=MOST_MARKERS))
    if cloud.extras.centres and len(cloud.colouring.present) > MANY_GROUPS:
        notes.append(message("Groups are named where there is room."))
    few = [each for each in cloud.colouring.present if each.can_focus and not has_ellipse(cloud, each.count)]
    if cloud.extras.ellipses and few:
        notes.append(
            message("Too few rows for an ellipse: {names}.", names=listing(each.name for each in few))
        )
    return notes
