"""A lesson's controls, and the links that lead through it and out of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from dash import html

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, text
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.layouts.components.controls import (
    Node,
    action,
    attributes,
    button,
    command,
    segmented,
    select,
    upload_button,
)
from eigenlens.layouts.components.frames import labelled, menu
from eigenlens.layouts.components.parameter_controls import number_box, number_inputs
from eigenlens.lessons.lesson import FeatureChoice, Lesson
from eigenlens.server.url_state import OF_THE_FILE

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
) -> list[Node]:
    boxes = [number_box(cell, f"{TRY}.{cell.name}", _typed(cell, given)) for row in cells for cell in row]
    grid = html.Div(boxes, className="cells", role="group", **attributes(aria_label=text("Matrix X")))
    drawn = [
        _slider(each, given) if isinstance(each, Number) else _choice(each, given) for each in parameters
    ]
    return [*drawn, html.Div([html.Span(text("Matrix X")), grid], className="knob matrix") if cells else None]


def _value(parameter: Parameter, given: Mapping[str, str]) -> Any:
    with suppress(KeyError, InputError):
        return parameter.parse(given[parameter.name])
    return parameter.default


def _typed(parameter: Number, given: Mapping[str, str]) -> str:
    return given.get(parameter.name, parameter.format(parameter.default))


def _slider(parameter: Number, given: Mapping[str, str]) -> html.Div:
    key, value = f"{TRY}.{parameter.name}", _value(parameter, given)
    inputs = number_inputs(parameter, key, parameter.grid, value, _typed(parameter, given))
    return html.Div([html.Span(str(parameter.label)), html.Div(inputs, className="inputs")], className="knob")


def _choice(parameter: Parameter, given: Mapping[str, str]) -> Node:
    assert isinstance(parameter, Choice)
    key, value = f"{TRY}.{parameter.name}", _value(parameter, given)
    if len(parameter.options) > MOST_SEGMENTS or isinstance(parameter, FeatureChoice):
        return labelled(parameter.label, select(key, parameter.options, value, parameter.label), "knob half")
    group = segmented(parameter, value, parameter.options, prefix=f"{TRY}.")
    return html.Div([html.Span(str(parameter.label)), group], className="knob")


def trail(lesson: Lesson, number: int, index: str, steps: Sequence[Turn | str]) -> html.Div:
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
    crumbs = [html.A(text("Lessons"), href=index, className="link"), html.B(str(lesson.title))]
    return html.Div(
        [*crumbs, html.Nav(stops, className="stops", **attributes(aria_label=text("Steps")))],
        className="trail",
    )


def data_menu(current: Message | str, choices: Sequence[tuple[Message | str, str]]) -> Node:
    """`choices` pairs a table's title with the link that reruns the step on it."""
    links = [html.A(str(title), href=href) for title, href in choices]
    contents = [
        html.P(text("Rerun this step on another table."), className="help"),
        upload_button(text("Open a file of your own…"), "dataset", OF_THE_FILE, "link"),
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


def turns(back: Turn | str | None, forward: Turn | str, label: str, place: str) -> list[Node]:
    return [
        _leading(text("Back"), back, "pill back") if back else html.Span(),
        html.Span(place, className="place"),
        _leading(label, forward, "pill forward"),
    ]


def _leading(label: Node, to: Turn | str, className: str, **more: Any) -> Node:
    if isinstance(to, str):
        return html.A(label, href=to, className=className, **attributes(**more))
    return button(label, to.key, to.value, clears=to.clears, className=className, **more)
