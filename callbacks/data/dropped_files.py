"""Opening files that were dropped on the page together."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from eigenlens.analysis.overview import pair_up
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import RequestContext
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.data.sources import bundle, parts_of_10x
from eigenlens.server.uploads.quota import storage_error
from eigenlens.server.url_state import OF_THE_FILE, Changes
from eigenlens.server.workspace import Workspace

MOST_FILES = 4
TOO_MANY = message(
    "Open one table at a time, or the three files of one 10x run, alone or with one file of annotations."
)


def open_together(context: RequestContext, detail: Sequence[str]) -> Changes:
    """`detail` has the ids of the uploads."""
    if len(detail) > MOST_FILES:
        raise InputError(TOO_MANY)
    workspace = context.workspace
    ids = {workspace.upload(each).name: each for each in detail}
    parts = [ids[name] for name in parts_of_10x(ids)]
    others = [each for each in detail if each not in parts]
    if len(others) > 1 if parts else len(others) != 2:
        raise InputError(TOO_MANY)
    if parts:
        return dict.fromkeys(OF_THE_FILE) | {
            "dataset": _bundled(workspace, parts),
            "annotations": next(iter(others), None),
        }
    sources = workspace.source(detail[0]), workspace.source(detail[1])
    reading = workspace.result(Task(pair_up, sources))
    table, sheet = detail if reading.source == sources[0] else reversed(detail)
    turned = {"transpose": "true"} if reading.options else {}
    return {**dict.fromkeys(OF_THE_FILE), "dataset": table, "annotations": sheet, **turned}


def _bundled(workspace: Workspace, ids: Sequence[str]) -> str:
    """One upload in the place of a 10x run's three, the first of which is its matrix."""
    parts, sources = list(map(workspace.upload, ids)), list(map(workspace.source, ids))
    name = parts[0].name  # By this name an exported script finds all three.
    try:
        with tempfile.TemporaryDirectory() as folder:
            bundle({each.name: each.path for each in sources if each.path}, path := Path(folder, "bundle"))
            for part in parts:
                if not part.use and workspace.owns(part):
                    workspace.erase(part)
            with path.open("rb") as file:
                return workspace.keep(name, file).id
    except OSError as error:
        raise storage_error(error, name) from error
