"""The Share menu. It is filled when it opens, so that no picture waits for it."""

from contextlib import suppress

from dash import Dash
from flask import Flask, Response, abort, request

from eigenlens.callbacks.requests import json_response, visiting
from eigenlens.callbacks.visit import Scene, Visit
from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.datasets.uploads import Upload
from eigenlens.layouts import sharing
from eigenlens.layouts.link import OF_THE_TABLE

FILE_KEYS = ("dataset", "annotations")


def add_to(visit: Visit, scene: Scene) -> None:
    """An upload counts among its owner's files from the moment that it is first shown."""
    uploads = visit.workspace.uploads
    if scene.plan or scene.status == "ready":
        for key, upload in _own_in_link(visit).items():
            if not upload.use:
                with suppress(InputError):
                    uploads.change(upload, use=key)
    if days := uploads.allowance.days:
        scene.panes["datasets"] = [scene.panes["datasets"], sharing.keeping(days)]


def connect(app: Dash, workspace: Workspace) -> None:
    server: Flask = app.server

    @server.post("/api/sharing/<any(look, share, unshare, delete):deed>")
    def menu(deed: str) -> Response:
        """Answers with the menu as it then stands, and with the changes of the link that follow."""
        asked = request.get_json()
        with visiting(workspace, asked) as visit:
            changes: dict[str, None] = {}
            if deed == "share":
                for key, upload in _own_in_link(visit).items():
                    workspace.uploads.change(upload, shared=True, use=upload.use or key)
            elif deed != "look":
                upload = workspace.upload(str(asked.get("upload")))
                if not workspace.owns(upload):
                    abort(403)
                if deed == "unshare":
                    workspace.uploads.change(upload, shared=False)
                else:
                    workspace.delete(upload)
                    if upload.id in (visit.view.look[key] for key in FILE_KEYS):
                        gone = [key for key in FILE_KEYS if visit.view.look[key] == upload.id]
                        changes = dict.fromkeys((*gone, *OF_THE_TABLE))
            door = workspace.door
            address = door.url_for_others(request.host) if door.shared else None
            contents = sharing.contents(
                [each for each in _own_in_link(visit).values() if not each.shared],
                workspace.own_uploads(),
                workspace.uploads.allowance,
                sharing.Invitation(address, door.with_code(address), door.code) if address else None,
            )
            return json_response({"menu": contents, "address": address, "changes": changes})


def _own_in_link(visit: Visit) -> dict[str, Upload]:
    workspace = visit.workspace
    named = {key: workspace.uploads.find(name) for key in FILE_KEYS if (name := visit.view.look[key])}
    return {key: upload for key, upload in named.items() if upload and workspace.owns(upload)}
