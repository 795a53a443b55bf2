"""From a view and what is known of its result to the points that the plot shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from eigenlens.callbacks.context import RequestContext
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Plan, Reduction, Result
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.figures.colours import Colouring, by_named_groups, by_number, colour_by
from eigenlens.figures.common import Figure
from eigenlens.figures.marks import SYMBOLS, Cloud
from eigenlens.figures.scatter import scatter
from eigenlens.layouts.explore import AxisChoice
from eigenlens.layouts.explore.scores import BY_ERROR, ERROR_TITLE
from eigenlens.server.url_state import (
    AXES,
    BY_GROUPS,
    DIMS,
    EDGES,
    GROUP,
    SELECTED,
    SHAPE,
    SHOW,
    STRETCH,
    UrlState,
)


@dataclass(frozen=True)
class Picture:
    cloud: Cloud
    axes: AxisChoice
    raw: bool = False
    notes: tuple[Message, ...] = ()

    def figure(self, context: RequestContext, recipe: Recipe) -> Figure:
        # The zoom outlasts a change of colour or of components, but not of the recipe or of raw units.
        revision = (recipe, len(self.cloud.axes), tuple(self.axes.chosen) if self.raw else None)
        figure = scatter(self.cloud, str(hash(revision)), context.window)
        # Points glide only between pictures of one table.
        figure["layout"]["meta"]["table"] = str(hash(recipe.reading))
        return figure


def explore_recipe(context: RequestContext) -> Recipe:
    state = context.state
    # Only a nested method has spare components to turn to, so for the others 3D asks for a third.
    third = (
        state.display[DIMS.name] == "3"
        and state.display[SHOW.name] != "raw"
        and state.method.axes != "nested"
    )
    return context.recipe({"components": 3, **state.options} if third else state.options)


def selected_rows(state: UrlState, table: Table) -> Integers:
    formatted = state.display[SELECTED.name]
    return SELECTED.positions(formatted, len(table.frame)) if formatted else np.arange(0)


def named_groups(state: UrlState, table: Table) -> dict[str, Integers]:
    return {
        name: replace(SELECTED, name=f"{GROUP}.{name}").positions(formatted, len(table.frame))
        for name, formatted in state.scoped(GROUP).items()
    }


def place_among(rows: Integers, row: int) -> int | None:
    place = int(np.searchsorted(rows, row))
    return place if place < len(rows) and rows[place] == row else None


def colouring_of(state: UrlState, table: Table, plan: Plan, errors: Floats | None = None) -> Colouring:
    """For want of the `errors` or the named groups that the link asks for, the label's colours stand in."""
    column, focus = state.display["color"], state.display["focus"]
    if column == BY_ERROR and errors is not None:
        import pandas as pd

        colouring = by_number(str(ERROR_TITLE), pd.Series(errors.round(4)))
    elif column == BY_GROUPS and (groups := named_groups(state, table)):
        colouring = by_named_groups(groups, len(table.frame), plan.rows, focus)
    elif column in (None, BY_ERROR, BY_GROUPS):
        colouring = colour_by(table, plan.label, plan.rows, focus)
    elif column and column not in table.roles:
        problem = message(
            "There is no column “{name}” to colour by. The table has {names}.",
            name=column,
            names=listing(table.roles),
        )
        raise InputError(problem, "color")
    else:
        colouring = colour_by(table, column or None, plan.rows, focus)
    # A group in focus goes first: it is the newer choice, since selecting ends the focus.
    if colouring.faded is None and state.display[SELECTED.name]:
        chosen = np.isin(plan.rows, selected_rows(state, table))
        return replace(colouring, faded=~chosen) if chosen.any() else colouring
    return colouring


def shapes_of(state: UrlState, table: Table, rows: Integers) -> Colouring | None:
    if not (column := state.display[SHAPE.name]):
        return None
    shapes = colour_by(table, column, rows) if column in table.roles else None
    if shapes is None or shapes.ends or len(shapes.present) > len(SYMBOLS):
        problem = message(
            "Shapes need a column of up to {most} groups, and “{name}” is not one.",
            most=len(SYMBOLS),
            name=column,
        )
        raise InputError(problem, SHAPE.name)
    return shapes


