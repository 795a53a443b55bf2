"""Takes uploads, and draws the gallery's thumbnails."""

import secrets

from dash import Dash
from flask import Flask, Response, abort, jsonify, request

from eigenlens.callbacks.export import link_of_saved_analysis
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.datasets.limits import check_size
from eigenlens.figures.thumbnails import thumbnail
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task

SECONDS_FOR_THUMBNAIL = 30


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.post("/api/uploads")
    def upload() -> Response:
        """The body is the file. A file past the limit is announced by its size alone, and never sent."""
        name = request.args.get("name", "")
        check_size(request.args.get("size", 0, int), name)
        upload_id = workspace.uploads.add(name, request.stream, owner="")
        return jsonify(id=upload_id, link=link_of_saved_analysis(workspace, upload_id))

    @server.get("/api/thumbnail/<name>")
    def dataset_thumbnail(name: str) -> Response:
        recipe, viewer = Recipe(reading=Reading(workspace.source(name))), secrets.token_hex(8)
        [job] = workspace.runner.want(viewer, 0, [Task(compute, recipe)])
        workspace.runner.wait(lambda: job.finished, SECONDS_FOR_THUMBNAIL)
        workspace.runner.leave(viewer)
        if job.result is None:
            abort(404)
        picture = thumbnail(workspace.table(recipe.reading), job.result)
        return Response(picture, mimetype="image/svg+xml", headers={"Cache-Control": "private, max-age=600"})
