"""Keeps BLAS to one thread for work made of many small products, where its threads mostly wait."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any


@contextmanager
def serial_blas() -> Iterator[int]:
    """Gives the number of threads that BLAS was allowed, which the caller may use instead."""
    libraries = blas_libraries()
    threads = max((library["num_threads"] for library in libraries.info()), default=1)
    with libraries.limit(limits=1):
        yield threads


def blas_libraries() -> Any:
    return _libraries("scipy.linalg" in sys.modules)


@cache
def _libraries(scipy_loaded: bool) -> Any:
    """Kept until SciPy brings its own: `threadpool_limits` spends 3 ms looking for them at every call."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")
