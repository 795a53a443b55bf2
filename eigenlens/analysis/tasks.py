"""Work as plain data, which can be cached and sent to another process."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any, Generic, Protocol, runtime_checkable

from typing_extensions import TypeVar

from eigenlens.core.recipe import Reading, Recipe
from eigenlens.core.result import OnProgress, Result
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared
from eigenlens.data.cache import TableCache

Argument = TypeVar("Argument")
Given = TypeVar("Given")
Answer = TypeVar("Answer", covariant=True, default=Any)


@dataclass(frozen=True)
class ResultRef:
    """The argument of a task that follows up a result, which travels along so as not to be computed again."""

    recipe: Recipe
    result: Result = field(compare=False)
    components: tuple[int, ...]
    """The indices of those on the axes."""


@runtime_checkable
class _OnRecipe(Protocol):
    recipe: Recipe | None


@runtime_checkable
class _OnReading(Protocol):
    reading: Reading | None


@dataclass(unsafe_hash=True)
class Task(Generic[Answer]):
    """A pure function and its hashable argument. Equal tasks are computed once."""

    function: Callable[[Any, OnProgress, TableCache], Answer]
    argument: Any

    def __init__(
        self, function: Callable[[Argument, OnProgress, TableCache], Answer], argument: Argument
    ) -> None:
        self.function, self.argument = function, argument

    @property
    def recipe(self) -> Recipe | None:
        found = self.argument.recipe if isinstance(self.argument, _OnRecipe) else self.argument
        return found if isinstance(found, Recipe) else None

    @property
    def reading(self) -> Reading | None:
        """The table that it works on, where its argument tells."""
        found = self.recipe or self.argument
        return (
            found.reading if isinstance(found, _OnReading) else found if isinstance(found, Reading) else None
        )

    @property
    def digests(self) -> list[str]:
        """Of the files that its answer is made from."""
        reading, new_rows = self.reading, getattr(self.argument, "new_rows", None)
        return [*(reading.digests if reading else ()), *([new_rows.digest] if new_rows else ())]

    @property
    def kind(self) -> Hashable:
        """Tasks of one kind tend to take about as long."""
        recipe, reading = self.recipe, self.reading
        return self.function, recipe and recipe.method, reading and reading.source

    def lightened(self) -> "Task[Answer]":
        """An equal task without what only travels along, which a cache's key must not keep alive."""
        parts = fields(self.argument) if is_dataclass(self.argument) else ()
        carried = {each.name: None for each in parts if not each.compare}
        return Task(self.function, replace(self.argument, **carried)) if carried else self


@dataclass(frozen=True)
class Query(Generic[Given]):
    """A question about prepared data. Every method that shares them shares the answer."""

    reading: Reading
    preparation: Settings
    key: Hashable
    given: Given = field(compare=False)
    """What the answer needs besides, which `key` determines."""

    def data(self, tables: TableCache) -> Prepared:
        return tables.prepare(self.reading, self.preparation)


def query_task(
    function: Callable[[Query[Given], OnProgress, TableCache], Answer],
    recipe: Recipe,
    result: Result,
    key: Hashable,
    given: Given,
) -> Task[Answer]:
    return Task(function, Query(recipe.reading, result.plan.preparation, key, given))
