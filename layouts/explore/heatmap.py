"""The heatmap's tools and legend."""

from collections.abc import Mapping, Sequence

from eigenlens.analysis.display_options import LINES, MOST_FEATURES
from eigenlens.core.messages import text
from eigenlens.figures.colours import Colouring
from eigenlens.layouts.components.controls import Node, select
from eigenlens.layouts.components.legend import legend
from eigenlens.layouts.explore.markers import choice_of_groups
from eigenlens.server.url_state import UrlState


def heatmap_tools(
    state: UrlState, offered: Mapping[str, str], chosen: str | None, shown: int, available: int
) -> list[Node]:
    counts = sorted({shown, *(min(each, available) for each in (10, 20, 30, 50, 100, 200, 500))})
    options = {str(each): text("{count:,} features", count=each) for each in counts}
    return [
        choice_of_groups(offered, chosen, "heatmap") if set(offered) - {chosen} else None,
        select(LINES.name, LINES.options, state.display.lines, LINES.label) if chosen else None,
        select(MOST_FEATURES.name, options, str(shown), MOST_FEATURES.label) if len(options) > 1 else None,
    ]


def heatmap_legend(keys: Sequence[Colouring]) -> list[Node]:
    """Its entries are no buttons, since only the plot's own colours have a focus."""
    return [part for key in keys for part in legend(key.without_focus(), None) or ()]
