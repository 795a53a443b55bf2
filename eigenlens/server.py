"""Serves the dashboard, from the command line or from Python."""

import atexit
import gc
import logging
import os
import shutil
import signal
import socket
import sys
import tempfile
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlencode

import psutil

from eigenlens.callbacks.access import Door, checked_code, checked_url, is_loopback, kept_secrets, visitor
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message, plural, text
from eigenlens.datasets.allowance import USUAL_DAYS, USUAL_MEGABYTES, Allowance
from eigenlens.datasets.sources import as_source
from eigenlens.datasets.uploads import home
from eigenlens.jobs.backend import Backend, account_of
from eigenlens.jobs.local import LocalWorkers
from eigenlens.jobs.runner import Runner

if TYPE_CHECKING:
    from eigenlens.callbacks.workspace import Workspace

STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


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


def serve(sources: Sequence[Any] = (), browser: bool = True, **hosting: Any) -> None:
    """Serves until interrupted, and opens on the first of `sources`. The other options are `Hosting`'s."""
    with _stopping_once(), _dashboard(sources, Hosting(**hosting)) as (server, workspace):
        url = _url(workspace, workspace.opening if sources else None)
        print(*_greeting(workspace, url), sep="\n", flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        # Neither one busy request nor a sweep of the libraries' objects should hold up the other requests.
        sys.setswitchinterval(0.001)
        gc.freeze()
        server.run()


def explore(source: Any = None, *, height: int = 720) -> None:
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
    given: Sequence[Any], hosting: Hosting, embedded: bool = False
) -> Iterator[tuple[Any, "Workspace"]]:
    sources = [as_source(each) for each in given]
    with ExitStack() as lifetime:
        listener = lifetime.enter_context(_listen(hosting.host, hosting.port))
        door = _door(hosting, listener, embedded)
        runner = Runner(_backend(hosting, lifetime.enter_context(_shelf()), door), visitor)
        lifetime.callback(runner.close)
        _keep_tables_out_of_logs()

        # Dash is imported while the first worker starts.
        from eigenlens.callbacks.workspace import Workspace
        from eigenlens.dashboard import create_app
        from eigenlens.transport import http_server

        allowance = Allowance(hosting.keep_days, hosting.storage) if door.shared else Allowance()
        workspace = Workspace(runner, door, allowance, sources)
        lifetime.enter_context(workspace.sweeping())
        yield http_server(create_app(workspace).server, listener, workspace), workspace


def _url(workspace: "Workspace", dataset: str | None) -> str:
    from eigenlens.layouts.link import OPEN

    door = workspace.door
    return door.with_code(door.local_url + (f"?{urlencode({OPEN: dataset})}" if dataset else ""))


def _greeting(workspace: "Workspace", url: str) -> Iterator[str]:
    door = workspace.door
    yield text("Eigenlens is running at {url} (press Ctrl-C to stop)", url=url)
    if door.shared:
        yield text("Others join at {url}", url=door.with_code(door.url_for_others()))
        if not door.code:
            yield text("There is no access code: anyone who can reach this address gets in.")
    elif count := sum(each.expires is None and bool(each.use) for each in workspace.uploads.stored()):
        earlier = plural(
            "If your browser does not show the {count} file that you opened here before, use {url}",
            "If your browser does not show the {count} files that you opened here before, use {url}",
            count,
            url=f"{door.local_url}?owner={door.owner_key}",
        )
        yield str(earlier)


def _door(hosting: Hosting, listener: socket.socket, embedded: bool) -> Door:
    (host, port), kept = listener.getsockname()[:2], kept_secrets(home())
    public_url = checked_url(hosting.public_url) if hosting.public_url else None
    usual = kept["code"] if public_url or not is_loopback(host) else None
    code = None if hosting.no_code else checked_code(hosting.code) if hosting.code else usual
    return Door(
        host=host, port=port, public_url=public_url, code=code, owner_key=kept["owner_key"], embedded=embedded
    )


def _backend(hosting: Hosting, shelf: Path, door: Door) -> Backend:
    if hosting.scheduler is None:
        return LocalWorkers(shelf, hosting.workers, polite=door.shared)
    if find_spec("distributed") is None:
        raise InputError(message("--scheduler needs Dask. Install Eigenlens with its extra “cluster”."))
    from eigenlens.jobs.cluster import Cluster

    return Cluster(hosting.scheduler, shelf)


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


@contextmanager
def _shelf() -> Iterator[Path]:
    """A folder for the tables in use. One that a killed server left is removed."""
    start = f"eigenlens-{socket.gethostname()}-"
    for left in Path(tempfile.gettempdir()).glob(f"{start}*-*"):
        with suppress(ValueError, OverflowError):
            if not psutil.pid_exists(int(left.name.removeprefix(start).split("-")[0])):
                shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{start}{os.getpid()}-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def _stopping_once() -> Iterator[None]:
    """A second Ctrl-C must not cut the clearing up short."""

    def stop(number: int, frame: object) -> None:
        for each in before:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt if number == signal.SIGINT else SystemExit(0)

    heeded = STOPPING if threading.current_thread() is threading.main_thread() else []
    before = {each: signal.getsignal(each) for each in heeded if signal.getsignal(each) != signal.SIG_IGN}
    for each in before:
        signal.signal(each, stop)
    try:
        yield
    finally:
        for each, handler in before.items():
            signal.signal(each, handler)


class DiscreetFormatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        return account_of(ei[1])


def _keep_tables_out_of_logs() -> None:
    for logger in map(logging.getLogger, ("eigenlens", "waitress")):
        if not logger.handlers:
            handler = logging.StreamHandler()
            handler.setFormatter(DiscreetFormatter("%(asctime)s %(levelname)s %(message)s"))
            logger.addHandler(handler)
            logger.propagate = False
