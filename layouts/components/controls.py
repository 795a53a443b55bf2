"""Controls. Each one sets the key of the link that is its `name`, and drops the keys in `clears`.

A key to clear may end in `*`, which stands for any ending.
"""

import json
import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.core.parameters import Choice, Number, Parameter, Switch
from eigenlens.layouts import html
from eigenlens.layouts.html import Node as Node

SLIDER_STOPS = 60


def attributes(**named: object) -> dict[str, Any]:
    """`aria_label="x"` as the attribute `aria-label`. None is left out."""
    formatted = {name.replace("_", "-"): value for name, value in named.items() if value is not None}
    return {
        name: str(value).lower() if isinstance(value, bool) else str(value)
        for name, value in formatted.items()
    }


def pane(name: str, children: Node = None, **props: Any) -> Node:
    return html.Div(children, id=name, disable_n_clicks=True, **props)


def heading(title: Node, aside: Node = None) -> Node:
    return html.Div([html.H2(title), aside], className="heading")


def plot(name: str, description: str) -> Node:
    return pane(name, className="plot", role="img", **attributes(aria_label=description))


def grid_words() -> dict[str, str]:
    """What AG Grid says by itself, as its `localeText`."""
    return {
        "ariaSortableColumn": text("Press Enter to sort"),
        "loadingOoo": text("Working…"),
        "noRowsToShow": text("The table is empty."),
    }


def action(name: str, label: str, className: str = "icon") -> Node:
    """A button that the browser handles by itself."""
    described = attributes(data_action=name, aria_label=label)
    face = None if className == "icon" else label
    return html.Button(face, type="button", className=f"{className} {name}", title=label, **described)


def menu(name: str, title: Node, contents: Node) -> Node:
    """A button that opens a small panel; a click elsewhere or Escape closes it."""
    summary = html.Summary(title, className="pill")
    return html.Details(
        [summary, html.Div(contents, className="popover")], className=f"menu {name}", key=name
    )


def field(kind: str, name: str | None, *, clears: Iterable[str] = (), **props: Any) -> Node:
    """A native input or select, which dash.html lacks: assets/js/field.js draws it."""
    return html.component("eigenlens", "Field", kind=kind, name=name, **_clearing(clears), **props)


def _clearing(keys: Iterable[str]) -> dict[str, Any]:
    return attributes(data_clears=" ".join(keys))


def upload_field(key: str, clears: Iterable[str] = ()) -> Node:
    """The chosen file is uploaded, and its id becomes the link's `key`. A table may bring its annotations."""
    return field("file", None, clears=clears, multiple=key == "dataset", **attributes(data_upload=key))


def button(
    label: Node,
    name: str,
    value: str | None,
    *,
    clears: Iterable[str] = (),
    className: str = "",
    **more: object,
) -> Node:
    """With `value` None it drops its key."""
    clears = [*clears, name] if value is None else clears
    key = {} if value is None else {"name": name, "value": value}
    return html.Button(
        label, type="button", className=className, **key, **_clearing(clears), **attributes(**more)
    )


def icon_button(icon: str, label: str, name: str, value: str | None, clears: Iterable[str] = ()) -> Node:
    return button("", name, value, clears=clears, className=f"icon {icon}", aria_label=label, title=label)


def command(label: Node, name: str, detail: object = None, className: str = "pill", **more: object) -> Node:
    """A button whose changes to the link the server works out, in the command of this name."""
    described = attributes(data_command=name, data_detail=json.dumps(detail), **more)
    return html.Button(label, type="button", className=className, **described)


def select(name: str, options: Mapping[str, object], value: str, label: object, **props: Any) -> Node:
    return field(
        "select", name, options=list(options.items()), value=value, **attributes(aria_label=label), **props
    )


def labelled(label: Node, control: Node, className: str = "inline") -> Node:
    return html.Label([html.Span(label), control], className=className)


def segmented(
    parameter: Choice, value: str, offered: Iterable[str], clears: Mapping[str, Iterable[str]] | None = None
) -> Node:
    choices = [
        radio(
            parameter.name, option, option == value, parameter.options[option], (clears or {}).get(option, ())
        )
        for option in offered
    ]
    return html.Div(
        choices, className="segmented", role="radiogroup", **attributes(aria_label=parameter.label)
    )


