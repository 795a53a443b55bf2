"""Which columns MCA and FAMD take, and which tables suit them. Importing this costs nothing."""

from collections.abc import Iterator, Mapping
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import cached

from eigenlens.core.messages import message
from eigenlens.core.parameters import Choice
from eigenlens.core.table import Role, Table, features_in
from eigenlens.data.limits import MOST_LEVELS

CODING = Choice(
    name="coding",
    label=message("Weighting"),
    help=message("The method sets it."),
    options={"mca": message("MCA"), "famd": message("FAMD"), "ca": message("CA")},
)
MOST_ANSWERS = 50
"""With more different texts than these, a column is a question only if it is asked for."""
ROWS_SAMPLED = 1000


def coded_roles(table: Table, options: Mapping[str, object]) -> dict[str, Role]:
    """The guessed roles, as the `coding` among these options sees them."""
    roles, coding = dict(table.roles), options.get("coding")
    if coding not in ("mca", "famd"):
        return roles
    from eigenlens.data.inference.roles import is_label_name

    # In a survey, the question that was taken for the label is a question like the others.
    keeps_label = coding == "famd" and table.kind != "categories"
    asked = [
        name
        for name in _questions(table)
        if roles[name] != "label" or "label" in options or not (keeps_label or is_label_name(name))
    ]
    if coding == "mca":
        numbers = table.numeric_features
        scales = [name for name in numbers if name in table.frame and _levels(table, name) <= MOST_LEVELS]
        asked += scales if len(scales) > len(asked) else []
        roles |= dict.fromkeys(numbers, "annotation")
    return roles | dict.fromkeys(asked, "feature")


def is_survey(table: Table) -> bool:
    """Unordered categories are three quarters of the columns, or there is hardly anything else."""
    unordered = sum(not table.frame[name].cat.ordered for name in _questions(table))
    others = len(features_in(table.roles))
    return unordered >= 2 and (unordered >= 3 * others or others < 2)


def lacks_numbers(table: Table, options: Mapping[str, object]) -> bool:
    """A method that needs numbers would have to refuse it."""
    features = len(features_in(table.roles))
    return table.kind == "categories" and features < 2 and not options.keys() & {"features", "include"}


def has_questions(table: Table) -> bool:
    return not table.sparse and (len(list(_questions(table))) >= 2 or _largest_count(table) < MOST_LEVELS)


def is_mixed(table: Table) -> bool:
    return (
        not table.sparse
        and "feature" in table.roles.values()
        and any(table.roles[name] == "annotation" for name in _questions(table))
    )


def has_counts(table: Table) -> bool:
    return _largest_count(table) < np.inf


def _questions(table: Table) -> Iterator[str]:
    most = min(MOST_ANSWERS, max(2, len(table.frame) // 2))
    for name, dtype in table.dtypes.items():
        if dtype.kind == "O" and 2 <= len(dtype.categories) <= most and name not in table.texts:
            yield name


def _levels(table: Table, name: str) -> int:
    return int(table.frame[name].nunique())


@cached(WeakKeyDictionary(), key=lambda table: table)
def _largest_count(table: Table) -> float:
    """Infinite unless a corner of the table holds whole numbers. Pixels are neither counts nor answers."""
    names = table.numeric_features[:100]
    if len(names) < 2 or table.image_shape:
        return np.inf
    values = table.cells(names, slice(ROWS_SAMPLED)).fillna(0).to_numpy()
    return float(values.max(initial=0)) if ((values >= 0) & (values % 1 == 0)).all() else np.inf
