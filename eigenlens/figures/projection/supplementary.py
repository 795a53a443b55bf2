"""The supplementary columns over the rows: numbers as arrows, and categories as centres."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.supplementary.associations import WARPING, Fit, chosen_fits
from eigenlens.core.messages import Message, listing, message
from eigenlens.figures.colours import css
from eigenlens.figures.projection.marks import Arrows, Categories, Cloud
from eigenlens.figures.projection.overlays import SUPPLEMENTARY_COLOUR as COLOUR

MOST_ARROWS, MOST_CENTRES = 12, 30


def with_supplementary(analysis: Analysis, cloud: Cloud, fits: Sequence[Fit], notes: list[Message]) -> Cloud:
    fits = sorted(chosen_fits(analysis, fits), key=lambda each: each.chance - each.shares.sum())
    if fits and len(cloud.axes) < 2:
        notes.append(message("Supplementary columns need two axes to be drawn."))
        return cloud
    arrows = _arrows(analysis, [each for each in fits if not each.categories], notes)
    centres = _centres(analysis, cloud, [each for each in fits if each.categories], notes)
    return replace(cloud, extras=replace(cloud.extras, fitted_arrows=arrows, fitted_centres=centres))


def _arrows(analysis: Analysis, fits: Sequence[Fit], notes: list[Message]) -> Arrows | None:
    if not fits:
        return None
    names = [analysis.table.short_title(each.name) for each in fits]
    if analysis.recipe.method in WARPING:
        none = message(
            "This picture has no straight directions, so {names} get no arrows. Colour by them instead."
        )
        notes.append(none.given(names=listing(names, most=3)))
        return None
    tips = np.vstack([each.places for each in fits[:MOST_ARROWS]])
    lengths = np.hypot.reduce(tips, axis=1)
    how = (
        message("Coloured arrows show where each other column grows fastest; the longest has r = {r:.2f}.")
        if analysis.recipe.method == "mds"
        else message(
            "Coloured arrows are the other columns’ correlations with the axes; the longest is {r:.2f}."
        )
    )
    notes.append(how.given(r=lengths.max()))
    if len(tips) < len(fits):
        notes.append(
            message("Only the {shown} longest of {all:,} arrows are drawn.", shown=len(tips), all=len(fits))
        )
    return Arrows(names[: len(tips)], tips, colour=COLOUR)


def _centres(
    analysis: Analysis, cloud: Cloud, fits: Sequence[Fit], notes: list[Message]
) -> Categories | None:
    """A column is drawn whole or not at all, and the colour's first."""
    title, colouring = analysis.table.title, cloud.colouring
    colours = {group.value: css(group.colour) for group in colouring.groups}
    drawn, crowded, scattered = list[tuple[str, str, object]](), list[str](), list[str]()
    for fit in sorted(fits, key=lambda each: each.name != colouring.column):
        placed = np.isfinite(fit.places[:, 0])
        if len(drawn) + placed.sum() > MOST_CENTRES and (drawn or len(fits) > 1):
            crowded.append(title(fit.name))
            continue
        for value, place, has_place in zip(fit.categories, fit.places, placed, strict=True):
            own, name = fit.name == colouring.column, title(fit.name, value)
            whole = f"{title(fit.name)} = {name}"
            if has_place:
                drawn.append((name if own else whole, colours.get(value, COLOUR) if own else COLOUR, place))
            else:
                scattered.append(whole)
    if drawn:
        notes.append(message("The crosses are the centres of the other columns’ categories."))
    if scattered:
        notes.append(
            message(
                "Scattered among other rows, and so without a centre: {names}.", names=listing(scattered, 4)
            )
        )
    if crowded:
        notes.append(
            message("Too many categories to draw beside the others: {names}.", names=listing(crowded))
        )
    if not drawn:
        return None
    names, tints, places = zip(*drawn, strict=True)
    short = list(map(analysis.table.short_title, names))
    return Categories(names, np.array(places), colours=tints, short_names=short)