def radio(name: str, value: str, checked: bool, face: Node, clears: Iterable[str] = (), **label: Any) -> Node:
    control = field("radio", name, value=value, checked=checked, clears=clears)
    return html.Label([control, html.Span(face, className="face")], key=value, **label)


def parameter_control(
    parameter: Parameter,
    given: str | None,
    used: Any = None,
    limit: float | None = None,
    *,
    clears: Sequence[str] = (),
    at_fault: bool = False,
    prefix: str = "",
) -> Node:
    """`given` is the link's text for it, and `used` the value that the computation took."""
    value = _current(parameter, given, used)
    name, clears = prefix + parameter.name, [prefix + each for each in clears]
    key = f"control-{name}"
    shared = {"clears": clears, **attributes(aria_describedby=f"{key}-help", aria_invalid=at_fault or None)}
    if isinstance(parameter, Number):
        inputs = _number_inputs(parameter, name, given, value, limit, shared)
    elif isinstance(parameter, Choice):
        options = {**({"": text("auto")} if value is None else {}), **parameter.options}
        inputs = [select(name, options, value or "", parameter.label, **shared)]
    elif isinstance(parameter, Switch):
        inputs = [
            field("checkbox", name, checked=bool(value), **attributes(aria_label=parameter.label), **shared)
        ]
    else:
        typed = given or ("" if value is None else parameter.format(value))
        inputs = [field("text", name, value=typed, **attributes(aria_label=parameter.label), **shared)]
    reset = icon_button("reset", text("Reset {label}", label=parameter.label), name, None, clears)
    return html.Div(
        [
            html.Span([parameter.label, None if given is None else reset], className="name"),
            html.Div(inputs, className="inputs"),
            html.P(parameter.help, className="help", id=f"{key}-help", disable_n_clicks=True),
        ],
        className="parameter",
        key=key,
    )


def value_in_words(parameter: Parameter, formatted: str) -> str:
    """A link's value as the reader knows it. One that is not allowed stays as it was typed."""
    with suppress(InputError):
        if isinstance(parameter, Choice):
            return str(parameter.options[parameter.parse(formatted)])
        if isinstance(parameter, Switch):
            return text("yes") if parameter.parse(formatted) else text("no")
    return formatted


def _current(parameter: Parameter, given: str | None, used: Any) -> Any:
    if given is None:
        return used if used is not None or callable(parameter.default) else parameter.default
    try:
        return parameter.parse(given)
    except InputError:
        return None


def _number_inputs(
    parameter: Number,
    name: str,
    given: str | None,
    value: float | None,
    limit: float | None,
    shared: dict[str, Any],
) -> list[Node]:
    stops = slider_stops(parameter, limit, value)
    slider = field(
        "range",
        name,
        stops=[parameter.format(stop) for stop in stops],
        value=int(np.abs(np.array(stops) - value).argmin()) if value is not None else len(stops) // 2,
        **attributes(aria_label=text("{label} slider", label=parameter.label)),
        **shared,
    )
    typed = field(
        "text",
        name,
        value=_rounded(value) if given is None else given,
        placeholder=text("auto"),
        inputMode="decimal" if parameter.minimum >= 0 else "text",
        **attributes(aria_label=parameter.label),
        **shared,
    )
    return [slider, typed]


def _rounded(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:.4g}" if value % 1 else f"{value:.0f}"


def slider_stops(parameter: Number, limit: float | None = None, value: float | None = None) -> list[float]:
    """Round values across the slider's stretch, widened to reach `value` and cut at what the data allow."""
    low, high = parameter.slider
    if value is not None and (value >= 1 or not parameter.or_share) and (value > 0 or not parameter.log):
        low, high = min(low, value), max(high, value)
    high = high if limit is None else max(low, min(high, limit))
    if parameter.log:
        decades = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        leading = (1, 2, 5) if len(decades) > 8 else (1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8)
        inner = [float(f"{digits}e{decade}") for decade in decades for digits in leading]
    else:
        rough = (high - low) / SLIDER_STOPS or 1
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        inner = [
            float(f"{step * count:.10g}")
            for count in range(math.ceil(low / step), math.floor(high / step) + 1)
        ]
    stops = {low, high, *(stop for stop in inner if low < stop < high)}
    return sorted({round(stop) for stop in stops} if parameter.integer else stops)
