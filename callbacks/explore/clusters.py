"""Fills the pane of the clusters."""

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.column import clusters_of, holding_task
from eigenlens.callbacks.context import RequestContext
from eigenlens.core.messages import text
from eigenlens.layouts.components.controls import Children
from eigenlens.layouts.explore import clusters as layout


def fill_clusters(context: RequestContext, analysis: Analysis) -> Children:
    if not analysis.display.clustering:
        return layout.invitation()
    if not (clusters := clusters_of(analysis)):
        return layout.pane(analysis, None, None, text("Finding clusters…"))
    job = context.later(holding_task(analysis, clusters))
    status = str(job.error.message) if job and job.error else text("Checking how well they hold…")
    return layout.pane(analysis, clusters, job.result if job else None, status)
