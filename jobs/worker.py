"""What runs inside a worker process."""

import pickle
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.result import Progress
from eigenlens.jobs.job import Task
from eigenlens.jobs.tables import Tables
from eigenlens.reducers import methods

SLOW_IMPORTS = (
    "scipy.linalg",
    "scipy.sparse.linalg",
    "sklearn.datasets",
    "eigenlens.datasets.loading",
    "eigenlens.datasets.preparation",
    "eigenlens.jobs.compute",
)

_tables = Tables()


class Cancelled(BaseException):
    """Not an Exception, so that no library's handler swallows it."""


def start(shelf: Path) -> None:
    global _tables
    _tables = Tables(shelf)
    for module in SLOW_IMPORTS:
        import_module(module)


def warm_up(compile_methods: bool) -> None:
    for method in methods().values():
        if compile_methods and method.warm_up:
            method.warm_up()


def perform(task: Task, line: "Connection[Any, Any]") -> None:
    """Sends each Progress down the line, then the result or the InputError. Any word back cancels."""

    def report(progress: Progress) -> None:
        if line.poll():
            raise Cancelled
        line.send(progress)

    with line:
        try:
            outcome = task.function(task.argument, report, _tables)
        except InputError as error:
            outcome = error
        except Cancelled:
            outcome = None
        line.send_bytes(pickle.dumps(outcome, pickle.HIGHEST_PROTOCOL))
