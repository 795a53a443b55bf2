"""A lesson's controls, and the links that lead through it and out of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, text
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.layouts import html
from eigenlens.layouts.controls import Node, action, attributes, field, labelled, menu, radio, select
from eigenlens.lessons.lesson import Lesson

TRY = "try"
"""The scope of the link's keys that hold a step's controls."""
MOST_SEGMENTS = 3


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
    typed = given.get(parameter.name, parameter.spell(parameter.default))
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
        stops=[parameter.spell(stop) for stop in parameter.grid],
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


def trail(lesson: Lesson, number: int, index: str, steps: Sequence[str]) -> Node:
    """The way back to the index, and a link to each step."""
    stops = [
        html.A(
            "?" if step.answers else at,
            href=href,
            title=step.heading,
            **attributes(
                aria_label=text("Step {number}: {heading}", number=at, heading=step.heading),
                aria_current="step" if at == number else None,
            ),
        )
        for at, (step, href) in enumerate(zip(lesson.steps, steps, strict=True), 1)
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


def way_out(view: str, href: str, made_up: bool) -> Node:
    """A table that the step `made_up` is uploaded on the way, so that the other view can open it."""
    labels = {
        "explore": text("Open in Explore"),
        "grid": text("Open in Grid"),
        "compare": text("Open in Compare"),
    }
    if made_up:
        return html.Button(
            labels[view],
            type="button",
            className="pill",
            **attributes(data_action="explore-table", data_link=href),
        )
    return html.A(labels[view], href=href, className="pill")


def presenter_switch(presenting: bool) -> Node:
    return action("present", text("Stop presenting") if presenting else text("Present"), "pill")


def turns(back: str | None, forward: str, label: str, place: str) -> Node:
    return [
        html.A(text("Back"), href=back, className="pill", rel="prev") if back else html.Span(),
        html.Span(place, className="place"),
        html.A(label, href=forward, className="pill forward", rel="next"),
    ]
