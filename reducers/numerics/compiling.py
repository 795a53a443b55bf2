"""Compiles numerical loops with Numba, once, and keeps them on disk."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from contextvars import ContextVar
from functools import wraps
from typing import Any, TypeVar, cast

import numba
from numba.core.dispatcher import Dispatcher

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress, ignore_progress

Function = TypeVar("Function", bound=Callable[..., object])

COMPILING = message("Compiling, which is slow only the first time")
PATIENCE_SECONDS = 0.5
OPTIONS: dict[str, Any] = {
    "nogil": True,
    "error_model": "numpy",
    "fastmath": {"contract", "reassoc", "nsz", "arcp"},
}

compilation_report: ContextVar[OnProgress] = ContextVar("report", default=ignore_progress)


def kernel(function: Function) -> Function:
    """A compiled function for Python to call. It releases the GIL."""
    try:
        compiled = numba.njit(cache=True, **OPTIONS)(function)
    except RuntimeError:  # Neither the install nor the user's cache folder can be written to.
        compiled = numba.njit(**OPTIONS)(function)

    @wraps(function)
    def call(*arguments: object) -> object:
        if not compiled.overloads:
            _compile(compiled, arguments)
        return compiled(*arguments)

    return cast(Function, call)


def subroutine(function: Function) -> Function:
    """A compiled function for kernels to call."""
    inlined: dict[str, Any] = OPTIONS | {"forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**inlined)(function))


def _compile(compiled: Dispatcher, arguments: tuple[object, ...]) -> None:
    # On another thread, so that this one can report, and because LLVM's callbacks swallow Ctrl-C.
    aside = ThreadPoolExecutor(1)
    compiling = aside.submit(compiled.compile, tuple(map(numba.typeof, arguments)))
    aside.shutdown(wait=False)  # A cancelled run leaves at once, and the next one finds the work done.
    while wait([compiling], PATIENCE_SECONDS).not_done:
        compilation_report.get()(Progress(COMPILING))
    compiling.result()
