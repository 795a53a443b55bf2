"""Declarations that the methods built on neighbours or distances share."""

from dataclasses import replace
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared
from eigenlens.reducers.numerics.copies import copies_in
from eigenlens.reducers.numerics.neighbors import METRICS

MOST_COMPONENTS = 100

METRIC = Choice(
    name="metric",
    label=message("Distance"),
    help=message("How the distance between two rows is measured."),
    default="euclidean",
    options=METRICS,
)


def other_rows(data: Prepared, settings: Settings) -> int:
    return len(data.values) - 1


def half_the_points(data: Prepared) -> int:
    """The most neighbours that a default takes. The copies of a row are one neighbour."""
    return max(2, len(copies_in(data)) // 2)


def most_components(data: Prepared, settings: Settings) -> int:
    return min(other_rows(data, settings), MOST_COMPONENTS)


def neighbors_parameter(usual: int, **changes: Any) -> Number:
    """`usual` neighbours by default, or fewer where that would be most of a small table."""
    parameter = Number(
        name="neighbors",
        label=message("Neighbours"),
        help=message("Few follow local detail; many, the whole shape."),
        default=lambda data, settings: min(usual, half_the_points(data)),
        minimum=1,
        integer=True,
        limit=other_rows,
        slider=(2, 200),
        log=True,
        grid=(5, 10, 20, 50),
    )
    return replace(parameter, **changes)


def refuse_more_rows(problem: Problem, most: int, method: Message, instead: Message) -> None:
    """`instead` is a sentence that names a method for a table of this size."""
    if (rows := len(problem.data.values)) > most:
        refusal = message(
            "{method} would take too long on {rows:,} rows: it handles up to {most:,}. {instead}",
            method=method,
            rows=rows,
            most=most,
            instead=instead,
        )
        raise InputError(refusal)


def too_few_components(found: int, asked: int) -> InputError:
    problem = plural(
        "These data give only {count} component, not {asked}.",
        "These data give only {count} components, not {asked}.",
        found,
        asked=asked,
    )
    return InputError(problem, "components")
