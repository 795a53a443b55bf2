"""Generated shapes whose structure is known, for seeing what a method does to it."""

from dataclasses import dataclass

import numpy as np

from eigenlens.core.messages import Message, message
from eigenlens.core.table import Floats, Integers

NOISE_FEATURES = 50


@dataclass(frozen=True, eq=False)
class Points:
    values: Floats
    label: Message | None = None
    marks: Floats | Integers | None = None
    """Each point's value of the label, or its index into `groups`."""
    groups: tuple[Message, ...] = ()


def circles(size: int, noise: float) -> Points:
    which, along = _shared_out(size, 2)
    radii = np.where(which, 0.3, 1)[:, None]
    return Points(
        _blurred(radii * _around(along), noise),
        message("circle"),
        which,
        (message("outer"), message("inner")),
    )


def moons(size: int, noise: float) -> Points:
    which, along = _shared_out(size, 2)
    upper = _around(along / 2)
    values = np.where(which[:, None], [1, 0.5] - upper, upper)
    return Points(_blurred(values, noise), message("moon"), which, (message("upper"), message("lower")))


def s_curve(size: int, noise: float) -> Points:
    along, across = np.random.default_rng(1).uniform([-1.5 * np.pi, 0], [1.5 * np.pi, 2], (size, 2)).T
    values = np.column_stack([np.sin(along), across, np.sign(along) * (np.cos(along) - 1)])
    return Points(_blurred(values, noise), message("position"), along)


def blobs(size: int, noise: float) -> Points:
    """The wide blob is five times as wide as the tight one, and the far one five times as far from it."""
    which, _ = _shared_out(size, 3)
    centres, widths = np.array([[0.0, 0], [6, 0], [24, 18]]), np.array([[1], [5], [2]])
    return Points(
        _blurred(centres[which], noise * widths[which]),
        message("blob"),
        which,
        (message("tight"), message("wide"), message("far")),
    )


def rings(size: int, noise: float) -> Points:
    which, along = _shared_out(size, 2)
    across, up = _around(along).T
    values = np.column_stack([across + which, up * (1 - which), up * which])
    return Points(_blurred(values, noise), message("ring"), which, (message("flat"), message("upright")))


def noise(size: int, noise: float) -> Points:
    return Points(_blurred(np.zeros((size, NOISE_FEATURES)), noise))


def _shared_out(size: int, groups: int) -> tuple[Integers, Floats]:
    """Each point's group, and its place in it from 0 to 1."""
    which, rest = np.divmod(np.arange(size) * groups, size)
    return which, rest / size


def _around(turns: Floats) -> Floats:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def _blurred(values: Floats, deviation: float | Floats) -> Floats:
    return values + deviation * np.random.default_rng(0).normal(size=values.shape)
