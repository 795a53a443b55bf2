"""The map of categories, alone or over the rows."""

from dataclasses import replace

import numpy as np

from eigenlens.analysis.analysis import Analysis
from eigenlens.core.messages import Message, message, text
from eigenlens.core.result import Statistic
from eigenlens.core.table import Integers
from eigenlens.figures.colours import Colouring, by_group, colour_by
from eigenlens.figures.projection.marks import Categories, Cloud, Extras

MOST_COLOURED_COLUMNS = 12


def mapped_features(analysis: Analysis) -> Statistic | None:
    """Where the features lie among the rows: as categories, or as the species of a table of abundances."""
    return analysis.categories or analysis.result.reduction.statistics.get("weighted_averages")


def with_categories(analysis: Analysis, cloud: Cloud, notes: list[Message]) -> Cloud:
    display, result, axes = analysis.display, analysis.result, analysis.axes.components
    if not (found := mapped_features(analysis)) or display.raw or display.categories == "none":
        return cloud
    places, reduction = found.value[:, axes], result.reduction
    if analysis.categories and reduction.axis_shares is not None:
        # As factoextra has it, each axis counts by its eigenvalue.
        weights = reduction.statistics["contributions"].value[:, axes] @ reduction.axis_shares[axes]
    else:
        weights = reduction.statistics["totals"].value * (places**2).sum(axis=1)
    ranked = np.argsort(-weights, kind="stable")
    ranked = ranked[np.isfinite(places[ranked]).all(axis=1)]
    chosen, alone = ranked[: display.strongest], display.categories == "alone" and len(axes) > 1
    if not len(chosen):
        return cloud
    if alone:
        notes.clear()  # they were about the rows
    shapes = message("diamonds") if len(axes) == 3 else message("triangles")
    of_columns = message("The {shapes} are the table’s columns, each towards the rows that have most of it.")
    what = message("The {shapes} are the categories.") if result.method in ("mca", "famd") else of_columns
    notes.append(what.given(shapes=shapes))
    if len(chosen) < len(ranked):
        some = message("Only the {shown} of {all:,} that contribute most to these axes are drawn.")
        notes.append(some.given(shown=len(chosen), all=len(ranked)))
    names = [analysis.table.title(result.plan.features[at]) for at in chosen]
    categories = Categories(
        names, places[chosen], alone, short_names=list(map(analysis.table.short_title, names))
    )
    if not alone:
        return replace(cloud, extras=replace(cloud.extras, categories=categories))
    colouring, extras = _by_column(analysis, chosen), Extras(categories=categories)
    return Cloud(
        tuple(places[chosen].T), cloud.titles, chosen, colouring, None, cloud.one_scale, None, extras
    )


def _by_column(analysis: Analysis, chosen: Integers) -> Colouring:
    """The answers to one question share a colour, where the colours can be told apart."""
    columns, codes = np.unique([analysis.result.plan.columns[at] for at in chosen], return_inverse=True)
    if len(columns) > MOST_COLOURED_COLUMNS or len(columns) == len(chosen):
        return colour_by(analysis.table, None, chosen, palette=analysis.display.palette)
    names = list(map(analysis.table.title, columns.tolist()))
    colouring = by_group(text("Column"), codes, names, None, palette=analysis.display.palette)
    return colouring.without_focus()
