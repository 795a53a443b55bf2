"""The findings' section on how far the picture can be believed."""

import math
from collections.abc import Sequence

from eigenlens.analysis.quality import SCORES, Quality
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.core.parameters import Switch
from eigenlens.layouts import html
from eigenlens.layouts.components.controls import Node, attributes, button, heading, pane, plot
from eigenlens.server.url_state import VIEW, UrlState

BY_ERROR = "@error"
"""The link's `color` that stands for each point's own error."""
ERROR_TITLE = message("Each point’s error")
SHEPARD = Switch(
    name="quality.shepard",
    label=message("Shepard diagram"),
    help=message("Each dot is a pair of rows. In a faithful picture they form a thin, rising band."),
)


def section() -> Node:
    return html.Section(
        [pane("quality"), plot("shepard", text("Shepard diagram")), pane("shepard-about", className="help")],
        className="quality",
    )


def format_score(name: str, value: float) -> str:
    if math.isnan(value):
        return "–"
    return f"{value:.1%}" if name == "neighbors_kept" else f"{value:z.3f}"


def scores(state: UrlState, axes: Sequence[str], found: Quality | Message | None, with_shepard: bool) -> Node:
    """The same frame stands before the scores arrive, so that nothing moves when they do."""
    quality = found if isinstance(found, Quality) else None
    values = [
        part
        for name, (label, about) in SCORES.items()
        for part in (
            html.Dt(label, title=about),
            html.Dd(format_score(name, quality.scores[name]) if quality else "–" if found else "…"),
        )
    ]
    by_error = state.display["color"] == BY_ERROR
    actions = [
        _toggle(text("Shepard diagram"), SHEPARD.name, "true", with_shepard),
        _toggle(text("Colour by error"), "color", BY_ERROR, by_error),
        html.A(
            text("Is this structure real?"),
            href=state.href(**{VIEW.name: "compare", "compare.show": "check"}),
            className="pill",
        ),
    ]
    about = text("of {axes}", axes=listing(axes)) if axes else None
    return [
        heading(text("Quality"), html.Span(about, title=about)),
        html.Dl(values, className="figures", **attributes(aria_busy=found is None)),
        html.P(quality.summary if quality else found, className="meaning"),
        html.Div(actions, className="actions"),
        *(html.P(note, className="help") for note in (quality.notes if quality else ())),
    ]


def _toggle(label: str, key: str, value: str, pressed: bool) -> Node:
    return button(label, key, None if pressed else value, className="pill", aria_pressed=pressed)
