"""How many components a method gives."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, plural
from eigenlens.core.method import Problem
from eigenlens.core.parameters import Number
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared


def components_parameter(limit: Callable[[Prepared, Settings], float], **changes: Any) -> Number:
    """The `components` of a method that can give `limit` of them: two, or one where only one exists."""
    usual = Number(
        name="components",
        label=message("Components"),
        help=message("How many components to keep."),
        default=lambda data, settings: int(min(2, limit(data, settings))),
        minimum=1,
        integer=True,
        limit=limit,
        slider=(1, 10),
        grid=(2, 3, 4),
    )
    return replace(usual, **changes)


def available_components(problem: Problem, existing: int) -> tuple[int, tuple[Message, ...]]:
    """For data that hold fewer components than their size allows: a default yields, a request is refused."""
    asked = problem.settings["components"]
    if asked <= existing:
        return asked, ()
    shortage = plural(
        "These data hold only {count} component, since some features or rows follow from the others.",
        "These data hold only {count} components, since some features or rows follow from the others.",
        existing,
    )
    if "components" in problem.given:
        raise InputError(shortage, "components")
    return existing, (shortage,)
