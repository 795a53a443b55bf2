"""What one server holds for all of its users, and which of it each may see."""

import io
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from typing import IO

from cachetools import LRUCache

from eigenlens.analysis.clusters.renaming import Division
from eigenlens.analysis.tasks import Answer, Task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.table import Table
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.cache import Missing, fetch_table
from eigenlens.layouts.components.gallery import Tile
from eigenlens.lessons.made_up import is_made_up, made_up_source
from eigenlens.server.access import AccessConfig, runs_the_server, user_id
from eigenlens.server.jobs.runner import MOST_TABS, Runner
from eigenlens.server.uploads.quota import Quota
from eigenlens.server.uploads.remembered import Remembered
from eigenlens.server.uploads.store import SECONDS_TO_RESTORE, Upload, Uploads, home, is_upload_id
from eigenlens.server.uploads.stored_lists import StoredLists

DEFAULT_DATASET = "iris"
UPLOADS_IN_THE_GALLERY = 3
MOST_ROWS_DIVIDED = 5_000_000
SECONDS_TO_REDO = 120
SECONDS_BETWEEN_SWEEPS = 30

GONE = message(
    "This link’s file is not on this server: it may have expired or been deleted. "
    "Upload it again, or pick a dataset."
)
NOT_SHARED = message("This link’s file is not shared. Ask whoever uploaded it to press Share.")
NOT_SHARED_HERE = message(
    "This link’s file is not shared. Press Share in the browser that opened it. If that is lost, "
    "restart Eigenlens, which prints a link to all your files."
)


