"""Opening a table and its annotations, which were dropped on the page together."""

from collections.abc import Sequence

from eigenlens.callbacks.visit import Changes, Visit
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.jobs.job import Task
from eigenlens.jobs.overview import pair_up
from eigenlens.layouts.link import OF_THE_TABLE


def open_pair(visit: Visit, detail: Sequence[str]) -> Changes:
    """`detail` has the ids of the uploads."""
    if len(detail) != 2:
        raise InputError(message("Open one table at a time, alone or with one file of annotations."))
    sources = tuple(visit.workspace.source(name) for name in detail)
    reading = visit.workspace.result(Task(pair_up, sources))
    table, sheet = detail if reading.source == sources[0] else reversed(detail)
    turned = {"transpose": "true"} if reading.options else {}
    return {**dict.fromkeys(OF_THE_TABLE), "dataset": table, "annotations": sheet, **turned}
