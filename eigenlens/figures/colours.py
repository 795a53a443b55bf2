"""The colour of each point. It follows the data: a palette for groups, a ramp for numbers, grey for gaps."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.messages import plural, text
from eigenlens.core.table import Integers, Table
from eigenlens.figures.common import figure_number
from eigenlens.figures.palettes import DIVERGING, MISSING, MOST_GROUPS, OTHERS, Colour, group_palette, shades

if TYPE_CHECKING:
    import pandas as pd

    End: TypeAlias = float | pd.Timestamp

LARGEST_OF_TOO_MANY = 12
MOST_NUMBERED_GROUPS = 20
SHADES = 64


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
    codes: Integers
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

    @staticmethod
    def for_legend(title: str = "", groups: Sequence[Group] = ()) -> Colouring:
        """Of a figure without points."""
        return Colouring(np.zeros(0, np.uint8), tuple(each.colour for each in groups), title, tuple(groups))

    def without_focus(self) -> Colouring:
        """None of its groups can be the focus."""
        return replace(self, groups=tuple(replace(each, value=None) for each in self.groups))

    @property
    def present(self) -> list[Group]:
        """The groups that have points."""
        return [group for group in self.groups if group.count]

    def in_focus(self, focus: str | None) -> Group | None:
        return next((group for group in self.groups if group.can_focus and group.value == focus), None)

    @property
    def ramp(self) -> list[str]:
        """Enough of a continuous scale's colours to draw it."""
        return [css(colour) for colour in self.palette[:SHADES:7]]


def places_among_present(grouping: Colouring) -> Integers:
    """Each point's group, counting only the groups that have points."""
    return np.asarray(np.cumsum([group.count > 0 for group in grouping.groups])[grouping.codes] - 1)


def css(colour: Colour) -> str:
    return f"#{bytes(colour).hex()}"


def colour_by(
    table: Table, column: str | None, rows: Integers, focus: str | None = None, palette: str = "standard"
) -> Colouring:
    """`focus` names the one group that keeps its strength."""
    if column is None:
        return Colouring(np.zeros(len(rows), np.uint8), group_palette(1, palette))
    return replace(_by_column(table, column, rows, focus, palette), column=column)


def _by_column(table: Table, column: str, rows: Integers, focus: str | None, palette: str) -> Colouring:
    values, title = table.column(column).iloc[rows], table.title(column)
    if table.kind == "counts" and table.roles[column] == "feature" and values.min() >= 0:
        # Raw counts would show mostly how deeply each cell was read.
        logged = text("{name}, log-normalised", name=title)
        return by_number(logged, np.log1p(values / table.size_factors[rows]), palette)
    if values.dtype == "category":
        names, codes = list(map(str, values.cat.categories)), values.cat.codes.to_numpy()
        colouring = by_group(title, codes, names, focus, partial(table.title, column), palette)
        *groups, gaps = colouring.groups
        return replace(colouring, groups=(*groups, replace(gaps, name=table.title(column, "") or gaps.name)))
    if values.dtype.kind == "f" and table.roles[column] != "feature":
        codes, distinct = values.factorize(sort=True)
        if len(distinct) <= MOST_NUMBERED_GROUPS and not (distinct.to_numpy() % 1).any():
            return by_group(title, codes, [f"{each:.0f}" for each in distinct], focus, palette=palette)
    return by_number(title, values, palette)


def by_group(
    title: str,
    codes: Integers,
    names: list[str],
    focus: str | None,
    shown: Callable[[str], str] = str,
    palette: str = "standard",
) -> Colouring:
    counts = np.bincount(codes[codes >= 0], minlength=len(names))
    # Colours go by the whole table's groups, so that leaving rows out recolours nothing.
    coloured = np.arange(len(names))
    if len(names) > MOST_GROUPS:
        coloured = np.sort(np.argsort(-counts, kind="stable")[:LARGEST_OF_TOO_MANY])
    colours = group_palette(len(coloured), palette)
    groups = [
        Group(shown(names[at]), colour, int(counts[at]), names[at])
        for at, colour in zip(coloured, colours, strict=True)
    ]
    others = plural("{count:,} other", "{count:,} others", len(names) - len(coloured))
    groups.append(Group(str(others), OTHERS, int(counts.sum() - counts[coloured].sum())))
    groups.append(Group(text("missing"), MISSING, int((codes < 0).sum())))
    places = np.full(len(names) + 1, len(groups) - 2, np.min_scalar_type(len(groups)))
    places[coloured], places[-1] = np.arange(len(coloured)), len(groups) - 1
    faded = codes != names.index(focus) if focus in names else None
    return Colouring(
        places[codes], tuple(group.colour for group in groups), title, tuple(groups), faded=faded
    )


def by_number(title: str, values: pd.Series, palette: str = "standard") -> Colouring:
    low, high = scale_ends(values, palette)
    missing = (Group(text("missing"), MISSING, int(values.isna().sum())),)
    colours, ends = (*shades(palette, SHADES), MISSING), (cell_text(low), cell_text(high))
    return Colouring(shade_codes(values, low, high), colours, title, missing, ends)


def scale_ends(values: pd.Series, palette: str) -> tuple[End, End]:
    low, high = values.min(), values.max()
    if palette == DIVERGING and values.dtype.kind == "f" and low < 0 < high:  # its middle must mean zero
        return min(low, -high), max(high, -low)
    return low, high


def shade_codes(values: pd.Series, low: End, high: End) -> Integers:
    """A value past an end takes that end's shade, and a gap the code after the last."""
    along = ((values - low) / (high - low)).to_numpy(float) if high > low else np.zeros(len(values))
    return np.where(values.isna(), SHADES, np.nan_to_num(along).clip(0, 1) * (SHADES - 1) + 0.5).astype(
        np.uint8
    )


def cell_text(value: object) -> str:
    """A table's value as it is shown."""
    if isinstance(value, float | np.floating):
        return figure_number(float(value))
    if isinstance(value, str):
        return value
    return str(value).removesuffix(" 00:00:00") if value == value else "–"
