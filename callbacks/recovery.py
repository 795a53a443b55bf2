"""What becomes of a link that cannot be drawn.

A value that the user typed, or that came with the link, is refused. One that another control made impossible
gives way, and a choice that is impossible by itself is taken back; each with a note.
"""

from urllib.parse import parse_qsl

from eigenlens.analysis.display_options import DIMS
from eigenlens.callbacks.context import PageRequest, RequestContext, Update
from eigenlens.callbacks.data.inspection import refused_upload
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.data.options import OMIT, READING
from eigenlens.layouts.components import refusal
from eigenlens.server.jobs.backend import FAULT
from eigenlens.server.jobs.job import TransientError
from eigenlens.server.url_state import OF_THE_METHOD, OF_THE_TABLE, ROLE_KEYS, VIEW, UrlState, among, query_of

NEVER_GIVE_WAY = (
    "dataset",
    "annotations*",
    "new_rows",
    "group.*",
    OMIT.name,
    *ROLE_KEYS,
    *(each.name for each in READING),
)
"""They are the user's work on the table."""


def recover(context: RequestContext, request: PageRequest, update: Update) -> None:
    error, state = update.error, context.state
    assert error is not None
    if request.get("trial") and not update.accepted:
        update.message = refused_upload(context, error)
        return
    key = key_at_fault(error, update.subject or state, planned=update.planned_method is not None)
    if isinstance(error, TransientError) or error.message == FAULT:
        update.message = refusal.refusal(error, None)
        return
    update.message = refusal.refusal(error, refusal.way_out(state, key, along_with(key) if key else ()))
    if "typed" not in request or key in request["typed"]:
        return
    previous = dict(parse_qsl(request.get("previous", query_of(state.link))[1:], keep_blank_values=True))
    changed = {name for name in {*previous, *state.link} if previous.get(name) != state.link.get(name)}
    dropped = along_with(key) if key else ()
    if (
        key
        and not among(key, NEVER_GIVE_WAY)
        and not any(name in changed for name in dropped if name in state.link)
    ):
        update.redirect = query_of(
            {name: value for name, value in state.link.items() if not among(name, dropped)}
        )
        update.notes = [error.message, message("That setting went back to its default.")]
    elif changed and not request["typed"] and VIEW.name not in changed and not _mending(state, changed):
        update.redirect, update.notes = query_of(previous), [error.message]


def _mending(state: UrlState, changed: set[str]) -> bool:
    """Reading a table rightly, or choosing its features, may lead through states that do not work."""
    return state.view == "data" and any(among(key, NEVER_GIVE_WAY) for key in changed)


def key_at_fault(error: InputError, state: UrlState, *, planned: bool) -> str | None:
    """The key whose removal leads towards a picture. Once `planned`, the table is not at fault."""
    suspects = [error.setting] if error.setting else []
    suspects += [DIMS.name] if error.setting == "components" else []
    suspects += ["method"] if planned else []
    keys = (prefix + name for name in suspects for prefix in (state.prefix, ""))
    return next((key for key in keys if key in state.link), None)


def along_with(key: str) -> tuple[str, ...]:
    """The key, and those that mean nothing without it."""
    scope, dot, name = key.rpartition(".")
    if name == "method":
        return (key, *(scope + dot + each for each in OF_THE_METHOD))
    return (key, *OF_THE_TABLE) if key == "dataset" else (key,)
