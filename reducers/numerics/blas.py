"""Keeps BLAS to one thread for work made of many small products, where its threads mostly wait."""

import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

_limiting = threading.Lock()


@contextmanager
def serial_blas() -> Iterator[int]:
    """Gives the number of threads that BLAS was allowed, which the caller may use instead."""
    libraries = blas_libraries()
    threads = max((library["num_threads"] for library in libraries.info()), default=1)
    with ExitStack() as undo:
        # The limit is the whole process's. A second thread would take it for the usual one, and restore it.
        if _limiting.acquire(blocking=False):
            undo.callback(_limiting.release)
            undo.enter_context(libraries.limit(limits=1))
        yield threads


def blas_libraries() -> "ThreadpoolController":
    return _libraries("scipy.linalg" in sys.modules)


@cache
def _libraries(scipy_loaded: bool) -> "ThreadpoolController":
    """Kept until SciPy brings its own: `threadpool_limits` spends 3 ms looking for them at every call."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
