"""A table reopens as its visitor left it. A tile asks for that with `open=<table>` in the link."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from eigenlens.callbacks.data_columns import reading_of, role_settings, spell_settings
from eigenlens.callbacks.export import link_of_saved_analysis
from eigenlens.callbacks.visit import Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.datasets.builtin import BUILTINS
from eigenlens.datasets.options import PREPARATION, READING
from eigenlens.layouts.data import OF_THE_ANNOTATIONS
from eigenlens.layouts.link import (
    BY_GROUPS,
    LANGUAGE,
    OF_THE_LESSON,
    OF_THE_TABLE,
    OPEN,
    VIEW,
    among,
    query_of,
    read_link,
)
from eigenlens.lessons.made_up import is_made_up

OF_THE_PAGE = (VIEW.name, LANGUAGE.name, *OF_THE_LESSON)
"""They stay when another table opens."""
OF_THE_WORK = ("annotations*", "group.*", *(each.name for each in (*READING, *PREPARATION)))
"""What a built-in table keeps."""

logger = logging.getLogger(__name__)


def remember(visit: Visit) -> None:
    """Call it when the link has proved to work."""
    view, workspace = visit.view, visit.workspace
    # A tab that asks again about its picture must not undo what another tab has done since.
    if visit.drawn or view.look[VIEW.name] == "learn" or is_made_up(visit.dataset):
        return
    settings = _settings(visit.dataset, view.values)
    table, mark = view.look["dataset"] or "", hash(tuple(settings.items()))
    last_table, last_mark = workspace.note_shown(visit.viewer, table, mark)
    # A link that says nothing about its table wipes nothing, unless this tab has just made it so.
    if mark != last_mark if table == last_table else settings:
        try:
            workspace.remembered.put(*workspace.place_of(visit.dataset), settings)
        except OSError as error:
            logger.warning("A table's settings could not be stored: %s", error.strerror)


def asked_for(visit: Visit) -> str | None:
    """The table to reopen. Arriving by the server's bare address asks for the one that it opens on."""
    link, workspace = visit.view.link, visit.workspace
    arrives = visit.ticket == 0 and not visit.drawn and link.keys() <= {LANGUAGE.name}
    if arrives and workspace.remembered.get(*workspace.place_of(workspace.opening)):
        return workspace.opening
    return link.get(OPEN)


def reopened(visit: Visit, name: str) -> Visit:
    """The visit with the link that this table was left at."""
    workspace = visit.workspace
    link = {key: value for key, value in visit.view.link.items() if not among(key, OF_THE_TABLE)}
    link["dataset"] = name
    # The view says what is wrong with a table that cannot be had.
    with suppress(InputError), workspace.lists.about(name):
        if (settings := workspace.remembered.get(*workspace.place_of(name))) is None:
            settings = _as_saved(workspace, name)
        if settings is not None:
            stays = {key: value for key, value in link.items() if name in BUILTINS or among(key, OF_THE_PAGE)}
            link = {"dataset": name} | _shortened(workspace, settings) | stays
        if (sheet := link.get("annotations")) and not workspace.may_see(sheet):
            link = _without_annotations(visit, link)
    return _at(visit, link)


def _settings(table: str, link: Mapping[str, str]) -> dict[str, str]:
    """A file keeps its whole view. Built-in tables are for trying one method on one after another."""
    own = {key: value for key, value in link.items() if key != "dataset" and not among(key, OF_THE_PAGE)}
    if table not in BUILTINS:
        return own
    return {key: value for key, value in own.items() if among(key, OF_THE_WORK) or value == BY_GROUPS}


def _as_saved(workspace: Workspace, name: str) -> dict[str, str] | None:
    query = link_of_saved_analysis(workspace, name)
    return None if query is None else read_link(query, workspace.lists.expand).values


def _shortened(workspace: Workspace, settings: Mapping[str, str]) -> dict[str, str]:
    return {key: workspace.lists.shorten(value) for key, value in settings.items()}


def _without_annotations(visit: Visit, link: Mapping[str, str]) -> dict[str, str]:
    """The table keeps all that did not rest on the sheet."""
    kept = {
        key: value for key, value in link.items() if not among(key, ("annotations*", *OF_THE_ANNOTATIONS))
    }
    with suppress(InputError):
        alone = _at(visit, kept)
        roles, _ = role_settings(alone.view, visit.workspace.table(reading_of(alone)))
        changed = kept | visit.workspace.shortened(spell_settings(roles))
        return {key: value for key, value in changed.items() if value is not None}
    return kept


def _at(visit: Visit, link: Mapping[str, str]) -> Visit:
    return replace(visit, view=read_link(query_of(link), visit.workspace.lists.expand))
