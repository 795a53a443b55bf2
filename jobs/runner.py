"""Runs the server's tasks on warm workers: once each, cached, and only while someone is looking."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from cachetools import LRUCache

from eigenlens.core.errors import InputError
from eigenlens.core.result import Progress
from eigenlens.jobs.job import Job, Task
from eigenlens.jobs.local import LocalWorker

CACHE_BYTES = 2**30
SMALLEST_ENTRY_BYTES = 2**18
# A hidden tab's timers may fire only once a minute.
SECONDS_UNTIL_GONE = 90


class Superseded(Exception):
    """The viewer has since asked for something else."""


@dataclass
class _Viewer:
    ticket: int = 0
    seen: float = 0.0
    jobs: list[Job] = field(default_factory=list)


class Runner:
    def __init__(self, shelf: Path, workers: int | None = None) -> None:
        # Idle BLAS and OpenMP threads would otherwise spin, taking the cores from the browser.
        os.environ.setdefault("OMP_WAIT_POLICY", "passive")
        os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
        count = workers or min(max(3, os.cpu_count() or 1), 6)
        self._workers = [LocalWorker(shelf, compile_methods=number == count - 1) for number in range(count)]
        self._changed = threading.Condition()
        self._wanted: dict[Task, Job] = {}
        self._queue: deque[Job] = deque()
        self._idle: list[LocalWorker] = []
        self._cache: LRUCache[Task, Job] = LRUCache(
            CACHE_BYTES, lambda job: max(job.size, SMALLEST_ENTRY_BYTES)
        )
        self._viewers: dict[str, _Viewer] = {}
        self._closed = False
        self._start_worker(0)

    def want(self, viewer: str, ticket: int, tasks: Iterable[Task], only: bool = True) -> list[Job]:
        """The tasks' jobs. With `only`, the viewer's other jobs are cancelled, unless others want them."""
        with self._changed:
            state = self._viewers.setdefault(viewer, _Viewer())
            if ticket < state.ticket:
                raise Superseded
            jobs = [self._job_for(task) for task in tasks]
            for job in jobs:
                job.viewers.add(viewer)
            kept = jobs if only else list({*state.jobs, *jobs})
            self._release(viewer, keep=kept)
            state.ticket, state.seen, state.jobs = ticket, time.monotonic(), kept
            self._changed.notify_all()
            return jobs

    def wait(self, until: Callable[[], bool], seconds: float) -> bool:
        """Waits for news of any job that makes `until` true."""
        with self._changed:
            return self._changed.wait_for(until, seconds)

    def find(self, task: Task) -> Job | None:
        """The task's job, if it is under way or cached. Starts nothing."""
        with self._changed:
            return self._wanted.get(task) or self._cache.get(task)

    def leave(self, viewer: str) -> None:
        with self._changed:
            if viewer in self._viewers:
                self._release(viewer, keep=[])
                del self._viewers[viewer]

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for job in self._wanted.values():
                job.cancelled = True
            self._changed.notify_all()
        for worker in self._workers:
            worker.stop()

    def _job_for(self, task: Task) -> Job:
        job = self._wanted.get(task) or self._cache.get(task)
        if job is None:
            job = Job(task)
            self._queue.append(job)
        self._wanted[task] = job
        return job

    def _release(self, viewer: str, keep: list[Job]) -> None:
        for job in set(self._viewers[viewer].jobs).difference(keep):
            job.viewers.discard(viewer)
            if not job.viewers:
                del self._wanted[job.task]
                job.cancelled = not job.finished
                if job in self._queue:
                    self._queue.remove(job)

    def _start_worker(self, number: int) -> None:
        if number < len(self._workers) and not self._closed:
            threading.Thread(target=self._serve, args=(number,), daemon=True, name="eigenlens-worker").start()

    def _serve(self, number: int) -> None:
        worker = self._workers[number]
        worker.get_ready()
        # One after another, so that the first picture does not wait for them all.
        self._start_worker(number + 1)
        while job := self._take(worker):
            self._run(job, worker)
            if not self._closed:
                worker.get_ready()
        worker.stop()

    def _take(self, worker: LocalWorker) -> Job | None:
        with self._changed:
            self._idle.append(worker)
            # The worker that ran last goes first: it still holds the prepared table.
            while not (self._closed or (self._queue and self._idle[-1] is worker)):
                self._changed.wait(SECONDS_UNTIL_GONE / 10)
                self._forget_absent_viewers()
            self._idle.remove(worker)
            self._changed.notify_all()
            if self._closed:
                return None
            job = self._queue.popleft()
            job.started = True
            return job

    def _run(self, job: Job, worker: LocalWorker) -> None:
        def record(progress: Progress) -> None:
            with self._changed:
                job.record(progress)
                self._forget_absent_viewers()
                self._changed.notify_all()

        outcome = worker.run(job, record)
        with self._changed:
            if isinstance(outcome, InputError):
                job.error = outcome
            else:
                job.result = outcome
            job.finished = True
            if job.result is not None and job.size <= CACHE_BYTES:
                self._cache[job.task] = job
            self._changed.notify_all()

    def _forget_absent_viewers(self) -> None:
        last_heard = time.monotonic() - SECONDS_UNTIL_GONE
        for viewer in [name for name, state in self._viewers.items() if state.seen < last_heard]:
            self.leave(viewer)
