"""Assembles the Dash app: its page, its static files and who may reach it."""

import gzip
import mimetypes
from functools import lru_cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import plotly
from dash import Dash
from flask import Flask, Response, request, send_file

from eigenlens.callbacks.registry import register
from eigenlens.server.guards import guard
from eigenlens.server.workspace import Workspace

YEAR_SECONDS = 365 * 24 * 3600
PLOTLY_SCRIPT = f"vendor/plotly-{plotly.__version__}.min.js"
STATIC = ("/assets/", "/vendor/", "/_dash-component-suites/")
SMALL_BYTES = 1000
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml", ".woff2": "font/woff2"}


def create_app(workspace: Workspace) -> Dash:
    prefix = workspace.access.prefix
    app = Dash(
        "eigenlens",
        title="Eigenlens",
        update_title=None,
        assets_folder=str(files("eigenlens.assets")),
        assets_ignore=r"^theme\.js$",  # index.html loads it ahead of the rest
        external_scripts=[PLOTLY_SCRIPT],
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
        routes_pathname_prefix="/",
        requests_pathname_prefix=prefix,
        suppress_callback_exceptions=True,
        health_endpoint="healthz",
        add_log_handler=False,
        enable_mcp=False,
        shared_storage=None,
    )
    index = (files("eigenlens.assets") / "index.html").read_text(encoding="utf-8")
    app.index_string = index.replace("{most_bytes}", str(workspace.uploads.quota.largest_file))
    app.renderer = "var renderer = new DashRenderer({callback_resolved: eigenlens.session.onResolved});"
    register(app, workspace)
    guard(app.server, workspace.access, app.csp_hashes())
    app.server.before_request(_finish_imports)
    _serve_static_files(app.server)
    # On one machine, compressing a reply takes longer than sending it whole.
    if workspace.access.shared:
        app.server.after_request(_compress)
    return app


def _finish_imports() -> None:
    """Plotly's encoder uses these if it finds them, and fails on one that another thread is importing."""
    if request.path == "/_dash-update-component":
        import_module("pandas")
        import_module("PIL.Image")


def _serve_static_files(server: Flask) -> None:
    # Windows keeps these in its registry, where any program may change them, and browsers refuse a wrong one.
    for ending, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, ending)

    @server.get(f"/{PLOTLY_SCRIPT}")
    def plotly_script() -> Response:
        return send_file(
            Path(plotly.__file__).parent / "package_data" / "plotly.min.js", max_age=YEAR_SECONDS
        )

    @server.after_request
    def let_browsers_keep(response: Response) -> Response:
        if response.status_code != 200 or not request.path.startswith(STATIC):
            return response
        # Dash puts each asset's time of change into its address, as `m`. A font never changes.
        if "m" in request.args or request.path.endswith(".woff2"):
            response.headers["Cache-Control"] = f"public, max-age={YEAR_SECONDS}"
        response.headers.setdefault("Cache-Control", "no-cache")
        return response


def _compress(response: Response) -> Response:
    static = request.path.startswith(STATIC) and response.status_code == 200
    large_data = response.is_json and (response.content_length or 0) > SMALL_BYTES
    if (static or large_data) and request.accept_encodings["gzip"]:
        response.direct_passthrough = False
        response.set_data(
            _compress_once(response.get_data()) if static else gzip.compress(response.get_data(), 1)
        )
        response.headers.update({"Content-Encoding": "gzip", "Vary": "Accept-Encoding"})
    return response


@lru_cache(128)
def _compress_once(body: bytes) -> bytes:
    """Dash's `compress` would pack Plotly's 5 MB again for each browser of a class."""
    return gzip.compress(body, 4)
