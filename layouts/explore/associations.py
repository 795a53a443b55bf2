"""The Axes tab's chart of the supplementary columns against the axes."""

from collections.abc import Sequence

from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.display_options import SUPPLEMENTARY
from eigenlens.analysis.supplementary.associations import (
    EXPLAINED,
    NEIGHBOURS_EXPLAINED,
    Fit,
    chosen_fits,
    strongest,
)
from eigenlens.core.messages import paragraph, plural, text
from eigenlens.layouts.components.controls import Node, button
from eigenlens.layouts.components.frames import fold, heading, waiting
from eigenlens.layouts.explore.findings import heat
from eigenlens.layouts.explore.links import show_button

MOST_COLUMNS = 8


def chart(analysis: Analysis, fits: Sequence[Fit] | None, axes: Sequence[str] | None) -> list[Node]:
    """Without `axes`, the fits are to the rows' neighbours."""
    title = text("Other columns")
    if fits is None:
        return [heading(title), waiting()]
    drawn = [each.name for each in chosen_fits(analysis, fits)]
    # Unrelated columns would only crowd the middle of the picture.
    related = [each.name for each in fits if each.shares.max() > each.chance]
    worth_drawing = SUPPLEMENTARY.format(related) if 0 < len(related) < len(fits) else "true"
    toggle = button(
        text("Hide on the plot") if drawn else text("Draw on the plot"),
        SUPPLEMENTARY.name,
        None if drawn else worth_drawing,
        className="link",
    )
    ranked = sorted(fits, key=lambda each: each.chance - each.shares.max())
    names = axes or [text("Neighbours")]
    word = names[0].rpartition(" ")[0] + " "  # as in "Isomap 1", where once is enough
    head = [
        html.Th(name.removeprefix(word) if at else name, scope="col", title=name)
        for at, name in enumerate(names)
    ]
    rows = [_row(analysis, each, drawn, bool(axes or each.categories)) for each in ranked[:MOST_COLUMNS]]
    more = plural("and {count:,} more column", "and {count:,} more columns", len(fits) - len(rows))
    circular = text(
        "LDA was fitted to {name}, so its axes go with it by construction.",
        name=analysis.table.title(analysis.result.plan.label or ""),
    )
    about = [
        EXPLAINED if axes else NEIGHBOURS_EXPLAINED,
        text("A plain cell could be chance. Click a name to colour by it, and its mark to draw it."),
        *ranked[0].notes,
    ]
    return [
        heading(title, toggle),
        html.P(str(strongest(fits, axes, analysis)), className="answer"),
        html.Table(
            [html.Thead(html.Tr([html.Td(), *head])), html.Tbody(rows)], className="heat associations"
        ),
        show_button(analysis.display, str(more), "tables", table="associations")
        if len(rows) < len(fits)
        else None,
        html.P(circular, className="help") if analysis.recipe.method == "lda" else None,
        fold(text("How to read it"), html.P(paragraph(about), className="help")),
    ]


def _row(analysis: Analysis, fit: Fit, drawn: Sequence[str], can_draw: bool) -> html.Tr:
    name, is_drawn = analysis.table.title(fit.name), fit.name in drawn
    toggled = [each for each in drawn if each != fit.name] if is_drawn else [*drawn, fit.name]
    draw, colour = text("Draw {name}", name=name), text("Colour by {name}", name=name)
    mark = button(
        "✚" if fit.categories else "↗",
        SUPPLEMENTARY.name,
        SUPPLEMENTARY.format(toggled) if toggled else None,
        className="mark",
        title=draw,
        aria_label=draw,
        aria_pressed=is_drawn,
    )
    short = analysis.table.short_title(fit.name)
    pick = button(short, "color", fit.name, clears=["focus"], className="column", title=colour)
    cells = [
        html.Td(f"{share:.0%}", style=heat(share, 0.8))
        if share > fit.chance
        else html.Td(f"{share:.0%}", className="chance")
        for share in fit.shares
    ]
    return html.Tr(
        [html.Th(html.Div([mark if can_draw else html.Span(className="mark"), pick]), scope="row"), *cells]
    )
