"""The server as a process: its temporary folder, how it stops, and what it logs."""

import logging
import os
import shutil
import signal
import socket
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil

from eigenlens.server.jobs.backend import redacted_traceback

STOPPING = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def disk_cache_folder() -> Iterator[Path]:
    """A folder for the tables in use. One that a killed server left is removed."""
    start = f"eigenlens-{socket.gethostname()}-"
    for left in Path(tempfile.gettempdir()).glob(f"{start}*-*"):
        with suppress(ValueError, OverflowError):
            if not psutil.pid_exists(int(left.name.removeprefix(start).split("-")[0])):
                shutil.rmtree(left, ignore_errors=True)
    with tempfile.TemporaryDirectory(prefix=f"{start}{os.getpid()}-", ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@contextmanager
def stopping_once() -> Iterator[None]:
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
        return redacted_traceback(ei[1])


def keep_tables_out_of_logs() -> None:
    for logger in map(logging.getLogger, ("eigenlens", "waitress")):
        if not logger.handlers:
            handler = logging.StreamHandler()
            handler.setFormatter(DiscreetFormatter("%(asctime)s %(levelname)s %(message)s"))
            logger.addHandler(handler)
            logger.propagate = False
