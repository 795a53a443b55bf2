"""Names on a plot, placed so that none covers another."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.table import Floats
from eigenlens.figures.common import plain

MOST_LABELS = 80
LONGEST, LONGEST_LED = 22, 34
LEADER_PIXELS = (12, 22, 34, 48, 66, 90)
LINE_PIXELS = 15
NO_POINTS = np.empty((0, 2))
_AROUND = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])


@dataclass(frozen=True, eq=False)
class Label:
    words: str
    place: Floats
    away_from: Floats | None = None
    """Set for the tip of an arrow that starts there."""
    badge: str | None = None
    """The colour of the group whose centre it marks."""
    optional: bool = False
    """It is left out where it would hide a point."""
    led: bool = False
    """It matters enough to be written whole, and at the end of a line where there is no room nearer."""


@dataclass(frozen=True, eq=False)
class Page:
    """Where the data fall on the screen, in pixels from the plot's lower left corner."""

    middle: Floats
    per_unit: Floats
    """2 × the data's axes."""
    width: int
    height: int

    def pixels(self, axes: Sequence[Floats] | Floats) -> tuple[Floats, Floats]:
        x, y = np.tensordot(self.per_unit, [each - at for each, at in zip(axes, self.middle, strict=True)], 1)
        return x + self.width / 2, y + self.height / 2

    def holds(self, x: Floats, y: Floats) -> NDArray[np.bool_]:
        return (x >= 0) & (x <= self.width) & (y >= 0) & (y <= self.height)


def text_width(words: str) -> float:
    """About how many pixels it takes in the plots' font."""
    return sum(map(_character_width, words))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 11.5
    return 7.6 if character.isupper() or character.isdigit() else 6.4


def place_labels(labels: Sequence[Label], page: Page, points: Floats = NO_POINTS) -> list[dict[str, Any]]:
    """Plotly annotations. The earlier labels choose first, and one that finds no room is left out.

    Where it can, a name keeps off the `points`, which are given in pixels.
    """
    centres, halves, placed = np.empty((0, 2)), np.empty((0, 2)), list[dict[str, Any]]()
    for label in labels:
        anchor = np.array(page.pixels(label.place))
        if not page.holds(*anchor):
            continue
        half = np.array([text_width(_abridged(label)) + 6, LINE_PIXELS + 3 * bool(label.badge)]) / 2
        shifts = _shifts(label, anchor, half, page)
        spots = anchor + shifts
        covers = (np.abs(spots[:, None] - centres) < half + halves).all(axis=2).any(axis=1)
        free = ~covers & page.holds(*(spots - half).T) & page.holds(*(spots + half).T)
        clear = free & ~(np.abs(spots[:, None] - points) < half + 1 + 2 * label.led).all(axis=2).any(axis=1)
        if label.optional or (clear.any() and not label.badge):
            free = clear
        if free.any():
            centres, halves = np.vstack([centres, spots[free.argmax()]]), np.vstack([halves, half])
            shift = shifts[free.argmax()]
            placed.append(
                _annotation(label, shift)
                | (_leader(shift) if (abs(shift) > half + 8).any() and label.led else {})
            )
        if len(placed) == MOST_LABELS:
            break
    return placed


def without_middle(words: str, start: int, end: int) -> str:
    """Keeps so many letters on each side. Long names often start alike, so the end stays too."""
    return f"{words[:start].rstrip()}…{words[-end:].lstrip()}"


def _abridged(label: Label) -> str:
    words, longest = label.words, LONGEST_LED if label.led else LONGEST
    return words if len(words) <= longest else without_middle(words, longest // 2, longest // 2 - 1)


def _shifts(label: Label, anchor: Floats, half: Floats, page: Page) -> Floats:
    """The places to try, the best first."""
    around = _AROUND * (half + 3)
    if label.badge:
        return np.vstack([(0, 0), around, around[:2] * 2])
    if label.led:
        beside = _AROUND[[2, 3, 0, 1]] * (half + 4)
        return np.vstack([beside, *(_AROUND * (half + far) for far in (1, *LEADER_PIXELS))])
    if label.away_from is None:
        return np.vstack([around[:4], around[4:] * (0.8, 0.9)])
    outwards = _AROUND @ (anchor - page.pixels(label.away_from)) / np.hypot(*_AROUND.T)
    ranked = around[np.argsort(-outwards)]
    return np.vstack([ranked[:5], *(ranked[0] + (0, lines * LINE_PIXELS) for lines in (1, -1, 2, -2))])


def _annotation(label: Label, shift: Floats) -> dict[str, Any]:
    font: dict[str, Any] = {"size": 11, "color": "var(--ink)"}
    if label.badge:
        display = {"bgcolor": "var(--surface)", "bordercolor": label.badge, "opacity": 0.9}
    else:
        display = {}
        font["shadow"] = ", ".join(["0 0 3px var(--surface)"] * 3)
    return {
        **dict(zip("xyz", label.place.tolist(), strict=False)),
        "text": plain(_abridged(label)),
        "font": font | {"weight": 400 if label.away_from is None else 600},
        "showarrow": False,
        "xanchor": "center",
        "yanchor": "middle",
        "xshift": round(shift[0]),
        "yshift": round(shift[1]),
        **display,
    }


def _leader(shift: Floats) -> dict[str, object]:
    line = {"showarrow": True, "arrowhead": 0, "arrowwidth": 0.8, "arrowcolor": "var(--muted)", "standoff": 4}
    return line | {"ax": round(shift[0]), "ay": -round(shift[1]), "xshift": 0, "yshift": 0}
