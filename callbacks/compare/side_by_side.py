"""The Compare view: chosen recipes side by side, every method, or the structure check."""

import math
from collections.abc import Sequence
from dataclasses import replace

from dash import html

from eigenlens.analysis.recipes import METHOD
from eigenlens.analysis.scores.comparison import all_methods
from eigenlens.callbacks.compare.panel_recipes import (
    FEWEST_PANELS,
    LETTERS,
    edited,
    link_changes,
    of_the_table,
    own_options,
    panel_views,
    pinned,
    settings_of,
    suited_methods,
)
from eigenlens.callbacks.compare.structure_check import show_check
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
from eigenlens.core.messages import text
from eigenlens.layouts import compare, explore
from eigenlens.layouts.compare import EDITED_KEY, MODE, RANK_BY
from eigenlens.layouts.components.controls import Node
from eigenlens.layouts.components.panels import Panel
from eigenlens.server.url_state import UrlState


def show_compare(context: RequestContext, update: Update) -> None:
    values = context.state.values
    mode, by = (each.parse(values.get(each.name, each.default)) for each in (MODE, RANK_BY))
    update.attributes |= {"compare": mode, "editing": ""}
    update.panes["compare-tools"] = compare.tools(mode)
    if mode == "check":
        show_check(context, update)
    else:
        (_every_method if mode == "all" else _side_by_side)(context, update, by)


def compared_states(state: UrlState) -> list[UrlState]:
    """The panels that the picture waits for."""
    mode = MODE.parse(state.values.get(MODE.name, MODE.default))
    if mode == "all":
        return _of_every_method(state)
    return [] if mode == "check" else list(panel_views(state).values())


def _of_every_method(state: UrlState) -> list[UrlState]:
    return [
        with_options(state, of_the_table(state) | {METHOD.name: name}) for name in all_methods(state.kind)
    ]


def _side_by_side(context: RequestContext, update: Update, by: str) -> None:
    state, states = context.state, panel_views(context.state)
    active = edited(state, list(states))
    update.subject, update.attributes["editing"] = _as_edited(state, states[active]), active
    panels = dict(zip(states, run_panels(context, list(states.values()), by), strict=True))
    update.take_plan(context.workspace, panels[active].job)
    _refuse_if_all_fail([panels[active], *panels.values()])
    cards = [
        compare.card(
            panel,
            settings_of(state, panel),
            in_explore(state, panel.state, **pinned(state, panels, panel)),
            letter,
            edited=letter == active,
            others="".join(panels).replace(letter, "") if len(panels) > FEWEST_PANELS else "",
        )
        for letter, panel in panels.items()
    ]
    hint = text(
        "Click a panel’s name to edit it. Scroll to zoom. Draw around points to select them in all panels."
    )
    titled = {letter.upper(): panel for letter, panel in panels.items()}
    _show(context, update, "panels", titled, cards, additions(state, states), hint)
    rows = [(compare.name_of(panel, letter), panel) for letter, panel in panels.items()]
    update.panes["compare-findings"] = compare.table(sorted(rows, key=lambda row: _place(row[1])), by)


def _every_method(context: RequestContext, update: Update, by: str) -> None:
    """All are scored and listed, and the best are drawn."""
    state = context.state
    states = _of_every_method(state)
    everyone = sorted(run_panels(context, states, by, scores_first=True), key=_place)
    update.take_plan(context.workspace, first_planned(everyone))
    _refuse_if_all_fail(everyone)
    shown = _distinct([panel for panel in everyone if not panel.error])[: len(LETTERS)]
    chosen = link_changes(state, dict(zip(LETTERS, (panel.state for panel in shown), strict=False)))
    keep = compare.link(text("Edit these panels"), state.href(**chosen | {MODE.name: None, EDITED_KEY: None}))
    hint = text("Each method ran with its defaults. The best are drawn, less any that repeats another.")
    titled = {str(panel.state.method.title): panel for panel in shown}
    links = {panel: in_explore(state, panel.state, **{MODE.name: None}) for panel in everyone}
    cards = [compare.card(panel, _rank_in_words(panel), links[panel]) for panel in shown]
    _show(context, update, "all", titled, cards, [keep] if len(shown) >= FEWEST_PANELS else [], hint)
    done = sum(bool(panel.error or panel.standing.quality or panel.standing.remark) for panel in everyone)
    update.status = "ready" if done == len(everyone) else "running"
    update.message = text("{done} of {total} methods scored", done=done, total=len(everyone))
    rows = [(html.A(compare.name_of(panel), href=links[panel]), panel) for panel in everyone]
    update.panes["compare-findings"] = compare.table(rows, by)


