"""Turning a change of the columns' roles into the shortest link."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlens.analysis.compute import preparation_of
from eigenlens.analysis.display_options import AXES
from eigenlens.analysis.recipes import METHOD
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.data.column_search import found_in
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.parameters import Names
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.settings import Settings
from eigenlens.core.table import Role, Table, features_in, label_in, without_role
from eigenlens.data.inference.names import tidy_name
from eigenlens.data.options import PREPARATION, parse_options
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.preprocessing.coded_columns import coded_roles
from eigenlens.layouts.data.column_types import types_of
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import ROLE_KEYS, Changes, UrlState

RoleSettings = dict[str, Sequence[str]]
"""The names in each of `LISTS`, and the label's."""

LISTS = {each.name: each for each in PREPARATION if isinstance(each, Names)}
OUT_OF_DATE = message("These are no longer the table’s columns. Reload the page, and choose again.")
EDITS: Mapping[str, Role] = {
    "feature": "feature",
    "keep": "feature",
    "label": "label",
    "annotation": "annotation",
    "off": "annotation",
}


def role_settings(state: UrlState, table: Table) -> tuple[RoleSettings, list[str]]:
    """The link's choice of roles, and apart from it the names that this table does not have."""
    settings: RoleSettings = {}
    stale: list[str] = []

    def known(names: Sequence[str]) -> tuple[str, ...]:
        tidy = [name if name in table.roles else tidy_name(name) for name in names]
        stale.extend(name for name in tidy if name not in table.roles)
        return tuple(name for name in tidy if name in table.roles)

    for key, parameter in LISTS.items():
        if key in state.options:
            names = parameter.parse(state.options[key])
            if (kept := known(names)) or not names:
                settings[key] = kept
    if (label := state.options.get("label")) == "" or (label and known([label])):
        settings["label"] = label
    return settings, stale


def preparation(state: UrlState, reading: Reading, table: Table) -> Settings:
    """As `build_problem` spells it, so that a projection finds the prepared data waiting."""
    given = {name: value for name, value in state.options.items() if name not in ROLE_KEYS}
    options = parse_options(PREPARATION, given | role_settings(state, table)[0])
    method = state.method
    if method.suits and not method.suits(table):
        method = methods()[METHOD.default]
    # A fault in any other of the method's parameters is no concern of the Data view.
    deciding = parse_options([each for each in method.parameters if each.name in ("metric", "via")], given)
    recipe = Recipe(reading=reading, preparation=options, method=method.name, parameters=deciding)
    return preparation_of(recipe, table, {})


def format_settings(settings: RoleSettings) -> dict[str, str | None]:
    lists = {key: each.format(settings[key]) if key in settings else None for key, each in LISTS.items()}
    return lists | {"label": str(settings["label"]) if "label" in settings else None}


def shortest_settings(table: Table, roles: Mapping[str, Role], insisted: Sequence[str] = ()) -> RoleSettings:
    """Either the features in full or the changes to the guess. `insisted` features stay however empty."""
    guessed, insisted = table.roles, [name for name in insisted if roles[name] == "feature"]
    features = features_in(roles)
    added = [name for name in features if guessed[name] != "feature"]
    dropped = [name for name, role in roles.items() if role == "annotation" and guessed[name] == "feature"]
    changes = {"include": list(dict.fromkeys([*added, *insisted])), "exclude": dropped}
    forms: list[RoleSettings] = [
        {key: names for key, names in changes.items() if names},
        {"features": features} | ({"include": insisted} if insisted else {}),
    ]
    settings = min(forms, key=lambda form: sum(len(name) + 1 for names in form.values() for name in names))
    if roles_of(table, settings) != roles:
        settings["label"] = label_in(roles) or ""
    return settings


def set_roles(context: RequestContext, detail: Sequence[tuple[str, str, str]]) -> Changes:
    """Each edit has the ends of a range of the columns found, and their role.

    “off” ends a feature; “keep” insists on a mostly empty one.
    """
    table, edits = table_on_show(context), dict[str, str]()
    found, kinds = found_in(context.state, table), types_of(table)
    for one, other, edit in detail:
        if edit not in EDITS or one not in found or other not in found:
            raise InputError(OUT_OF_DATE)
        first, last = sorted(map(found.index, (one, other)))
        edits |= {name: edit for name in found[first : last + 1] if first == last or kinds[name] != "date"}
    return _changes(context.state, table, edits)


def pick_features(context: RequestContext, detail: str) -> Changes:
    """Does one thing to all the columns that the search finds."""
    table = table_on_show(context)
    found, kinds = found_in(context.state, table), types_of(table)
    usable = [
        name for name in found if kinds[name] == "number" or (kinds[name] != "date" and detail != "numbers")
    ]
    edits = dict.fromkeys({"add": [], "remove": found}.get(detail, table.roles), "off")
    return _changes(
        context.state, table, edits | dict.fromkeys([] if detail == "remove" else usable, "feature")
    )


def table_on_show(context: RequestContext) -> Table:
    """With the roles that are guessed under the link's method, for MCA takes what others leave."""
    if (table := context.state.table) is None:
        raise InputError(OUT_OF_DATE)
    options = preparation(context.state, context.reading(), table)
    return replace(table, roles=coded_roles(table, options))


def _changes(state: UrlState, table: Table, edits: Mapping[str, str]) -> Changes:
    from eigenlens.data.preprocessing.encoding import encoding_of

    settings = role_settings(state, table)[0]
    before = roles_of(table, settings)
    roles = dict(before)
    for name, edit in edits.items():
        if edit == "label":
            roles = without_role(roles, "label")
        if edit != "off" or roles[name] == "feature":
            roles[name] = EDITS[edit]
            if edit == "off" and table.roles[name] == "label" and "label" not in roles.values():
                roles[name] = "label"
    # Refuses dates, and texts of too many kinds, before they reach the link.
    encoding_of(table, [name for name in edits if roles[name] == "feature" != before[name]])
    insisted = [name for name in settings.get("include", ()) if _mostly_empty(table, name)]
    insisted += [name for name, edit in edits.items() if edit == "keep"]
    relabelled = ["color", "focus"] if "label" in edits.values() else ["focus"]
    return format_settings(shortest_settings(table, roles, insisted)) | dict.fromkeys([*AXES, *relabelled])


def _mostly_empty(table: Table, name: str) -> bool:
    return bool(table.column(name).count() < len(table.frame) / 2)
