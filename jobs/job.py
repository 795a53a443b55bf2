"""A piece of the server's work, and what is known of it so far."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.result import OnProgress, Plan, Progress, Result
from eigenlens.jobs.tables import Tables


@dataclass(frozen=True)
class About:
    """The argument of a task that follows up a result, which travels along so as not to be computed again."""

    recipe: Recipe
    result: Result = field(compare=False)
    detail: Hashable = None


@dataclass(frozen=True)
class Task:
    """A pure function and its hashable argument. Equal tasks are computed once."""

    function: Callable[[Any, OnProgress, Tables], Any]
    argument: Any

    @property
    def reading(self) -> Reading | None:
        """The table that it works on, where its argument tells."""
        recipe = getattr(self.argument, "recipe", self.argument)
        reading = getattr(recipe, "reading", recipe)
        return reading if isinstance(reading, Reading) else None

    @property
    def method(self) -> str | None:
        return getattr(getattr(self.argument, "recipe", self.argument), "method", None)

    @property
    def kind(self) -> Hashable:
        """Tasks of one kind tend to take about as long."""
        reading = self.reading
        return self.function, self.method, reading and reading.source

    def lightened(self) -> "Task":
        """An equal task without what only travels along, which a cache's key must not keep alive."""
        argument: Any = self.argument
        luggage = (
            [each.name for each in fields(argument) if not each.compare] if is_dataclass(argument) else []
        )
        return Task(self.function, replace(self.argument, **dict.fromkeys(luggage))) if luggage else self


class Mishap(InputError):
    """The machine failed, not the settings, so the same task is worth another try."""


@dataclass(eq=False)
class Job:
    task: Task
    visitor: str = ""
    """The browser that asked first, whose share of the workers it counts against."""
    viewer: str = ""
    """That browser's tab."""
    later: bool = False
    """No picture waits for it."""
    large: bool = False
    """It works on a large file."""
    suspect: bool = False
    """It may well be long."""
    long: bool = False
    """It has proved long."""
    viewers: set[str] = field(default_factory=set)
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
    result: Any = None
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
