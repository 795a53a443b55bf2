"""Choosing the items of a matrix of distances or correlations. An item leaves as a row and as a column."""

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Table, features_in
from eigenlens.data.limits import FEWEST_ROWS
from eigenlens.data.options import OMIT
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.preprocessing.steps import steps_in


def items_of(table: Table, options: Settings) -> tuple[list[str], Integers]:
    """Their columns and their rows."""
    for step in steps_in(options):
        if options[step.parameter.name] not in ("none", "drop"):
            problem = message("“{label}” does not apply to a matrix of distances or correlations.")
            raise InputError(problem.given(label=step.parameter.label), step.parameter.name)
    roles, items = roles_of(table, options), features_in(table.roles)
    if strangers := [name for name, role in roles.items() if role == "feature" != table.roles[name]]:
        problem = message("“{name}” is not part of the matrix, so it cannot be a feature.", name=strangers[0])
        raise InputError(problem, "features" if "features" in options else "include")
    kept = np.array([roles[name] == "feature" for name in items])
    kept[OMIT.positions(options.get(OMIT.name, ""), len(items))] = False
    if len(rows := np.flatnonzero(kept)) < FEWEST_ROWS:
        raise too_few_left(len(rows), len(items))
    return [items[row] for row in rows.tolist()], rows


def too_few_left(left: int, count: int) -> InputError:
    problem = message("That leaves {left} of {all:,} rows, and a projection needs at least 3.")
    return InputError(problem.given(left=left, all=count), OMIT.name)