def _show(
    context: RequestContext,
    update: Update,
    mode: str,
    titled: dict[str, Panel],
    cards: Sequence[Node],
    actions: list[Node],
    hint: str,
) -> None:
    panels = list(titled.values())
    titles = [(str(panel.state.method.title), settings_of(context.state, panel)) for panel in panels]
    draw(context, update, "compare", panels, titles, cards)
    job = first_planned(panels)
    table = context.workspace.table(job.task.argument.reading) if job else None
    selected = context.state.display.selected_rows(table) if table else ()
    tools = [compare.selection(len(selected)), *actions, show_legend(context, update, "compare", job)]
    update.panes["compare-tools"] = compare.tools(mode, tools)
    update.panes["compare-notes"] = explore.report(None, [*notes_of(list(titled), panels), hint])


def _as_edited(state: UrlState, own: UrlState) -> UrlState:
    """What panel A takes from Explore is its starting point, so the left pane offers no reset for it."""
    deciding = {METHOD.name, *(name for parameter in own.method.parameters for name in parameter.when)}
    given = {
        name: value
        for name, value in own.options.items()
        if name in deciding or own.prefix + name in own.link
    }
    kept = {own.prefix + name: value for name, value in own_options(state, own).items()}
    return replace(
        own, options=of_the_table(own) | given, pinned={f"{own.prefix}{METHOD.name}": own.method.name} | kept
    )


def _refuse_if_all_fail(panels: Sequence[Panel]) -> None:
    if (error := panels[0].error) and all(panel.error for panel in panels):
        key = f"{panels[0].state.prefix}{error.setting}"
        raise InputError(error.message, key if key in panels[0].state.link else error.setting)


def additions(state: UrlState, states: dict[str, UrlState]) -> list[Node]:
    """A new panel gets a suited method that is not yet shown, or the recipe that Explore has moved on to."""
    if len(states) == len(LETTERS):
        return []
    letter = next(each for each in LETTERS if each not in states)
    shown = {own.method.name for own in states.values()}
    method = min(suited_methods(state), key=shown.__contains__)
    offers = {text("Add a panel"): with_options(state, of_the_table(state) | {METHOD.name: method})}
    explored = with_options(state, state.options)
    if METHOD.name in state.link and all(own.options != explored.options for own in states.values()):
        offers[text("Add Explore’s")] = explored
    return [
        compare.link(label, state.href(**link_changes(state, states | {letter: own}) | {EDITED_KEY: letter}))
        for label, own in offers.items()
    ]


def _place(panel: Panel) -> tuple[float, ...]:
    return panel.standing.rank or math.inf, bool(panel.error), not panel.standing.quality, not panel.finished


def _distinct(panels: Sequence[Panel]) -> list[Panel]:
    """Equal scores throughout mean the same picture, as from PCA and incremental PCA."""
    firsts: dict[object, Panel] = {}
    for panel in panels:
        quality = panel.standing.quality
        scores = tuple(f"{each:.5f}" for each in quality.scores.values()) if quality else None
        firsts.setdefault(scores or panel, panel)
    return list(firsts.values())


def _rank_in_words(panel: Panel) -> str:
    standing = panel.standing
    return text("Rank {rank}", rank=standing.rank) if standing.rank else str(standing.remark or "")
