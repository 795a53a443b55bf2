"""How much a server stores for its users, and for how long."""

import errno
import math
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.data.limits import MOST_BYTES, check_size

MEGABYTE = 2**20
USUAL_DAYS, USUAL_MEGABYTES = 7, 500
MOST_FILES = 50
FULL_QUOTAS = 40
"""The server holds as much as this many users may."""
SPARE_BYTES = 64 * MEGABYTE

DISK_FULL = message(
    "The server’s disk has no room for “{name}”. Delete files that you no longer need, under Share, "
    "or ask whoever runs the server to free some space."
)


@dataclass(frozen=True)
class Quota:
    """The default suits a server for one person: only the disk sets a limit, and nothing expires."""

    days: float | None = None
    megabytes: int | None = None
    """For each user."""

    @property
    def largest_file(self) -> int:
        return min(MOST_BYTES, self.megabytes * MEGABYTE) if self.megabytes else MOST_BYTES

    def check_file(self, name: str, size: int) -> None:
        if size > self.largest_file < MOST_BYTES:
            problem = message(
                "“{name}” is {size:,} MB, and this server keeps up to {limit:,} MB for each visitor. "
                "Save fewer rows or columns.",
                name=name,
                size=math.ceil(size / MEGABYTE),
                limit=self.megabytes,
            )
            raise InputError(problem)
        check_size(size, name)

    def check_total(self, name: str, size: int, own: Sequence[int], everyones: int) -> None:
        """`own` has the size of each file that the sender already keeps here."""
        if self.megabytes is None:
            return
        if len(own) >= MOST_FILES or sum(own) + size > self.megabytes * MEGABYTE:
            problem = message(
                "There is no room for “{name}”: this server keeps up to {files} files and {limit:,} MB "
                "for each visitor. Delete some of yours, under Share.",
                name=name,
                files=MOST_FILES,
                limit=self.megabytes,
            )
            raise InputError(problem)
        if everyones + size > FULL_QUOTAS * self.megabytes * MEGABYTE:
            raise InputError(DISK_FULL.given(name=name))

    def check_disk(self, name: str, size: int, folder: Path) -> None:
        existing = next(each for each in (folder, *folder.parents) if each.exists())
        if size + SPARE_BYTES > shutil.disk_usage(existing).free:
            raise InputError(DISK_FULL.given(name=name))


def storage_error(error: OSError, name: str) -> InputError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return InputError(DISK_FULL.given(name=name))
    return InputError(
        message("The server could not store “{name}”: {reason}.", name=name, reason=error.strerror)
    )
