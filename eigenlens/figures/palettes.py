"""The colours on offer. Each shows on both a white and a dark ground, so a figure needs no theme."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from eigenlens.core.table import Floats, Integers

Colour = tuple[int, int, int]

MOST_GROUPS = 1000


def _colours(codes: str) -> tuple[Colour, ...]:
    return tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split()))


# Okabe and Ito's colours, with the black softened.
OKABE_ITO = _colours("0072b2 e69f00 009e73 cc79a7 56b4e9 d55e00 f0e442 5b5f73")
MISSING, OTHERS = _colours("a6abb5 7d8390")
DIVERGING = "blue-red"
# The first three are Matplotlib's, with their darkest shades lightened.
RAMPS = {
    "viridis": _colours("7040a6 5260ac 3a7fa3 24999a 28ae80 5ec962 addc30 fde725"),
    "cividis": _colours("2f58a0 4d6794 6b768a 868683 a09877 bcae6c dec958 fee838"),
    "plasma": _colours("5a3fd8 9232bc b83397 d04d76 e66c5c f89540 fdc527 f0e921"),
    DIVERGING: _colours("2166ac 4393c3 92c5de ddd6c8 f4a582 d6604d bd2433"),
}
BLUE_WHITE_RED = _colours("1a549a 4393c3 b1d5e7 f7f7f7 f9c0a5 d6604d a11228")
"""After ColorBrewer's. It is for cells, since a white point would not show."""


@dataclass(frozen=True)
class _Palette:
    first: tuple[Colour, ...]
    chroma: tuple[float, float]
    """In Oklab, the range of the colours that follow the first."""
    ramp: str


_VIVID = _colours("3b6fd4 f08c1a 25a559 e2413f 9461d6 96603a ee7cc4 b9c21f 21bcd4 0d7a78 a3195b f5c84c")
_MUTED = _colours("5b7fa8 e0a060 6fa371 c9706f 9a86b8 9c7a62 dba0b8 b5b86a 74b8bd 4f8078 9a5f80 c9c2e8")
_PALETTES = {
    "standard": _Palette(_VIVID, (0.07, 0.2), "viridis"),
    "colourblind": _Palette(OKABE_ITO, (0.05, 0.2), "cividis"),
    "vivid": _Palette(_VIVID, (0.12, 0.3), "plasma"),
    "muted": _Palette(_MUTED, (0.035, 0.13), "viridis"),
}

# From linear RGB: Ottosson's Oklab, and the protanopia and deuteranopia of Machado, Oliveira and Fernandes.
_TO_CONES = np.array([[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.63]])
_TO_OKLAB = np.array([[0.2105, 0.7936, -0.0041], [1.978, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]])
_DEFICIENCIES = (
    np.array([[0.1523, 1.0526, -0.2049], [0.1145, 0.7863, 0.0992], [-0.0039, -0.0481, 1.052]]),
    np.array([[0.3673, 0.8606, -0.228], [0.2801, 0.6725, 0.0474], [-0.0118, 0.0429, 0.9689]]),
)


def ramp_name(palette: str) -> str:
    """The continuous scale that goes with a palette."""
    return palette if palette in RAMPS else _PALETTES[palette].ramp


def shades(palette: str, count: int) -> tuple[Colour, ...]:
    """Evenly along its continuous scale."""
    return blended(RAMPS[ramp_name(palette)], count)


def blended(anchors: tuple[Colour, ...], count: int) -> tuple[Colour, ...]:
    at, stops = np.linspace(0, 1, count), np.linspace(0, 1, len(anchors))
    channels = [np.interp(at, stops, channel) for channel in zip(*anchors, strict=True)]
    return tuple((round(red), round(green), round(blue)) for red, green, blue in zip(*channels, strict=True))


def group_palette(count: int, palette: str = "standard") -> tuple[Colour, ...]:
    if palette in RAMPS:
        return shades(palette, count)
    first = OKABE_ITO if palette == "standard" and count <= len(OKABE_ITO) else _PALETTES[palette].first
    return (first if count <= len(first) else _extended(palette))[:count]


@cache
def _extended(palette: str) -> tuple[Colour, ...]:
    """As Glasbey has it, each further colour is the one least like all before it."""
    chosen, (dullest, brightest) = list(_PALETTES[palette].first), _PALETTES[palette].chroma
    grid = np.indices((18, 18, 18)).reshape(3, -1).T * 15
    lightness, *hue = _oklab(grid, np.eye(3))
    chroma = np.hypot(*hue)
    fit = (lightness > 0.5) & (lightness < 0.85) & (chroma > dullest) & (chroma < brightest)
    colours = np.vstack([chosen, grid[fit]])
    eyes = [np.eye(3), *(_DEFICIENCIES if palette == "colourblind" else ())]
    seen, nearest = np.stack([_oklab(colours, eye) for eye in eyes]), np.full(len(colours), np.inf)
    for number in range(MOST_GROUPS):
        if (at := number) == len(chosen):
            at = int(nearest.argmax())
            chosen.append(tuple(colours[at].tolist()))
        nearest = np.minimum(nearest, ((seen - seen[..., [at]]) ** 2).sum(axis=1).min(axis=0))
    return tuple(chosen)


def _oklab(colours: Integers, eye: Floats) -> Floats:
    """3 × colours."""
    return np.asarray(_TO_OKLAB @ np.cbrt(_TO_CONES @ (eye @ (colours.T / 255) ** 2.2).clip(0)))
