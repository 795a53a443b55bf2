"""Connects the browser to the views.

The page asks for its scene by a plain route, not a Dash callback: that saves a sixth of the time from
click to picture, and lets the page notice a server that has gone.
"""

from collections.abc import Mapping

from dash import ClientsideFunction, Dash, Input
from flask import Flask, Response, abort, jsonify, request

from eigenlens.callbacks import data_columns, data_rows, export, files, learn, pointer, selection, sharing
from eigenlens.callbacks.reply import reply
from eigenlens.callbacks.requests import json_response, language_of_page, visiting
from eigenlens.callbacks.visit import Command
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.core.messages import SOURCE_LANGUAGE, speaking
from eigenlens.jobs.backend import FAULT
from eigenlens.jobs.runner import Superseded
from eigenlens.layouts.controls import Node
from eigenlens.layouts.page import page

COMMANDS: Mapping[str, Command] = data_columns.COMMANDS | selection.COMMANDS | learn.COMMANDS


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server
    app.layout = _localised_page
    app.clientside_callback(ClientsideFunction("eigenlens", "start"), Input("status", "id"))
    for part in (data_rows, export, files, pointer, sharing):
        part.connect(app, workspace)

    @server.post("/api/scene")
    def scene() -> Response:
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            return json_response(reply(visit, asked["held"], asked["onTrial"]))

    @server.post("/api/commands/<name>")
    def command(name: str) -> Response:
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            changes = (COMMANDS.get(name) or abort(404))(visit, asked["detail"])
            return jsonify(changes=workspace.shortened(changes))

    @server.post("/api/stay/<viewer>")
    def stay(viewer: str) -> Response:
        return jsonify(known=workspace.runner.stay(viewer))

    @server.post("/api/leave/<viewer>")
    def leave(viewer: str) -> tuple[str, int]:
        workspace.runner.leave(viewer, request.args.get("ticket", 0, int))
        return "", 204

    @server.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        with speaking(language_of_page()):
            return jsonify(problem=str(error)), 400

    @server.errorhandler(500)
    def own_up(error: Exception) -> tuple[Response, int]:
        """Without an answer in words, the page would take the server for gone."""
        with speaking(language_of_page()):
            return jsonify(problem=str(FAULT)), 500

    @server.errorhandler(Superseded)
    def drop(error: Superseded) -> Response:
        return jsonify(None)


def _localised_page() -> Node:
    # Dash also builds the page once outside any request, to check it.
    with speaking(language_of_page() if request else SOURCE_LANGUAGE):
        return page()
