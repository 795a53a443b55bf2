"""Fills the pane of the clusters, and keeps their names with them."""

from functools import partial

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import clusters_of, holding_task, name_prefix
from eigenlens.analysis.clusters.renaming import Division, follow, set_aside
from eigenlens.callbacks.context import RequestContext, Update
from eigenlens.core.messages import Message, message, text
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import clusters as layout
from eigenlens.server.url_state import query_of


def fill_clusters(context: RequestContext, analysis: Analysis) -> Children:
    if not analysis.display.clustering:
        return layout.invitation()
    if not (clusters := clusters_of(analysis)):
        return layout.pane(analysis, None, None, text("Finding clusters…"))
    job = context.later(holding_task(analysis, clusters))
    status = str(job.error.message) if job and job.error else text("Checking how well they hold…")
    return layout.pane(analysis, clusters, job.result if job else None, status)


def move_names(context: RequestContext, update: Update, analysis: Analysis) -> list[Message]:
    """Leads to a link in which names have followed their clusters. Returns a note on those that could not."""
    if context.state.dragging or not (clusters := clusters_of(analysis)):
        return []
    prefix, now = name_prefix(clusters.found), Division(analysis.result.plan.rows, clusters.found.codes)
    link, division = context.state.link, partial(context.workspace.division, analysis.recipe.reading)
    division(prefix, now)
    if changes := follow(link, prefix, now, division):
        update.redirect = query_of({key: each for key, each in (link | changes).items() if each is not None})
        update.notes = [message("Clusters that are still the same have kept their names.")]
    lost = set_aside(link, prefix)
    return [lost] if lost and len(clusters.own) < clusters.found.count else []
