"""A table reopens as its visitor left it. A tile asks for that with `open=<table>` in the link."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace

from eigenlens.analysis.clusters.options import CLUSTER, CLUSTERING
from eigenlens.analysis.display_options import BY_CLUSTERS, BY_GROUPS, NEW_ROWS
from eigenlens.callbacks.context import RequestContext
from eigenlens.callbacks.data.columns import format_settings, role_settings
from eigenlens.callbacks.downloads import link_of_saved_analysis
from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Reading
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.options import PREPARATION, READING
from eigenlens.layouts.data import OF_THE_ANNOTATIONS
from eigenlens.lessons.made_up import is_made_up
from eigenlens.server.url_state import (
    LANGUAGE,
    OF_THE_FILE,
    OF_THE_LESSON,
    OF_THE_TABLE,
    OPEN,
    VIEW,
    among,
    parse_url,
    query_of,
)
from eigenlens.server.workspace import Workspace

OF_THE_PAGE = (VIEW.name, LANGUAGE.name, *OF_THE_LESSON)
"""They stay when another table opens."""
OF_THE_WORK = (
    f"{CLUSTER}*",
    *(each.name for each in CLUSTERING),
    "annotations*",
    NEW_ROWS,
    "group.*",
    *(each.name for each in (*READING, *PREPARATION)),
)
"""What a built-in table keeps."""

logger = logging.getLogger(__name__)


def remember(context: RequestContext) -> None:
    """Call it when the link has proved to work."""
    state, workspace = context.state, context.workspace
    # A tab that asks again about its picture must not undo what another tab has done since.
    if context.drawn or state.view == "learn" or is_made_up(context.dataset):
        return
    settings = _settings(context.dataset, state.values)
    table, mark = state.dataset, hash(tuple(settings.items()))
    last_table, last_mark = workspace.note_shown(context.tab_id, table, mark)
    # A link that says nothing about its table wipes nothing, unless this tab has just made it so.
    if mark != last_mark if table == last_table else settings:
        try:
            workspace.remembered.put(*workspace.place_of(context.dataset), settings)
        except OSError as error:
            logger.warning("A table's settings could not be stored: %s", error.strerror)


def asked_for(context: RequestContext) -> str | None:
    """The table to reopen. Arriving by the server's bare address asks for the one that it opens on."""
    link, workspace = context.state.link, context.workspace
    arrives = context.ticket == 0 and not context.drawn and link.keys() <= {LANGUAGE.name}
    if arrives and workspace.remembered.get(*workspace.place_of(workspace.opening)):
        return workspace.opening
    return link.get(OPEN)


def reopened(context: RequestContext, name: str) -> RequestContext:
    """The visit with the link that this table was left at."""
    workspace, left = context.workspace, context.state
    # The method in use goes along only to a built-in table of the same kind.
    alike = name in BUILTINS and workspace.table(Reading(workspace.source(name))).kind == left.kind
    dropped = OF_THE_TABLE if alike else OF_THE_FILE
    link = {key: value for key, value in left.link.items() if not among(key, dropped)} | {"dataset": name}
    # The view says what is wrong with a table that cannot be had.
    with suppress(InputError), workspace.lists.about(name):
        if (settings := workspace.remembered.get(*workspace.place_of(name))) is None:
            settings = _as_saved(workspace, name)
        if settings is not None:
            stays = {key: value for key, value in link.items() if name in BUILTINS or among(key, OF_THE_PAGE)}
            link = {"dataset": name} | _shortened(workspace, settings) | stays
        if NEW_ROWS in link and not workspace.may_see(link[NEW_ROWS]):
            del link[NEW_ROWS]
        if (sheet := link.get("annotations")) and not workspace.may_see(sheet):
            link = _without_annotations(context, link)
    return _at(context, link)


def _settings(table: str, link: Mapping[str, str]) -> dict[str, str]:
    """A file keeps its whole view. Built-in tables are for trying one method on one after another."""
    own = {key: value for key, value in link.items() if key != "dataset" and not among(key, OF_THE_PAGE)}
    if table not in BUILTINS:
        return own
    return {
        key: value
        for key, value in own.items()
        if among(key, OF_THE_WORK) or value in (BY_GROUPS, BY_CLUSTERS)
    }


def _as_saved(workspace: Workspace, name: str) -> dict[str, str] | None:
    query = link_of_saved_analysis(workspace, name)
    return None if query is None else parse_url(query, workspace.lists.expand).values


def _shortened(workspace: Workspace, settings: Mapping[str, str]) -> dict[str, str]:
    return {key: workspace.lists.shorten(value) for key, value in settings.items()}


def _without_annotations(context: RequestContext, link: Mapping[str, str]) -> dict[str, str]:
    """The table keeps all that did not rest on the sheet."""
    kept = {
        key: value for key, value in link.items() if not among(key, ("annotations*", *OF_THE_ANNOTATIONS))
    }
    with suppress(InputError):
        alone = _at(context, kept)
        roles, _ = role_settings(alone.state, context.workspace.table(alone.reading()))
        changed = kept | context.workspace.shortened(format_settings(roles))
        return {key: value for key, value in changed.items() if value is not None}
    return kept


def _at(context: RequestContext, link: Mapping[str, str]) -> RequestContext:
    return replace(context, state=parse_url(query_of(link), context.workspace.lists.expand))
