"""Shares work between plain threads.

They sleep when idle, and need no OpenMP or TBB, so any number of runs can share a machine or a process.
The caller works too: with `ThreadPoolExecutor.map`, where it only waits, t-SNE takes a quarter longer.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial

from numba import config

from eigenlens.core.memory import spans
from eigenlens.core.messages import Message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.reducers.numerics.compiling import compilation_report

Task = Callable[[], object]

_limit: ContextVar[int | None] = ContextVar("limit", default=None)


@contextmanager
def limiting_threads(count: int | None) -> Iterator[None]:
    token = _limit.set(count)
    try:
        yield
    finally:
        _limit.reset(token)


class ThreadPool:
    """The calling thread and a helper for each further core. Only the caller reports, also on compiling."""

    def __init__(self, report: OnProgress = ignore_progress, size: int | None = None) -> None:
        self.report = report
        self._helpers = (size or _limit.get() or config.NUMBA_NUM_THREADS) - 1  # type: ignore[attr-defined]
        self._pool = ThreadPoolExecutor(max(1, self._helpers), thread_name_prefix="eigenlens")

    def __enter__(self) -> ThreadPool:
        self._reporting = compilation_report.set(self.report)
        return self

    def __exit__(self, *error: object) -> None:
        compilation_report.reset(self._reporting)
        self._pool.shutdown(cancel_futures=True)

    def run(self, tasks: Sequence[Task], stage: Message | None = None) -> None:
        """Tasks must release the GIL and write to separate places; then who ran which changes nothing."""
        waiting = deque(tasks)
        helping = [self._pool.submit(_work, waiting) for _ in range(min(self._helpers, len(tasks) - 1))]
        try:
            for task in _claim(waiting):
                if stage:
                    self.report(Progress(stage, len(tasks) - len(waiting) - 1, len(tasks)))
                task()
        finally:
            waiting.clear()
        for helper in helping:
            if not helper.cancel():
                helper.result()

    def run_in_order(self, tasks: Sequence[Task], stage: Message) -> None:
        for done, task in enumerate(tasks):
            self.report(Progress(stage, done, len(tasks)))
            task()


def in_spans(function: Callable[..., object], count: int, size: int, *arguments: object) -> list[Task]:
    """Tasks that call `function(start, stop, *arguments)` for spans of `size` that cover `count` rows."""
    return [partial(function, part.start, part.stop, *arguments) for part in spans(count, size)]


def _work(waiting: deque[Task]) -> None:
    for task in _claim(waiting):
        task()


def _claim(waiting: deque[Task]) -> Iterator[Task]:
    with suppress(IndexError):
        while True:
            yield waiting.popleft()
