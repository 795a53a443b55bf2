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
    from eigenlens.callbacks.overlays import Answers
    from eigenlens.layouts.link import View

LOOKS = (
    *("color", "shape", "x", "y", "z", "dims"),
    *("arrows", "ellipses", "names", "centres", "edges", "stretch"),
)


def export(
    analysis: Analysis, form: Format, figure: str, look: Mapping[str, Any], width: object, height: object
) -> Export:
    shown = copy(analysis)  # with all that it has already worked out
    shown.view, shown.language = {**analysis.view, **_spelled(look)}, current_language()
    if form.draws:
        shown.picture, shown.caption = draw(shown, figure if form.is_image else "projection", {})
        shown.image_size = (
            WIDTH.default if width is None else width,
            HEIGHT.default if height is None else height,
        )
    return form.write(shown)


def draw(analysis: Analysis, name: str, look: Mapping[str, Any]) -> tuple[Figure, Sequence[Message]]:
    """The page's own drawing and its notes, so that a figure is the same from every door."""
    from eigenlens.callbacks.overlays import full_picture
    from eigenlens.exports.pictures import chart_named
    from eigenlens.figures.scatter import scatter
    from eigenlens.layouts.link import read_link

    if name != "projection":
        return chart_named(analysis, name), ()
    view = read_link(urlencode({**analysis.view, **_spelled(look), "method": analysis.recipe.method}))
    if view.problem:
        raise view.problem
    picture = full_picture(view, analysis.table, analysis.result, _answers(view, analysis))
    return scatter(picture.cloud), picture.notes


def _answers(view: View, analysis: Analysis) -> Answers:
    """What the page would ask its workers for."""
    from eigenlens.callbacks.follow_ups import FOR_THE_PICTURE, follow_ups
    from eigenlens.callbacks.overlays import Answers

    tasks = follow_ups(view, analysis.table, analysis.recipe, analysis.result, None)
    wanted = {name: task for name, task in tasks.items() if name in FOR_THE_PICTURE}
    return Answers(
        **{
            name: task.function(task.argument, analysis.on_progress, analysis.tables)
            for name, task in wanted.items()
        }
    )


def _spelled(look: Mapping[str, Any]) -> dict[str, str]:
    if unknown := [name for name in look if name not in LOOKS]:
        problem = message(
            "A figure has no option “{name}”. It takes {names}.",
            name=unknown[0],
            names=listing(LOOKS, most=20),
        )
        raise InputError(problem)
    return {name: str(value) for name, value in look.items() if value is not None}
