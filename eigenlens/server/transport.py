"""The HTTP server: Waitress, sized for a class."""

import io
import logging
import socket
import sys
from contextlib import suppress
from typing import Any
from urllib.parse import parse_qsl

from flask import Flask
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.server import create_server
from werkzeug.http import parse_cookie

from eigenlens.callbacks.uploading import UPLOADS_ROUTE
from eigenlens.data.limits import MOST_BYTES
from eigenlens.server.guards import MOST_JSON_BYTES, has_code
from eigenlens.server.uploads.incoming import IncomingUpload
from eigenlens.server.workspace import Workspace

THREADS = 96
"""Each user who waits for a result holds one."""
CONNECTIONS = 500
"""A browser opens up to six. Windows can watch no more than 512."""
IDLE_SECONDS = 20


class _Body:
    """Stands in for Waitress's buffer of a request's body, which would put all of it in a temporary file."""

    def __init__(self, incoming: IncomingUpload | None) -> None:
        """Without an `incoming`, the body is dropped."""
        self._incoming = incoming

    def __len__(self) -> int:
        return self._incoming.size if self._incoming else 0

    def append(self, chunk: bytes) -> None:
        if self._incoming:
            self._incoming.append(chunk)

    def getfile(self) -> IncomingUpload | io.BytesIO:
        return self._incoming or io.BytesIO()

    def close(self) -> None:
        if self._incoming:
            self._incoming.close()


def http_server(app: Flask, listener: socket.socket, workspace: Workspace) -> Any:
    class Parser(HTTPRequestParser):
        """Waitress takes in a whole body before the app sees the request, so its fate is decided here."""

        path: str
        query: str
        body_rcv: Any

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.body_rcv is None:
                return
            admitted = has_code(workspace.access, parse_cookie(self.headers.get("COOKIE")))
            if admitted and self.path.endswith(UPLOADS_ROUTE):
                name = dict(parse_qsl(self.query)).get("name", "")
                self.body_rcv.buf = _Body(workspace.uploads.receive(name, self.content_length))
            elif not admitted or self.content_length > MOST_JSON_BYTES:
                self.body_rcv.buf = _Body(None)

    class Channel(HTTPChannel):
        parser_class = Parser

        def handle_close(self) -> None:
            if self.request:  # an upload that was broken off
                self.request.close()
            super().handle_close()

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
