"""Assembles the Dash app: its page, its static files and who may reach it."""

import ipaddress
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

import plotly
from dash import Dash
from flask import Flask, Response, abort, request, send_file
from flask_compress import Compress

from eigenlens.callbacks.wiring import connect
from eigenlens.callbacks.workspace import Workspace

YEAR_SECONDS = 365 * 24 * 3600
PLOTLY_SCRIPT = f"vendor/plotly-{plotly.__version__}.min.js"


def create_app(workspace: Workspace, host: str) -> Dash:
    app = Dash(
        "eigenlens",
        title="Eigenlens",
        update_title=None,
        assets_folder=str(files("eigenlens.assets")),
        assets_ignore=r"^theme\.js$",  # index.html loads it ahead of the rest
        external_scripts=[PLOTLY_SCRIPT],
        meta_tags=[{"name": "viewport", "content": "width=device-width, initial-scale=1"}],
        suppress_callback_exceptions=True,
        health_endpoint="healthz",
        add_log_handler=False,
        enable_mcp=False,
        shared_storage=None,
    )
    app.index_string = (files("eigenlens.assets") / "index.html").read_text(encoding="utf-8")
    _serve_static_files(app.server)
    _refuse_other_sites(app.server, host)
    connect(app, workspace)
    return app


def _serve_static_files(server: Flask) -> None:
    @server.get(f"/{PLOTLY_SCRIPT}")
    def plotly_script() -> Response:
        return send_file(
            Path(plotly.__file__).parent / "package_data" / "plotly.min.js", max_age=YEAR_SECONDS
        )

    @server.after_request
    def keep_versioned_assets(response: Response) -> Response:
        # Dash puts each asset's time of change into its address, as `m`.
        if request.path.startswith("/assets/") and "m" in request.args:
            response.headers["Cache-Control"] = f"public, max-age={YEAR_SECONDS}"
        return response

    Compress(server)


def _refuse_other_sites(server: Flask, host: str) -> None:
    """Otherwise any web page that the user has open could drive the server, and read their tables."""
    local = _is_loopback(host)

    @server.before_request
    def check_host_and_origin() -> None:
        if local and not _is_loopback(urlsplit(f"//{request.host}").hostname or ""):
            abort(403)
        if request.origin and urlsplit(request.origin).netloc != request.host:
            abort(403)


def _is_loopback(host: str) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host).is_loopback
    except ValueError:
        return False
