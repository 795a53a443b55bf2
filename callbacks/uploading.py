"""Takes uploads, and draws the gallery's thumbnails."""

import threading

from cachetools import LRUCache
from dash import Dash
from flask import Flask, Response, abort, jsonify, request

from eigenlens.analysis.compute import compute, read_table
from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.data.dropped_files import MOST_FILES
from eigenlens.callbacks.downloads import link_of_saved_analysis
from eigenlens.core.errors import InputError
from eigenlens.core.kinds import KINDS
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading, Source
from eigenlens.figures.thumbnails import thumbnail
from eigenlens.server.access import user_id
from eigenlens.server.uploads.incoming import IncomingUpload
from eigenlens.server.uploads.store import is_upload_id
from eigenlens.server.workspace import Workspace

UPLOADS_ROUTE = "/api/uploads"
"""The HTTP server hands this route its body as an `IncomingUpload`."""
SECONDS_FOR_THUMBNAIL = 30
THUMBNAIL_BYTES = 4 * 2**20
"""Of those kept in memory. Links can name made-up tables without end."""
BLANK = '<svg xmlns="http://www.w3.org/2000/svg"/>'


def register(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server
    uploads = workspace.uploads
    for_everyone, lock = LRUCache[str, str](THUMBNAIL_BYTES, len), threading.Lock()

    @server.post(UPLOADS_ROUTE)
    def upload() -> Response:
        """The body is the file. A file past the limit is announced by its size alone, and never sent."""
        incoming: IncomingUpload = request.environ["wsgi.input"]
        if not isinstance(incoming, IncomingUpload):  # there was no body
            incoming = uploads.receive(request.args.get("name", ""), 0)
        size = request.args.get("size", incoming.size, int)
        uploads.quota.check_file(incoming.name, size)
        if size != incoming.size:
            raise InputError(message("“{name}” did not arrive whole. Try again.", name=incoming.name))
        # The last few stay: they may have been dropped with this one, or the Data view may yet rescue them.
        unused = [each for each in uploads.stored() if not each.use and workspace.owns(each)]
        for refused in unused[: 1 - MOST_FILES]:
            workspace.erase(refused)
        new = uploads.add(incoming, user_id(), pasted="pasted" in request.args)
        with workspace.lists.about(new.id):
            return jsonify(id=new.id, link=link_of_saved_analysis(workspace, new.id))

    @server.get("/api/thumbnail/<name>")
    def dataset_thumbnail(name: str) -> Response:
        try:
            source = workspace.source(name)
        except InputError:
            abort(404)
        own = workspace.upload(name) if is_upload_id(name) else None
        with lock:
            picture = uploads.thumbnail(own) if own else for_everyone.get(name)
        if picture is None and (picture := _draw(workspace, source)):
            if own:
                uploads.keep_thumbnail(own, picture)
            else:
                with lock:
                    for_everyone[name] = picture
        caching = {"Cache-Control": "private, max-age=600"} if picture else {}
        return Response(picture or BLANK, mimetype="image/svg+xml", headers=caching)


def _draw(workspace: Workspace, source: Source) -> str | None:
    if (
        workspace.runner.finish(Task(read_table, Reading(source)), SECONDS_FOR_THUMBNAIL, later=True).result
        is None
    ):
        return None
    recipe = build_recipe(source, KINDS[workspace.table(Reading(source)).kind].start)
    job = workspace.runner.finish(Task(compute, recipe), SECONDS_FOR_THUMBNAIL, later=True)
    return thumbnail(workspace.table(recipe.reading), job.result) if job.result else None
