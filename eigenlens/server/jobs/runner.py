"""Runs the server's tasks on warm workers: once each, cached, in turn, and only while someone is looking."""

import logging
import threading
import time
from collections.abc import Callable, Collection, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from secrets import token_hex

from cachetools import LRUCache

from eigenlens.analysis.tasks import Answer, Task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.result import Progress
from eigenlens.server.jobs import scheduling
from eigenlens.server.jobs.backend import FAULT, Backend, Fault
from eigenlens.server.jobs.job import Job, TransientError

CACHE_BYTES = 2**29
SMALLEST_ENTRY_BYTES = 2**19
MOST_WAITING, MOST_WAITING_EACH = 1000, 100
MOST_TABS, MOST_TABS_EACH = 2000, 100
LARGE_FILE_BYTES = 4 * 2**20
# A hidden tab's timers may fire only once a minute.
SECONDS_UNTIL_GONE = 90
TICK_SECONDS = 0.1

logger = logging.getLogger(__name__)


class Superseded(Exception):
    """The tab has since asked for something else."""


@dataclass
class _Tab:
    user_id: str
    ticket: int = 0
    seen: float = field(default_factory=time.monotonic)
    jobs: set[Job] = field(default_factory=set)


class Runner:
    def __init__(self, backend: Backend, current_user: Callable[[], str] = str) -> None:
        """`current_user` names the user behind the current call, who may have several tabs."""
        self.backend, self._current_user = backend, current_user
        self._changed = threading.Condition()
        self._wanted: dict[Task, Job] = {}
        self._waiting: list[Job] = []
        self._running: set[Job] = set()
        self._cache: LRUCache[Task, Job] = LRUCache(
            CACHE_BYTES, lambda job: max(job.size, SMALLEST_ENTRY_BYTES)
        )
        self._long_last_time: LRUCache[Hashable, bool] = LRUCache(2000)
        self._tabs: dict[str, _Tab] = {}
        self._crowded = False
        self._closed = threading.Event()
        threading.Thread(target=self._housekeeping, daemon=True, name="eigenlens-runner").start()

    def want(
        self, tab_id: str, ticket: int, tasks: Iterable[Task], only: bool = True, later: Collection[Task] = ()
    ) -> list[Job]:
        """The tasks' jobs. With `only`, the tab's other jobs are cancelled, unless others want them.

        Those among them that are `later` yield to pictures. An InputError says that the server is too busy.
        """
        tasks = list(tasks)
        with self._changed:
            tab = self._tabs.get(tab_id) or self._admit(tab_id)
            if ticket < tab.ticket:
                raise Superseded
            asked_anew = ticket > tab.ticket or not tab.jobs
            found = [self._usable(task, retry=asked_anew) for task in tasks]
            if new := sum(job is None for job in found):
                self._check_room(tab, new)
            jobs = [job or self._queue(task, tab_id) for task, job in zip(tasks, found, strict=True)]
            for job in jobs:
                job.later = job.later and job.task in later
                job.tabs.add(tab_id)
                self._wanted[job.task] = job
            dropped = self._release(tab_id, tab.jobs.difference(jobs) if only else set())
            tab.jobs.update(jobs)
            tab.ticket, tab.seen = ticket, time.monotonic()
            if new or dropped:
                self._dispatch()
            if dropped:
                self._changed.notify_all()  # the tab's older request need wait no longer
            return jobs

    def wait(self, until: Callable[[], bool], seconds: float) -> bool:
        """Waits for `until` to come true, through a job's plan, its first frame or its end."""
        with self._changed:
            return self._changed.wait_for(lambda: until() or self._closed.is_set(), seconds) and until()

    def finish(self, task: Task[Answer], seconds: float, later: bool = False) -> Job[Answer]:
        """The task's job, for a request that no tab follows up. It is cancelled if it takes longer."""
        tab_id = token_hex(8)
        try:
            [job] = self.want(tab_id, 0, [task], later=[task] if later else [])
            self.wait(lambda: job.finished, seconds)
            return job
        finally:
            self.leave(tab_id)

    def find(self, task: Task[Answer]) -> Job[Answer] | None:
        """The task's job, if it is under way or cached. Starts nothing."""
        with self._changed:
            return self._wanted.get(task) or self._cache.get(task)

    def superseded(self, tab_id: str, ticket: int) -> bool:
        tab = self._tabs.get(tab_id)
        return tab is not None and tab.ticket > ticket

    @property
    def tabs_waiting(self) -> int:
        with self._changed:
            return len({tab_id for job in (*self._waiting, *self._running) for tab_id in job.tabs})

    def stay(self, tab_id: str) -> bool:
        """Keeps the tab's jobs a while longer. False if it is too late for that."""
        if tab := self._tabs.get(tab_id):
            tab.seen = time.monotonic()
        return tab is not None

    def leave(self, tab_id: str, ticket: int | None = None) -> None:
        """With the tab's last `ticket`, a request of theirs that is still on its way starts nothing."""
        with self._changed:
            if ticket is not None:
                with suppress(Superseded, InputError):
                    self.want(tab_id, ticket + 1, [])
            elif tab := self._tabs.get(tab_id):
                self._release(tab_id, set(tab.jobs))
                del self._tabs[tab_id]

    def forget(self, digest: str) -> None:
        """Drops what was computed from a file that has been deleted."""
        with self._changed:
            for task in list(self._cache):
                if digest in task.digests:
                    del self._cache[task]
        self.backend.forget(digest)

    def close(self) -> None:
        with self._changed:
            self._closed.set()
            for job in self._running:
                job.cancelled = True
            self._changed.notify_all()
        self.backend.close()

    def _admit(self, tab_id: str) -> _Tab:
        user_id = self._current_user()
        own = sum(tab.user_id == user_id and bool(tab.jobs) for tab in self._tabs.values())
        if len(self._tabs) >= MOST_TABS or own >= MOST_TABS_EACH:
            raise TransientError(
                message("Too many tabs are open on this server. Close some, or try again soon.")
            )
        self._crowded = any(tab.user_id != user_id for tab in self._tabs.values())
        self._tabs[tab_id] = _Tab(user_id)
        return self._tabs[tab_id]

    def _check_room(self, tab: _Tab, more: int) -> None:
        if sum(job.user_id == tab.user_id for job in self._waiting) + more > MOST_WAITING_EACH:
            problem = message(
                "You may have up to {limit} computations waiting. Let some finish, or close other tabs.",
                limit=MOST_WAITING_EACH,
            )
            raise TransientError(problem)
        if len(self._waiting) + more > MOST_WAITING:
            raise TransientError(message("The server’s queue is full. Try again in a minute."))

    def _usable(self, task: Task, retry: bool) -> Job | None:
        job = self._wanted.get(task) or self._cache.get(task)
        return None if job and retry and isinstance(job.error, TransientError) else job

    def _queue(self, task: Task, tab_id: str) -> Job:
        if (twin := self._wanted.get(task)) and not twin.finished:
            return twin
        user_id, large = self._tabs[tab_id].user_id, _reads_much(task)
        likely_long = self._long_last_time.get(task.kind, large)
        job = self._wanted[task] = Job(
            task, user_id, tab_id, later=True, large=large, likely_long=likely_long
        )
        self._waiting.append(job)
        return job

    def _release(self, tab_id: str, jobs: set[Job]) -> bool:
        """Says whether any of them was unfinished."""
        self._tabs[tab_id].jobs -= jobs
        for job in jobs:
            job.tabs.discard(tab_id)
            if not job.tabs:
                if self._wanted.get(job.task) is job:
                    del self._wanted[job.task]
                job.cancelled = not job.finished
                if job in self._waiting:
                    self._waiting.remove(job)
        return any(not job.finished for job in jobs)

    def _dispatch(self) -> None:
        if self._closed.is_set():
            return
        rules = scheduling.SchedulingPolicy(self.backend.ready, self._crowded)
        for job in scheduling.in_order(self._waiting, self._running):
            if rules.may_start(job, self._running):
                self._waiting.remove(job)
                self._running.add(job)
                job.started, job.progress = time.monotonic(), Progress(message("Starting"))
                threading.Thread(target=self._run, args=(job,), daemon=True, name="eigenlens-job").start()
        for place, job in enumerate(scheduling.in_order(self._waiting, self._running), 1):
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
            outcome = TransientError(FAULT)
        if isinstance(outcome, Fault):
            logger.error("A job failed:\n%s", outcome.traceback)
            outcome = InputError(FAULT)
        with self._changed:
            self._running.remove(job)
            if outcome is None and job.tabs:
                job.rewind()
                job.started, job.cancelled = None, False
                self._waiting.append(job)
            else:
                self._conclude(job, outcome)
            self._dispatch()
            self._changed.notify_all()

    def _conclude(self, job: Job, outcome: object) -> None:
        if isinstance(outcome, InputError):
            job.error = outcome
        elif outcome is not None:
            job.result, job.task = outcome, job.task.lightened()
            self._long_last_time[job.task.kind] = job.long
            if job.size <= CACHE_BYTES:
                self._cache[job.task] = job
        job.finished = True

    def _housekeeping(self) -> None:
        while not self._closed.wait(TICK_SECONDS):
            with self._changed:
                now = time.monotonic()
                for tab_id, tab in list(self._tabs.items()):
                    if now - tab.seen > SECONDS_UNTIL_GONE:
                        self.leave(tab_id)
                self._crowded = len({tab.user_id for tab in self._tabs.values()}) > 1
                for job in self._running:
                    if now - (job.started or now) > scheduling.SECONDS_ON_TRIAL:
                        job.long = self._long_last_time[job.task.kind] = True
                rules = scheduling.SchedulingPolicy(self.backend.size, self._crowded)
                for job in rules.to_make_way(self._running, self._waiting):
                    job.cancelled = True
                self._dispatch()


def _reads_much(task: Task) -> bool:
    path = task.reading and task.reading.source.path
    with suppress(OSError):
        return bool(path and path.stat().st_size > LARGE_FILE_BYTES)
    return False
