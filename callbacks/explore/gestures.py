"""What the browser reports of a hover, a click or a lasso, and the row that lies there."""

from dataclasses import replace
from typing import TypedDict

import numpy as np

from eigenlens.core.table import Floats
from eigenlens.figures.projection.marks import Cloud

MARKER_PIXELS, REACH_PIXELS, FINGER_PIXELS = 4, 10, 22

Screen = list[list[float]]
"""The matrix from (x, y, z, 1) in the data to (left, top, 1) in the window, times the depth."""


class Gesture(TypedDict, total=False):
    """It is `at` one pixel, or has an `outline` of them."""

    screen: Screen
    at: list[float]
    outline: list[list[float]]
    finger: bool
    add: bool
    """The rows join the selection, and do not replace it."""
    hovered: int
    """The row whose card is showing."""
    frame: int | None
    """That of a run, where the final picture is not on show."""
    link: str
    """In a panel, the one that opens it in Explore."""


def on_screen(cloud: Cloud, screen: Screen) -> tuple[Floats, Floats, Floats]:
    """The points' pixels and depths."""
    left, top, depth = (
        sum((weight * values for weight, values in zip(line, cloud.axes, strict=False)), np.float64(line[-1]))
        for line in screen
    )
    # What lies behind the camera is nowhere.
    ahead = np.where(depth > 0, depth, np.nan)
    return left / ahead, top / ahead, np.asarray(depth)


def row_at(cloud: Cloud, pointer: Gesture) -> int | None:
    """The row nearest the pixel `at`. Of several under it, the `hovered` one, or else the foremost."""
    if hollow := cloud.extras.hollow:
        axes = tuple(map(np.append, cloud.axes, hollow.places.T))
        cloud = replace(cloud, axes=axes, rows=np.r_[cloud.rows, hollow.rows])
    x, y, depth = on_screen(cloud, pointer["screen"])
    squares = (x - pointer["at"][0]) ** 2 + (y - pointer["at"][1]) ** 2
    near = np.flatnonzero(squares <= (FINGER_PIXELS if pointer.get("finger") else REACH_PIXELS) ** 2)
    if not len(near):
        return None
    under = squares[near] <= MARKER_PIXELS**2
    hovered = under & (cloud.rows[near] == pointer.get("hovered"))
    if len(cloud.axes) < 3:
        hovered &= squares[near] == squares[near].min()
    best = np.lexsort((squares[near], np.where(under, depth[near], np.inf), ~hovered))[0]
    return row if (row := int(cloud.rows[near[best]])) >= 0 else None
