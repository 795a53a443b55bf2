"""Long lists of rows or columns, kept on disk so that a link can name one by a short key."""

import hashlib
import re
import tempfile
from pathlib import Path

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message

LONGEST_IN_A_LINK = 200
_KEY = re.compile(r"@[0-9a-f]{24}")


class StoredLists:
    """Each is a UTF-8 file that holds the link's value as it would have been spelled out."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def shorten(self, value: str) -> str:
        if len(value) <= LONGEST_IN_A_LINK and not _KEY.fullmatch(value):
            return value
        name = hashlib.sha256(value.encode()).hexdigest()[:24]
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder, prefix="unfinished-") as scratch:
                Path(scratch, name).write_bytes(value.encode())
                Path(scratch, name).replace(self._folder / name)
        except OSError as error:
            problem = message("The server could not store this choice: {reason}.", reason=error.strerror)
            raise InputError(problem) from error
        return f"@{name}"

    def expand(self, key: str, value: str) -> str:
        if not _KEY.fullmatch(value):
            return value
        try:
            return (self._folder / value[1:]).read_bytes().decode()
        except FileNotFoundError:
            problem = message(
                "The link’s list for “{name}” is not on this server. Choose it again.", name=key
            )
            raise InputError(problem, key) from None
