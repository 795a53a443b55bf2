"""The whole picture that a link asks for: its points, what is drawn over them, and the notes on both."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from eigenlens.analysis.quality import PointErrors
from eigenlens.analysis.queries import Contrast, Neighbours, Rebuilt
from eigenlens.callbacks.explore.picture import Picture, colouring_of, place_among, points_of
from eigenlens.callbacks.explore.scores import ERROR_EXPLAINED
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.result import Reduction, Result
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.figures.density import DENSITY_NOTE
from eigenlens.figures.marks import MOST_MARKERS, Arrows, Cloud, Extras
from eigenlens.figures.overlays import has_ellipse
from eigenlens.layouts.explore.point import row_name
from eigenlens.server.url_state import ARROWS, CENTRES, DIMS, ELLIPSES, NAMES, SHOW, UrlState

MOST_ARROWS = 15
MOST_GROUPS_KNOWN_BY_COLOUR = 12


@dataclass(frozen=True, kw_only=True, eq=False)
class Answers:
    """The answers to a link's follow-up questions. None is unasked or still to come."""

    point: int | None = None
    """The open row's position in the table."""
    matches: Integers | None = None
    neighbours: Neighbours | None = None
    rebuilt: Rebuilt | Message | None = None
    contrast: Contrast | None = None
    correlations: Floats | None = None
    errors: PointErrors | None = None


def full_picture(state: UrlState, table: Table, result: Result, answers: Answers) -> Picture:
    plan, picture = result.plan, points_of(state, table, result)
    cloud, notes = picture.cloud, []
    if answers.errors:
        errors = answers.errors.values[np.searchsorted(plan.rows, cloud.rows)]
        cloud = replace(cloud, colouring=colouring_of(state, table, replace(plan, rows=cloud.rows), errors))
        notes += [ERROR_EXPLAINED, *answers.errors.notes]
    extras = _neighbourhood(cloud, answers)
    if state.display[NAMES.name]:
        extras = replace(
            extras, names=partial(row_name, table) if table.named_rows else lambda row: str(row + 1)
        )
    if len(cloud.axes) > 1:
        centres = state.display[CENTRES.name]
        many = len(cloud.colouring.present) > MOST_GROUPS_KNOWN_BY_COLOUR
        extras = replace(
            extras,
            ellipses=state.display[ELLIPSES.name],
            centres=many if centres is None else centres,
            arrows=None if picture.raw else _arrows(state, table, result, picture, answers, notes),
        )
    cloud = replace(cloud, extras=extras)
    return replace(picture, cloud=cloud, notes=(*notes, *_notes_on_drawing(state, result, cloud)))


def wants_correlations(state: UrlState, reduction: Reduction) -> bool:
    """They also stand in for the loadings of a method that has none."""
    kind = state.display[ARROWS.name]
    return bool(kind == "circle" or (kind == "biplot" and reduction.loadings is None))


def _neighbourhood(cloud: Cloud, answers: Answers) -> Extras:
    if answers.point is None:
        return Extras()
    near = (place_among(cloud.rows, row) for row in (answers.neighbours.rows if answers.neighbours else ()))
    return Extras(
        point=place_among(cloud.rows, answers.point), neighbours=[at for at in near if at is not None]
    )


def _arrows(
    state: UrlState, table: Table, result: Result, picture: Picture, answers: Answers, notes: list[Message]
) -> Arrows | None:
    kind, loadings, features = state.display[ARROWS.name], result.reduction.loadings, result.plan.features
    if kind == "biplot" and loadings is not None:
        tips = loadings[:, picture.axes.components]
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
    return Arrows([table.title(features[at]) for at in longest], tips[longest], circle=kind == "circle")


def _notes_on_drawing(state: UrlState, result: Result, cloud: Cloud) -> list[Message]:
    notes = []
    if state.display[DIMS.name] == "3" and len(cloud.axes) < 3:
        notes.append(message("There is no third axis here, so the plot stays flat."))
    if undrawn := len(result.plan.rows) - len(cloud.rows):
        notes.append(
            plural(
                "{count:,} row has a gap in these columns and is not drawn.",
                "{count:,} rows have a gap in these columns and are not drawn.",
                undrawn,
            )
        )
    if state.display[SHOW.name] == "raw" and len(cloud.axes) > 1 and len(cloud.rows) <= MOST_MARKERS:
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
        notes.append(DENSITY_NOTE.given(count=len(cloud.rows)))
        if cloud.edges is not None:
            notes.append(message("Edges are drawn for up to {limit:,} rows.", limit=MOST_MARKERS))
    few = [each for each in cloud.colouring.present if each.can_focus and not has_ellipse(cloud, each.count)]
    if cloud.extras.ellipses and few:
        notes.append(
            message("Too few rows for an ellipse: {names}.", names=listing(each.name for each in few))
        )
    return notes
