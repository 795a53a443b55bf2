"""Connects the browser to the views: Dash callbacks, and plain routes where bytes or speed need them."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import orjson
from dash import ClientsideFunction, Dash, Input, Output
from dash.exceptions import PreventUpdate
from flask import Blueprint, Response, abort, jsonify, request

from eigenlens.callbacks.pointer import describe, frame
from eigenlens.callbacks.reply import reply, to_json
from eigenlens.callbacks.visit import Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import SOURCE_LANGUAGE, languages, speaking
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.datasets.limits import check_size
from eigenlens.figures.density import Window
from eigenlens.figures.thumbnails import thumbnail
from eigenlens.jobs.compute import compute
from eigenlens.jobs.job import Task
from eigenlens.jobs.runner import Superseded
from eigenlens.layouts.controls import Node
from eigenlens.layouts.page import page
from eigenlens.layouts.view import LANGUAGE, View, read_link

MOST_PIXELS = 4000
SECONDS_FOR_THUMBNAIL = 30


def connect(app: Dash, workspace: Workspace) -> None:
    def localised_page() -> Node:
        # Dash also builds the page once outside any request, to check it.
        language = (
            _language(read_link(urlsplit(request.referrer or "").query)) if request else SOURCE_LANGUAGE
        )
        with speaking(language):
            return page()

    app.layout = localised_page
    app.server.register_blueprint(_routes(workspace), url_prefix="/api")
    app.clientside_callback(ClientsideFunction("eigenlens", "receive"), Input("reply", "data"))

    @app.callback(Output("reply", "data"), Input("request", "data"), prevent_initial_call=True)
    def answer(asked: dict[str, Any]) -> dict[str, Any]:
        with _visiting(workspace, asked) as visit:
            try:
                return reply(visit, asked["held"], asked["onTrial"]) | {"serial": asked["serial"]}
            except Superseded:
                raise PreventUpdate from None

    @app.callback(Output("card", "children"), Input("pointer", "data"), prevent_initial_call=True)
    def hover(pointer: dict[str, Any]) -> Node:
        with _visiting(workspace, pointer) as visit:
            try:
                return orjson.loads(to_json(describe(visit, pointer)))
            except InputError:
                return None


def _routes(workspace: Workspace) -> Blueprint:
    api = Blueprint("api", __name__)

    @api.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        with speaking(_language(read_link(request.args.get("link", "")))):
            return jsonify(problem=str(error)), 400

    @api.post("/uploads")
    def upload() -> Response:
        """The body is the file. A file past the limit is announced by its size alone, and never sent."""
        name = request.args.get("name", "")
        check_size(request.args.get("size", 0, int), name)
        return jsonify(id=workspace.uploads.add(name, request.stream, owner=""))

    @api.post("/frames/<int:index>")
    def recorded_frame(index: int) -> Response:
        with _visiting(workspace, request.get_json()) as visit:
            return Response(to_json(frame(visit, index)), mimetype="application/json")

    @api.post("/leave/<viewer>")
    def leave(viewer: str) -> tuple[str, int]:
        workspace.runner.leave(viewer)
        return "", 204

    @api.get("/thumbnail/<name>")
    def dataset_thumbnail(name: str) -> Response:
        recipe, viewer = Recipe(reading=Reading(workspace.source(name))), secrets.token_hex(8)
        [job] = workspace.runner.want(viewer, 0, [Task(compute, recipe)])
        workspace.runner.wait(lambda: job.finished, SECONDS_FOR_THUMBNAIL)
        workspace.runner.leave(viewer)
        if job.result is None:
            abort(404)
        picture = thumbnail(workspace.table(recipe.reading), job.result)
        return Response(picture, mimetype="image/svg+xml", headers={"Cache-Control": "private, max-age=600"})

    return api


@contextmanager
def _visiting(workspace: Workspace, asked: Mapping[str, Any]) -> Iterator[Visit]:
    view = read_link(asked["link"])
    viewer, ticket = str(asked.get("viewer")), int(asked.get("ticket", 0))
    with speaking(_language(view)):
        yield Visit(workspace, view, viewer, ticket, bool(asked.get("drawn")), _window(asked.get("window")))


def _language(view: View) -> str:
    return view.look[LANGUAGE.name] or request.accept_languages.best_match(languages(), SOURCE_LANGUAGE)


def _window(asked: Mapping[str, Any] | None) -> Window | None:
    if not asked:
        return None
    (left, right), (bottom, top) = sorted(asked["x"]), sorted(asked["y"])
    width, height = (min(int(asked[side]), MOST_PIXELS) for side in ("width", "height"))
    if left == right or bottom == top:
        return None
    return Window((left, right), (bottom, top), width, height, asked["revision"])
