"""What one server holds for all of its visitors, and which of it each may see."""

import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from eigenlens.callbacks.access import Door, runs_the_server, visitor
from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Reading, Source
from eigenlens.core.table import Table
from eigenlens.datasets.allowance import Allowance
from eigenlens.datasets.builtin import BUILTINS
from eigenlens.datasets.stored_lists import StoredLists
from eigenlens.datasets.uploads import Upload, Uploads, home, is_upload_id
from eigenlens.jobs.job import Task
from eigenlens.jobs.runner import Runner
from eigenlens.jobs.tables import Missing, fetch_table
from eigenlens.layouts.sidebar import Tile

DEFAULT_DATASET = "iris"
UPLOADS_IN_THE_GALLERY = 3
SECONDS_TO_REDO = 120
SECONDS_BETWEEN_SWEEPS = 600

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
        self, runner: Runner, door: Door, allowance: Allowance, offered: Sequence[Source] = ()
    ) -> None:
        """`offered` are the tables that the server was started with, which everyone sees."""
        self.runner, self.door = runner, door
        self.uploads = Uploads(home() / "uploads", allowance)
        self.lists = StoredLists(home() / "lists", self.upload)
        self._tables = runner.backend.tables
        self._sources = {name: Source("builtin", name) for name in BUILTINS}
        names = [self._offer(source) for source in offered]
        self.opening = names[0] if names else DEFAULT_DATASET

    def source(self, name: str) -> Source:
        """A link's dataset, if the visitor may see it. It is never taken for a path."""
        if name in self._sources:
            return self._sources[name]
        if is_upload_id(name):
            return self.uploads.source(self.upload(name))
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
            raise InputError(NOT_SHARED if self.door.shared else NOT_SHARED_HERE, "dataset")
        return upload

    def owns(self, upload: Upload) -> bool:
        return upload.owner == visitor() != "" or (runs_the_server() and upload.expires is None)

    def own_uploads(self) -> list[Upload]:
        """Oldest first. Those that could never be shown are left out."""
        return [each for each in self.uploads.stored() if each.use and self.owns(each)]

    def delete(self, upload: Upload) -> None:
        self.uploads.delete(upload)
        self.lists.delete(upload.id)
        if all(each.sha256 != upload.sha256 for each in self.uploads.stored()):
            self.runner.forget(upload.sha256)

    @contextmanager
    def sweeping(self) -> Iterator[None]:
        """Deletes expired uploads meanwhile."""
        over = threading.Event()

        def sweep() -> None:
            while not over.is_set():
                with suppress(OSError):
                    for upload in self.uploads.overdue():
                        self.delete(upload)
                over.wait(SECONDS_BETWEEN_SWEEPS)

        threading.Thread(target=sweep, daemon=True, name="eigenlens-sweep").start()
        try:
            yield
        finally:
            over.set()

    def table(self, reading: Reading) -> Table:
        """A table that a worker has read. If that copy has been lost, a worker reads it again."""
        if (table := self.peek(reading)) is not None:
            return table
        return self._tables.keep(
            reading, self.result(Task(fetch_table, Missing(reading, time.monotonic() // 60)))
        )

    def result(self, task: Task) -> Any:
        """Of work that a scene has had done. It waits only if the server has forgotten that since."""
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
        own = [each.id for each in self.own_uploads() if each.use == "dataset"]
        recent = own[-UPLOADS_IN_THE_GALLERY:]
        if is_upload_id(chosen) and chosen not in recent:
            recent = [chosen, *recent[1 - UPLOADS_IN_THE_GALLERY :]]
        tiles = {}
        for name in (*self._sources, *recent):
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
