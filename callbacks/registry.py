"""Gives the app its layout and all of its callbacks."""

from dash import Dash, html
from flask import Flask, Response, jsonify, request

from eigenlens.callbacks import downloads, navigation, share_menu, uploading
from eigenlens.callbacks.compare import compare_view
from eigenlens.callbacks.data import data_view, row_blocks
from eigenlens.callbacks.explore import explore_view, pointer, selection
from eigenlens.callbacks.grid import grid_view
from eigenlens.callbacks.http import language_of_page
from eigenlens.callbacks.learn import learn_view, lesson_steps
from eigenlens.core.errors import InputError
from eigenlens.core.messages import SOURCE_LANGUAGE, use_language
from eigenlens.layouts.page import page
from eigenlens.server.jobs.backend import FAULT
from eigenlens.server.workspace import Workspace


def register(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server
    app.layout = _localised_page
    navigation.register(app, workspace, data_view.COMMANDS | selection.COMMANDS | lesson_steps.COMMANDS)
    for part in (
        explore_view,
        compare_view,
        grid_view,
        data_view,
        learn_view,
        row_blocks,
        pointer,
        downloads,
        uploading,
        share_menu,
    ):
        part.register(app, workspace)

    @server.post("/api/leave/<tab_id>")
    def leave(tab_id: str) -> tuple[str, int]:
        """A tab that closes can send only a beacon."""
        workspace.runner.leave(tab_id, request.args.get("ticket", 0, int))
        return "", 204

    @server.errorhandler(InputError)
    def refuse(error: InputError) -> tuple[Response, int]:
        with use_language(language_of_page()):
            return jsonify(problem=str(error.message)), 400

    @server.errorhandler(500)
    def own_up(error: Exception) -> tuple[Response, int]:
        """Without an answer in words, the page would take the server for gone."""
        with use_language(language_of_page()):
            return jsonify(problem=str(FAULT)), 500


def _localised_page() -> html.Div:
    # Dash also builds the page once outside any request, to check it.
    with use_language(language_of_page() if request else SOURCE_LANGUAGE):
        return page()
