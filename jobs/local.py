"""A warm worker process on this machine."""

import logging
import multiprocessing
import pickle
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from joblib.externals.loky.backend import get_context
from pebble import ProcessExpired, ProcessPool

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.result import Progress
from eigenlens.jobs import worker
from eigenlens.jobs.job import Job

SECONDS_TO_OBEY = 1.5
POLL_SECONDS = 0.02

logger = logging.getLogger(__name__)


class LocalWorker:
    """A pool of one, so that a crash or a kill costs no other job."""

    def __init__(self, shelf: Path, compile_methods: bool) -> None:
        self._shelf, self._compile_methods = shelf, compile_methods
        self._pool: ProcessPool | None = None

    def get_ready(self) -> None:
        """Returns once the process is running and warm."""
        if self._pool is None:
            # Unlike `spawn`, loky does not run the caller's script again, so it needs no main guard.
            self._pool = ProcessPool(1, 0, worker.start, (self._shelf,), get_context("loky"))
            self._pool.schedule(worker.warm_up, (self._compile_methods,)).exception()

    def run(self, job: Job, on_progress: Callable[[Progress], None]) -> Any:
        """The job's result, or its InputError."""
        if self._pool is None or not self._pool.active:
            self.stop()
            self.get_ready()
        assert self._pool is not None
        ours, theirs = multiprocessing.Pipe()
        future = self._pool.schedule(worker.perform, (job.task, theirs))
        deadline = None
        with ours, theirs, suppress(EOFError, OSError):
            while deadline is None or time.monotonic() < deadline:
                if job.cancelled and deadline is None:
                    deadline = time.monotonic() + SECONDS_TO_OBEY
                    with suppress(OSError):
                        ours.send("cancel")
                if ours.poll(POLL_SECONDS):
                    theirs.close()  # now the worker's death shows as the end of the line
                    news = ours.recv_bytes()
                    job.size += len(news)
                    if not isinstance(heard := pickle.loads(news), Progress):
                        return heard
                    on_progress(heard)
                elif future.done() and not ours.poll():
                    break
        failure = None if job.cancelled else future.exception()
        if failure is None or isinstance(failure, ProcessExpired):
            self.stop()
        return _explain(failure)

    def stop(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            pool.stop()
            pool.join()


def _explain(failure: BaseException | None) -> InputError:
    if failure is None or isinstance(failure, ProcessExpired | MemoryError):
        return InputError(
            message(
                "The computation stopped before it finished, most likely for lack of memory. "
                "Try again, or use fewer rows or features."
            )
        )
    logger.error("A job failed", exc_info=failure)
    return InputError(
        message("Eigenlens hit a fault of its own with these settings. The server’s log has more.")
    )
