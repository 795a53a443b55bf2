"""The roles of a table's columns after a recipe's changes. Importing this costs nothing."""

import difflib
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.table import Role, Table, without_role
from eigenlens.data.inference.names import holds_row_names, no_such_column, tidy_name
from eigenlens.data.preprocessing.coded_columns import coded_roles

_BAND = re.compile(r"(\d+(?:\.\d+)?)\s*(?:[-–~～:：]|to)\s*(\d+(?:\.\d+)?)")


def roles_of(table: Table, options: Mapping[str, Any]) -> dict[str, Role]:
    """`exclude` overrules `features` and `include`; a label that was asked for overrules all three."""
    roles = coded_roles(table, options)
    if "features" in options:
        roles = without_role(roles, "feature")
    for option in ("features", "include"):
        roles.update(dict.fromkeys(named_columns(table, options, option), "feature"))
    roles.update(dict.fromkeys(named_columns(table, options, "exclude"), "annotation"))
    if (label := options.get("label")) is not None:
        roles = without_role(roles, "label")
        if label:
            roles[_find(table, label, "label")] = "label"
    return roles


def named_columns(table: Table, options: Mapping[str, Any], option: str) -> list[str]:
    names = options.get(option, ())
    if option == "exclude":
        names = [name for name in names if name != table.frame.index.name or name in table.roles]
    return [
        column
        for name in names
        for column in (name not in table.roles and in_bands(table, name)) or [_find(table, name, option)]
    ]


def in_bands(table: Table, words: str) -> list[str]:
    """The columns of spectra within bands such as 950-1500, whose ends need not have been measured."""
    bands = [sorted(map(float, ends)) for ends in _BAND.findall(words)]
    return [name for name, at in table.wavelengths.items() if any(low <= at <= high for low, high in bands)]


def runs_of(columns: Iterable[str], used: Collection[str]) -> list[list[str]]:
    """The stretches of neighbouring columns that are all used."""
    return [list(run) for kept, run in groupby(columns, set(used).__contains__) if kept]


def band_of(table: Table, run: Sequence[str]) -> str:
    return "–".join(dict.fromkeys(f"{table.wavelengths[name]:g}" for name in (run[0], run[-1])))


def as_bands(table: Table, names: Collection[str]) -> list[str]:
    """The same columns, with a band in place of the wavelengths that it stands for."""
    spelled = [name for name in names if name not in table.wavelengths]
    for run in runs_of(table.wavelengths, names):
        spelled += [band] if in_bands(table, band := band_of(table, run)) == run else run
    return spelled


def _find(table: Table, name: str, option: str) -> str:
    if name in table.roles:
        return name
    if tidy_name(name) in table.roles:
        return tidy_name(name)
    if name == table.frame.index.name:
        raise holds_row_names(name, option)
    if not table.roles:
        problem = message("There is no column “{name}”, nor any other. Check the separator.", name=name)
        raise InputError(problem, option)
    by_lower_case = {column.casefold(): column for column in table.roles}
    if close := difflib.get_close_matches(name.casefold(), by_lower_case, 1):
        problem = message("There is no column “{name}”. Did you mean “{close}”?")
        raise InputError(problem.given(name=name, close=by_lower_case[close[0]]), option)
    raise no_such_column(name, table.roles, option)