class Workspace:
    def __init__(
        self, runner: Runner, access: AccessConfig, quota: Quota, offered: Sequence[Source] = ()
    ) -> None:
        """`offered` are the tables that the server was started with, which everyone sees."""
        self.runner, self.access = runner, access
        self.uploads = Uploads(home() / "uploads", quota)
        self.lists = StoredLists(home() / "lists", self.upload)
        self.remembered = Remembered(home() / "settings")
        self._lock = threading.Lock()
        self._last_shown: LRUCache[str, tuple[str, int]] = LRUCache(MOST_TABS)
        self._divisions: LRUCache[tuple[Reading, str], Division] = LRUCache(
            MOST_ROWS_DIVIDED, lambda division: len(division.rows)
        )
        self._opened: dict[str, float] = {}
        """The digests of uploads that this server may have copies of, and when each was last seen stored."""
        self._deleted: set[str] = set()
        self._tables = runner.backend.tables
        self._sources = {name: Source("builtin", name) for name in BUILTINS}
        names = [self.offer(source) for source in offered]
        self.opening = names[0] if names else DEFAULT_DATASET

    def offer(self, source: Source) -> str:
        """Shows the table to everyone, and gives its name in links."""
        name = next((name for name, each in self._sources.items() if each == source), None)
        if name is None:
            name = f"{source.name}-{len(self._sources)}" if source.name in self._sources else source.name
            self._sources[name] = source
        return name

    def source(self, name: str) -> Source:
        """A link's dataset, if the user may see it. It is never taken for a path."""
        if name in self._sources:
            return self._sources[name]
        if is_upload_id(name):
            source = self.uploads.source(self.upload(name))
            self._opened[source.digest] = time.monotonic()
            return source
        if is_made_up(name):
            return made_up_source(name, self.result)
        problem = message(
            "There is no dataset “{name}”. Pick one of {names}, or open a file.",
            name=name[:60],
            names=listing(self._sources),
        )
        raise InputError(problem, "dataset")

    def upload(self, upload_id: str) -> Upload:
        """The one way to an upload, and so to anything that is made from it."""
        upload = self.uploads.find(upload_id)
        if upload is None:
            raise InputError(GONE, "dataset")
        if not (upload.shared or self.owns(upload)):
            raise InputError(NOT_SHARED if self.access.shared else NOT_SHARED_HERE, "dataset")
        return upload

    def keep(self, name: str, file: IO[bytes]) -> Upload:
        """Stores a file that the server has made, as if the user had sent it."""
        with closing(self.uploads.receive(name, file.seek(0, io.SEEK_END))) as incoming:
            file.seek(0)
            while chunk := file.read(2**20):
                incoming.append(chunk)
            return self.uploads.add(incoming, user_id())

    def may_see(self, name: str) -> bool:
        with suppress(InputError):
            return bool(self.source(name))
        return False

    def owns(self, upload: Upload) -> bool:
        return upload.owner == user_id() != "" or (runs_the_server() and upload.expires is None)

    def own_uploads(self) -> list[Upload]:
        """Oldest first, with those that can be brought back. Those that could never be shown are left out."""
        return [each for each in self.uploads.listed() if each.use and self.owns(each)]

    def place_of(self, name: str) -> tuple[str, str]:
        """The user and the table under which a dataset's settings are remembered."""
        if not is_upload_id(name):
            # Rows that were named in a file mean nothing once that file has changed.
            return user_id(), self.source(name).digest or name
        upload = self.upload(name)
        return upload.owner if self.owns(upload) else user_id(), name

    def note_shown(self, tab_id: str, dataset: str, mark: int) -> tuple[str | None, int | None]:
        """Notes what a tab shows, and gives back what it showed before."""
        with self._lock:
            before = self._last_shown.get(tab_id, (None, None))
            self._last_shown[tab_id] = dataset, mark
        return before

    def division(self, reading: Reading, prefix: str, shown: Division | None = None) -> Division | None:
        """The clusters whose names have this prefix, if they were lately `shown`."""
        with self._lock, suppress(KeyError, ValueError):  # forgotten, or too large to keep
            if shown:
                self._divisions[reading, prefix] = shown
            return self._divisions[reading, prefix]
        return None

    def delete(self, upload: Upload) -> None:
        """Nobody can reach it any more, but its owner can bring it back for a while."""
        self.uploads.delete(upload)
        self._deleted.add(upload.id)
        self._forget_copies([upload.sha256])

    def erase(self, upload: Upload) -> None:
        self.uploads.erase(upload)
        self.lists.delete(upload.id)
        self.remembered.delete(upload.id)
        self._forget_copies([upload.sha256])

    def sweep(self) -> None:
        """Erases what has expired, and this server's copies of what any server on its folder has deleted."""
        for upload in self.uploads.overdue():
            with suppress(OSError):
                self.erase(upload)
        self._forget_copies(list(self._opened))

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        """What was deleted here is erased at the end, since no sweep may follow for months."""
        over = threading.Event()

        def keep_sweeping() -> None:
            with suppress(OSError):
                self.remembered.delete_old()
            while not over.is_set():
                with suppress(OSError):
                    self.sweep()
                over.wait(SECONDS_BETWEEN_SWEEPS)

        threading.Thread(target=keep_sweeping, daemon=True, name="eigenlens-sweep").start()
        try:
            yield
        finally:
            over.set()
            for upload in (*self.uploads.listed(), *self.uploads.overdue()):
                if upload.deleted is not None and upload.id in self._deleted:
                    with suppress(OSError):
                        self.erase(upload)

    def table(self, reading: Reading) -> Table:
        """A table that a worker has read. If that copy has been lost, a worker reads it again."""
        if (table := self.peek(reading)) is not None:
            return table
        missing = Missing(reading, time.monotonic() // 60)
        return self._tables.keep(reading, self.result(Task(fetch_table, missing)))

    def result(self, task: Task[Answer]) -> Answer:
        """Of work that a view has had done. It waits only if the server has forgotten that since."""
        job = self.runner.finish(task, SECONDS_TO_REDO)
        if job.result is None:
            raise job.error or InputError(message("The server is busy. Reload the page in a moment."))
        return job.result

    def shortened(self, changes: Mapping[str, str | None]) -> dict[str, str | None]:
        """Changes of a link, with each long list stored under a short key."""
        return {key: value and self.lists.shorten(value) for key, value in changes.items()}

    def peek(self, reading: Reading) -> Table | None:
        """The table, if a worker has read it."""
        return self._tables.peek(reading)

    def tiles(self, chosen: str) -> dict[str, Tile]:
        """Among the files are those that others have shared, once this user has worked on them."""
        worked_on = self.remembered.uploads(user_id())
        recent = [
            each.id
            for each in self.uploads.stored()
            if each.use == "dataset" and (self.owns(each) or (each.shared and each.id in worked_on))
        ][-UPLOADS_IN_THE_GALLERY:]
        if (is_upload_id(chosen) or is_made_up(chosen)) and chosen not in recent:
            recent = [chosen, *recent[1 - UPLOADS_IN_THE_GALLERY :]]
        tiles = {}
        offered = self._sources.copy()
        in_memory = [name for name, source in offered.items() if source.kind == "memory"]
        older = set(in_memory[:-UPLOADS_IN_THE_GALLERY]) - {chosen}
        for name in (*(name for name in offered if name not in older), *recent):
            with suppress(InputError):
                source = self.source(name)
                builtin = BUILTINS[source.name] if source.kind == "builtin" else None
                title = name if name in offered else source.name
                tiles[name] = Tile(builtin.title, builtin.help) if builtin else Tile(title, title)
        return tiles

    def _forget_copies(self, digests: Sequence[str]) -> None:
        """Of those files that are gone. Work under way may yet leave a copy, so sweeps go on for a while."""
        stored = {each.sha256 for each in self.uploads.stored()}
        offered, now = {each.digest for each in self._sources.copy().values()}, time.monotonic()
        for digest in digests:
            if digest in stored:
                self._opened[digest] = now
                continue
            if digest not in offered:
                self.runner.forget(digest)
            if now > self._opened.get(digest, now) + SECONDS_TO_RESTORE:
                self._opened.pop(digest, None)
