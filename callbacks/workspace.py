"""What one server holds for all of its visitors."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.table import Table
from eigenlens.datasets.builtin import BUILTINS
from eigenlens.datasets.stored_lists import StoredLists
from eigenlens.datasets.uploads import Uploads, home, is_upload_id
from eigenlens.jobs.runner import Runner
from eigenlens.jobs.tables import Tables
from eigenlens.layouts.sidebar import Tile

DEFAULT_DATASET = "iris"


class Workspace:
    def __init__(self, runner: Runner, shelf: Path, offered: Sequence[Source] = ()) -> None:
        """`offered` are the tables that the server was started with."""
        self.runner = runner
        self.uploads = Uploads(home() / "uploads")
        self.lists = StoredLists(home() / "lists")
        self._tables = Tables(shelf)
        self._sources = {name: Source("builtin", name) for name in BUILTINS}
        names = [self._offer(source) for source in offered]
        self.opening = names[0] if names else DEFAULT_DATASET

    def source(self, name: str) -> Source:
        """A link's dataset. It is never taken for a path."""
        if name in self._sources:
            return self._sources[name]
        if is_upload_id(name):
            return self.uploads.source(name)
        problem = message(
            "There is no dataset “{name}”. Pick one of {names}, or open a file.",
            name=name[:60],
            names=listing(self._sources),
        )
        raise InputError(problem, "dataset")

    def table(self, reading: Reading) -> Table:
        """A table that a worker has read: the server maps the worker's copy."""
        return self._tables.read(reading)

    def peek(self, reading: Reading) -> Table | None:
        """The table, if a worker has read it."""
        return self._tables.peek(reading)

    def tiles(self, chosen: str) -> dict[str, Tile]:
        tiles = {}
        for name in dict.fromkeys([*self._sources, chosen]):
            with suppress(InputError):
                source = self.source(name)
                builtin = BUILTINS[source.name] if source.kind == "builtin" else None
                tiles[name] = Tile(builtin.title, builtin.help) if builtin else Tile(source.name, source.name)
        return tiles

    def _offer(self, source: Source) -> str:
        name = source.name
        if self._sources.get(name, source) != source:
            name = f"{name}-{len(self._sources)}"
        self._sources[name] = source
        return name
