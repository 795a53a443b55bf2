"""Adds up a table's batches, here or wherever the caller has said that they may be spread."""

from collections.abc import Callable
from contextvars import ContextVar

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.table import Floats
from eigenlens.reducers.numerics.moments import Moments

ADDING_UP = message("Adding up the batches")


def add_up_here(values: Floats, size: int, report: OnProgress = ignore_progress) -> Moments:
    rows, moments = len(values), Moments.of(values[:size])
    for start in range(size, rows, size):
        report(Progress(ADDING_UP, start, rows))
        moments = moments.merge(Moments.of(values[start : start + size]))
    report(Progress(ADDING_UP, rows, rows))
    return moments


adder: ContextVar[Callable[[Floats, int, OnProgress], Moments]] = ContextVar("adder", default=add_up_here)
"""A cluster's worker sets this to share the batches with the others."""


def add_up(values: Floats, size: int, report: OnProgress) -> Moments:
    """The moments of all the rows, taken `size` at a time."""
    return adder.get()(values, size, report)
