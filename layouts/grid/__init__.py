"""The Grid view's tools, and the cards that frame its panels."""

from collections.abc import Sequence
from dataclasses import dataclass

from dash import html

from eigenlens.core.messages import message, text
from eigenlens.core.parameters import Choice, Number, Parameter, Switch
from eigenlens.layouts.components.controls import Node, attributes, box, button, select, switch
from eigenlens.layouts.components.frames import labelled, pane
from eigenlens.layouts.components.method_picker import why_not
from eigenlens.layouts.components.panels import Panel, area, footer, head, note_mark, score_mark, sheet
from eigenlens.layouts.components.parameter_controls import value_in_words
from eigenlens.server.url_state import GRID_AXES, OF_THE_METHOD, PRESET, UrlState, presets

TO_SCALE = Switch(
    name="grid.to_scale",
    label=message("To scale"),
    help=message("One scale for both axes of a panel, so that its distances can be compared."),
)


@dataclass(frozen=True)
class Sweep:
    """One parameter and its values, as text from the link."""

    parameter: Parameter
    values: tuple[str, ...]
    key: str
    """The link's key for the values."""


def section() -> html.Section:
    return html.Section([pane("grid-tools"), sheet("grid"), footer("grid")], className="view grid")


def to_scale(state: UrlState) -> bool:
    return TO_SCALE.parse(state.values.get(TO_SCALE.name, False))


def tools(state: UrlState, sweeps: Sequence[Sweep], offered: Sequence[Parameter], colour: Node) -> list[Node]:
    edited = any(key in state.link for pair in GRID_AXES for key in pair)
    chips = [
        html.A(
            str(preset.title),
            href=state.href(**dict.fromkeys(OF_THE_METHOD) | {"method": method.name, PRESET.name: name}),
            className="face",
            **attributes(aria_current="true" if preset is state.preset and not edited else None),
        )
        for name, (method, preset) in presets().items()
        if not why_not(method, state)
    ]
    rows = [_sweep_row(at, sweeps, offered) for at in range(max(min(2, len(offered)), len(sweeps)))]
    scale = switch(TO_SCALE.name, to_scale(state), TO_SCALE.label, shown=True, title=TO_SCALE.help)
    ready_made = html.Div([html.Span(text("Presets")), *chips] if chips else [], className="chips")
    return [
        html.Div([ready_made, colour], className="toolbar"),
        html.Div([*rows, scale], className="toolbar sweeps"),
    ]


def _sweep_row(at: int, sweeps: Sequence[Sweep], offered: Sequence[Parameter]) -> html.Div:
    name_key, values_key = GRID_AXES[at]
    sweep = sweeps[at] if at < len(sweeps) else None
    taken = [other.parameter for other in sweeps if other is not sweep]
    options: dict[str, object] = {"none": text("Nothing else")} if at else {}
    options |= {parameter.name: parameter.label for parameter in offered if parameter not in taken}
    chosen, label = sweep.parameter.name if sweep else "none", text("and") if at else text("Vary")
    later = [key for pair in GRID_AXES[at + 1 :] for key in pair] if sweep is None else []
    described = text("Varied parameter {number}", number=at + 1)
    parts: list[Node] = [
        labelled(label, select(name_key, options, chosen, described, clears=[values_key, *later]))
    ]
    if sweep:
        parts.append((_typed if isinstance(sweep.parameter, Number) else _ticked)(values_key, sweep))
    return html.Div(parts, className="sweep")


def _typed(key: str, sweep: Sweep) -> Node:
    about = text("Values of {label}, separated by commas", label=sweep.parameter.label)
    return labelled(text("over"), box(key, ", ".join(sweep.values), about), "inline values")


def _ticked(key: str, sweep: Sweep) -> html.Div:
    """A button for each value, which adds it to the grid or takes it out. The last one stays."""
    every, toggles = every_value(sweep.parameter), []
    chosen = {value.casefold() for value in sweep.values}
    for value in every:
        after = ",".join(each for each in every if (each in chosen) != (each == value))
        words = value_in_words(sweep.parameter, value)
        toggles.append(button(words, key, after or value, className="pill", aria_pressed=value in chosen))
    about = attributes(aria_label=sweep.parameter.label)
    return html.Div([html.Span(text("over")), *toggles], className="inline toggles", role="group", **about)


def every_value(parameter: Parameter) -> tuple[str, ...]:
    """Of a choice or a switch."""
    return tuple(parameter.options) if isinstance(parameter, Choice) else ("false", "true")


def card(title: str, href: str, panel: Panel, best: bool) -> html.A:
    method, plan = panel.state.method, panel.plan
    formula = method.formula(plan.settings) if method.formula and plan else None
    line = html.Span(formula, className="formula", title=formula)
    top = head(html.B(title, title=title), [line, score_mark(panel, best)], note_mark(panel))
    return html.A([top, area(panel.job, panel.error)], href=href, className="panel")
