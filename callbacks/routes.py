"""Connects the browser to the views.

The page asks for its scene by a plain route, not a Dash callback: that saves a sixth of the time from
click to picture, and lets the page notice a server that has gone.
"""

from collections.abc import Mapping

from dash import ClientsideFunction, Dash, Input
from flask import Flask, Response, abort, jsonify, request

from eigenlens.callbacks import downloads, share_menu, uploading
from eigenlens.callbacks.context import Command
from eigenlens.callbacks.data import columns, row_blocks
from eigenlens.callbacks.explore import pointer, selection
from eigenlens.callbacks.http import json_response, language_of_page, request_context
from eigenlens.callbacks.learn import lesson_steps
from eigenlens.callbacks.reply import reply
from eigenlens.core.errors import InputError
from eigenlens.core.messages import SOURCE_LANGUAGE, use_language
from eigenlens.layouts.components.controls import Node
from eigenlens.layouts.page import page
from eigenlens.server.jobs.backend import FAULT
from eigenlens.server.jobs.runner import Superseded
from eigenlens.server.workspace import Workspace

COMMANDS: Mapping[str, Command] = columns.COMMANDS | selection.COMMANDS | lesson_steps.COMMANDS


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server
    app.layout = _localised_page
    app.clientside_callback(ClientsideFunction("eigenlens", "start"), Input("status", "id"))
    for part in (row_blocks, downloads, uploading, pointer, share_menu):
        part.connect(app, workspace)

    @server.post("/api/scene")
    def scene() -> Response:
        asked = request.get_json()
        with request_context(workspace, asked) as context:
            return json_response(reply(context, asked["held"], asked["onTrial"]))

    @server.post("/api/commands/<name>")
    def command(name: str) -> Response:
        asked = request.get_json()
        with request_context(workspace, asked) as context:
            changes = (COMMANDS.get(name) or abort(404))(context, asked["detail"])
            return jsonify(changes=workspace.shortened(changes))

    @server.post("/api/stay/<tab_id>")
    def stay(tab_id: str) -> Response:
        return jsonify(known=workspace.runner.stay(tab_id))

    @server.post("/api/leave/<tab_id>")
    def leave(tab_id: str) -> tuple[str, int]:
        workspace.runner.leave(tab_id, request.args.get("ticket", 0, int))
        return "", 204

    @server.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        with use_language(language_of_page()):
            return jsonify(problem=str(error)), 400

    @server.errorhandler(500)
    def own_up(error: Exception) -> tuple[Response, int]:
        """Without an answer in words, the page would take the server for gone."""
        with use_language(language_of_page()):
            return jsonify(problem=str(FAULT)), 500

    @server.errorhandler(Superseded)
    def drop(error: Superseded) -> Response:
        return jsonify(None)


def _localised_page() -> Node:
    # Dash also builds the page once outside any request, to check it.
    with use_language(language_of_page() if request else SOURCE_LANGUAGE):
        return page()
