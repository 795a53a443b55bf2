"""Controls. Each sets one key of the URL, drops the keys in `clears`, and `sets` any others along with it.

A control's id says all that, so one pattern-matched callback serves them all: `write` in controls.js.
A key to clear may end in `*`, which stands for any ending.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, TypedDict

from dash import dcc, html
from dash.development.base_component import Component, ComponentSingleType, ComponentType

from eigenlens.core.messages import text
from eigenlens.core.parameters import Choice
from eigenlens.server.url_state import Changes

Node = ComponentSingleType
Children = ComponentType
FEWEST_TO_SEARCH, MOST_LISTED = 15, 200
"""Options of a dropdown."""


class Option(TypedDict, total=False):
    value: str
    label: Children
    title: str
    disabled: bool


def attributes(**named: object) -> dict[str, Any]:
    """`aria_label="x"` as the attribute `aria-label`. None is left out."""
    return {
        name.replace("_", "-"): str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in named.items()
        if value is not None
    }


def _changes(clears: Iterable[str], sets: Changes | None) -> str:
    return json.dumps({**dict.fromkeys(clears), **(sets or {})}, separators=(",", ":"))


def control_id(
    control: Literal["choice", "switch", "slider", "box", "search"],
    key: str,
    clears: Iterable[str] = (),
    sets: Changes | None = None,
    clears_by_option: Mapping[str, Iterable[str]] | None = None,
    place: str = "",
) -> dict[str, str]:
    """`place` tells apart two controls of one key."""
    by_option = {option: dict.fromkeys(keys) for option, keys in (clears_by_option or {}).items()}
    also = _changes(clears, sets)
    return {"control": control, "key": key, "also": also, "options": json.dumps(by_option), "place": place}


def _described(control: Component, className: str, label: object, **more: object) -> html.Div:
    """assets/js/aria.js hands `aria_…` and `inputmode` on to the control, which takes none by itself."""
    given = attributes(aria_label=label, **more)
    aria = {name: given.pop(name) for name in list(given) if name.startswith(("aria-", "inputmode"))}
    return html.Div(control, className=className, **given, **attributes(data_aria=json.dumps(aria)))


def dropdown(
    id: str | dict[str, str], options: Mapping[str, object], value: str | None, label: object, **more: object
) -> html.Div:
    """Of very many options it lists the first, and assets/js/menus.js searches them all."""
    titles, search = {key: str(title) for key, title in options.items()}, text("Search")
    listed = list(titles)[:MOST_LISTED]
    if value in titles and value not in listed:
        listed.insert(0, value)
    if len(listed) < len(titles):
        every = [[key] if key == title else [key, title] for key, title in titles.items()]
        more |= {"data_options": json.dumps(every, separators=(",", ":")), "data_most": MOST_LISTED}
        search = text("Search all {count:,}", count=len(titles))
    control = dcc.Dropdown(
        [{"value": key, "label": titles[key]} for key in listed],
        value,
        id=id,
        clearable=False,
        searchable=len(options) >= FEWEST_TO_SEARCH,
        search_order="original",
        maxHeight=340,
        labels={
            "search": search,
            "clear_search": text("Clear the search"),
            "no_options_found": text("Nothing has such a name."),
        },
    )
    return _described(control, "select", label, **more)


def select(
    key: str,
    options: Mapping[str, object],
    value: str,
    label: object,
    clears: Iterable[str] = (),
    sets: Changes | None = None,
    place: str = "",
    **more: object,
) -> html.Div:
    return dropdown(control_id("choice", key, clears, sets, place=place), options, value, label, **more)


def radios(
    key: str,
    options: Sequence[Option],
    value: str,
    label: object,
    className: str,
    clears: Iterable[str] = (),
    clears_by_option: Mapping[str, Iterable[str]] | None = None,
    place: str = "",
) -> html.Div:
    id = control_id("choice", key, clears, None, clears_by_option, place)
    control = dcc.RadioItems(options, value, id=id, className=className, labelClassName="face")
    return _described(control, "radios", label)


def segmented(
    parameter: Choice,
    value: str,
    offered: Iterable[str],
    clears_by_option: Mapping[str, Iterable[str]] | None = None,
    prefix: str = "",
) -> html.Div:
    options = [Option(value=each, label=str(parameter.options[each])) for each in offered]
    return radios(
        prefix + parameter.name,
        options,
        value,
        parameter.label,
        "segmented",
        clears_by_option=clears_by_option,
    )


def switch(
    key: str,
    on: bool,
    label: object,
    clears: Iterable[str] = (),
    sets: Changes | None = None,
    *,
    shown: bool = False,
    **more: object,
) -> html.Div:
    """Its label is `shown` beside it, or else left to screen readers."""
    option = Option(value="true", label=str(label) if shown else "")
    control = dcc.Checklist([option], ["true"] if on else [], id=control_id("switch", key, clears, sets))
    return _described(control, "switch", label, **more)


def text_field(id: str | dict[str, str], label: object, placeholder: str = "") -> html.Div:
    """One that is no part of the URL."""
    return _described(dcc.Input(id=id, type="text", placeholder=placeholder), "field", label)


def box(
    key: str,
    value: str,
    label: object,
    clears: Iterable[str] = (),
    sets: Changes | None = None,
    *,
    placeholder: str = "",
    className: str = "",
    **more: object,
) -> html.Div:
    """Its words count once they are entered, or once it is left."""
    id = control_id("box", key, clears, sets)
    control = dcc.Input(value, "text", True, placeholder, id=id)
    return _described(control, f"box {className}".strip(), label, **more)


def search_box(
    key: str,
    value: str,
    label: object,
    placeholder: str,
    clears: Iterable[str] = (),
    className: str = "",
    **more: object,
) -> html.Div:
    """Its words count at each pause in the typing."""
    control = dcc.Input(value, "text", 0.1, placeholder, id=control_id("search", key, clears))
    return _described(control, f"search {className}".strip(), label, **more)


def slider(
    key: str,
    stops: Sequence[str],
    at: int | None,
    label: object,
    clears: Iterable[str] = (),
    sets: Changes | None = None,
    **more: object,
) -> html.Div:
    """It moves over the indices of its `stops`. With none to be `at`, it stays where it is held."""
    control = dcc.Slider(
        0,
        max(1, len(stops) - 1),
        1,
        marks=None,
        value=at,
        disabled=len(stops) < 2,
        updatemode="drag",
        allow_direct_input=False,
        id=control_id("slider", key, clears, sets),
    )
    return _described(control, "slider", label, data_stops=" ".join(stops), **more)


def button(
    label: Children,
    key: str,
    value: str | None,
    *,
    clears: Iterable[str] = (),
    sets: Changes | None = None,
    className: str = "",
    **more: object,
) -> html.Button:
    """With `value` None it drops its key."""
    id = {"button": _changes(clears, {**(sets or {}), key: value}), "place": className}
    return html.Button(label, id=id, type="button", className=className, **attributes(**more))


def icon_button(
    icon: str, label: str, key: str, value: str | None, clears: Iterable[str] = ()
) -> html.Button:
    return button(None, key, value, clears=clears, className=f"icon {icon}", aria_label=label, title=label)


def command(
    label: Children, name: str, detail: object = None, className: str = "pill", **more: object
) -> html.Button:
    """A button whose changes of the URL the server works out, in the command of this name."""
    id = {"command": name, "detail": json.dumps(detail)}
    return html.Button(label, id=id, type="button", className=className, **attributes(**more))


def action(name: str, label: str, className: str = "icon") -> html.Button:
    """A button for what only the browser can do."""
    described = attributes(data_action=name, aria_label=label)
    face = None if className == "icon" else label
    return html.Button(face, type="button", className=f"{className} {name}", title=label, **described)


def reveal(what: Literal["help", "folded"], label: str, className: str) -> html.Button:
    """It shows or hides, all over the page, what the style sheet keeps out of sight."""
    described = attributes(data_action="reveal", data_what=what, aria_label=label, aria_expanded=False)
    face = None if "icon" in className else label
    return html.Button(face, type="button", className=className, title=label, **described)


def upload_button(
    label: Children, key: str, clears: Iterable[str] = (), className: str = "chooser face"
) -> html.Button:
    """The chosen file is uploaded, and its id becomes the value of `key`.

    dcc.Upload would send it as base64 inside JSON, which takes 15 times as long.
    """
    described = attributes(data_action="upload", data_key=key, data_also=_changes(clears, None))
    return html.Button(label, type="button", className=className, **described)
