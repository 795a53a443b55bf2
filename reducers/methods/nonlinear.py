"""Declarations that the methods built on neighbours or distances share."""

from collections.abc import Sized
from dataclasses import replace
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import Kind
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.parameters import Choice, Number
from eigenlens.core.result import metric_of
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared
from eigenlens.reducers.numerics.copies import copies_in
from eigenlens.reducers.numerics.metrics import LOOKED_UP, METRICS, OF_ABUNDANCES

MOST_COMPONENTS = 100
MOST_ROWS_PAIRED = 20_000
DISTANCES: frozenset[Kind] = frozenset({"distances"})
_OWN_METRIC = {"distances": "precomputed", "vectors": "cosine"}

METRIC = Choice(
    name="metric",
    label=message("Distance"),
    help=message("How the distance between two rows is measured."),
    default=lambda data, settings: _OWN_METRIC.get(data.kind, "euclidean"),
    options={name: title for name, title in METRICS.items() if name not in LOOKED_UP},
)


def check_metric(problem: Problem, values: Floats) -> None:
    """Bray–Curtis and Jaccard compare amounts, and every pair of rows."""
    if (metric := metric_of(problem.settings)) not in OF_ABUNDANCES:
        return
    if values.min() < 0:
        refusal = message(
            "The {metric} distance needs amounts, such as counts, but the prepared table has negative "
            "values. Leave it unscaled, or choose another distance.",
            metric=METRICS[metric],
        )
        raise InputError(refusal, "metric" if problem.data.settings.get("scale") == "none" else "scale")
    name = message("The {metric} distance", metric=METRICS[metric])
    refuse_more_rows(values, MOST_ROWS_PAIRED, name, message("Try the cosine or the Manhattan distance."))


def other_rows(data: Prepared, settings: Settings) -> int:
    return len(data.rows) - 1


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


def refuse_more_rows(table: Sized, most: int, method: Message, instead: Message) -> None:
    """`instead` is a sentence that names a method for a table of this size."""
    if (rows := len(table)) > most:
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
