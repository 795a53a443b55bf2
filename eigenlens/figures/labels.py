"""Names on a plot, placed so that none covers another."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eigenlens.core.table import Floats
from eigenlens.figures.common import plain

MOST_LABELS = 80
WIDEST, WIDEST_LED, WIDEST_GROUP = 160, 236, 196
LEADER_PIXELS = (12, 22, 34, 48, 66, 90)
TYPE_SIZE, SMALL_TYPE, LINE_PIXELS = 11, 9, 15
NEAR_PIXELS, FAR_PIXELS = (8, 14, 22), (32, 44, 58, 74, 92)
FARTHEST_PIXELS = (112, 135, 160, 190, 225)
"""Among few groups, each of which should be named, a long line is better than no name."""
GROUP_LINE_PIXELS, MOST_HIDDEN = 105, 0.06
"""A group's name is wrapped past this width, and may cover this share of a group's points."""
PIXELS_WORTH_A_GROUP = 800
"""How much further from its group a name would go, to uncover a whole group."""
NO_POINTS = np.empty((0, 2))
_AROUND = np.array([(0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1)])
_COMPASS = np.array([(np.sin(turn), np.cos(turn)) for turn in np.arange(16) * np.pi / 8])
_ALONG = np.linspace(0, 1, 13)[1:-1, None]
_BETWEEN_WORDS = re.compile(
    r"(?<=[\s_/，、-])(?<!· )(?=\w)|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[a-z]\.)(?=[A-Za-z])"
)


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
    colour: str | None = None
    bold: bool = False
    size: int = TYPE_SIZE
    gaps: Sequence[int] = NEAR_PIXELS
    """How far from its group's centre a badge may be."""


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


class Crowd:
    """The points on a page, each with its share of its group, summed so that any box is four look-ups."""

    REACH = 3
    """About a point's radius."""

    def __init__(self, page: Page, x: Floats, y: Floats, shares: Floats) -> None:
        seen, self._size = page.holds(x, y), (page.width + 1, page.height + 1)
        self._sums = np.zeros(np.add(self._size, 1), np.float32)
        np.add.at(self._sums, (x[seen].astype(int) + 1, y[seen].astype(int) + 1), shares[seen])
        self._sums = self._sums.cumsum(axis=0).cumsum(axis=1)

    def under(self, spots: Floats, half: Floats) -> Floats:
        (left, low), (right, high) = (
            (spots + side * (half + self.REACH)).round().astype(int).clip(0, self._size).T for side in (-1, 1)
        )
        return (
            self._sums[right, high] - self._sums[left, high] - self._sums[right, low] + self._sums[left, low]
        )


def words_in(name: str) -> list[str]:
    """Its parts, between which a line may break: `card_not_working` has three."""
    return _BETWEEN_WORDS.split(name)


def text_width(words: str) -> float:
    """About how many pixels it takes in the plots' font."""
    return sum(map(_character_width, words))


