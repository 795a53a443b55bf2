"""Work as plain data, which can be cached and sent to another process."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.result import OnProgress, Result
from eigenlens.data.cache import TableCache


@dataclass(frozen=True)
class ResultRef:
    """The argument of a task that follows up a result, which travels along so as not to be computed again."""

    recipe: Recipe
    result: Result = field(compare=False)
    detail: Hashable = None


@dataclass(frozen=True)
class Task:
    """A pure function and its hashable argument. Equal tasks are computed once."""

    function: Callable[[Any, OnProgress, TableCache], Any]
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
