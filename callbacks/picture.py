"""From a view and what is known of its result to the points that the plot shows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from eigenlens.callbacks.visit import Visit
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
from eigenlens.layouts.link import (
    AXES,
    BY_GROUPS,
    DIMS,
    EDGES,
    GROUP,
    SELECTED,
    SHAPE,
    SHOW,
    STRETCH,
    View,
)
from eigenlens.layouts.quality import BY_ERROR, ERROR_TITLE


@dataclass(frozen=True)
class Picture:
    cloud: Cloud
    axes: AxisChoice
    raw: bool = False
    notes: tuple[Message, ...] = ()

    def figure(self, visit: Visit, recipe: Recipe) -> Figure:
        # The zoom outlasts a change of colour or of components, but not of the recipe or of raw units.
        revision = (recipe, len(self.cloud.axes), tuple(self.axes.chosen) if self.raw else None)
        figure = scatter(self.cloud, str(hash(revision)), visit.window)
        # Points glide only between pictures of one table.
        figure["layout"]["meta"]["table"] = str(hash(recipe.reading))
        return figure


def explore_recipe(visit: Visit) -> Recipe:
    view = visit.view
    # Only a nested method has spare components to turn to, so for the others 3D asks for a third.
    third = view.look[DIMS.name] == "3" and view.look[SHOW.name] != "raw" and view.method.axes != "nested"
    return visit.recipe({"components": 3, **view.options} if third else view.options)


def selected_rows(view: View, table: Table) -> Integers:
    spelling = view.look[SELECTED.name]
    return SELECTED.positions(spelling, len(table.frame)) if spelling else np.arange(0)


def named_groups(view: View, table: Table) -> dict[str, Integers]:
    return {
        name: replace(SELECTED, name=f"{GROUP}.{name}").positions(spelling, len(table.frame))
        for name, spelling in view.scoped(GROUP).items()
    }


def place_among(rows: Integers, row: int) -> int | None:
    place = int(np.searchsorted(rows, row))
    return place if place < len(rows) and rows[place] == row else None


def colouring_of(view: View, table: Table, plan: Plan, errors: Floats | None = None) -> Colouring:
    """For want of the `errors` or the named groups that the link asks for, the label's colours stand in."""
    column, focus = view.look["color"], view.look["focus"]
    if column == BY_ERROR and errors is not None:
        import pandas as pd

        colouring = by_number(str(ERROR_TITLE), pd.Series(errors.round(4)))
    elif column == BY_GROUPS and (groups := named_groups(view, table)):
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
    if colouring.faded is None and view.look[SELECTED.name]:
        chosen = np.isin(plan.rows, selected_rows(view, table))
        return replace(colouring, faded=~chosen) if chosen.any() else colouring
    return colouring


def shapes_of(view: View, table: Table, rows: Integers) -> Colouring | None:
    if not (column := view.look[SHAPE.name]):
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


def axes_of(view: View, plan: Plan, count: int) -> AxisChoice:
    """Which of `count` components the projection shows."""
    method = view.method
    names = {str(number): name for number, name in enumerate(method.axis_names(count), 1)}
    can_be_3d = count >= 3 or (method.axes != "nested" and plan.limits.get("components", 3) >= 3)
    dims = int(view.look[DIMS.name] or (count if method.axes == "map" else 2))
    # Beside the raw data, the link's axes are features.
    return _choose_axes({} if view.look[SHOW.name] == "raw" else view.look, names, dims, can_be_3d)


def points_of(view: View, table: Table, result: Result) -> Picture:
    if view.look[SHOW.name] == "raw":
        return _raw(view, table, result.plan, result.reduction)
    return projected(view, table, result.plan, result.reduction.coordinates, result.reduction)


def projected(
    view: View, table: Table, plan: Plan, coordinates: Floats, reduction: Reduction | None = None
) -> Picture:
    """The points alone. Without a reduction, the coordinates are a frame of a run."""
    axes = axes_of(view, plan, coordinates.shape[1])
    columns, shares = axes.components, reduction.axis_shares if reduction else None
    titles = [axes.options[number] for number in axes.chosen]
    if shares is not None:
        titles = [f"{title} ({shares[column]:.1%})" for title, column in zip(titles, columns, strict=True)]
    edges = reduction.edges if reduction and view.look[EDGES.name] else None
    positions = tuple(np.ascontiguousarray(coordinates[:, column]) for column in columns)
    return Picture(
        Cloud(
            positions,
            tuple(titles),
            plan.rows,
            colouring_of(view, table, plan),
            edges,
            not view.look[STRETCH.name],
            shapes_of(view, table, plan.rows),
        ),
        axes,
    )


def _raw(view: View, table: Table, plan: Plan, reduction: Reduction) -> Picture:
    """The table's own columns, in their own units. A gap has no place on an axis, so its row is not drawn."""
    numeric = {
        name for name, kind in zip(table.frame.columns, table.frame.dtypes, strict=True) if kind.kind == "f"
    }
    names = {name: table.title(name) for name in (*plan.features, *table.roles) if name in numeric}
    if not names:
        raise InputError(message("This table has no column of numbers to draw."), SHOW.name)
    dims = int(view.look[DIMS.name] or (3 if len(plan.features) == 3 and not table.sequence else 2))
    axes = _choose_axes(view.look, names, dims, can_be_3d=len(names) >= 3)
    positions = [table.frame[name].to_numpy()[plan.rows] for name in axes.chosen]
    whole = np.isfinite(positions).all(axis=0)
    if not whole.any():
        raise InputError(message("No row has a value in all of {names}.", names=listing(axes.chosen)), "x")
    drawn = replace(plan, rows=plan.rows[whole])
    cloud = Cloud(
        tuple(values[whole] for values in positions),
        tuple(names[name] for name in axes.chosen),
        drawn.rows,
        colouring_of(view, table, drawn),
        reduction.edges if view.look[EDGES.name] and whole.all() else None,
        one_scale=table.scale == "none" and not view.look[STRETCH.name],
        shapes=shapes_of(view, table, drawn.rows),
    )
    return Picture(cloud, axes, raw=True)


def _choose_axes(
    look: Mapping[str, str | None], options: Mapping[str, str], dims: int, can_be_3d: bool
) -> AxisChoice:
    keys = AXES[: min(dims, len(options))]
    named = [look.get(key) for key in keys]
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
