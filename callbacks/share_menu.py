"""The Share menu. It is filled when it opens, so that no picture waits for it."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

from dash import ALL, Dash, Input, Output, html
from flask import abort, request

from eigenlens.analysis.display_options import NEW_ROWS
from eigenlens.analysis.overview import table_file
from eigenlens.analysis.tasks import Task
from eigenlens.callbacks.context import PageRequest, RequestContext
from eigenlens.callbacks.http import request_context
from eigenlens.callbacks.learn.lesson_steps import ASIDE, shows_table
from eigenlens.callbacks.navigation import in_browser
from eigenlens.core.errors import InputError
from eigenlens.core.messages import text
from eigenlens.data.new_rows import Copying, new_rows_file
from eigenlens.data.options import READING, TYPES
from eigenlens.data.readers.archive import SUFFIX
from eigenlens.layouts.components import share_menu
from eigenlens.layouts.components.controls import Children
from eigenlens.server.uploads.quota import storage_error
from eigenlens.server.uploads.store import Upload
from eigenlens.server.url_state import LANGUAGE, OF_THE_LESSON, OPEN, VIEW, Changes, among, query_of
from eigenlens.server.workspace import GONE, Workspace

FILE_KEYS = ("dataset", "annotations", NEW_ROWS)


def mark_shown(context: RequestContext) -> None:
    """An upload counts among its owner's files from the moment that it is first shown."""
    for key, upload in _own_files(context.workspace, context.state.link).items():
        if not upload.use:
            with suppress(InputError):
                context.workspace.uploads.change(upload, use=key)


def how_long(context: RequestContext) -> html.P | None:
    days = context.workspace.uploads.quota.days
    return share_menu.keeping(days) if days else None


class Deed(PageRequest):
    deed: share_menu.Deed
    uploads: str


def register(app: Dash, workspace: Workspace) -> None:
    """Deeds have a callback of their own, since Dash drops the reply to any but the newest call."""

    @app.callback(Output("share-menu", "children"), Input("share-look", "data"), prevent_initial_call=True)
    def fill_menu(asked: PageRequest | None) -> Children:
        if asked is None:
            return None
        with request_context(workspace, asked) as context:
            return _contents(context, [])

    @app.callback(
        Output("share-menu", "children", allow_duplicate=True),
        Output("share-done", "data"),
        Input("share-deed", "data"),
        prevent_initial_call=True,
    )
    def do_deed(asked: Deed) -> tuple[Children, dict[str, object]]:
        """To the uploads that its button names, whatever the link has come to hold."""
        with request_context(workspace, asked) as context:
            deed, named = asked["deed"], [_own_upload(workspace, each) for each in asked["uploads"].split()]
            for upload in named:
                try:
                    _do(deed, upload, context)
                except OSError as error:
                    raise storage_error(error, upload.name) from error
            changes = _after(context) if deed in ("delete", "restore") else None
            changes = _share_copy(context) if deed == "copy" else changes
            erased = [each for each in named if deed == "erase" and each.deleted is not None]
            return _contents(context, erased), {**asked, "changes": changes}

    pressed = Input({"deed": ALL, "uploads": ALL}, "n_clicks")
    app.clientside_callback(in_browser("askDeed"), pressed, prevent_initial_call=True)
    app.clientside_callback(in_browser("afterDeed"), Input("share-done", "data"), prevent_initial_call=True)


def _own_upload(workspace: Workspace, upload_id: str) -> Upload:
    """It may have been deleted, so a deed whose answer was lost can be done again."""
    upload = next((each for each in workspace.uploads.listed() if each.id == upload_id), None)
    if upload is None:
        raise InputError(GONE)
    return upload if workspace.owns(upload) else abort(403)


def _do(deed: share_menu.Deed, upload: Upload, context: RequestContext) -> None:
    workspace = context.workspace
    match deed:
        case "share":
            use = upload.use or next(
                (key for key in FILE_KEYS if context.state.link.get(key) == upload.id), "dataset"
            )
            workspace.uploads.change(workspace.upload(upload.id), shared=True, use=use)
        case "unshare":
            workspace.uploads.change(upload, shared=False)
        case "delete":
            workspace.delete(upload)
        case "restore":
            workspace.uploads.restore(upload)
        case "erase" if upload.deleted is not None:
            workspace.erase(upload)


def _share_copy(context: RequestContext) -> Changes:
    """Whoever has a file can read it another way, so ignored columns stay private only in this way."""
    workspace, reading, state = context.workspace, context.reading(), context.state
    name = text("{name} (shared copy)", name=PurePath(reading.source.name).stem) + SUFFIX
    copy = workspace.keep(name, io.BytesIO(workspace.result(Task(table_file, reading))))
    workspace.uploads.change(copy, shared=True, use="dataset")
    # A long list is as private as the upload that it was stored for.
    lists = {key: value for key, value in state.values.items() if value != state.link[key]}
    read = dict.fromkeys(["annotations", *(each.name for each in READING)])
    if new_rows := context.new_rows():
        name = text("{name} (shared copy)", name=PurePath(new_rows.name).stem) + ".parquet"
        new = workspace.keep(
            name, io.BytesIO(workspace.result(Task(new_rows_file, Copying(reading, new_rows))))
        )
        workspace.uploads.change(new, shared=True, use=NEW_ROWS)
        lists[NEW_ROWS] = new.id
    with workspace.lists.about(copy.id):
        return workspace.shortened(lists | read) | {"dataset": copy.id}


def _after(context: RequestContext) -> Changes:
    """The page leaves a table that has gone, and reopens one whose annotations have."""
    gone = {each.id for each in context.workspace.own_uploads() if each.deleted is not None}
    if context.dataset in gone:
        return {OPEN: context.workspace.opening}
    if context.state.annotations in gone:
        return {OPEN: context.dataset}
    return {NEW_ROWS: None} if context.state.new_rows in gone else {}


def _contents(context: RequestContext, erased: list[Upload]) -> Children:
    """Files just `erased` are listed once more, or the next one would slide under the finger."""
    workspace, access, link = context.workspace, context.workspace.access, context.state.link
    if shows_table(context):
        # The bare address would show each visitor the table as they left it.
        link = {"dataset": context.dataset} | link
    else:
        # The link still holds the table for later, with the names of its columns and groups.
        link = {
            key: value
            for key, value in link.items()
            if among(key, (VIEW.name, LANGUAGE.name, *OF_THE_LESSON)) and key != ASIDE
        }
    own = [*workspace.own_uploads(), *(replace(each, deleted=0) for each in erased)]
    address = access.url_for_others(request.host) if access.shared else None
    files, types = (
        _own_files(workspace, link).values(),
        TYPES.parse(context.state.options.get(TYPES.name, "")),
    )
    return share_menu.contents(
        (address or "./") + query_of(link),
        [each for each in files if not each.shared],
        [name for name, each in types if each == "ignore" and files],
        sorted(own, key=lambda each: each.created),
        workspace.uploads.quota,
        share_menu.Invitation(address, access.with_code(address), access.code) if address else None,
    )


def _own_files(workspace: Workspace, link: Mapping[str, str]) -> dict[str, Upload]:
    # A saved analysis is also the file of its own new rows.
    keys = {link[key]: key for key in reversed(FILE_KEYS) if key in link}
    named = {key: workspace.uploads.find(name) for name, key in reversed(keys.items())}
    return {key: upload for key, upload in named.items() if upload and workspace.owns(upload)}
