"""A refusal, and the one click that leads back to a picture."""

from collections.abc import Sequence

from dash import html

from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.data.options import OMIT
from eigenlens.layouts.components.controls import Node, button
from eigenlens.layouts.components.remedies import remedy_button
from eigenlens.server.url_state import VIEW, UrlState


def refusal(error: InputError, way_out: html.Button | None) -> list[Node]:
    remedies: list[Node] = [remedy_button(each, "pill") for each in error.remedies]
    return [html.Span(str(error.message)), *(remedies or [way_out])]


def way_out(state: UrlState, key: str | None, clears: Sequence[str]) -> html.Button | None:
    """With no `key` at fault, the table is."""
    if key is not None:
        label = text("Try the default method") if key.endswith("method") else text("Reset it")
        return button(label, key, None, clears=clears, className="pill")
    if OMIT.name in state.link:
        return bring_back()
    if state.view == "data":
        return None
    return button(text("Open it in the Data view"), VIEW.name, "data", className="pill")


def bring_back() -> html.Button:
    return button(text("Use all rows"), OMIT.name, None, className="pill")
