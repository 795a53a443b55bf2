"""Exports from Python and the command line, where there is no page to take the picture from."""

from collections.abc import Mapping
from copy import copy
from typing import Any
from urllib.parse import urlencode

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.exports.analysis import Analysis, Export
from eigenlens.exports.formats import Format
from eigenlens.figures.common import Figure
from eigenlens.figures.image_size import HEIGHT, WIDTH

LOOKS = (
    "color",
    "shape",
    "x",
    "y",
    "z",
    "dims",
    "arrows",
    "ellipses",
    "names",
    "centres",
    "edges",
    "stretch",
)


def export(
    analysis: Analysis, form: Format, figure: str, look: Mapping[str, Any], width: object, height: object
) -> Export:
    shown = copy(analysis)  # with all that it has already worked out
    shown.view = {**analysis.view, **_spelled(look)}
    if form.draws:
        shown.picture = draw(shown, figure if form.media_type.startswith("image") else "projection", {})
        shown.image_size = (
            WIDTH.default if width is None else width,
            HEIGHT.default if height is None else height,
        )
    return form.write(shown)


def draw(analysis: Analysis, name: str, look: Mapping[str, Any]) -> Figure:
    """The page's own drawing, so that a figure is the same from every door."""
    from eigenlens.callbacks.picture import projected
    from eigenlens.exports.pictures import chart_named
    from eigenlens.figures.scatter import scatter
    from eigenlens.layouts.view import read_link

    if name != "projection":
        return chart_named(analysis, name)
    view = read_link(urlencode({**analysis.view, **_spelled(look), "method": analysis.recipe.method}))
    if view.problem:
        raise view.problem
    result = analysis.result
    return scatter(
        projected(view, analysis.table, result.plan, result.reduction.coordinates, result.reduction).cloud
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