def _character_width(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 11.5
    return 7.6 if character.isupper() or character.isdigit() else 6.4


def place_labels(
    labels: Sequence[Label], page: Page, points: Floats = NO_POINTS, crowd: Crowd | None = None
) -> list[dict[str, object]]:
    """Plotly annotations. The earlier labels choose first, and one that finds no room is left out.

    Where it can, a name keeps off the `points`, which are given in pixels. A group's name always
    keeps off the `crowd`.
    """
    centres, halves, placed = np.empty((0, 2)), np.empty((0, 2)), list[dict[str, object]]()
    for label in (queue := list(labels)):
        anchor = np.array(page.pixels(label.place))
        if not page.holds(*anchor):
            continue
        lines = _lines(label)
        half = np.array([max(map(text_width, lines)) + 6, LINE_PIXELS * len(lines)]) / 2
        half *= label.size / TYPE_SIZE
        shifts = _shifts(label, anchor, half, page)
        spots = anchor + shifts
        covers = _within(spots, centres, half + halves)
        free = ~covers & page.holds(*(spots - half).T) & page.holds(*(spots + half).T)
        clear = free & ~_within(spots, points, half + 1 + 2 * label.led)
        if label.optional or (clear.any() and not label.badge):
            free = clear
        cost, leaders = np.arange(len(spots), dtype=float), np.empty((len(spots), 0, 2))
        if label.led or (label.badge and crowd):
            leaders, crosses = anchor + shifts[:, None] * _ALONG, np.zeros(len(spots), bool)
            names = halves[:, 0] > 1  # one line may cross another
            crosses[free] = _within(leaders[free], centres[names], halves[names]).any(axis=1)
            cost += len(spots) * crosses
        if label.badge and crowd:
            hidden = crowd.under(spots, half)
            free &= (hidden <= MOST_HIDDEN) & ~crosses
            cost = np.hypot(*shifts.T) + PIXELS_WORTH_A_GROUP * hidden
        if free.any():
            best = np.where(free, cost, np.inf).argmin()
            # No later name lies across this one's line.
            centres = np.vstack([centres, spots[best], leaders[best]])
            halves = np.vstack([halves, half, np.ones_like(leaders[best])])
            apart = (abs(shifts[best]) > half + (0 if label.badge else 8)).any()
            led = _leader(label, shifts[best]) if apart and (label.led or label.badge) else {}
            placed.append(_annotation(label, shifts[best]) | led)
        elif label.badge and label.gaps == NEAR_PIXELS:  # It may go further, once the others have had a turn.
            queue.append(replace(label, gaps=FAR_PIXELS + FARTHEST_PIXELS * (label.size == TYPE_SIZE)))
        if len(placed) == MOST_LABELS:
            break
    return placed


def _within(spots: Floats, centres: Floats, halves: Floats) -> NDArray[np.bool_]:
    """Whether each spot lies in any of these boxes."""
    across, up = (np.abs(spots[..., at, None] - centres[:, at]) < halves[..., at] for at in (0, 1))
    return np.asarray((across & up).any(axis=-1))


def fit_name(name: str, pixels: float) -> str:
    """Long names often start alike, so it is the middle that goes, unless their start is gone already."""
    shown, kept = name, min(len(name), int(pixels / _character_width("n")))
    while text_width(shown) > pixels and kept > 1:
        head = kept if name.startswith("…") else kept // 2
        shown, kept = f"{name[:head].rstrip()}…{name[len(name) - kept + head :].lstrip()}", kept - 1
    return shown


def _lines(label: Label) -> list[str]:
    words, widest = label.words, WIDEST_LED if label.led else WIDEST
    if label.badge and text_width(words) > GROUP_LINE_PIXELS and len(parts := words_in(words)) > 1:
        halves = (["".join(parts[:at]).rstrip(), "".join(parts[at:])] for at in range(1, len(parts)))
        return [
            fit_name(line, WIDEST_GROUP) for line in min(halves, key=lambda two: max(map(text_width, two)))
        ]
    return [fit_name(words, widest)]


def _shifts(label: Label, anchor: Floats, half: Floats, page: Page) -> Floats:
    """The places to try, the best first."""
    around = _AROUND * (half + 3)
    if label.badge:
        rim = _COMPASS / np.abs(_COMPASS / half).max(axis=1, keepdims=True)
        return np.vstack([(0, 0), *(rim + _COMPASS * far for far in label.gaps)])
    if label.led:
        beside = _AROUND[[2, 3, 0, 1]] * (half + 4 + 3 * label.bold)
        return np.vstack([beside, *(_AROUND * (half + far) for far in (1, *LEADER_PIXELS))])
    if label.away_from is None:
        return np.vstack([around[:4], around[4:] * (0.8, 0.9)])
    outwards = _AROUND @ (anchor - page.pixels(label.away_from)) / np.hypot(*_AROUND.T)
    ranked = around[np.argsort(-outwards)]
    return np.vstack([ranked[:5], *(ranked[0] + (0, lines * LINE_PIXELS) for lines in (1, -1, 2, -2))])


def _annotation(label: Label, shift: Floats) -> dict[str, object]:
    font: dict[str, object] = {"size": label.size, "color": label.colour or "var(--ink)"}
    if label.badge:
        display = {"bgcolor": "var(--surface)", "opacity": 0.9, "borderpad": 0, "borderwidth": 0}
    else:
        display = {}
        font["shadow"] = ", ".join(["0 0 3px var(--surface)"] * 3)
    return {
        **dict(zip("xyz", label.place.tolist(), strict=False)),
        "text": "<br>".join(map(plain, _lines(label))),
        "font": font | {"weight": 600 if label.bold else 400},
        "showarrow": False,
        "xanchor": "center",
        "yanchor": "middle",
        "xshift": round(shift[0]),
        "yshift": round(shift[1]),
        **display,
    }


def _leader(label: Label, shift: Floats) -> dict[str, object]:
    line: dict[str, object] = {"showarrow": True, "arrowhead": 0, "arrowwidth": 0.8, "standoff": 4}
    line["arrowcolor"] = label.badge or "var(--muted)"
    return line | {"ax": round(shift[0]), "ay": -round(shift[1]), "xshift": 0, "yshift": 0}
