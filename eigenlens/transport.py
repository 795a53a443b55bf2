"""The HTTP server: Waitress, sized for a class."""

import logging
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from flask import Flask
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from werkzeug.http import parse_cookie

from eigenlens.callbacks.workspace import Workspace
from eigenlens.core.errors import InputError
from eigenlens.datasets.limits import MOST_BYTES
from eigenlens.guards import has_code

THREADS = 96
"""Each visitor who waits for a result holds one."""
CONNECTIONS = 500
"""A browser opens up to six. Windows can watch no more than 512."""
IDLE_SECONDS = 20
SMALL_BYTES = 2**19


class _Spool(OverflowableBuffer):
    """A request's body. One that cannot be kept is heard out, so that the refusal reaches the sender."""

    wanted = True

    def append(self, data: bytes) -> None:
        try:
            if self.wanted:
                super().append(data)
        except OSError:
            self.wanted, self.buf, self.strbuf, self.overflowed = False, None, b"", False


def http_server(app: Flask, listener: socket.socket, workspace: Workspace) -> Any:
    allowance, spool_folder = workspace.uploads.allowance, Path(tempfile.gettempdir())

    class Parser(HTTPRequestParser):
        """Waitress stores a whole body before the app can refuse it, unless it is told not to."""

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.body_rcv is not None and (self.chunked or self.content_length > SMALL_BYTES):
                spool = self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)
                spool.wanted = has_code(workspace.door, parse_cookie(self.headers.get("COOKIE")))
                try:
                    allowance.check_file("", self.content_length)
                    allowance.check_disk("", self.content_length, spool_folder)
                except InputError:
                    spool.wanted = False

    class Channel(HTTPChannel):
        parser_class = Parser

        def writable(self) -> bool:
            # While a request's own thread is sending, the main loop would spin and keep the GIL from it.
            if not super().writable() or not self.outbuf_lock.acquire(blocking=False):
                return False
            self.outbuf_lock.release()
            return True

    _allow_open_files(4 * CONNECTIONS)
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    server: Any = create_server(
        app,
        sockets=[listener],
        threads=THREADS,
        connection_limit=CONNECTIONS,
        asyncore_use_poll=True,
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=5,
        channel_request_lookahead=1,  # so that a download notices a browser that has left
        max_request_body_size=MOST_BYTES + 1,
        outbuf_overflow=64 * 2**20,  # replies need no disk, which may be full
        recv_bytes=2**20,
        log_socket_errors=False,
        ident="",
    )
    server.channel_class = Channel
    return server


def _allow_open_files(count: int) -> None:
    """macOS starts a program with room for 256."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            if 0 < soft < count:
                resource.setrlimit(resource.RLIMIT_NOFILE, (count, hard))
