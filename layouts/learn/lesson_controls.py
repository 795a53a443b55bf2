"""A lesson's controls, and the links that lead through it and out of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, text
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.layouts import html
from eigenlens.layouts.components.controls import (
    Node,
    action,
    attributes,
    button,
    command,
    field,
    labelled,
    menu,
    radio,
    select,
)
from eigenlens.lessons.lesson import Lesson

TRY = "try"
"""The scope of the link's keys that hold a step's controls."""
MOST_SEGMENTS = 3


@dataclass(frozen=True)
class Turn:
    """A change of the link as it stands when clicked. A whole link would lose a value typed just before."""

    key: str
    value: str
    clears: Sequence[str] = ()


def controls(
    parameters: Sequence[Parameter], cells: Sequence[Sequence[Number]], given: Mapping[str, str]
) -> Node:
    boxes = [_box(cell, given) for row in cells for cell in row]
    grid = html.Div(boxes, className="cells", role="group", **attributes(aria_label=text("Matrix X")))
    drawn = [
        _slider(each, given) if isinstance(each, Number) else _choice(each, given) for each in parameters
    ]
    return [*drawn, html.Div([html.Span(text("Matrix X")), grid], className="knob matrix") if cells else None]


def _value(parameter: Parameter, given: Mapping[str, str]) -> Any:
    with suppress(KeyError, InputError):
        return parameter.parse(given[parameter.name])
    return parameter.default


def _box(parameter: Number, given: Mapping[str, str]) -> Node:
    typed = given.get(parameter.name, parameter.format(parameter.default))
    keyboard = "decimal" if parameter.minimum >= 0 else "text"
    return field(
        "text",
        f"{TRY}.{parameter.name}",
        value=typed,
        inputMode=keyboard,
        **attributes(aria_label=parameter.label),
    )


def _slider(parameter: Number, given: Mapping[str, str]) -> Node:
    slider = field(
        "range",
        f"{TRY}.{parameter.name}",
        stops=[parameter.format(stop) for stop in parameter.grid],
        value=int(np.abs(np.array(parameter.grid) - _value(parameter, given)).argmin()),
        **attributes(aria_label=text("{label} slider", label=parameter.label)),
    )
    inputs = html.Div([slider, _box(parameter, given)], className="inputs")
    return html.Div([html.Span(parameter.label), inputs], className="knob", key=parameter.name)


def _choice(parameter: Parameter, given: Mapping[str, str]) -> Node:
    assert isinstance(parameter, Choice)
    key, value = f"{TRY}.{parameter.name}", _value(parameter, given)
    # Numbered options are the table's own features, whose names may be long.
    if len(parameter.options) > MOST_SEGMENTS or "1" in parameter.options:
        return labelled(parameter.label, select(key, parameter.options, value, parameter.label), "knob half")
    faces = [radio(key, option, option == value, title) for option, title in parameter.options.items()]
    group = html.Div(
        faces, className="segmented", role="radiogroup", **attributes(aria_label=parameter.label)
    )
    return html.Div([html.Span(parameter.label), group], className="knob", key=parameter.name)


def trail(lesson: Lesson, number: int, index: str, steps: Sequence[Turn | str]) -> Node:
    """The way back to the index, and to each step."""
    stops = [
        _leading(
            "?" if step.answers else at,
            turn,
            "stop",
            title=step.heading,
            aria_label=text("Step {number}: {heading}", number=at, heading=step.heading),
            aria_current="step" if at == number else None,
        )
        for at, (step, turn) in enumerate(zip(lesson.steps, steps, strict=True), 1)
    ]
    crumbs = [html.A(text("Lessons"), href=index, className="link"), html.B(lesson.title)]
    return html.Div(
        [*crumbs, html.Nav(stops, className="stops", **attributes(aria_label=text("Steps")))],
        className="trail",
    )


def data_menu(current: Message | str, choices: Sequence[tuple[Message | str, str]]) -> Node:
    """`choices` pairs a table's title with the link that reruns the step on it."""
    links = [html.A(title, href=href) for title, href in choices]
    contents = [
        html.P(text("Rerun this step on another table."), className="help"),
        action("open-table", text("Open a file of your own…"), "link"),
        html.Div(links, className="tables"),
    ]
    return menu("lesson-data", text("Data: {name}", name=current), contents)


def way_out(view: str) -> Node:
    labels = {
        "explore": text("Open in Explore"),
        "grid": text("Open in Grid"),
        "compare": text("Open in Compare"),
    }
    return command(labels[view], "leave_lesson")


def presenter_switch(presenting: bool) -> Node:
    return action("present", text("Stop presenting") if presenting else text("Present"), "pill")


def turns(back: Turn | str | None, forward: Turn | str, label: str, place: str) -> Node:
    return [
        _leading(text("Back"), back, "pill back") if back else html.Span(),
        html.Span(place, className="place"),
        _leading(label, forward, "pill forward"),
    ]


def _leading(label: Node, to: Turn | str, className: str, **more: object) -> Node:
    if isinstance(to, str):
        return html.A(label, href=to, className=className, **attributes(**more))
    return button(label, to.key, to.value, clears=to.clears, className=className, **more)
