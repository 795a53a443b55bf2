"""Takes uploads, and draws the gallery's thumbnails."""

from dash import Dash
from flask import Flask, Response, abort, jsonify, request

from eigenlens.callbacks.access import visitor
from eigenlens.callbacks.export import link_of_saved_analysis
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading, Recipe, Source
from eigenlens.datasets.arrival import Arrival
from eigenlens.datasets.uploads import is_upload_id
from eigenlens.figures.thumbnails import thumbnail
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task

UPLOADS_ROUTE = "/api/uploads"
"""The HTTP server hands this route its body as an `Arrival`."""
SECONDS_FOR_THUMBNAIL = 30
BLANK = '<svg xmlns="http://www.w3.org/2000/svg"/>'


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server
    uploads = workspace.uploads
    for_everyone: dict[str, str] = {}

    @server.post(UPLOADS_ROUTE)
    def upload() -> Response:
        """The body is the file. A file past the limit is announced by its size alone, and never sent."""
        arrival: Arrival = request.environ["wsgi.input"]
        if not isinstance(arrival, Arrival):  # there was no body
            arrival = uploads.receive(request.args.get("name", ""), 0)
        size = request.args.get("size", arrival.size, int)
        uploads.allowance.check_file(arrival.name, size)
        if size != arrival.size:
            raise InputError(message("“{name}” did not arrive whole. Try again.", name=arrival.name))
        # The last two stay: the Data view may yet rescue one, and the other may be about to be shown.
        for refused in [each for each in uploads.stored() if not each.use and workspace.owns(each)][:-2]:
            workspace.erase(refused)
        new = uploads.add(arrival, visitor())
        with workspace.lists.about(new.id):
            return jsonify(id=new.id, link=link_of_saved_analysis(workspace, new.id))

    @server.get("/api/thumbnail/<name>")
    def dataset_thumbnail(name: str) -> Response:
        try:
            source = workspace.source(name)
        except InputError:
            abort(404)
        own = workspace.upload(name) if is_upload_id(name) else None
        picture = uploads.thumbnail(own) if own else for_everyone.get(name)
        if picture is None and (picture := _draw(workspace, source)):
            if own:
                uploads.keep_thumbnail(own, picture)
            else:
                for_everyone[name] = picture
        caching = {"Cache-Control": "private, max-age=600"} if picture else {}
        return Response(picture or BLANK, mimetype="image/svg+xml", headers=caching)


def _draw(workspace: Workspace, source: Source) -> str | None:
    recipe = Recipe(reading=Reading(source))
    job = workspace.runner.finish(Task(compute, recipe), SECONDS_FOR_THUMBNAIL, later=True)
    return thumbnail(workspace.table(recipe.reading), job.result) if job.result else None
