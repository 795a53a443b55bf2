"""The findings' section in which factors are named and flipped."""

import numpy as np
from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import NAME
from eigenlens.core.messages import listing, text
from eigenlens.layouts.components.controls import Node, box, button
from eigenlens.layouts.components.frames import heading
from eigenlens.reducers.methods.fa.flip import FLIP

MOST_FACTORS, MOST_MARKERS = 20, 3


def section(analysis: Analysis) -> html.Section | None:
    """Other methods have it only once a link or a saved analysis has named a component."""
    if FLIP not in analysis.method.parameters and not analysis.display.component_names:
        return None
    usual = analysis.method.axis_names(min(analysis.components, MOST_FACTORS))
    lines = [part for number, name in enumerate(usual, 1) for part in _line(analysis, number, name)]
    return html.Section([heading(text("Names")), html.Div(lines, className="factor-names")])


def _line(analysis: Analysis, number: int, usual: str) -> list[Node]:
    own = dict(analysis.display.component_names).get(str(number), "")
    name = box(f"{NAME}{number}", own, text("Name of {name}", name=usual), placeholder=usual)
    flipped, about = set(analysis.recipe.parameters.get(FLIP.name, ())), text("Flip {name}", name=usual)
    flip = button(
        text("Flip"),
        FLIP.name,
        FLIP.format(flipped ^ {number}) or None,
        className="pill",
        aria_pressed=number in flipped,
        aria_label=about,
        title=FLIP.help,
    )
    markers = _markers(analysis, number - 1)
    return [
        name,
        flip if FLIP in analysis.method.parameters else None,
        html.P(markers, className="help", title=markers),
    ]


def _markers(analysis: Analysis, at: int) -> str:
    """The features that say what a factor is, with the sign of each."""
    if (loadings := analysis.result.reduction.loadings) is None:
        return ""
    strongest = np.argsort(-np.abs(loadings[:, at]), kind="stable")[:MOST_MARKERS]
    titles = (analysis.table.short_title(analysis.result.plan.features[row]) for row in strongest)
    signs = np.where(loadings[strongest, at] < 0, "−", "+")
    return str(listing(f"{sign}{title}" for sign, title in zip(signs, titles, strict=True)))
