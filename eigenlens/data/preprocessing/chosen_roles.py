"""The roles of a table's columns after a recipe's changes. Importing this costs nothing."""

import difflib
from collections.abc import Mapping
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.table import Role, Table
from eigenlens.data.inference.names import tidy_name
from eigenlens.data.preprocessing.coded_columns import coded_roles


def roles_of(table: Table, options: Mapping[str, Any]) -> dict[str, Role]:
    """`exclude` overrules `features` and `include`; a label that was asked for overrules all three."""
    roles = coded_roles(table, options)
    if "features" in options:
        roles = {name: "annotation" if role == "feature" else role for name, role in roles.items()}
    for option in ("features", "include"):
        roles.update(dict.fromkeys(named_columns(table, options, option), "feature"))
    roles.update(dict.fromkeys(named_columns(table, options, "exclude"), "annotation"))
    if (label := options.get("label")) is not None:
        roles = {name: "annotation" if role == "label" else role for name, role in roles.items()}
        if label:
            roles[_find(table, label, "label")] = "label"
    return roles


def named_columns(table: Table, options: Mapping[str, Any], option: str) -> list[str]:
    names = options.get(option, ())
    if option == "exclude":
        names = [name for name in names if name != table.frame.index.name or name in table.roles]
    return [_find(table, name, option) for name in names]


def _find(table: Table, name: str, option: str) -> str:
    if name in table.roles:
        return name
    if tidy_name(name) in table.roles:
        return tidy_name(name)
    by_lower_case = {column.casefold(): column for column in table.roles}
    if name == table.frame.index.name:
        problem = message("“{name}” holds the row names. Turn off “Row names” to use it.", name=name)
    elif close := difflib.get_close_matches(name.casefold(), by_lower_case, 1):
        problem = message(
            "There is no column “{name}”. Did you mean “{close}”?", name=name, close=by_lower_case[close[0]]
        )
    elif not table.roles:
        problem = message("There is no column “{name}”, nor any other. Check the separator.", name=name)
    else:
        problem = message(
            "There is no column “{name}”. The table has {names}.", name=name, names=listing(table.roles)
        )
    raise InputError(problem, option)
