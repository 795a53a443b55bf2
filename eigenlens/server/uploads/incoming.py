"""A file on its way in. It is written once, beside the place where it will stay, and hashed on the way."""

import hashlib
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from eigenlens.core.errors import InputError
from eigenlens.server.uploads.quota import Quota, storage_error

LONGEST_NAME = 120
UNFINISHED = "unfinished-"


class IncomingUpload:
    """One that cannot be kept is still heard out, since a browser reads no reply until it has sent all."""

    def __init__(self, name: str, announced_size: int, uploads: Path, quota: Quota) -> None:
        self.name, self.size, self.digest = name[-LONGEST_NAME:], 0, hashlib.sha256()
        self.problem: InputError | None = None
        self._scratch = ExitStack()
        with self._noting_problems():
            quota.check_file(self.name, announced_size)
            quota.check_disk(self.name, announced_size, uploads)
            uploads.mkdir(mode=0o700, parents=True, exist_ok=True)
            scratch = self._scratch.enter_context(tempfile.TemporaryDirectory(dir=uploads, prefix=UNFINISHED))
            self._folder = Path(scratch, "new")
            self._folder.mkdir()
            self._file = self._scratch.enter_context((self._folder / "data").open("wb"))

    def append(self, chunk: bytes) -> None:
        self.size += len(chunk)
        if not self.problem:
            with self._noting_problems():
                self._file.write(chunk)
                self.digest.update(chunk)

    def finish(self) -> Path:
        """The folder that holds the whole file as `data`. It lasts until `close`, unless it is moved."""
        if self.problem:
            raise self.problem
        self._file.close()
        return self._folder

    def close(self) -> None:
        with suppress(OSError):
            self._scratch.close()

    @contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (InputError, OSError) as error:
            self.problem = storage_error(error, self.name) if isinstance(error, OSError) else error
            self.close()
