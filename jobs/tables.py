"""Tables that were read or prepared before, kept for the next recipe."""

import hashlib
import os
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from eigenlens.core.recipe import Reading
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared, Table

TABLES_IN_MEMORY = 8
PREPARED_IN_MEMORY = 4
LARGE_CELLS = 10_000_000
SHELF_BYTES = 8 * 2**30


class Tables:
    """With a `shelf` folder, one process reads a table and the others map its copy into memory."""

    def __init__(self, shelf: Path | None = None) -> None:
        self._shelf = shelf
        self._lock = threading.Lock()
        self._read: LRUCache[Reading, Table] = LRUCache(TABLES_IN_MEMORY)
        self._prepared: LRUCache[object, tuple[Prepared, dict[Any, Any]]] = LRUCache(PREPARED_IN_MEMORY)

    def peek(self, reading: Reading) -> Table | None:
        """The table, if it needs no reading."""
        with self._lock:
            table = self._read.get(reading)
        if table is None and self._shelf:
            import joblib

            with suppress(FileNotFoundError):
                table = self._keep(reading, joblib.load(_shelf_file(self._shelf, reading), mmap_mode="r"))
        return table

    def read(self, reading: Reading) -> Table:
        if (table := self.peek(reading)) is not None:
            return table
        from eigenlens.datasets.loading import load_table

        table = load_table(reading)
        if self._shelf:
            _shelve(table, _shelf_file(self._shelf, reading))
            # The mapped copy is shared between processes, so the private one can go.
            table = self.peek(reading) or table
        return self._keep(reading, table)

    def prepare(self, reading: Reading, preparation: Settings) -> tuple[Prepared, dict[Any, Any]]:
        """The prepared data, and the place for work that its methods share."""
        from eigenlens.datasets.preparation import prepare

        with self._lock:
            if found := self._prepared.get((reading, preparation)):
                return found
        table = self.read(reading)
        with self._lock:
            _drop_large(self._prepared, lambda entry: entry[0].values.size)
        entry: tuple[Prepared, dict[Any, Any]] = (prepare(table, preparation), {})
        with self._lock:
            self._prepared[reading, preparation] = entry
        return entry

    def _keep(self, reading: Reading, table: Table) -> Table:
        with self._lock:
            if table.frame.size > LARGE_CELLS:
                _drop_large(self._read, lambda other: other.frame.size)
            self._read[reading] = table
        return table


def _drop_large(cache: LRUCache[Any, Any], cells: Any) -> None:
    """Keeps memory to one large entry at a time."""
    for key in [key for key, entry in cache.items() if cells(entry) > LARGE_CELLS]:
        del cache[key]


def _shelf_file(shelf: Path, reading: Reading) -> Path:
    sources = [(each.kind, each.name, each.digest) for each in (reading.source, reading.annotations) if each]
    return shelf / f"{hashlib.sha256(repr((sources, reading.options)).encode()).hexdigest()}.table"


def _shelve(table: Table, file: Path) -> None:
    import joblib

    unfinished = file.with_suffix(f".{os.getpid()}")
    joblib.dump(table, unfinished)
    # Windows refuses to replace or remove a file that another process has mapped.
    with suppress(PermissionError, FileNotFoundError):
        unfinished.replace(file)
        newest_first = sorted(file.parent.glob("*.table"), key=lambda each: -each.stat().st_mtime)
        used = 0
        for each in newest_first:
            used += each.stat().st_size
            if used > SHELF_BYTES and each != file:
                each.unlink()
