"""Warm worker processes on this machine."""

import multiprocessing
import os
import pickle
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from joblib import cpu_count
from joblib.externals.loky.backend import get_context

from eigenlens.core.recipe import Reading
from eigenlens.core.result import OnProgress, Progress
from eigenlens.data.cache import TableCache
from eigenlens.reducers.methods import methods
from eigenlens.server.jobs import backend, worker
from eigenlens.server.jobs.job import Job, TransientError
from eigenlens.server.jobs.pickled_task import pack

POLL_SECONDS = 0.02
FEWEST_WORKERS, MOST_WORKERS = 4, 8
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 4)  # Windows has classes, the rest niceness


class LocalWorkers:
    def __init__(
        self,
        disk_cache: Path,
        count: int | None = None,
        low_priority: bool = False,
        compile_methods: bool = True,
    ) -> None:
        """With `low_priority`, workers leave the processor to the server when it needs it."""
        # Idle BLAS and OpenMP threads would otherwise spin, taking the cores from the browser.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        self.tables, self._cores = TableCache(disk_cache), cpu_count()
        self.size = count or min(max(FEWEST_WORKERS, self._cores // 2 + 2), MOST_WORKERS)
        self._workers = [_Worker(disk_cache, low_priority) for _ in range(self.size)]
        self._idle: list[_Worker] = []
        self._freed = threading.Condition()
        self._starting = set(self._workers)
        self._start(self._workers, compile_methods and self.size > 1)

    @property
    def ready(self) -> int:
        return max(1, self.size - len(self._starting))

    def run(self, job: Job, on_progress: OnProgress) -> object:
        pickled = pack(job.task)
        for source in pickled.sources:
            self.tables.deposit(source)
        while not job.cancelled:
            if chosen := self._take(job):
                try:
                    if chosen.alive:
                        return chosen.run(job, pickled.pickled, self._cores_for(job), on_progress)
                    if chosen.fault:
                        return chosen.fault
                finally:
                    self._take_back(chosen)
        return None

    def forget(self, digest: str) -> None:
        self.tables.forget(digest)
        for each in self._workers:
            each.forget(digest)

    def close(self) -> None:
        for each in self._workers:
            each.close()

    def _cores_for(self, job: Job) -> int | None:
        """A job's share of them. A seeded method amplifies rounding, so it always gets the usual number."""
        busy, method = self.ready - len(self._idle), job.task.recipe and methods().get(job.task.recipe.method)
        return None if busy < 2 or (method and method.seeded) else max(1, self._cores // busy)

    def _take(self, job: Job) -> "_Worker | None":
        """The worker that holds the job's large table, or else the warmest that holds nobody's.

        A user's next large table takes the place of their last, so that one person fills one worker.
        """
        reading = job.task.reading if job.large else None

        def preference(each: _Worker) -> tuple[bool, bool, bool]:
            same_user = bool(reading and each.holds and each.user_id == job.user_id)
            return each.holds == reading, same_user, not each.holds

        with self._freed:
            if not self._freed.wait_for(lambda: self._idle, POLL_SECONDS):
                return None
            chosen = max(reversed(self._idle), key=preference)
            self._idle.remove(chosen)
        if reading:
            chosen.holds, chosen.user_id = reading, job.user_id
        return chosen

    def _free(self, idle: "_Worker", cold: bool = False) -> None:
        with self._freed:
            self._idle.insert(0 if cold else len(self._idle), idle)
            self._freed.notify()

    def _take_back(self, used: "_Worker") -> None:
        if used.alive:
            self._free(used)
        else:
            self._starting.add(used)
            self._start([used], compile_methods=False)

    def _start(self, workers: list["_Worker"], compile_methods: bool) -> None:
        def one_after_another() -> None:
            # So that the first picture does not wait for them all.
            for each in workers:
                each.start(compile_methods and each is workers[-1])
                self._starting.discard(each)
                self._free(each, cold=True)

        threading.Thread(target=one_after_another, daemon=True, name="eigenlens-start").start()


class _Worker:
    """One process, so that a crash or a kill costs no other job."""

    def __init__(self, disk_cache: Path, low_priority: bool) -> None:
        self._disk_cache, self._low_priority = disk_cache, low_priority
        self._process: psutil.Process | None = None
        self.holds: Reading | None = None
        """The large table that it prepared last, for `user_id`."""
        self.user_id = ""
        self.fault: backend.Fault | None = None
        """Why its process could not be started."""
        self._lock, self._closed = threading.Lock(), False

    @property
    def alive(self) -> bool:
        with suppress(psutil.Error):
            return self._process is not None and self._process.status() != psutil.STATUS_ZOMBIE
        return False

    def start(self, compile_methods: bool) -> None:
        """Returns once the process is running and warm, or has died in the attempt."""
        with self._lock:
            self._stop()
            if self._closed:
                return
            try:
                self.fault = None
                self._launch(compile_methods)
            except Exception as error:
                self.fault = backend.Fault(backend.redacted_traceback(error))
                return
        with suppress(EOFError, OSError):
            self._connection.recv_bytes()

    def _launch(self, compile_methods: bool) -> None:
        orders, self._orders = multiprocessing.Pipe(False)
        self._connection, connection = multiprocessing.Pipe()
        # Once our copies of its ends are closed, the worker's death shows as the end of the pipe.
        with orders, connection:
            # Unlike `spawn`, loky does not run the caller's script again, so it needs no main guard.
            arguments = (self._disk_cache, compile_methods, orders, connection)
            self._child = get_context("loky").Process(target=worker.serve, args=arguments, daemon=True)
            self._child.start()
        self._process = psutil.Process(self._child.pid)
        if self._low_priority:
            self._process.nice(LOW_PRIORITY)

    def run(self, job: Job, pickled: bytes, cores: int | None, on_progress: OnProgress) -> object:
        assert self._process
        process, watchdog, deadline = self._process, backend.Watchdog(), None
        connection, failure = self._connection, backend.STOPPED
        with suppress(EOFError, OSError, psutil.Error):
            self._order((pickled, cores))
            while deadline is None or time.monotonic() < deadline:
                if job.cancelled and deadline is None:
                    deadline = time.monotonic() + backend.SECONDS_TO_STOP
                    connection.send_bytes(b"stop")
                if connection.poll(POLL_SECONDS):
                    received = connection.recv_bytes()
                    job.size += len(received)
                    if not isinstance(reply := pickle.loads(received), Progress):
                        if deadline is None:
                            connection.send_bytes(b"done")
                        return reply
                    watchdog.reset()
                    on_progress(reply)
                elif watchdog.hangs(POLL_SECONDS, sum(process.cpu_times()[:2])):
                    failure = backend.HUNG
                    break
        with self._lock:
            self._stop()
        return None if job.cancelled else TransientError(failure)

    def forget(self, digest: str) -> None:
        """It does so after its present job, which may be reading that very file."""
        with suppress(OSError):  # the process has ended, and holds nothing
            self._order(digest)

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self._stop()

    def _order(self, order: tuple[bytes, int | None] | str) -> None:
        with self._lock:
            if self._process:
                self._orders.send(order)

    def _stop(self) -> None:
        process, self._process, self.holds = self._process, None, None
        if process:
            with suppress(psutil.Error):
                process.kill()
            self._child.join()
