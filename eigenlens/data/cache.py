"""Tables that were read or prepared before, kept for the next recipe."""

import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from cachetools import LRUCache

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared, Table
from eigenlens.data.disk_cache import DiskCache

TABLES_IN_MEMORY = 24
PREPARED_IN_MEMORY = 8
LARGE_CELLS = 10_000_000
Key = TypeVar("Key")
Entry = TypeVar("Entry")


class TableCache:
    """With a `disk_cache` folder, one process reads a table and the others map its copy into memory."""

    def __init__(self, disk_cache: Path | None = None) -> None:
        self._disk_cache = DiskCache(disk_cache) if disk_cache else None
        self._lock = threading.Lock()
        self._read: LRUCache[Reading, Table] = LRUCache(TABLES_IN_MEMORY)
        self._prepared: LRUCache[tuple[Reading, Settings], Prepared] = LRUCache(PREPARED_IN_MEMORY, _places)
        self._restored: dict[Source, Source] = {}
        self._storing: threading.Thread | None = None

    def peek(self, reading: Reading) -> Table | None:
        """The table, if it needs no reading."""
        with self._lock:
            table = self._read.get(reading)
        if table is None and self._disk_cache:
            with suppress(FileNotFoundError):
                table = self._hold(reading, self._disk_cache.mapped(reading))
        return table

    def read(self, reading: Reading) -> Table:
        if (table := self.peek(reading)) is not None:
            return table
        from eigenlens.data.loading import load_table

        table = load_table(reading)
        if not self._disk_cache or table.frame.size <= LARGE_CELLS:
            return self.keep(reading, table)
        # The private copy serves while another core writes the shared one.
        self._hold(reading, table)
        self.stored(wait=True)
        self._storing = threading.Thread(target=self.keep, args=(reading, replace(table)))
        self._storing.start()
        return table

    def stored(self, *, wait: bool) -> bool:
        """Whether other processes can find all that was read."""
        if self._storing:
            self._storing.join(None if wait else 0)
        return not (self._storing and self._storing.is_alive())

    def keep(self, reading: Reading, table: Table) -> Table:
        if self._disk_cache:
            # On a full disk, the private copy serves.
            with suppress(OSError):
                self._disk_cache.put(reading, table)
                table = self._disk_cache.mapped(reading)
        return self._hold(reading, table)

    def prepare(self, reading: Reading, preparation: Settings) -> Prepared:
        from eigenlens.data.preprocessing.preparation import prepare

        with self._lock:
            if found := self._prepared.get((reading, preparation)):
                return found
        table = self.read(reading)
        with self._lock:
            _drop_large(self._prepared, _cells)
        data = prepare(table, preparation)
        with self._lock:
            self._prepared[reading, preparation] = data
        return data

    def deposit(self, source: Source) -> None:
        """Puts a DataFrame or an array in the disk cache, once, for other processes to `restore`."""
        if self._disk_cache and source.data is not None and source not in self._disk_cache:
            try:
                self._disk_cache.put(source, source.data)
            except OSError as error:
                problem = message("The disk has no room for a copy of the table. Free some, and try again.")
                raise InputError(problem) from error

    def restore(self, source: Source) -> Source:
        if source.kind != "memory" or not self._disk_cache:
            return source
        if source not in self._restored:
            self._restored[source] = replace(source, data=self._disk_cache.mapped(source))
        return self._restored[source]

    def forget(self, digest: str) -> None:
        """Drops whatever was read from the file with this digest."""
        with self._lock:
            for reading in [each for each in self._read if digest in each.digests]:
                del self._read[reading]
            for key in [each for each in self._prepared if digest in each[0].digests]:
                del self._prepared[key]
        if self._disk_cache:
            self._disk_cache.forget(digest)

    def _hold(self, reading: Reading, table: Table) -> Table:
        with self._lock:
            if table.size > LARGE_CELLS:
                _drop_large(self._read, lambda other: other.size)
            self._read[reading] = table
        return table


@dataclass(frozen=True)
class Missing:
    reading: Reading
    minute: float
    """All who miss it at about the same time share one task, which no later one finds in the cache."""


def fetch_table(missing: Missing, on_progress: OnProgress, tables: TableCache) -> Table:
    """A task that sends the table itself, for a server that cannot find it in the disk cache."""
    on_progress(Progress(message("Reading the table")))
    return tables.read(missing.reading)


def _cells(data: Prepared) -> int:
    return len(data.rows) * len(data.features)


def _places(data: Prepared) -> int:
    """A prepared table is a private copy, so a middling one takes the place of several small ones."""
    return min(1 + 4 * _cells(data) // LARGE_CELLS, PREPARED_IN_MEMORY)


def _drop_large(cache: LRUCache[Key, Entry], cells: Callable[[Entry], int]) -> None:
    """Keeps memory to one large entry at a time."""
    for key in [key for key, entry in cache.items() if cells(entry) > LARGE_CELLS]:
        del cache[key]
