"""From an HTTP request to a visit, in the visitor's language."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import orjson
from dash.development.base_component import Component
from flask import Response, abort, request

from eigenlens.callbacks.context import RequestContext
from eigenlens.core.messages import best_language, use_language
from eigenlens.figures.density import Window
from eigenlens.server.url_state import LANGUAGE, parse_url
from eigenlens.server.workspace import Workspace

MOST_PIXELS = 4000
LANGUAGE_COOKIE = "eigenlens_language"


@contextmanager
def request_context(workspace: Workspace, asked: Mapping[str, Any]) -> Iterator[RequestContext]:
    """`asked` is what `eigenlens.question()` gives in the browser."""
    match asked:
        case {"link": str(link)} if isinstance(ticket := asked.get("ticket", 0), int):
            view, tab_id = parse_url(link, workspace.lists.expand), str(asked.get("viewer"))[:100]
        case _:
            abort(400)
    with use_language(language_of(link)), workspace.lists.about(view.display["dataset"] or ""):
        yield RequestContext(
            workspace, view, tab_id, ticket, bool(asked.get("drawn")), _window(asked.get("window"))
        )


def language_of(link: str) -> str:
    chosen = parse_url(link).display[LANGUAGE.name] or ""
    browsers = (tag for tag, quality in request.accept_languages if quality)
    return best_language([chosen, request.cookies.get(LANGUAGE_COOKIE, ""), *browsers])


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


def _plain_data(value: Any) -> object:
    return value.to_plotly_json() if isinstance(value, Component) else str(value)


def _window(asked: Mapping[str, Any] | None) -> Window | None:
    if not asked:
        return None
    (left, right), (bottom, top) = sorted(asked["x"]), sorted(asked["y"])
    if left == right or bottom == top:
        return None
    width, height = (min(int(asked[side]), MOST_PIXELS) for side in ("width", "height"))
    return Window((left, right), (bottom, top), width, height, asked.get("revision"))
