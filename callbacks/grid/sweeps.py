"""The Grid view: one recipe for each combination of the varied values."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlens.analysis.recipes import SEED
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.panel_runs import (
    draw,
    first_planned,
    in_explore,
    notes_of,
    run_panels,
    show_legend,
    with_options,
)
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import SQUARE
from eigenlens.core.messages import listing, message, text
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.core.settings import Settings
from eigenlens.data.options import SCALE
from eigenlens.layouts import explore, grid
from eigenlens.layouts.components.panels import Panel
from eigenlens.layouts.components.parameter_controls import value_in_words
from eigenlens.layouts.components.sidebar import adjustable
from eigenlens.layouts.grid import Sweep
from eigenlens.server.url_state import GRID_AXES, UrlState

MOST_PANELS = 24
SELDOM_VARIED = ("components", "batch_size", SEED.name)


def show_grid(context: RequestContext, update: Update) -> None:
    state = context.state
    offered = _variable(state)
    sweeps = _sweeps(state, offered)
    update.varied = [sweep.parameter.name for sweep in sweeps]
    update.panes["grid-tools"] = grid.tools(state, sweeps, offered, None)
    panels = run_panels(context, grid_states(state))
    planned = first_planned(panels)
    update.take_plan(context.workspace, planned)
    if panels[0].error and all(panel.error for panel in panels):
        raise _in_values(panels[0].error, sweeps)
    titles, best = (
        [_title(sweeps, panel.state.options) or str(state.method.title) for panel in panels],
        _best(panels),
    )
    cards = [
        grid.card(title, in_explore(state, panel.state), panel, panel in best)
        for title, panel in zip(titles, panels, strict=True)
    ]
    headings = [(title, "") for title in titles]
    draw(context, update, "grid", panels, headings, cards, _columns(sweeps, len(panels)))
    colour = show_legend(context, update, "grid", planned)
    update.panes["grid-tools"] = grid.tools(state, sweeps, offered, colour)
    hints = [text("“Kept” is the share of true neighbours that stay neighbours. Click a panel to open it.")]
    if not sweeps:
        hints.insert(
            0,
            text(
                "No setting of {method} changes this picture. Compare tries other methods.",
                method=state.method.title,
            ),
        )
    if not grid.to_scale(state):
        hints.append(text("Each axis is stretched to fill its panel."))
    if SCALE.name in update.varied:
        hints.append(text("Each scaling has its own true neighbours, so no panel is marked as the best."))
    update.panes["grid-notes"] = explore.report(None, [*notes_of(titles, panels), *hints])


def grid_states(state: UrlState) -> list[UrlState]:
    filling = replace(state, display=replace(state.display, stretch=not grid.to_scale(state)))
    return _panel_states(filling, _sweeps(state, _variable(state)))


def _variable(state: UrlState) -> list[Parameter]:
    """The parameters that can be varied: a varied kernel brings in those of every kernel."""
    named = {state.values.get(key) for key, _ in GRID_AXES} | set(state.preset.vary if state.preset else ())
    shown = adjustable(state)
    more = [each for each in state.method.parameters if each not in shown and named & {*each.when}]
    method = state.method
    coded = method.coding and state.table and method.coding(state.options, state.table)
    # These would give panels that are all alike, so only a link that names them gets them.
    idle = {SCALE.name if coded else "", "components" if method.axes == "nested" else ""} - named
    every = [*shown, *more, *([] if state.kind in SQUARE else [SCALE])]
    return [each for each in every if each.name not in idle]


def _sweeps(state: UrlState, offered: Sequence[Parameter]) -> list[Sweep]:
    by_name = {parameter.name: parameter for parameter in offered}
    suggested = state.preset.vary if state.preset else {}
    usual = [name for name in suggested if name in by_name] or [
        each.name for each in sorted(offered, key=_worth_varying, reverse=True)[:1]
    ]
    sweeps: dict[str, Sweep] = {}
    for (name_key, values_key), default in itertools.zip_longest(GRID_AXES, usual):
        name = state.values.get(name_key) or default
        if name is None or name in sweeps or (name == "none" and sweeps):
            continue
        if name not in by_name:
            problem = message(
                "“{name}” cannot be varied here. Choose one of {names}.", name=name, names=listing(by_name)
            )
            raise InputError(problem, name_key)
        parameter = by_name[name]
        typed = tuple(dict.fromkeys(re.findall(r"[^\s,;，、]+", state.values.get(values_key, ""))))
        sweeps[name] = Sweep(parameter, typed or _usual_values(parameter, suggested), values_key)
    return list(sweeps.values())


def _worth_varying(parameter: Parameter) -> bool:
    return isinstance(parameter, Choice | Number) and parameter.name not in SELDOM_VARIED


def _usual_values(parameter: Parameter, suggested: Mapping[str, Sequence[object]]) -> tuple[str, ...]:
    if parameter.name in suggested:
        return tuple(map(parameter.format, suggested[parameter.name]))
    if isinstance(parameter, Number):
        return tuple(map(parameter.format, parameter.grid or parameter.slider))
    return grid.every_value(parameter)


def _panel_states(state: UrlState, sweeps: Sequence[Sweep]) -> list[UrlState]:
    """One for each combination of the values. Those that come to the same recipe share a panel."""
    try:
        values = [
            {each.parameter.format(each.parameter.parse(value)): None for value in each.values}
            for each in sweeps
        ]
    except InputError as error:
        raise _in_values(error, sweeps) from None
    if (count := math.prod(map(len, values))) > MOST_PANELS:
        problem = message(
            "That makes {count:,} panels, and the limit is {limit}. List fewer values.",
            count=count,
            limit=MOST_PANELS,
        )
        listed = [sweep for sweep in sweeps if sweep.key in state.link]
        raise InputError(problem, max(listed, key=lambda sweep: len(sweep.values)).key if listed else None)
    names = [sweep.parameter.name for sweep in sweeps]
    options = (state.options | dict(zip(names, each, strict=True)) for each in itertools.product(*values))
    states = (with_options(state, each) for each in options)
    return list({Settings(own.options): own for own in states}.values())


def _in_values(error: InputError, sweeps: Sequence[Sweep]) -> InputError:
    """A varied parameter's fault lies in the key that lists its values."""
    keys = {sweep.parameter.name: sweep.key for sweep in sweeps}
    return InputError(error.message, keys[error.setting]) if error.setting in keys else error


def _columns(sweeps: Sequence[Sweep], count: int) -> int | None:
    """The first parameter's values each get a row; a single parameter's are laid out to fill the pane."""
    whole = count == math.prod(len(sweep.values) for sweep in sweeps)
    if whole and len(sweeps) > 1 and 1 < len(sweeps[0].values) < count <= 6 * len(sweeps[0].values):
        return count // len(sweeps[0].values)
    return None


def _title(sweeps: Sequence[Sweep], options: Mapping[str, str]) -> str:
    parts = []
    for parameter in (sweep.parameter for sweep in sweeps if sweep.parameter.name in options):
        words = value_in_words(parameter, options[parameter.name])
        parts.append(words if isinstance(parameter, Choice) else f"{parameter.label} {words}")
    return " · ".join(parts)


def _best(panels: Sequence[Panel]) -> list[Panel]:
    """None until all are scored, where some cannot be ranked with the rest, or where all are equal."""
    ranks = {panel.standing.rank for panel in panels if not panel.error}
    return [] if None in ranks or len(ranks) < 2 else [each for each in panels if each.standing.rank == 1]
