"""What the runner asks of the place where jobs run, and what it may be told."""

import traceback
from dataclasses import dataclass
from typing import Protocol

from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress
from eigenlens.data.cache import TableCache
from eigenlens.server.jobs.job import Job

SECONDS_TO_STOP = 1.5
"""A cancelled job that has not stopped by then is killed."""
SECONDS_IDLE = 30
"""A job hangs if it neither reports nor uses the processor for this long,"""
SECONDS_SILENT = 30 * 60
"""or if it does not report for this long."""

STOPPED = message(
    "The computation stopped before it finished, most likely for lack of memory. "
    "Try again, or use fewer rows or features."
)
HUNG = message("The computation stopped responding, so it was ended. Try again, or choose other settings.")
FAULT = message("Eigenlens hit a fault of its own with these settings. The server’s log has more.")


@dataclass(frozen=True)
class Fault:
    """An exception of ours, for the server's log."""

    traceback: str


def redacted_traceback(error: BaseException) -> str:
    """Where it arose and its type, but not its text, which may quote a table."""
    cause = error.__cause__ or error.__context__
    own = f"{''.join(traceback.format_tb(error.__traceback__))}{type(error).__qualname__}"
    return f"{redacted_traceback(cause)}, and then:\n{own}" if cause else own


class Backend(Protocol):
    tables: TableCache
    """The server's view of the tables that the workers have read."""

    @property
    def size(self) -> int:
        """How many jobs it can run at once."""

    @property
    def ready(self) -> int:
        """The same, less the workers that are still starting."""

    def run(self, job: Job, on_progress: OnProgress) -> object:
        """The job's result, InputError or Fault, or None once it has stopped for `job.cancelled`."""

    def forget(self, digest: str) -> None:
        """Removes the copies of a file that has been deleted."""

    def close(self) -> None: ...


class Watchdog:
    """Tells a job that hangs from one that is only slow. Time in which the laptop slept does not count."""

    def __init__(self) -> None:
        self._idle = self._silent = self._used = 0.0

    def reset(self) -> None:
        self._idle = self._silent = 0

    def hangs(self, waited: float, processor_seconds: float) -> bool:
        """Call it after each wait that brought no report, with the processor time used so far."""
        self._silent += waited
        self._idle += waited
        # Even a process that is stuck has a timer or two.
        if processor_seconds - self._used > SECONDS_IDLE / 100:
            self._idle, self._used = 0, processor_seconds
        return self._idle > SECONDS_IDLE or self._silent > SECONDS_SILENT
