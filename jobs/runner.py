"""Runs the server's tasks on warm workers: once each, cached, in turn, and only while someone is looking."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex
from typing import Any

from cachetools import LRUCache

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.result import Progress
from eigenlens.jobs import turns
from eigenlens.jobs.backend import FAULT, Backend, Fault
from eigenlens.jobs.job import Job, Mishap, Task

CACHE_BYTES = 2**29
SMALLEST_ENTRY_BYTES = 2**19
MOST_WAITING, MOST_WAITING_EACH = 1000, 100
MOST_VIEWERS, MOST_VIEWERS_EACH = 2000, 100
LARGE_FILE_BYTES = 4 * 2**20
# A hidden tab's timers may fire only once a minute.
SECONDS_UNTIL_GONE = 90
TICK_SECONDS = 0.1

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The viewer has since asked for something else."""


@dataclass
class _Viewer:
    visitor: str
    ticket: int = 0
    seen: float = field(default_factory=time.monotonic)
    jobs: set[Job] = field(default_factory=set)


class Runner:
    def __init__(self, backend: Backend, who_asks: Callable[[], str] = str) -> None:
        """A viewer is a tab. `who_asks` names the visitor behind the current call, who may have several."""
        self.backend, self._who_asks = backend, who_asks
        self._changed = threading.Condition()
        self._wanted: dict[Task, Job] = {}
        self._waiting: list[Job] = []
        self._running: set[Job] = set()
        self._cache: LRUCache[Task, Job] = LRUCache(
            CACHE_BYTES, lambda job: max(job.size, SMALLEST_ENTRY_BYTES)
        )
        self._long_last_time: LRUCache[Hashable, bool] = LRUCache(2000)
        self._viewers: dict[str, _Viewer] = {}
        self._crowded = False
        self._closed = threading.Event()
        threading.Thread(target=self._keep_house, daemon=True, name="eigenlens-runner").start()

    def want(
        self, viewer: str, ticket: int, tasks: Iterable[Task], only: bool = True, later: Collection[Task] = ()
    ) -> list[Job]:
        """The tasks' jobs. With `only`, the viewer's other jobs are cancelled, unless others want them.

        Those among them that are `later` yield to pictures. An InputError says that the server is too busy.
        """
        tasks = list(tasks)
        with self._changed:
            state = self._viewers.get(viewer) or self._admit(viewer)
            if ticket < state.ticket:
                raise Superseded
            asked_anew = ticket > state.ticket or not state.jobs
            found = [self._usable(task, retry=asked_anew) for task in tasks]
            if new := sum(job is None for job in found):
                self._check_room(state, new)
            jobs = [job or self._queue(task, viewer) for task, job in zip(tasks, found, strict=True)]
            for job in jobs:
                job.later = job.later and job.task in later
                job.viewers.add(viewer)
                self._wanted[job.task] = job
            dropped = self._release(viewer, state.jobs.difference(jobs) if only else set())
            state.jobs.update(jobs)
            state.ticket, state.seen = ticket, time.monotonic()
            if new or dropped:
                self._dispatch()
            if dropped:
                self._changed.notify_all()  # the viewer's older request need wait no longer
            return jobs

    def wait(self, until: Callable[[], bool], seconds: float) -> bool:
        """Waits for `until` to come true, through a job's plan, its first frame or its end."""
        with self._changed:
            return self._changed.wait_for(lambda: until() or self._closed.is_set(), seconds) and until()

    def finish(self, task: Task, seconds: float, later: bool = False) -> Job:
        """The task's job, for a request that no tab follows up. It is cancelled if it takes longer."""
        viewer = token_hex(8)
        try:
            [job] = self.want(viewer, 0, [task], later=[task] if later else [])
            self.wait(lambda: job.finished, seconds)
            return job
        finally:
            self.leave(viewer)

    def find(self, task: Task) -> Job | None:
        """The task's job, if it is under way or cached. Starts nothing."""
        with self._changed:
            return self._wanted.get(task) or self._cache.get(task)

    def superseded(self, viewer: str, ticket: int) -> bool:
        state = self._viewers.get(viewer)
        return state is not None and state.ticket > ticket

    @property
    def viewers_waiting(self) -> int:
        with self._changed:
            return len({viewer for job in (*self._waiting, *self._running) for viewer in job.viewers})

    def stay(self, viewer: str) -> bool:
        """Keeps the viewer's jobs a while longer. False if it is too late for that."""
        if state := self._viewers.get(viewer):
            state.seen = time.monotonic()
        return state is not None

    def leave(self, viewer: str, ticket: int | None = None) -> None:
        """With the viewer's last `ticket`, a request of theirs that is still on its way starts nothing."""
        with self._changed:
            if ticket is not None:
                with suppress(Superseded, InputError):
                    self.want(viewer, ticket + 1, [])
            elif state := self._viewers.get(viewer):
                self._release(viewer, set(state.jobs))
                del self._viewers[viewer]

    def forget(self, digest: str) -> None:
        """Drops what was computed from a file that has been deleted."""
        with self._changed:
            for task in list(self._cache):
                if task.reading and digest in task.reading.digests:
                    del self._cache[task]
        self.backend.forget(digest)

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            for job in self._running:
                job.cancelled = True
            self._changed.notify_all()
        self.backend.close()

    def _admit(self, viewer: str) -> _Viewer:
        visitor = self._who_asks()
        own = sum(state.visitor == visitor and bool(state.jobs) for state in self._viewers.values())
        if len(self._viewers) >= MOST_VIEWERS or own >= MOST_VIEWERS_EACH:
            raise Mishap(message("Too many tabs are open on this server. Close some, or try again soon."))
        self._crowded = any(state.visitor != visitor for state in self._viewers.values())
        self._viewers[viewer] = _Viewer(visitor)
        return self._viewers[viewer]

    def _check_room(self, state: _Viewer, more: int) -> None:
        if sum(job.visitor == state.visitor for job in self._waiting) + more > MOST_WAITING_EACH:
            problem = message(
                "You may have up to {limit} computations waiting. Let some finish, or close other tabs.",
                limit=MOST_WAITING_EACH,
            )
            raise Mishap(problem)
        if len(self._waiting) + more > MOST_WAITING:
            raise Mishap(message("The server’s queue is full. Try again in a minute."))

    def _usable(self, task: Task, retry: bool) -> Job | None:
        job = self._wanted.get(task) or self._cache.get(task)
        return None if job and retry and isinstance(job.error, Mishap) else job

    def _queue(self, task: Task, viewer: str) -> Job:
        if (twin := self._wanted.get(task)) and not twin.finished:
            return twin
        visitor, large = self._viewers[viewer].visitor, _reads_much(task)
        suspect = self._long_last_time.get(task.kind, large)
        job = self._wanted[task] = Job(task, visitor, viewer, later=True, large=large, suspect=suspect)
        self._waiting.append(job)
        return job

    def _release(self, viewer: str, jobs: set[Job]) -> bool:
        """Says whether any of them was unfinished."""
        self._viewers[viewer].jobs -= jobs
        for job in jobs:
            job.viewers.discard(viewer)
            if not job.viewers:
                if self._wanted.get(job.task) is job:
                    del self._wanted[job.task]
                job.cancelled = not job.finished
                if job in self._waiting:
                    self._waiting.remove(job)
        return any(not job.finished for job in jobs)

    def _dispatch(self) -> None:
        if self._closed.is_set():
            return
        rules = turns.Turns(self.backend.ready, self._crowded)
        for job in turns.in_order(self._waiting, self._running):
            if rules.may_start(job, self._running):
                self._waiting.remove(job)
                self._running.add(job)
                job.started, job.progress = time.monotonic(), Progress(message("Starting"))
                threading.Thread(target=self._run, args=(job,), daemon=True, name="eigenlens-job").start()
        for place, job in enumerate(turns.in_order(self._waiting, self._running), 1):
            job.progress = Progress(message("Waiting for a worker: number {place} in the queue", place=place))

    def _run(self, job: Job) -> None:
        def record(progress: Progress) -> None:
            with self._changed:
                worth_telling = progress.plan or (progress.frame is not None and not job.frames)
                job.record(progress)
                if worth_telling:
                    self._changed.notify_all()

        try:
            outcome = self.backend.run(job, record)
        except Exception:
            if not self._closed.is_set():
                logger.exception("A job could not be run")
            outcome = Mishap(FAULT)
        if isinstance(outcome, Fault):
            logger.error("A job failed:\n%s", outcome.account)
            outcome = InputError(FAULT)
        with self._changed:
            self._running.remove(job)
            if outcome is None and job.viewers:
                job.rewind()
                job.started, job.cancelled = None, False
                self._waiting.append(job)
            else:
                self._conclude(job, outcome)
            self._dispatch()
            self._changed.notify_all()

    def _conclude(self, job: Job, outcome: Any) -> None:
        if isinstance(outcome, InputError):
            job.error = outcome
        elif outcome is not None:
            job.result, job.task = outcome, job.task.lightened()
            self._long_last_time[job.task.kind] = job.long
            if job.size <= CACHE_BYTES:
                self._cache[job.task] = job
        job.finished = True

    def _keep_house(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._changed:
                now = time.monotonic()
                for viewer, state in list(self._viewers.items()):
                    if now - state.seen > SECONDS_UNTIL_GONE:
                        self.leave(viewer)
                self._crowded = len({state.visitor for state in self._viewers.values()}) > 1
                for job in self._running:
                    if now - (job.started or now) > turns.SECONDS_ON_TRIAL:
                        job.long = self._long_last_time[job.task.kind] = True
                rules = turns.Turns(self.backend.size, self._crowded)
                for job in rules.to_make_way(self._running, self._waiting):
                    job.cancelled = True
                self._dispatch()


def _reads_much(task: Task) -> bool:
    path = task.reading and task.reading.source.path
    with suppress(OSError):
        return bool(path and path.stat().st_size > LARGE_FILE_BYTES)
    return False
