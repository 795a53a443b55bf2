"""A piece of the server's work, and what is known of it so far."""

from dataclasses import dataclass, field
from typing import Any, Generic

from eigenlens.analysis.tasks import Answer, Task
from eigenlens.core.errors import InputError
from eigenlens.core.result import Plan, Progress


class TransientError(InputError):
    """The machine failed, not the settings, so the same task is worth another try."""


@dataclass(eq=False)
class Job(Generic[Answer]):
    task: Task[Answer]
    user_id: str = ""
    """The browser that asked first, whose share of the workers it counts against."""
    tab_id: str = ""
    """That browser's tab."""
    later: bool = False
    """No picture waits for it."""
    large: bool = False
    """It works on a large file."""
    likely_long: bool = False
    """The last task of its kind was long, or it is the first and works on a large file."""
    long: bool = False
    """It has proved long."""
    tabs: set[str] = field(default_factory=set)
    started: float | None = None
    """When, by `time.monotonic`."""
    cancelled: bool = False
    """Its worker should stop: nobody wants it any more, or it has to make way."""
    finished: bool = False
    progress: Progress | None = None
    plan: Plan | None = None
    frames: list[Progress] = field(default_factory=list)
    curve: list[tuple[int, float]] = field(default_factory=list)
    """The diagnostic's value by step."""
    result: Answer | Any = None
    """None until it has succeeded. With `Any` for that, a caller who knows as much need not check."""
    error: InputError | None = None
    size: int = 0
    """The bytes that its frames and its result hold."""

    def record(self, progress: Progress) -> None:
        self.progress = progress
        self.plan = progress.plan or self.plan
        if progress.frame is not None:
            self.frames.append(progress)
        if progress.value is not None:
            self.curve.append((progress.done, progress.value))

    def rewind(self) -> None:
        """Forgets a run that is to begin again."""
        self.frames, self.curve, self.size = [], [], 0
