"""What runs inside a worker, on this machine or on a cluster."""

import pickle
import signal
import time
import warnings
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path

from eigenlens.analysis.tasks import Task
from eigenlens.core.errors import InputError
from eigenlens.core.result import Progress
from eigenlens.data.cache import TableCache
from eigenlens.reducers.methods import methods
from eigenlens.reducers.numerics.blas import blas_libraries
from eigenlens.server.jobs.backend import STOPPED, Fault, redacted_traceback
from eigenlens.server.jobs.job import TransientError
from eigenlens.server.jobs.pickled_task import unpack

SLOW_IMPORTS = (
    "scipy.linalg",
    "scipy.sparse.linalg",
    "eigenlens.data.loading",
    "eigenlens.data.preprocessing.preparation",
    "eigenlens.analysis.compute",
)
FOLLOW_UP_IMPORTS = ("scipy.spatial.distance", "eigenlens.analysis.scores.scoring")
SECONDS_BETWEEN_COUNTS = 0.05


class Cancelled(BaseException):
    """Not an Exception, so that no library's handler swallows it."""


def run_task(
    unpacked: Callable[[], Task],
    tables: TableCache,
    send: Callable[[bytes], None],
    cancelled: Callable[[], bool],
) -> bytes:
    """Sends each Progress pickled. Returns, pickled, the result, an InputError, a Fault or else None."""
    last_stage, last_time, unsent = None, 0.0, deque[bytes]()

    def flush(*, wait: bool) -> None:
        # The server looks for the table as soon as it hears of it.
        if tables.stored(wait=wait):
            while unsent:
                send(unsent.popleft())

    def report(progress: Progress) -> None:
        nonlocal last_stage, last_time
        only_a_count = progress.frame is None and progress.value is None and progress.plan is None
        now = time.monotonic()
        if only_a_count and progress.stage == last_stage and now - last_time < SECONDS_BETWEEN_COUNTS:
            return
        if cancelled():
            raise Cancelled
        last_stage, last_time = progress.stage, now
        unsent.append(_pickled(progress))
        flush(wait=False)

    try:
        task = unpacked()
        return _pickled(task.function(task.argument, report, tables))
    except InputError as error:
        return _pickled(error)
    except Cancelled:
        return _pickled(None)
    except MemoryError:
        return _pickled(TransientError(STOPPED))
    except Exception as error:
        return _pickled(Fault(redacted_traceback(error)))
    finally:
        flush(wait=True)


def serve(disk_cache: Path, compile_methods: bool, orders: Connection, connection: Connection) -> None:
    """A local worker's life. An order is a pickled task with its cores, or the digest of a file to forget.

    It sends a task's progress, then its outcome. One word comes back: sent early, it cancels.
    """
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the server, which ends its workers.
    silence_warnings()
    tables = TableCache(disk_cache)
    with suppress(Exception):  # what fails here fails again in a job, which reports it
        _warm_up(compile_methods)
    with suppress(EOFError, ConnectionError):  # the server has gone
        connection.send_bytes(b"warm")
        while True:
            if isinstance(order := orders.recv(), str):
                tables.forget(order)
            else:
                _perform(order[0], order[1], tables, connection)


def silence_warnings() -> None:
    """A library's warning may name a table's columns, and a log must not."""
    warnings.simplefilter("ignore")


def _warm_up(compile_methods: bool) -> None:
    for module in SLOW_IMPORTS:
        import_module(module)
    blas_libraries()
    for method in methods().values():
        if compile_methods and method.warm_up:
            method.warm_up()


def _perform(pickled: bytes, cores: int | None, tables: TableCache, connection: Connection) -> None:
    # BLAS's threads wait long for each other on a machine that is busy.
    with blas_libraries().limit(limits=cores):
        outcome = run_task(
            lambda: unpack(pickled, tables.restore), tables, connection.send_bytes, connection.poll
        )
    connection.send_bytes(outcome)
    connection.recv_bytes()
    # While the browser draws the first picture, and never before it.
    for module in FOLLOW_UP_IMPORTS:
        import_module(module)


def _pickled(value: object) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
