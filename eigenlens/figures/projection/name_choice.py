"""Which points and groups are named first, and what their names must keep clear of."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eigenlens.core.table import Floats, Integers
from eigenlens.figures.colours import Group, css
from eigenlens.figures.labels import NO_POINTS, SMALL_TYPE, Crowd, Label, Page
from eigenlens.figures.projection.marks import (
    FEW_POINTS,
    Cloud,
)

MOST_NAMES_TRIED = 1500
MANY_GROUPS, MOST_GROUPS_TRIED, MOST_POINTS_AVOIDED = 24, 120, 100_000


def group_names(cloud: Cloud, page: Page, groups: Sequence[tuple[Group, Integers]]) -> list[Label]:
    """Of the largest groups in sight."""
    labels, faded = [], cloud.colouring.faded
    for group, at in sorted(groups, key=lambda each: -len(each[1])):
        strong = at if faded is None else at[~faded[at]]
        points = cloud.at(strong[:: len(strong) // 2000 + 1])
        # The median itself may lie between two parts of the group.
        centre = points[np.abs(points - np.median(points, axis=0)).sum(axis=1).argmin()]
        if group.name and page.holds(*page.pixels(centre)):
            labels.append(Label(group.name, centre, badge=css(group.colour)))
        if len(labels) == MOST_GROUPS_TRIED:
            break
    return labels if len(labels) <= MANY_GROUPS else [replace(each, size=SMALL_TYPE) for each in labels]


def crowd_of(cloud: Cloud, page: Page) -> Crowd:
    some = slice(None, None, len(cloud.rows) // MOST_POINTS_AVOIDED + 1)
    codes, faded = cloud.colouring.codes[some], cloud.colouring.faded
    shares = 1 / np.bincount(codes)[codes] * (1 if faded is None else np.where(faded[some], 0.02, 1))
    return Crowd(page, *page.pixels([values[some] for values in cloud.axes]), shares)


def points_to_name(cloud: Cloud, page: Page) -> list[int]:
    """One point from each small cell of the page: the open one first, then strays, then the loneliest."""
    x, y = page.pixels(cloud.axes)
    wanted = page.holds(x, y)
    if cloud.colouring.faded is not None:
        wanted &= ~cloud.colouring.faded
    at = np.flatnonzero(wanted)
    cells = (x[at] // 8).astype(np.intp) * (page.height // 8 + 1) + (y[at] // 8).astype(np.intp)
    counts = np.bincount(cells)
    tenant = np.empty(len(counts), np.intp)
    tenant[cells] = at
    taken = np.random.default_rng(0).permutation(np.flatnonzero(counts))
    ranked = tenant[taken[np.argsort(counts[taken], kind="stable")]][:MOST_NAMES_TRIED]
    opened = [] if cloud.extras.point is None else [cloud.extras.point]
    return list(dict.fromkeys([*opened, *at[cloud.strays[at]], *ranked]))


def points_to_keep_clear(cloud: Cloud, page: Page) -> Floats:
    """The points in sight, if they are few."""
    x, y = page.pixels(cloud.axes)
    seen = page.holds(x, y)
    return np.column_stack([x[seen], y[seen]]) if seen.sum() <= FEW_POINTS else NO_POINTS
