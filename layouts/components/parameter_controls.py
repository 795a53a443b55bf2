"""The control of a declared parameter, with its name, its help and a way to reset it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from dash import html

from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.core.parameters import Choice, Number, Parameter, Switch
from eigenlens.layouts.components.controls import box, icon_button, select, slider, switch
from eigenlens.server.url_state import Changes

SLIDER_STOPS = 60


def parameter_control(
    parameter: Parameter,
    given: str | None,
    used: object = None,
    limit: float | None = None,
    *,
    clears: Sequence[str] = (),
    sets: Changes | None = None,
    at_fault: bool = False,
    prefix: str = "",
    folded: bool = False,
) -> html.Div:
    """`given` is the link's text for it, and `used` the value that the computation took."""
    value, label = _current(parameter, given, used), parameter.label
    key, clears = prefix + parameter.name, [prefix + each for each in clears]
    help_id = f"{key}-help".replace(".", "-")
    aria: dict[str, Any] = {"aria_describedby": help_id, "aria_invalid": at_fault or None}
    if isinstance(parameter, Number):
        stops, typed = slider_stops(parameter, limit, value), _rounded(value) if given is None else given
        inputs = number_inputs(parameter, key, stops, value, typed, clears, sets, **aria)
    elif isinstance(parameter, Choice):
        options = {**({"": text("auto")} if value is None else {}), **parameter.options}
        inputs = [select(key, options, value or "", label, clears, sets, "parameter", **aria)]
    elif isinstance(parameter, Switch):
        inputs = [switch(key, bool(value), label, clears, sets, **aria)]
    else:
        typed = given or ("" if value is None else parameter.format(value))
        inputs = [box(key, typed, label, clears, sets, **aria)]
    reset = icon_button("reset", text("Reset {label}", label=label), key, None, clears)
    return html.Div(
        [
            html.Span([str(label), None if given is None else reset], className="name"),
            html.Div(inputs, className="inputs"),
            html.P(str(parameter.help), className="help", id=help_id, disable_n_clicks=True),
        ],
        className="parameter folded" if folded and given is None and not at_fault else "parameter",
        title=str(parameter.help),
    )


def number_inputs(
    parameter: Number,
    key: str,
    stops: Sequence[float],
    value: float | None,
    typed: str,
    clears: Sequence[str] = (),
    sets: Changes | None = None,
    **aria: Any,
) -> list[html.Div]:
    """A slider, and a box for any other value."""
    at = len(stops) // 2 if value is None else int(np.abs(np.array(stops, float) - float(value)).argmin())
    label = text("{label} slider", label=parameter.label)
    return [
        slider(key, list(map(parameter.format, stops)), at, label, clears, sets, **aria),
        number_box(parameter, key, typed, clears, sets, **aria),
    ]


def number_box(
    parameter: Number,
    key: str,
    typed: str,
    clears: Sequence[str] = (),
    sets: Changes | None = None,
    **aria: Any,
) -> html.Div:
    keyboard = "decimal" if parameter.minimum >= 0 else "text"
    return box(
        key, typed, parameter.label, clears, sets, placeholder=text("auto"), inputmode=keyboard, **aria
    )


def value_in_words(parameter: Parameter, formatted: str) -> str:
    """A link's value as the reader knows it. One that is not allowed stays as it was typed."""
    with suppress(InputError):
        if isinstance(parameter, Choice):
            return str(parameter.options[parameter.parse(formatted)])
        if isinstance(parameter, Switch):
            return text("yes") if parameter.parse(formatted) else text("no")
    return formatted


def _current(parameter: Parameter, given: str | None, used: object) -> Any:
    if given is None:
        return used if used is not None or callable(parameter.default) else parameter.default
    try:
        return parameter.parse(given)
    except InputError:
        return None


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
    stops = {stop for stop in stops if round(stop) % 2 or not parameter.odd}
    return sorted({round(stop) for stop in stops} if parameter.integer else stops)
