"""The findings' section on how far the picture can be believed."""

import math
from collections.abc import Sequence

from dash import html

from eigenlens.analysis.display_options import BY_ERROR
from eigenlens.analysis.scores.quality import SCORES, Quality
from eigenlens.core.messages import Message, listing, message, text, translated
from eigenlens.core.parameters import Switch
from eigenlens.layouts.components.controls import Node, button
from eigenlens.layouts.components.frames import figure_list, heading, pane, plot
from eigenlens.server.url_state import VIEW, UrlState

SHEPARD = Switch(
    name="quality.shepard",
    label=message("Shepard diagram"),
    help=message("Each dot is a pair of rows. In a faithful picture they form a thin, rising band."),
)


def section() -> html.Section:
    return html.Section(
        [pane("quality"), plot("shepard", text("Shepard diagram")), pane("shepard-about", className="help")],
        className="quality",
    )


def format_score(name: str, value: float) -> str:
    if math.isnan(value):
        return "–"
    return f"{value:.1%}" if name == "neighbors_kept" else f"{value:z.3f}"


def scores(
    state: UrlState,
    axes: Sequence[str],
    found: Quality | Message | None,
    with_shepard: bool,
) -> list[Node]:
    """The same frame stands before the scores arrive, so that nothing moves when they do."""
    quality = found if isinstance(found, Quality) else None
    blank = "–" if found else "…"
    lines = (
        (label, format_score(name, quality.scores[name]) if quality else blank, about)
        for name, (label, about) in SCORES.items()
    )
    by_error = state.display.color == BY_ERROR
    actions = [
        _toggle(text("Shepard diagram"), SHEPARD.name, "true", with_shepard),
        _toggle(text("Colour by error"), "color", BY_ERROR, by_error),
        button(
            text("Is this structure real?"),
            VIEW.name,
            "compare",
            sets={"compare.show": "check"},
            className="pill",
        )
        if state.kind != "correlations"
        else None,
    ]
    about = text("of {axes}", axes=listing(axes)) if axes else None
    return [
        heading(text("Quality"), html.Span(about, title=about)),
        figure_list(lines, aria_busy=found is None),
        html.P(translated(found.summary if isinstance(found, Quality) else found), className="meaning"),
        html.Div(actions, className="actions"),
        *(html.P(str(note), className="help") for note in (quality.notes if quality else ())),
    ]


def _toggle(label: str, key: str, value: str, pressed: bool) -> Node:
    return button(label, key, None if pressed else value, className="pill", aria_pressed=pressed)
