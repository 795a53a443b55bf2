"""The colour of each point. It follows the data: a palette for groups, viridis for numbers, grey for gaps."""

from __future__ import annotations

import colorsys
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.messages import plural, text
from eigenlens.core.table import Integers, Table
from eigenlens.figures.common import figure_number

if TYPE_CHECKING:
    import pandas as pd

Colour = tuple[int, int, int]

MOST_GROUPS = 60
MOST_NUMBERED_GROUPS = 20
SHADES = 64


def _palette(codes: str) -> tuple[Colour, ...]:
    return tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split()))


# Okabe and Ito's colours, with the black softened so that it shows in the dark theme.
OKABE_ITO = _palette("0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 f0e442 5b5f73")
_TWELVE = _palette("3b6fd4 f08c1a 25a559 e2413f 9461d6 96603a ee7cc4 b9c21f 21bcd4 0d7a78 a3195b f5c84c")
_VIRIDIS = _palette("440154 472d7b 3b528b 2c728e 21918c 28ae80 5ec962 addc30 fde725")
MISSING, OTHERS = _palette("a6abb5 7d8390")


@dataclass(frozen=True)
class Group:
    name: str
    colour: Colour
    count: int
    value: str | None = None
    """What a link calls it. Without one, it cannot be the focus."""

    @property
    def can_focus(self) -> bool:
        return self.value is not None


@dataclass(frozen=True, eq=False)
class Colouring:
    codes: NDArray[np.uint8]
    """Each point's index into `palette`."""
    palette: tuple[Colour, ...]
    title: str = ""
    groups: tuple[Group, ...] = ()
    """The legend's entries. Without `ends`, a point's code is its index into these too."""
    ends: tuple[str, str] | None = None
    """The values at the two ends of a continuous scale."""
    faded: NDArray[np.bool_] | None = None
    """The points that recede, so that the others stand out."""
    column: str = ""
    """What a link calls the column that `title` stands for."""

    @property
    def present(self) -> list[Group]:
        """The groups that have points."""
        return [group for group in self.groups if group.count]

    @property
    def ramp(self) -> list[str]:
        """Enough of a continuous scale's colours to draw it."""
        return [css(colour) for colour in self.palette[:SHADES:7]]


def places_among_present(grouping: Colouring) -> Integers:
    """Each point's group, counting only the groups that have points."""
    return np.asarray(np.cumsum([group.count > 0 for group in grouping.groups])[grouping.codes] - 1)


def css(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def _viridis() -> tuple[Colour, ...]:
    at, anchors = np.linspace(0, 1, SHADES), np.linspace(0, 1, len(_VIRIDIS))
    channels = [np.interp(at, anchors, channel) for channel in zip(*_VIRIDIS, strict=True)]
    return tuple((round(red), round(green), round(blue)) for red, green, blue in zip(*channels, strict=True))


def group_palette(count: int) -> tuple[Colour, ...]:
    if count <= len(OKABE_ITO):
        return OKABE_ITO[:count]
    return (*_TWELVE, *map(_further_colour, range(count - len(_TWELVE))))[:count]


def _further_colour(number: int) -> Colour:
    """Golden-angle hues in three tones, so that neighbours in the list differ in both."""
    lightness, saturation = ((0.72, 0.7), (0.39, 0.6), (0.52, 0.4))[number % 3]
    red, green, blue = colorsys.hls_to_rgb((0.02 + number * 0.381966) % 1, lightness, saturation)
    return round(255 * red), round(255 * green), round(255 * blue)


def colour_by(table: Table, column: str | None, rows: Integers, focus: str | None = None) -> Colouring:
    """`focus` names the one group that keeps its strength."""
    if column is None:
        return Colouring(np.zeros(len(rows), np.uint8), OKABE_ITO[:1])
    return replace(_by_column(table, column, rows, focus), column=column)


def _by_column(table: Table, column: str, rows: Integers, focus: str | None) -> Colouring:
    values, title = table.frame[column].iloc[rows], table.title(column)
    if values.dtype == "category":
        names = list(map(str, values.cat.categories))
        colouring = by_group(title, values.cat.codes.to_numpy(), names, focus, partial(table.title, column))
        *groups, gaps = colouring.groups
        return replace(colouring, groups=(*groups, replace(gaps, name=table.title(column, "") or gaps.name)))
    if values.dtype.kind == "f" and table.roles[column] != "feature":
        codes, distinct = values.factorize(sort=True)
        if len(distinct) <= MOST_NUMBERED_GROUPS and not (distinct.to_numpy() % 1).any():
            return by_group(title, codes, [f"{each:.0f}" for each in distinct], focus)
    return by_number(title, values)


def by_group(
    title: str, codes: Integers, names: list[str], focus: str | None, shown: Callable[[str], str] = str
) -> Colouring:
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    # Colours go by the whole table's groups, so that leaving rows out recolours nothing.
    coloured = np.arange(len(names))
    if len(names) > MOST_GROUPS:
        coloured = np.sort(np.argsort(-counts, kind="stable")[: len(_TWELVE)])
    colours = group_palette(len(coloured))
    groups = [
        Group(shown(names[at]), colour, int(counts[at]), names[at])
        for at, colour in zip(coloured, colours, strict=True)
    ]
    others = plural("{count:,} other", "{count:,} others", len(names) - len(coloured))
    groups.append(Group(str(others), OTHERS, int(counts.sum() - counts[coloured].sum())))
    groups.append(Group(text("missing"), MISSING, int((codes < 0).sum())))
    places = np.full(len(names) + 1, len(groups) - 2, np.uint8)
    places[coloured], places[-1] = np.arange(len(coloured)), len(groups) - 1
    faded = codes != names.index(focus) if focus in names else None
    return Colouring(
        places[codes], tuple(group.colour for group in groups), title, tuple(groups), faded=faded
    )


def by_number(title: str, values: pd.Series) -> Colouring:
    low, high, gaps = values.min(), values.max(), values.isna().to_numpy()
    along = ((values - low) / (high - low)).to_numpy(float) if high > low else np.zeros(len(values))
    codes = np.where(gaps, SHADES, np.nan_to_num(along) * (SHADES - 1) + 0.5).astype(np.uint8)
    missing = (Group(text("missing"), MISSING, int(gaps.sum())),)
    return Colouring(codes, (*_viridis(), MISSING), title, missing, (cell_text(low), cell_text(high)))


def cell_text(value: object) -> str:
    """A table's value as it is shown."""
    if isinstance(value, float | np.floating):
        return figure_number(float(value))
    if isinstance(value, str):
        return value
    return str(value).removesuffix(" 00:00:00") if value == value else "–"
