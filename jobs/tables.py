"""Tables that were read or prepared before, kept for the next recipe."""

import hashlib
import secrets
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cachetools import LRUCache

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared, Table

TABLES_IN_MEMORY = 24
PREPARED_IN_MEMORY = 8
LARGE_CELLS = 10_000_000
SHELF_BYTES = 8 * 2**30


class Tables:
    """With a `shelf` folder, one process reads a table and the others map its copy into memory."""

    def __init__(self, shelf: Path | None = None) -> None:
        self._shelf = shelf
        self._lock = threading.Lock()
        self._read: LRUCache[Reading, Table] = LRUCache(TABLES_IN_MEMORY)
        self._prepared: LRUCache[Any, tuple[Prepared, dict[Any, Any]]] = LRUCache(PREPARED_IN_MEMORY, _places)
        self._restored: dict[Source, Source] = {}

    def peek(self, reading: Reading) -> Table | None:
        """The table, if it needs no reading."""
        with self._lock:
            table = self._read.get(reading)
        if table is None and self._shelf:
            with suppress(FileNotFoundError):
                table = self._hold(reading, _mapped(_shelf_file(self._shelf, reading)))
        return table

    def read(self, reading: Reading) -> Table:
        if (table := self.peek(reading)) is not None:
            return table
        from eigenlens.datasets.loading import load_table

        return self.keep(reading, load_table(reading))

    def keep(self, reading: Reading, table: Table) -> Table:
        if self._shelf:
            # On a full disk, the private copy serves.
            with suppress(OSError):
                file = _shelf_file(self._shelf, reading)
                shelve(file, lambda unfinished: _dump(table, unfinished))
                table = _mapped(file)
        return self._hold(reading, table)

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

    def deposit(self, source: Source) -> None:
        """Puts a DataFrame or an array on the shelf, once, for other processes to `restore`."""
        if self._shelf and source.data is not None and not (file := self._shelf / source.digest).exists():
            try:
                shelve(file, lambda unfinished: _dump(source.data, unfinished))
            except OSError as error:
                problem = message("The disk has no room for a copy of the table. Free some, and try again.")
                raise InputError(problem) from error

    def restore(self, source: Source) -> Source:
        if source.kind != "memory" or not self._shelf:
            return source
        if source not in self._restored:
            self._restored[source] = replace(source, data=_mapped(self._shelf / source.digest))
        return self._restored[source]

    def forget(self, digest: str) -> None:
        """Drops whatever was read from the file with this digest."""
        self._let_go(lambda reading: digest in digests_of(reading))
        for file in self._shelf.glob(f"*{digest[:32]}*") if self._shelf else ():
            with suppress(OSError):
                file.unlink()

    def forget_deleted(self) -> None:
        """Frees the memory of tables whose files are gone."""
        self._let_go(lambda reading: reading.source.path is not None and not reading.source.path.exists())

    def _let_go(self, unwanted: Callable[[Reading], bool]) -> None:
        with self._lock:
            for reading in list(filter(unwanted, self._read)):
                del self._read[reading]
            for key in [each for each in self._prepared if unwanted(each[0])]:
                del self._prepared[key]

    def _hold(self, reading: Reading, table: Table) -> Table:
        with self._lock:
            if table.frame.size > LARGE_CELLS:
                _drop_large(self._read, lambda other: other.frame.size)
            self._read[reading] = table
        return table


@dataclass(frozen=True)
class Missing:
    reading: Reading
    minute: float
    """All who miss it at about the same time share one task, which no later one finds in the cache."""


def fetch_table(missing: Missing, on_progress: OnProgress, tables: Tables) -> Table:
    """A task that sends the table itself, for a server that cannot find it on the shelf."""
    on_progress(Progress(message("Reading the table")))
    return tables.read(missing.reading)


def digests_of(reading: Reading) -> list[str]:
    return [source.digest for source in (reading.source, reading.annotations) if source]


def shelve(file: Path, write: Callable[[Path], object]) -> None:
    """Writes the file whole or not at all. The oldest files of its type make room for it."""
    unfinished = file.with_name(secrets.token_hex(8))
    try:
        write(unfinished)
        # Windows refuses to replace or remove a file that another process has mapped.
        with suppress(PermissionError, FileNotFoundError):
            unfinished.replace(file)
            used, peers = 0, file.parent.glob(f"*{file.suffix}") if file.suffix else ()
            for each in sorted(peers, key=lambda peer: -peer.stat().st_mtime):
                used += each.stat().st_size
                if used > SHELF_BYTES and each != file:
                    each.unlink()
    finally:
        unfinished.unlink(missing_ok=True)


def _places(entry: tuple[Prepared, object]) -> int:
    """A prepared table is a private copy, so a middling one takes the place of several small ones."""
    return min(1 + 4 * entry[0].values.size // LARGE_CELLS, PREPARED_IN_MEMORY)


def _drop_large(cache: LRUCache[Any, Any], cells: Any) -> None:
    """Keeps memory to one large entry at a time."""
    for key in [key for key, entry in cache.items() if cells(entry) > LARGE_CELLS]:
        del cache[key]


def _shelf_file(shelf: Path, reading: Reading) -> Path:
    sources = [(each.kind, each.name, each.digest) for each in (reading.source, reading.annotations) if each]
    key = hashlib.sha256(repr((sources, reading.options)).encode()).hexdigest()[:32]
    return shelf / f"{'-'.join(digest[:32] for digest in (key, *digests_of(reading)))}.table"


def _dump(contents: object, file: Path) -> None:
    import joblib

    joblib.dump(contents, file)


def _mapped(file: Path) -> Any:
    import joblib

    return joblib.load(file, mmap_mode="r")
