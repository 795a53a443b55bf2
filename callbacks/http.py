"""From an HTTP request to its context, in the user's language."""

from collections.abc import Iterator
from contextlib import contextmanager

import orjson
from dash.development.base_component import Component
from dash.exceptions import PreventUpdate
from flask import Response, abort, request

from eigenlens.callbacks.context import PageRequest, RequestContext, WindowJson
from eigenlens.core.messages import best_language, use_language
from eigenlens.figures.projection.density import Window
from eigenlens.server.jobs.runner import Superseded
from eigenlens.server.url_state import LANGUAGE, UrlState, parse_url
from eigenlens.server.workspace import Workspace

MOST_PIXELS = 4000
LANGUAGE_COOKIE = "eigenlens_language"


@contextmanager
def request_context(workspace: Workspace, asked: PageRequest) -> Iterator[RequestContext]:
    match asked:
        case {"search": str(search)} if isinstance(ticket := asked.get("ticket", 0), int):
            state, tab_id = parse_url(search, workspace.lists.expand), str(asked.get("tab_id"))[:100]
        case _:
            abort(400)
    drawn, window, state.dragging = (
        bool(asked.get("drawn")),
        _window(asked.get("window")),
        bool(asked.get("dragging")),
    )
    with use_language(_language(state)), workspace.lists.about(state.dataset):
        try:
            context = RequestContext(workspace, state, tab_id, ticket, drawn, window, asked.get("theme"))
            state.table = context.table_in_hand()
            yield context
        except Superseded:
            raise PreventUpdate from None


def language_of(link: str) -> str:
    return _language(parse_url(link))


def _language(state: UrlState) -> str:
    browsers = (tag for tag, quality in request.accept_languages if quality)
    return best_language([state.language, request.cookies.get(LANGUAGE_COOKIE, ""), *browsers])


def language_of_page() -> str:
    """For a request that carries no link."""
    own = request.query_string.decode(errors="replace")
    return language_of(own if LANGUAGE.name in request.args else (request.referrer or "").partition("?")[2])


def to_json(part: object) -> str:
    """Components become their descriptions, and messages their translations."""
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_PASSTHROUGH_DATACLASS
    return orjson.dumps(part, default=_plain_data, option=options).decode()


def json_response(part: object) -> Response:
    return Response(to_json(part), mimetype="application/json")


def _plain_data(value: object) -> object:
    return value.to_plotly_json() if isinstance(value, Component) else str(value)


def _window(asked: WindowJson | None) -> Window | None:
    if not asked:
        return None
    (left, right), (bottom, top) = sorted(asked["x"]), sorted(asked["y"])
    if left == right or bottom == top:
        return None
    width, height = (min(int(asked[side]), MOST_PIXELS) for side in ("width", "height"))
    return Window((left, right), (bottom, top), width, height, asked.get("revision"))
