"""Long lists of rows or columns, kept on disk so that a link can name one by a short key."""

import hashlib
import re
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from eigenlens.core.errors import InputError
from eigenlens.core.files import atomic_write
from eigenlens.core.messages import message
from eigenlens.server.uploads.store import is_upload_id

LONGEST_IN_A_LINK = 200
LONGEST_BYTES = 16 * 2**20
MOST_BYTES, SMALLEST_FILE_BYTES = 512 * 2**20, 2**16
_KEY = re.compile(r"@(?:([0-9a-f]{24})-)?([0-9a-f]{24})")

_dataset = ContextVar("dataset", default="")


class StoredLists:
    """Each is a UTF-8 file that holds the link's value in full.

    One that was made for an upload lies in a folder of that name, and is as private as the upload.
    """

    def __init__(self, folder: Path, check_access: Callable[[str], object]) -> None:
        self._folder, self._check_access = folder, check_access

    @contextmanager
    def about(self, dataset: str) -> Iterator[None]:
        """Lists that are stored meanwhile belong to this dataset."""
        token = _dataset.set(dataset)
        try:
            yield
        finally:
            _dataset.reset(token)

    def shorten(self, value: str) -> str:
        if len(value) <= LONGEST_IN_A_LINK and not _KEY.fullmatch(value):
            return value
        contents, upload_id = value.encode(), _dataset.get() if is_upload_id(_dataset.get()) else ""
        if len(contents) > LONGEST_BYTES:
            raise InputError(message("That list is too long to keep in a link. Choose fewer."))
        if upload_id:
            self._check_access(upload_id)
        name = hashlib.sha256(contents).hexdigest()[:24]
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._folder / upload_id).mkdir(exist_ok=True)
            with atomic_write(self._folder / upload_id / name) as new:
                new.write_bytes(contents)
        except OSError as error:
            problem = message("The server could not store this choice: {reason}.", reason=error.strerror)
            raise InputError(problem) from error
        self._make_room()
        return f"@{upload_id.removeprefix('upload-')}-{name}" if upload_id else f"@{name}"

    def expand(self, key: str, value: str) -> str:
        if not (match := _KEY.fullmatch(value)):
            return value
        if upload_id := f"upload-{match[1]}" if match[1] else "":
            self._check_access(upload_id)
        try:
            return (self._folder / upload_id / match[2]).read_bytes().decode()
        except FileNotFoundError:
            problem = message(
                "The link’s list for “{name}” is not on this server. Choose it again.", name=key
            )
            raise InputError(problem, key) from None

    def delete(self, upload_id: str) -> None:
        shutil.rmtree(self._folder / upload_id, ignore_errors=True)

    def _make_room(self) -> None:
        with suppress(OSError):
            files = {each: each.stat() for each in self._folder.glob(f"**/{'?' * 24}")}
            used = 0
            for file in sorted(files, key=lambda each: -files[each].st_mtime):
                used += max(files[file].st_size, SMALLEST_FILE_BYTES)
                if used > MOST_BYTES:
                    file.unlink()
