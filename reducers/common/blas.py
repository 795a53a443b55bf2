"""Keeps BLAS to one thread for work made of many small products, where its threads mostly wait."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any


class _Limit:
    """The limit holds for the whole process, so it is lifted only when its last user leaves."""

    def __init__(self) -> None:
        self._lock, self._undo = threading.Lock(), ExitStack()
        self._users = self._threads = 0

    def enter(self) -> int:
        with self._lock:
            libraries = blas_libraries()
            threads = max((library["num_threads"] for library in libraries.info()), default=1)
            if threads > 1:
                self._undo.enter_context(libraries.limit(limits=1))
            self._threads = max(threads, self._threads) if self._users else threads
            self._users += 1
            return self._threads

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._undo.close()


_limit = _Limit()


@contextmanager
def serial_blas() -> Iterator[int]:
    """Gives the number of threads that BLAS was allowed, which the caller may use instead."""
    threads = _limit.enter()
    try:
        yield threads
    finally:
        _limit.leave()


def blas_libraries() -> Any:
    return _libraries("scipy.linalg" in sys.modules)


@cache
def _libraries(scipy_loaded: bool) -> Any:
    """Kept until SciPy brings its own: `threadpool_limits` spends 3 ms looking for them at every call."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
