"""Serves the dashboard, from the command line or from Python."""

import atexit
import gc
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message, plural, text
from eigenlens.data.sources import as_source
from eigenlens.server.access import (
    AccessConfig,
    checked_code,
    checked_url,
    is_loopback,
    kept_secrets,
    user_id,
)
from eigenlens.server.jobs.backend import Backend
from eigenlens.server.jobs.local import LocalWorkers
from eigenlens.server.jobs.runner import Runner
from eigenlens.server.process import disk_cache_folder, keep_tables_out_of_logs, stopping_once
from eigenlens.server.uploads.quota import USUAL_DAYS, USUAL_MEGABYTES, Quota
from eigenlens.server.uploads.store import home

if TYPE_CHECKING:
    from eigenlens.server.workspace import Workspace


@dataclass(frozen=True, kw_only=True)
class Hosting:
    """The flags of `eigenlens serve`, which its help explains."""

    host: str = "127.0.0.1"
    port: int = 8050
    public_url: str | None = None
    code: str | None = None
    no_code: bool = False
    keep_days: float = USUAL_DAYS
    storage: int = USUAL_MEGABYTES
    workers: int | None = None
    scheduler: str | None = None


def serve(sources: Sequence[object] = (), browser: bool = True, **hosting: Any) -> None:
    """Serves until interrupted, and opens on the first of `sources`. The other options are `Hosting`'s."""
    with stopping_once(), _dashboard(sources, Hosting(**hosting)) as (server, workspace):
        url = _url(workspace, workspace.opening if sources else None)
        print(*_greeting(workspace, url), sep="\n", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        # Neither one busy request nor a sweep of the libraries' objects should hold up the other requests.
        sys.setswitchinterval(0.001)
        gc.freeze()
        server.run()


def explore(source: object = None, *, height: int = 720) -> None:
    """Opens the dashboard on a built-in's name, a path, a DataFrame or a 2-D array.

    In a notebook it appears inline and the cell returns. Elsewhere it opens in the browser, until Ctrl-C.
    """
    if "ipykernel" not in sys.modules:
        serve([] if source is None else [source], port=0)
        return
    table = None if source is None else as_source(source)
    workspace, notebook = _notebook_workspace(), sys.modules["IPython.display"]
    url = _url(workspace, None if table is None else workspace.offer(table))
    notebook.display(notebook.IFrame(url, width="100%", height=height))


@cache
def _notebook_workspace() -> "Workspace":
    """One server answers for all of a notebook's cells, until its kernel stops."""
    lifetime = ExitStack()
    server, workspace = lifetime.enter_context(_dashboard([], Hosting(port=0), embedded=True))
    atexit.register(lifetime.close)
    threading.Thread(target=server.run, daemon=True).start()
    return workspace


@contextmanager
def _dashboard(
    given: Sequence[object], hosting: Hosting, embedded: bool = False
) -> Iterator[tuple[Any, "Workspace"]]:
    sources = [as_source(each) for each in given]
    with ExitStack() as lifetime:
        listener = lifetime.enter_context(_listen(hosting.host, hosting.port))
        access = _access(hosting, listener, embedded)
        runner = Runner(_backend(hosting, lifetime.enter_context(disk_cache_folder()), access), user_id)
        lifetime.callback(runner.close)
        keep_tables_out_of_logs()

        # Dash is imported while the first worker starts.
        from eigenlens.server.app import create_app
        from eigenlens.server.transport import http_server
        from eigenlens.server.workspace import Workspace

        quota = Quota(hosting.keep_days, hosting.storage) if access.shared else Quota()
        workspace = Workspace(runner, access, quota, sources)
        lifetime.enter_context(workspace.sweeping())
        yield http_server(create_app(workspace).server, listener, workspace), workspace


def _url(workspace: "Workspace", dataset: str | None) -> str:
    from eigenlens.server.url_state import OPEN

    access = workspace.access
    return access.with_code(access.local_url + (f"?{urlencode({OPEN: dataset})}" if dataset else ""))


def _greeting(workspace: "Workspace", url: str) -> Iterator[str]:
    access = workspace.access
    yield text("Eigenlens is running at {url} (press Ctrl-C to stop)", url=url)
    if access.shared:
        yield text("Others join at {url}", url=access.with_code(access.url_for_others()))
        if not access.code:
            yield text("There is no access code: anyone who can reach this address gets in.")
    elif count := sum(each.expires is None and bool(each.use) for each in workspace.uploads.stored()):
        earlier = plural(
            "If your browser does not show the {count} file that you opened here before, use {url}",
            "If your browser does not show the {count} files that you opened here before, use {url}",
            count,
            url=f"{access.local_url}?owner={access.owner_key}",
        )
        yield str(earlier)


def _access(hosting: Hosting, listener: socket.socket, embedded: bool) -> AccessConfig:
    (host, port), kept = listener.getsockname()[:2], kept_secrets(home())
    public_url = checked_url(hosting.public_url) if hosting.public_url else None
    usual = kept.code if public_url or not is_loopback(host) else None
    code = None if hosting.no_code else checked_code(hosting.code) if hosting.code else usual
    return AccessConfig(
        host=host, port=port, public_url=public_url, code=code, owner_key=kept.owner_key, embedded=embedded
    )


def _backend(hosting: Hosting, disk_cache: Path, access: AccessConfig) -> Backend:
    if hosting.scheduler is None:
        return LocalWorkers(disk_cache, hosting.workers, low_priority=access.shared)
    if find_spec("distributed") is None:
        raise InputError(message("--scheduler needs Dask. Install Eigenlens with its extra “cluster”."))
    from eigenlens.server.jobs.cluster import Cluster

    return Cluster(hosting.scheduler, disk_cache)


def _listen(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        problem = message(
            "Cannot listen on {host}:{port}. If Eigenlens is already running there, open it in your browser; "
            "otherwise try another --port. ({reason})",
            host=host,
            port=port,
            reason=getattr(error, "strerror", None) or str(error),
        )
        raise InputError(problem) from error
