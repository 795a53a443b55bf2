"""Figures and files for Python and the command line, which have no page to take the picture from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from copy import copy
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, current_language, listing, message
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.exports.formats import Format
from eigenlens.figures.common import Figure
from eigenlens.figures.image_size import HEIGHT, WIDTH

if TYPE_CHECKING:
    from eigenlens.callbacks.explore.full_picture import Answers
    from eigenlens.server.url_state import UrlState

AXES = ("x", "y", "z", "dims")
DISPLAY_OPTIONS = ("color", "shape", *AXES, "arrows", "ellipses", "names", "centres", "edges", "stretch")


def export(
    analysis: Analysis, form: Format, figure: str, display: Mapping[str, Any], width: object, height: object
) -> Export:
    shown = as_seen(analysis, display, drawn=form.draws)
    shown.language = current_language()
    if form.draws:
        shown.picture, shown.caption = draw(shown, figure if form.is_image else "projection", {})
        shown.image_size = (
            WIDTH.default if width is None else width,
            HEIGHT.default if height is None else height,
        )
    return form.write(shown)


def as_seen(analysis: Analysis, display: Mapping[str, Any], *, drawn: bool = False) -> Analysis:
    """With this look, and with the axes that it names or that a drawing would show."""
    shown = copy(analysis)  # with all that it has already worked out
    shown.view = _over_saved(analysis.view, display)
    if drawn or shown.view.keys() & set(AXES):
        from eigenlens.callbacks.explore.picture import axes_of

        result = analysis.result
        shown.axes = axes_of(_link(shown), result.plan, result.reduction.coordinates.shape[1]).components
        if len(shown.axes) < 3 and display.get("z") is not None:
            raise InputError(message("There is no third axis here. Ask for 3 components."), "z")
        vars(shown).pop("quality", None)  # it may be of other axes
    return shown


def draw(analysis: Analysis, name: str, display: Mapping[str, Any]) -> tuple[Figure, Sequence[Message]]:
    """The page's own drawing and its notes, so that a figure is the same from every door."""
    from eigenlens.callbacks.explore.full_picture import full_picture
    from eigenlens.exports.pictures import chart_named
    from eigenlens.figures.scatter import scatter

    shown = as_seen(analysis, display)
    if name != "projection":
        return chart_named(shown, name), ()
    view = _link(shown)
    picture = full_picture(view, shown.table, shown.result, _answers(view, shown))
    return scatter(picture.cloud), picture.notes


def _link(analysis: Analysis) -> UrlState:
    from eigenlens.server.url_state import parse_url

    view = parse_url(urlencode({**analysis.view, "method": analysis.recipe.method}))
    if view.problem:
        raise view.problem
    return view


def _answers(view: UrlState, analysis: Analysis) -> Answers:
    """What the page would ask its workers for."""
    from eigenlens.callbacks.explore.follow_ups import FOR_THE_PICTURE, follow_ups
    from eigenlens.callbacks.explore.full_picture import Answers

    tasks = follow_ups(view, analysis.table, analysis.recipe, analysis.result, None)
    wanted = {name: task for name, task in tasks.items() if name in FOR_THE_PICTURE}
    return Answers(
        **{
            name: task.function(task.argument, analysis.on_progress, analysis.tables)
            for name, task in wanted.items()
        }
    )


def _over_saved(saved: Mapping[str, str], display: Mapping[str, Any]) -> dict[str, str]:
    if unknown := [name for name in display if name not in DISPLAY_OPTIONS]:
        problem = message(
            "A figure has no option “{name}”. It takes {names}.",
            name=unknown[0],
            names=listing(DISPLAY_OPTIONS, most=20),
        )
        raise InputError(problem)
    given = {name: str(value) for name, value in display.items() if value is not None}
    # A file is of the projection, and the axes of the raw data name features.
    stale = ("show", *AXES) if saved.get("show") == "raw" else ()
    kept = {key: value for key, value in saved.items() if key not in stale}
    return kept | ({"dims": "3"} if "z" in given else {}) | given
