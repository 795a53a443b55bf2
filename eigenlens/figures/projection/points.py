"""From a display and a result to the points that the plot shows."""

from dataclasses import dataclass, replace

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import DERIVED, with_named_groups
from eigenlens.analysis.display import Axes, Display
from eigenlens.analysis.display_options import SHAPE, SHOW
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.method import Method
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import Plan, Reduction
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.figures.colours import Colouring, colour_by
from eigenlens.figures.common import Figure
from eigenlens.figures.projection.density import Window
from eigenlens.figures.projection.marks import SYMBOLS, Cloud
from eigenlens.figures.projection.scatter import scatter


@dataclass(frozen=True)
class Picture:
    cloud: Cloud
    axes: Axes
    notes: tuple[Message, ...] = ()

    def figure(self, recipe: Recipe, window: Window | None = None) -> Figure:
        # The zoom outlasts a change of colour, but not of the recipe or of what is on the axes.
        figure = scatter(self.cloud, str(hash((recipe, self.cloud.of_rows, *self.axes.chosen))), window)
        if self.cloud.of_rows:  # Only rows are picked, and they glide only between pictures of one table.
            figure["layout"]["meta"]["table"] = str(hash(recipe.reading))
        return figure


def row_name(table: Table, row: int) -> str:
    if table.named_rows:
        return table.title(str(table.frame.index[row]))
    return text("Row {number:,}", number=row + 1)


def colouring_of(display: Display, table: Table, plan: Plan) -> Colouring:
    """For want of a derived column that is asked for, the label's colours stand in."""
    column, focus, table = display.color, display.focus, with_named_groups(table, display)
    if column is None or (column in DERIVED and column not in table.roles):
        colouring = colour_by(table, plan.label, plan.rows, focus, display.palette)
    elif column and column not in table.roles:
        problem = message(
            "There is no column “{name}” to colour by. The table has {names}.",
            name=column,
            names=listing(table.roles),
        )
        raise InputError(problem, "color")
    else:
        colouring = colour_by(table, column or None, plan.rows, focus, display.palette)
    # A group in focus goes first: it is the newer choice, since selecting ends the focus.
    if colouring.faded is None and display.selected:
        chosen = np.isin(plan.rows, display.selected_rows(table))
        return replace(colouring, faded=~chosen) if chosen.any() else colouring
    return colouring


def shapes_of(display: Display, table: Table, rows: Integers) -> Colouring | None:
    column, table = display.shape, with_named_groups(table, display)
    if not column or (column in DERIVED and column not in table.roles):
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


def points_of(analysis: Analysis, table: Table) -> Picture:
    """`table` is that of the analysis, with its derived columns."""
    display, result = analysis.display, analysis.result
    if display.raw:
        return _raw(display, table, result.plan, result.reduction)
    return projected(
        display, analysis.method, table, result.plan, result.reduction.coordinates, result.reduction
    )


def projected(
    display: Display,
    method: Method,
    table: Table,
    plan: Plan,
    coordinates: Floats,
    reduction: Reduction | None = None,
) -> Picture:
    """The points alone. Without a reduction, the coordinates are a frame of a run."""
    axes = display.component_axes(method, plan, coordinates.shape[1])
    columns, shares = axes.components, reduction.axis_shares if reduction else None
    titles = [axes.options[number] for number in axes.chosen]
    if shares is not None:
        titles = [f"{title} ({shares[column]:.1%})" for title, column in zip(titles, columns, strict=True)]
    edges = reduction.edges if reduction and display.edges else None
    positions = tuple(np.ascontiguousarray(coordinates[:, column]) for column in columns)
    return Picture(
        Cloud(
            positions,
            tuple(titles),
            plan.rows,
            colouring_of(display, table, plan),
            edges,
            not display.stretch,
            shapes_of(display, table, plan.rows),
            point_size=display.point_size,
            opacity=display.opacity,
            is_map=method.axes == "map" and shares is None,
        ),
        axes,
    )


def _raw(display: Display, table: Table, plan: Plan, reduction: Reduction) -> Picture:
    """The table's own columns, in their own units. A gap has no place on an axis, so its row is not drawn."""
    numeric = {*table.numbers} - DERIVED.keys()
    names = {name: table.short_title(name) for name in (*plan.features, *table.roles) if name in numeric}
    if not names:
        raise InputError(message("This table has no column of numbers to draw."), SHOW.name)
    dims = int(display.dims or (3 if len(plan.features) == 3 and not table.sequence else 2))
    axes = display.axes_among(names, dims, can_be_3d=len(names) >= 3)
    positions = [table.column(name).to_numpy()[plan.rows] for name in axes.chosen]
    whole = np.isfinite(positions).all(axis=0)
    if not whole.any():
        raise InputError(message("No row has a value in all of {names}.", names=listing(axes.chosen)), "x")
    drawn = replace(plan, rows=plan.rows[whole])
    cloud = Cloud(
        tuple(values[whole] for values in positions),
        tuple(names[name] for name in axes.chosen),
        drawn.rows,
        colouring_of(display, table, drawn),
        reduction.edges if display.edges and whole.all() else None,
        one_scale=table.scale == "none" and not display.stretch,
        shapes=shapes_of(display, table, drawn.rows),
        point_size=display.point_size,
        opacity=display.opacity,
    )
    return Picture(cloud, axes)