def axes_of(state: UrlState, plan: Plan, count: int) -> AxisChoice:
    """Which of `count` components the projection shows."""
    method = state.method
    names = {str(number): name for number, name in enumerate(method.axis_names(count), 1)}
    can_be_3d = count >= 3 or (method.axes != "nested" and plan.limits.get("components", 3) >= 3)
    dims = int(state.display[DIMS.name] or (count if method.axes == "map" else 2))
    # Beside the raw data, the link's axes are features.
    return _choose_axes({} if state.display[SHOW.name] == "raw" else state.display, names, dims, can_be_3d)


def points_of(state: UrlState, table: Table, result: Result) -> Picture:
    if state.display[SHOW.name] == "raw":
        return _raw(state, table, result.plan, result.reduction)
    return projected(state, table, result.plan, result.reduction.coordinates, result.reduction)


def projected(
    state: UrlState, table: Table, plan: Plan, coordinates: Floats, reduction: Reduction | None = None
) -> Picture:
    """The points alone. Without a reduction, the coordinates are a frame of a run."""
    axes = axes_of(state, plan, coordinates.shape[1])
    columns, shares = axes.components, reduction.axis_shares if reduction else None
    titles = [axes.options[number] for number in axes.chosen]
    if shares is not None:
        titles = [f"{title} ({shares[column]:.1%})" for title, column in zip(titles, columns, strict=True)]
    edges = reduction.edges if reduction and state.display[EDGES.name] else None
    positions = tuple(np.ascontiguousarray(coordinates[:, column]) for column in columns)
    return Picture(
        Cloud(
            positions,
            tuple(titles),
            plan.rows,
            colouring_of(state, table, plan),
            edges,
            not state.display[STRETCH.name],
            shapes_of(state, table, plan.rows),
        ),
        axes,
    )


def _raw(state: UrlState, table: Table, plan: Plan, reduction: Reduction) -> Picture:
    """The table's own columns, in their own units. A gap has no place on an axis, so its row is not drawn."""
    numeric = {
        name for name, kind in zip(table.frame.columns, table.frame.dtypes, strict=True) if kind.kind == "f"
    }
    names = {name: table.title(name) for name in (*plan.features, *table.roles) if name in numeric}
    if not names:
        raise InputError(message("This table has no column of numbers to draw."), SHOW.name)
    dims = int(state.display[DIMS.name] or (3 if len(plan.features) == 3 and not table.sequence else 2))
    axes = _choose_axes(state.display, names, dims, can_be_3d=len(names) >= 3)
    positions = [table.frame[name].to_numpy()[plan.rows] for name in axes.chosen]
    whole = np.isfinite(positions).all(axis=0)
    if not whole.any():
        raise InputError(message("No row has a value in all of {names}.", names=listing(axes.chosen)), "x")
    drawn = replace(plan, rows=plan.rows[whole])
    cloud = Cloud(
        tuple(values[whole] for values in positions),
        tuple(names[name] for name in axes.chosen),
        drawn.rows,
        colouring_of(state, table, drawn),
        reduction.edges if state.display[EDGES.name] and whole.all() else None,
        one_scale=table.scale == "none" and not state.display[STRETCH.name],
        shapes=shapes_of(state, table, drawn.rows),
    )
    return Picture(cloud, axes, raw=True)


def _choose_axes(
    display: Mapping[str, str | None], options: Mapping[str, str], dims: int, can_be_3d: bool
) -> AxisChoice:
    keys = AXES[: min(dims, len(options))]
    named = [display.get(key) for key in keys]
    for key, name in zip(keys, named, strict=True):
        if name is not None and name not in options:
            problem = message(
                "The {axis} axis cannot show “{name}”. It can show {names}.",
                axis=key,
                name=name,
                names=listing(options),
            )
            raise InputError(problem, key)
    # An axis that the link leaves open keeps its usual place, or takes the first that is free.
    chosen: list[str] = []
    for usual, name in zip(options, named, strict=False):
        free = (option for option in (usual, *options) if option not in (*named, *chosen))
        chosen.append(next(free) if name is None else name)
    return AxisChoice(options, chosen, can_be_3d)
