"""The Compare view: chosen recipes side by side, every method, or the structure check."""

import math
from collections.abc import Sequence
from dataclasses import replace

from eigenlens.callbacks.compare_recipes import (
    FEWEST_PANELS,
    LETTERS,
    USUAL_METHODS,
    edited,
    of_the_table,
    panel_views,
    pinned,
    settings_of,
    spelled_out,
)
from eigenlens.callbacks.panels import (
    draw,
    first_planned,
    in_explore,
    notes_of,
    run_panels,
    show_legend,
    with_options,
)
from eigenlens.callbacks.picture import selected_rows
from eigenlens.callbacks.structure import show_check
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.jobs.recipes import METHOD
from eigenlens.layouts import compare, explore, html
from eigenlens.layouts.compare import EDITED_KEY, MODE, RANK_BY, SLOW_TO_START
from eigenlens.layouts.controls import Node
from eigenlens.layouts.link import View
from eigenlens.layouts.panels import Panel, arranged
from eigenlens.reducers import methods


def show_compare(visit: Visit, scene: Scene) -> None:
    values = visit.view.values
    mode, by = (each.parse(values.get(each.name, each.default)) for each in (MODE, RANK_BY))
    scene.shape |= {"compare": mode, "editing": ""}
    scene.panes["compare-tools"] = compare.tools(mode)
    if mode == "check":
        show_check(visit, scene)
    else:
        (_every_method if mode == "all" else _side_by_side)(visit, scene, by)


def _side_by_side(visit: Visit, scene: Scene, by: str) -> None:
    view, views = visit.view, panel_views(visit.view)
    active = edited(view, list(views))
    scene.subject, scene.shape["editing"] = _as_edited(views[active]), active
    panels = dict(zip(views, run_panels(visit, list(views.values()), by), strict=True))
    scene.take_plan(visit.workspace, panels[active].job)
    _refuse_if_all_fail([panels[active], *panels.values()])
    cards = [
        compare.card(
            panel,
            settings_of(view, panel),
            in_explore(view, panel.view, **pinned(view, panels, panel)),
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
    _show(visit, scene, "panels", titled, _additions(view, views), hint)
    scene.panes["compare-panels"] = arranged(cards)
    rows = [(compare.name_of(panel, letter), panel) for letter, panel in panels.items()]
    scene.panes["compare-findings"] = compare.table(sorted(rows, key=lambda row: _place(row[1])), by)


def _every_method(visit: Visit, scene: Scene, by: str) -> None:
    """All are scored and listed, and the best are drawn."""
    view = visit.view
    views = [with_options(view, of_the_table(view) | {METHOD.name: name}) for name in methods()]
    everyone = sorted(run_panels(visit, views, by, scores_first=True, postponed=SLOW_TO_START), key=_place)
    scene.take_plan(visit.workspace, first_planned(everyone))
    awaited = [panel for panel in everyone if panel.view.method.name not in SLOW_TO_START]
    _refuse_if_all_fail(awaited)
    shown = _distinct([panel for panel in everyone if not panel.error])[: len(LETTERS)]
    chosen = spelled_out(view, dict(zip(LETTERS, (panel.view for panel in shown), strict=False)))
    keep = compare.link(text("Edit these panels"), view.href(**chosen | {MODE.name: None, EDITED_KEY: None}))
    hint = text("Each method ran with its defaults. The best are drawn, less any that repeats another.")
    titled = {str(panel.view.method.title): panel for panel in shown}
    _show(visit, scene, "all", titled, [keep] if len(shown) >= FEWEST_PANELS else [], hint)
    done = sum(bool(panel.error or panel.standing.quality or panel.standing.remark) for panel in awaited)
    scene.status = "ready" if done == len(awaited) else "running"
    scene.saying = text("{done} of {total} methods scored", done=done, total=len(everyone))
    links = {panel: in_explore(view, panel.view, **{MODE.name: None}) for panel in everyone}
    scene.panes["compare-panels"] = arranged(
        [compare.card(panel, _rank_in_words(panel), links[panel]) for panel in shown]
    )
    rows = [(html.A(compare.name_of(panel), href=links[panel]), panel) for panel in everyone]
    scene.panes["compare-findings"] = compare.table(rows, by)


def _show(
    visit: Visit,
    scene: Scene,
    mode: str,
    titled: dict[str, Panel],
    actions: list[Node],
    hint: str,
) -> None:
    panels = list(titled.values())
    draw(visit, scene, "compare", panels)
    job = first_planned(panels)
    selected = selected_rows(visit.view, visit.workspace.table(job.task.argument.reading)) if job else ()
    tools = [compare.selection(len(selected)), *actions, show_legend(visit, scene, "compare", job)]
    scene.panes["compare-tools"] = compare.tools(mode, tools)
    scene.panes["compare-notes"] = explore.report(None, [*notes_of(list(titled), panels), hint])


def _as_edited(own: View) -> View:
    """What panel A takes from Explore is its starting point, so the left pane offers no reset for it."""
    deciding = {METHOD.name, *(name for parameter in own.method.parameters for name in parameter.when)}
    given = {
        name: value
        for name, value in own.options.items()
        if name in deciding or own.prefix + name in own.link
    }
    return replace(own, options=of_the_table(own) | given)


def _refuse_if_all_fail(panels: Sequence[Panel]) -> None:
    if (error := panels[0].error) and all(panel.error for panel in panels):
        key = f"{panels[0].view.prefix}{error.setting}"
        raise InputError(error.message, key if key in panels[0].view.link else error.setting)


def _additions(view: View, views: dict[str, View]) -> list[Node]:
    """A new panel gets a method that is not yet shown, or the recipe that Explore has moved on to."""
    if len(views) == len(LETTERS):
        return []
    letter = next(each for each in LETTERS if each not in views)
    method = next(name for name in USUAL_METHODS if all(own.method.name != name for own in views.values()))
    offers = {text("Add a panel"): with_options(view, of_the_table(view) | {METHOD.name: method})}
    explored = with_options(view, view.options)
    if METHOD.name in view.link and all(own.options != explored.options for own in views.values()):
        offers[text("Add Explore’s")] = explored
    return [
        compare.link(label, view.href(**spelled_out(view, views | {letter: own}) | {EDITED_KEY: letter}))
        for label, own in offers.items()
    ]


def _place(panel: Panel) -> tuple[float, ...]:
    return panel.standing.rank or math.inf, bool(panel.error), not panel.standing.quality, not panel.finished


def _distinct(panels: Sequence[Panel]) -> list[Panel]:
    """Equal scores throughout mean the same picture, as from PCA and incremental PCA."""
    firsts: dict[object, Panel] = {}
    for panel in panels:
        quality = panel.standing.quality
        firsts.setdefault(
            tuple(f"{each:.5f}" for each in quality.scores.values()) if quality else panel, panel
        )
    return list(firsts.values())


def _rank_in_words(panel: Panel) -> str:
    standing = panel.standing
    return text("Rank {rank}", rank=standing.rank) if standing.rank else str(standing.remark or "")
