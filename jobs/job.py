"""A piece of the server's work, and what is known of it so far."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

from eigenlens.core.errors import InputError
from eigenlens.core.recipe import Recipe
from eigenlens.core.result import OnProgress, Plan, Progress, Result
from eigenlens.jobs.tables import Tables


@dataclass(frozen=True)
class Task:
    """A pure function and its hashable argument. Equal tasks are computed once."""

    function: Callable[[Any, OnProgress, Tables], Any]
    argument: Any


@dataclass(frozen=True)
class About:
    """The argument of a task that follows up a result, which travels along so as not to be computed again."""

    recipe: Recipe
    result: Result = field(compare=False)
    detail: Hashable = None


@dataclass(eq=False)
class Job:
    task: Task
    viewers: set[str] = field(default_factory=set)
    started: bool = False
    cancelled: bool = False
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
