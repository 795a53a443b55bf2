"""The Grid view's tools, and the cards that frame its panels."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from dash import html

from eigenlens.core.messages import text
from eigenlens.core.parameters import Parameter
from eigenlens.jobs.job import Job
from eigenlens.layouts.controls import Node, attributes, field, labelled, pane, plot, select
from eigenlens.layouts.explore import working
from eigenlens.layouts.view import GRID_AXES, OF_THE_METHOD, PRESET, View, presets


@dataclass(frozen=True)
class Sweep:
    """One parameter and its values, as the link spells them."""

    parameter: Parameter
    values: tuple[str, ...]


@dataclass(frozen=True)
class Panel:
    title: str
    href: str
    job: Job
    formula: str | None


def section() -> Node:
    sheet = html.Div(
        [plot("grid", text("One scatter plot for each panel")), pane("panels")], className="sheet"
    )
    return html.Section(
        [
            pane("grid-tools"),
            html.Div(sheet, className="canvas"),
            html.Div(
                [pane("grid-legend", className="legend"), pane("grid-notes")], className="report", tabIndex=0
            ),
        ],
        className="view grid",
    )


def tools(view: View, sweeps: Sequence[Sweep], offered: Sequence[Parameter], colour: Node) -> Node:
    edited = any(key in view.link for pair in GRID_AXES for key in pair)
    chips = [
        html.A(
            preset.title,
            href=view.href(**dict.fromkeys(OF_THE_METHOD) | {"method": method.name, PRESET.name: name}),
            className="face",
            **attributes(aria_current="true" if preset is view.preset and not edited else None),
        )
        for name, (method, preset) in presets().items()
    ]
    rows = [_sweep_row(at, sweeps, offered) for at in range(max(2, len(sweeps)))]
    return [
        html.Div(
            [html.Div([html.Span(text("Presets")), *chips], className="chips"), colour], className="toolbar"
        ),
        html.Div(rows, className="toolbar sweeps"),
    ]


def _sweep_row(at: int, sweeps: Sequence[Sweep], offered: Sequence[Parameter]) -> Node:
    name_key, values_key = GRID_AXES[at]
    sweep = sweeps[at] if at < len(sweeps) else None
    taken = [other.parameter for other in sweeps if other is not sweep]
    options: dict[str, Any] = {"none": text("Nothing else")} if at else {}
    options |= {parameter.name: parameter.label for parameter in offered if parameter not in taken}
    chosen, label = sweep.parameter.name if sweep else "none", text("and") if at else text("Vary")
    later = [key for pair in GRID_AXES[at + 1 :] for key in pair] if sweep is None else []
    described = text("Varied parameter {number}", number=at + 1)
    parts = [labelled(label, select(name_key, options, chosen, described, clears=[values_key, *later]))]
    if sweep:
        about = attributes(
            aria_label=text("Values of {label}, separated by commas", label=sweep.parameter.label)
        )
        parts.append(
            labelled(
                text("over"),
                field("text", values_key, value=", ".join(sweep.values), **about),
                "inline values",
            )
        )
    return html.Div(parts, className="sweep")


def panel_cards(panels: Sequence[Panel], columns: int) -> Node:
    rows = -(-len(panels) // columns)
    return html.Div(
        [_card(panel) for panel in panels], className="panels", style={"--columns": columns, "--rows": rows}
    )


def _card(panel: Panel) -> Node:
    job = panel.job
    notes = job.result.reduction.notes if job.result else ()
    if job.error:
        state = html.P(job.error.message, className="refused")
    else:
        state = None if job.finished else html.P([html.Span(className="spinner"), working(job.progress)])
    head = [
        html.B(panel.title, title=panel.title),
        html.Span(panel.formula, className="formula", title=panel.formula),
        html.Span(className="has-notes", title=" ".join(map(str, notes))) if notes else None,
    ]
    return html.A(
        [html.Div(head, className="head"), html.Div(state, className="area")],
        href=panel.href,
        className="panel",
    )
