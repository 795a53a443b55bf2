"""Generated shapes whose structure is known, for seeing what a method does to it."""

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.builtin.own_tables import Label, own_table

NOISE_FEATURES = 50


def circles(size: int, noise: float) -> Table:
    which, along = _shared_out(size, 2)
    radii = np.where(which, 0.3, 1)[:, None]
    label = Label(message("circle"), which, (message("outer"), message("inner")))
    return _table(radii * _around(along), noise, label)


def moons(size: int, noise: float) -> Table:
    which, along = _shared_out(size, 2)
    upper = _around(along / 2)
    values = np.where(which[:, None], [1, 0.5] - upper, upper)
    return _table(values, noise, Label(message("moon"), which, (message("upper"), message("lower"))))


def s_curve(size: int, noise: float) -> Table:
    along, across = np.random.default_rng(1).uniform([-1.5 * np.pi, 0], [1.5 * np.pi, 2], (size, 2)).T
    values = np.column_stack([np.sin(along), across, np.sign(along) * (np.cos(along) - 1)])
    return _table(values, noise, Label(message("position"), along))


def blobs(size: int, noise: float) -> Table:
    """The wide blob is five times as wide as the tight one, and the far one five times as far from it."""
    which, _ = _shared_out(size, 3)
    centres, widths = np.array([[0.0, 0], [6, 0], [24, 18]]), np.array([[1], [5], [2]])
    label = Label(message("blob"), which, (message("tight"), message("wide"), message("far")))
    return _table(centres[which], noise * widths[which], label)


def rings(size: int, noise: float) -> Table:
    which, along = _shared_out(size, 2)
    across, up = _around(along).T
    values = np.column_stack([across + which, up * (1 - which), up * which])
    return _table(values, noise, Label(message("ring"), which, (message("flat"), message("upright"))))


def noise(size: int, noise: float) -> Table:
    return _table(np.zeros((size, NOISE_FEATURES)), noise)


def _shared_out(size: int, groups: int) -> tuple[Integers, Floats]:
    """Each point's group, and its place in it from 0 to 1."""
    which, rest = np.divmod(np.arange(size) * groups, size)
    return which, rest / size


def _around(turns: Floats) -> Floats:
    return np.column_stack([np.cos(2 * np.pi * turns), np.sin(2 * np.pi * turns)])


def _table(shape: Floats, deviation: float | Floats, label: Label | None = None) -> Table:
    """The points of a shape, blurred by noise of this deviation."""
    values, count = shape + deviation * np.random.default_rng(0).normal(size=shape.shape), shape.shape[1]
    features = list("xyz"[:count]) if count <= 3 else [f"x{number}" for number in range(1, count + 1)]
    return own_table(values, features, label, scale="none")
