"""Serves the dashboard, from the command line or from Python."""

import atexit
import signal
import socket
import sys
import threading
import webbrowser
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlencode

from waitress.server import create_server

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message, text
from eigenlens.datasets.limits import MOST_BYTES
from eigenlens.datasets.sources import as_source
from eigenlens.jobs.runner import Runner

LOOPBACK = "127.0.0.1"
THREADS = 32


def serve(sources: Sequence[Any] = (), host: str = LOOPBACK, port: int = 8050, browser: bool = True) -> None:
    """Serves until interrupted, and opens on the first of `sources`."""
    if threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(0))
    with _dashboard(sources, host, port) as (server, url):
        print(text("Eigenlens is running at {url} (press Ctrl-C to stop)", url=url), flush=True)
        if browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        server.run()


def explore(source: Any = None, *, height: int = 720) -> None:
    """Opens the dashboard on a built-in's name, a path, a DataFrame or a 2-D array.

    In a notebook it appears inline and the cell returns. Elsewhere it opens in the browser, until Ctrl-C.
    """
    sources = [] if source is None else [source]
    if "ipykernel" not in sys.modules:
        serve(sources, port=0)
        return
    lifetime = ExitStack()
    server, url = lifetime.enter_context(_dashboard(sources, LOOPBACK, 0))
    atexit.register(lifetime.close)
    threading.Thread(target=server.run, daemon=True).start()
    notebook = sys.modules["IPython.display"]
    notebook.display(notebook.IFrame(url, width="100%", height=height))


@contextmanager
def _dashboard(given: Sequence[Any], host: str, port: int) -> Iterator[tuple[Any, str]]:
    sources = [as_source(each) for each in given]
    with ExitStack() as lifetime:
        listener = lifetime.enter_context(_listen(host, port))
        shelf = Path(
            lifetime.enter_context(TemporaryDirectory(prefix="eigenlens-", ignore_cleanup_errors=True))
        )
        runner = Runner(shelf)
        lifetime.callback(runner.close)

        # Dash is imported while the first worker starts.
        from eigenlens.callbacks.workspace import Workspace
        from eigenlens.dashboard import create_app

        workspace = Workspace(runner, shelf, sources)
        server = create_server(
            create_app(workspace, host).server,
            sockets=[listener],
            threads=THREADS,
            max_request_body_size=MOST_BYTES + 1,
            recv_bytes=2**20,
            ident="",
        )
        yield (
            server,
            _address(listener) + (f"?{urlencode({'dataset': workspace.opening})}" if sources else ""),
        )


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


def _address(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": LOOPBACK, "::": "::1"}.get(host, host)
    return f"http://{f'[{host}]' if ':' in host else host}:{port}/"
