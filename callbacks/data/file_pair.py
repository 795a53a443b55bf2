"""Opening a table and its annotations, which were dropped on the page together."""

from collections.abc import Sequence

from eigenlens.analysis.overview import pair_up
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.server.url_state import OF_THE_TABLE, Changes


def open_pair(context: RequestContext, detail: Sequence[str]) -> Changes:
    """`detail` has the ids of the uploads."""
    if len(detail) != 2:
        raise InputError(message("Open one table at a time, alone or with one file of annotations."))
    sources = context.workspace.source(detail[0]), context.workspace.source(detail[1])
    reading = context.workspace.result(Task(pair_up, sources))
    table, sheet = detail if reading.source == sources[0] else reversed(detail)
    turned = {"transpose": "true"} if reading.options else {}
    return {**dict.fromkeys(OF_THE_TABLE), "dataset": table, "annotations": sheet, **turned}
