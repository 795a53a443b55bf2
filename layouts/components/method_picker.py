"""The choice of method: a few in sight, and the rest in a menu by their purpose."""

from collections.abc import Iterator, Sequence

from dash import html

from eigenlens.analysis.display_options import DIMS, SHOW
from eigenlens.analysis.recipes import METHOD
from eigenlens.core.kinds import KINDS, SQUARE
from eigenlens.core.messages import Message, message, text
from eigenlens.core.method import PURPOSES, Method
from eigenlens.data.preprocessing.coded_columns import lacks_numbers
from eigenlens.layouts.components.controls import Node, Option, attributes, radios
from eigenlens.layouts.components.frames import menu
from eigenlens.reducers.methods import methods
from eigenlens.server.url_state import OF_THE_METHOD, UrlState

NO_ROWS = message("The greyed methods need the rows’ own values, which this table does not hold.")
NO_NUMBERS = message("The greyed methods need numbers, or features that you tick in the Data view.")
MOST_ROWS_OF_COUNTS = 200
"""A longer table of whole numbers more likely holds ratings or pixels."""
MOST_MIXED_COLUMNS = 50
"""The text in a wider table more likely describes its rows."""


def why_not(method: Method, state: UrlState) -> Message | None:
    """Why the method cannot take the link's table, if it cannot."""
    wordy = not method.coding and state.table is not None and lacks_numbers(state.table, state.options)
    return method.refusal(state.kind) or (NO_NUMBERS if wordy else None)


def method_picker(state: UrlState) -> list[Node]:
    key, clears = state.prefix + METHOD.name, [state.prefix + each for each in OF_THE_METHOD]
    if state.display.raw:
        # The raw columns look alike under every method, so the click would seem to do nothing.
        clears += [SHOW.name, DIMS.name]
    listed = {
        name: why_not(each, state)
        for name, each in methods().items()
        if not each.suits or each is state.method or (state.table and each.suits(state.table))
    }
    first = [name for name in listed if not methods()[name].purpose]
    suited = [name for name in _likely(state) if name in listed and name not in first and not listed[name]]
    choices = [
        Option(
            value=name,
            label=str(each.title),
            title=str(listed[name] or each.help),
            disabled=bool(listed[name]),
        )
        for name in dict.fromkeys([*first, *suited[:1], state.method.name])
        for each in [methods()[name]]
    ]
    groups = []
    for purpose, title in PURPOSES.items():
        alike = [each for name, each in methods().items() if name in listed and each.purpose == purpose]
        links = [_link(state, each, listed[each.name], key, clears) for each in alike]
        groups += [html.H3(str(title)), html.Div(links, className="chips")] if links else []
    picker = [
        radios(key, choices, state.method.name, METHOD.label, "in-sight", clears),
        menu("more-methods", text("More methods"), groups),
    ]
    why = str(NO_ROWS if state.kind in SQUARE else NO_NUMBERS)
    return [
        html.Div(picker, className="methods even" if len(choices) % 2 == 0 else "methods"),
        html.P(why, className="help") if any(each["disabled"] for each in choices) else None,
    ]


def _likely(state: UrlState) -> Iterator[str]:
    """The methods that may suit this table, the likeliest first."""
    yield from (KINDS[state.kind].start[METHOD.name], "stored")
    if state.table and state.kind == "measurements":
        if len(state.table.roles) <= MOST_MIXED_COLUMNS:
            yield "famd"
        if len(state.table.frame) <= MOST_ROWS_OF_COUNTS:
            yield "ca"
    yield "umap"


def _link(
    state: UrlState, method: Method, why_not: Message | None, key: str, clears: Sequence[str]
) -> html.A:
    chosen = method is state.method
    return html.A(
        str(method.title),
        href=None
        if why_not
        else state.href(**({} if chosen else dict.fromkeys(clears) | {key: method.name})),
        title=str(why_not or method.help),
        className="face",
        role="link",
        **attributes(aria_current=chosen or None, aria_disabled=bool(why_not) or None),
    )
