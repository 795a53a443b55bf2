"""Fills the panes of the right pane's open tab. A closed tab asks for no work."""

from collections.abc import Callable

from dash import html

from eigenlens.analysis.analysis import Analysis
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.callbacks.explore.clusters import fill_clusters
from eigenlens.callbacks.explore.markers import fill_markers
from eigenlens.callbacks.explore.outliers import fill_limits, fill_new_rows
from eigenlens.callbacks.explore.supplementary import fill_associations, fill_disagreements, fill_permanova
from eigenlens.core.errors import InputError
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import findings

Fill = Callable[[RequestContext, Analysis], Children]
"""A pane's contents, or None for no pane. It asks for its jobs with `context.later`, and is called again
until they have finished."""

FILLS: dict[str, Fill] = {
    "associations": fill_associations,
    "markers": fill_markers,
    "permanova": fill_permanova,
    "disagreements": fill_disagreements,
    "clusters": fill_clusters,
    "limits": fill_limits,
    "new-rows": fill_new_rows,
}
"""By the pane's id in `findings.TABS`."""


def show_tabs(context: RequestContext, update: Update, analysis: Analysis | None) -> None:
    """The panes stand empty while there is no `analysis` yet."""
    chosen = update.attributes["explain"] = context.state.display.explain
    update.panes["explain"] = findings.tabs(chosen)
    update.panes |= dict.fromkeys(findings.TAB_PANES)
    if analysis is None:
        return
    for name in findings.TABS[chosen]:
        try:
            contents = FILLS[name](context, analysis)
        except InputError as error:  # the picture and the other panes still hold
            contents = html.P(str(error.message), className="help")
        update.panes[name] = html.Section(contents) if contents else None
