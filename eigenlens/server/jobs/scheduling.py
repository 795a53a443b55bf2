"""Whose turn it is.

No estimate tells in advance how long a job takes, so each gets a short trial. One that outlasts it is long,
and goes on only if one of the workers for long jobs is free; otherwise it queues for one. That leaves a
worker for the trials of jobs that are likely to be long, and another for those expected to be quick.
"""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from eigenlens.server.jobs.job import Job

SECONDS_ON_TRIAL = 1.5


@dataclass(frozen=True)
class SchedulingPolicy:
    workers: int
    crowded: bool
    """There is more than one user. A lone one loses no work to trials."""

    @property
    def all_but_one(self) -> int:
        return max(1, self.workers - 1)

    @property
    def for_long_jobs(self) -> int:
        return max(1, self.workers - 2) if self.crowded else self.all_but_one

    def may_start(self, job: Job, running: Collection[Job]) -> bool:
        if len(running) >= self.workers:
            return False
        if sum(each.tab_id == job.tab_id for each in running) >= self.all_but_one:
            return False
        if not _slow(job):
            return True
        if job.later and job.large and any(each.task.reading == job.task.reading for each in running):
            return False  # better to wait for that worker than to prepare a second copy
        slow, long = sum(map(_slow, running)), [each for each in running if each.long]
        if slow > self.for_long_jobs or slow - len(long) >= self.all_but_one:
            return False
        had_trial = job.long or any(
            each.user_id == job.user_id and each.task.kind == job.task.kind for each in long
        )
        return not had_trial or len(long) < self.for_long_jobs

    def to_make_way(self, running: Collection[Job], waiting: Iterable[Job]) -> list[Job]:
        """The long jobs that must go back to the queue."""
        held: Counter[str] = Counter()
        priorities = {}
        for job in sorted((each for each in running if each.long and not each.cancelled), key=_age):
            priorities[job] = (job.later, held[job.user_id])
            held[job.user_id] += 1
        ranked = sorted(priorities, key=priorities.__getitem__)
        if len(ranked) != self.for_long_jobs:
            return ranked[self.for_long_jobs :]
        if any(each.cancelled for each in running):
            return []  # a worker is about to come free
        stronger = any((job.later, held[job.user_id]) < priorities[ranked[-1]] for job in waiting if job.long)
        return ranked[-1:] if stronger else []


def in_order(waiting: Iterable[Job], running: Iterable[Job]) -> list[Job]:
    """Pictures first, and quick ones first among those; then users take turns, a job each."""
    held = Counter((job.user_id, job.later) for job in running)
    priorities = {}
    for job in waiting:
        priorities[job] = (job.later, _slow(job), held[job.user_id, job.later])
        held[job.user_id, job.later] += 1
    return sorted(priorities, key=priorities.__getitem__)


def _slow(job: Job) -> bool:
    return job.long or job.likely_long or job.later


def _age(job: Job) -> float:
    return job.started or 0
