"""The Grid view: one recipe for each combination of the varied values."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from eigenlens.callbacks.picture import colouring_of, projected
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.parameters import Choice, Number, Parameter
from eigenlens.datasets.options import SCALE
from eigenlens.figures.marks import Cloud
from eigenlens.figures.scatter import panels
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Job, Task
from eigenlens.jobs.recipes import SEED, applicable
from eigenlens.layouts import explore, grid
from eigenlens.layouts.grid import Panel, Sweep
from eigenlens.layouts.sidebar import adjustable
from eigenlens.layouts.view import AXES, GRID_AXES, GRID_KEYS, View

MOST_PANELS = 24


def show_grid(visit: Visit, scene: Scene) -> None:
    view = visit.view
    offered = _variable(view)
    sweeps = _sweeps(view, offered)
    scene.varied = [sweep.parameter.name for sweep in sweeps]
    scene.panes["grid-tools"] = grid.tools(view, sweeps, offered, None)
    combinations = _combinations(sweeps)
    options = [_options(view, combination) for combination in combinations]
    recipes = [visit.recipe(each) for each in options]
    jobs = visit.run(*(Task(compute, recipe) for recipe in recipes))

    scene.plan = next((job.plan for job in jobs if job.plan), None)
    if all(job.error for job in jobs):
        raise jobs[0].error  # type: ignore[misc]
    done = sum(job.finished for job in jobs)
    scene.status = "ready" if done == len(jobs) else "running"
    scene.saying = text("{done} of {total} panels drawn", done=done, total=len(jobs))
    cards = [_panel(view, sweeps, *each) for each in zip(combinations, options, jobs, strict=True)]
    scene.panes["panels"] = grid.panel_cards(cards, _columns(sweeps))
    scene.figures["grid"] = panels([_cloud(visit, job) for job in jobs])
    if scene.plan:
        table = scene.table = visit.workspace.table(recipes[0].reading)
        colouring = colouring_of(view, table, scene.plan)
        scene.panes["grid-tools"] = grid.tools(
            view, sweeps, offered, explore.colour_choice(table, colouring.title)
        )
        scene.panes["grid-legend"] = explore.legend(colouring, view.look["focus"])
    scene.panes["grid-notes"] = explore.report(None, _notes(cards))


def _variable(view: View) -> list[Parameter]:
    """The parameters that can be varied: a varied kernel brings in those of every kernel."""
    named = {view.look[key] for key, _ in GRID_AXES} | set(view.preset.vary if view.preset else ())
    shown = adjustable(view)
    more = [each for each in view.method.parameters if each not in shown and named & {each.name, *each.when}]
    return [*shown, *more, SCALE]


def _sweeps(view: View, offered: Sequence[Parameter]) -> list[Sweep]:
    by_name = {parameter.name: parameter for parameter in offered}
    suggested = view.preset.vary if view.preset else {}
    usual = [*suggested] or [next(each.name for each in offered if _worth_varying(each))]
    sweeps: dict[str, Sweep] = {}
    for (name_key, values_key), default in itertools.zip_longest(GRID_AXES, usual):
        name = view.look[name_key] or default
        if name is None or name in sweeps or (name == "none" and sweeps):
            continue
        if name not in by_name:
            problem = message(
                "“{name}” cannot be varied here. Choose one of {names}.", name=name, names=listing(by_name)
            )
            raise InputError(problem, name_key)
        parameter = by_name[name]
        typed = tuple(dict.fromkeys(re.findall(r"[^\s,;，、]+", view.look[values_key] or "")))
        sweeps[name] = Sweep(parameter, typed or _usual_values(parameter, suggested))
    return list(sweeps.values())


def _worth_varying(parameter: Parameter) -> bool:
    return isinstance(parameter, Choice | Number) and parameter.name not in (
        "components",
        "batch_size",
        SEED.name,
    )


def _usual_values(parameter: Parameter, suggested: Mapping[str, Sequence[object]]) -> tuple[str, ...]:
    if parameter.name in suggested:
        return tuple(map(parameter.spell, suggested[parameter.name]))
    if isinstance(parameter, Number):
        return tuple(map(parameter.spell, parameter.grid or parameter.slider))
    return tuple(parameter.options) if isinstance(parameter, Choice) else ("false", "true")


def _combinations(sweeps: Sequence[Sweep]) -> list[dict[str, str]]:
    if (count := math.prod(len(sweep.values) for sweep in sweeps)) > MOST_PANELS:
        problem = message(
            "That makes {count:,} panels, and the limit is {limit}. List fewer values.",
            count=count,
            limit=MOST_PANELS,
        )
        raise InputError(problem)
    values = [[each.parameter.spell(each.parameter.parse(value)) for value in each.values] for each in sweeps]
    names = [sweep.parameter.name for sweep in sweeps]
    return [dict(zip(names, combination, strict=True)) for combination in itertools.product(*values)]


def _options(view: View, combination: Mapping[str, str]) -> dict[str, str]:
    """A panel's options, less those that its own values put out of use."""
    options = view.options | dict(combination)
    unused = {each.name for each in view.method.parameters} - {
        each.name for each in applicable(view.method, options)
    }
    return {name: value for name, value in options.items() if name not in unused}


def _columns(sweeps: Sequence[Sweep]) -> int:
    """The first parameter's values each get a row; a single parameter's are laid out to fill the pane."""
    count = math.prod(len(sweep.values) for sweep in sweeps)
    if len(sweeps) > 1 and 1 < len(sweeps[0].values) < count <= 6 * len(sweeps[0].values):
        return count // len(sweeps[0].values)
    return count if count <= 3 else 2 if count == 4 else 3 if count <= 9 else 4


def _panel(
    view: View, sweeps: Sequence[Sweep], combination: Mapping[str, str], options: Mapping[str, str], job: Job
) -> Panel:
    parts = []
    for parameter in (sweep.parameter for sweep in sweeps if sweep.parameter.name in options):
        value = combination[parameter.name]
        parts.append(
            str(parameter.options[value]) if isinstance(parameter, Choice) else f"{parameter.label} {value}"
        )
    dropped = dict.fromkeys((*view.options, *GRID_KEYS, *AXES, "view", "show", "dims"))
    formula = view.method.formula(job.plan.settings) if view.method.formula and job.plan else None
    return Panel(" · ".join(parts), view.href(**{**dropped, **options}), job, formula)


def _cloud(visit: Visit, job: Job) -> Cloud | None:
    if job.result is None:
        return None
    flat_view = replace(
        visit.view, look=visit.view.look | dict.fromkeys(AXES) | {"dims": "2", "edges": False}
    )
    table = visit.workspace.table(job.task.argument.reading)
    return projected(flat_view, table, job.result.plan, job.result.reduction.coordinates).cloud


def _notes(cards: Sequence[Panel]) -> list[Message]:
    """What all panels say is said once; the rest is said under its panel's title."""
    said = [(card.title, dict.fromkeys(card.job.result.notes)) for card in cards if card.job.result]
    shared = [note for note in (said[0][1] if said else ()) if all(note in notes for _, notes in said)]
    own = [
        message("{panel}: {note}", panel=title, note=note)
        for title, notes in said
        for note in notes
        if note not in shared
    ]
    return [*shared, *own] or [message("Click a panel to open it in Explore.")]
