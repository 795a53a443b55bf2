"""Links from the right pane to what the main pane can show."""

from dash import html

from eigenlens.analysis.display import Display
from eigenlens.analysis.display_options import AXES, SHOW
from eigenlens.layouts.components.controls import button


def stale_axes(display: Display) -> tuple[str, ...]:
    """The raw data's axes are columns, which nothing else can show."""
    return AXES if display.raw else ()


def show_button(display: Display, label: str, show: str | None, place: str = "", **sets: str) -> html.Button:
    """`place` tells apart two that do the same."""
    return button(
        label, SHOW.name, show, clears=stale_axes(display), sets=sets, className=f"link {place}".strip()
    )
