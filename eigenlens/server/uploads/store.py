"""Tables that users sent, kept on disk so that their links go on working.

Each is a folder, named by a random id, with the untouched file as `data` and its facts in `about.json`.
While a deleted one can still be brought back, that file is named `deleted.json`.
Every later release must read these: add facts with defaults, and never change what one means.
"""

import json
import os
import re
import secrets
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, fields, replace
from pathlib import Path
from typing import Any

import platformdirs

from eigenlens.core.files import atomic_write
from eigenlens.core.recipe import Source
from eigenlens.server.uploads.incoming import UNFINISHED, IncomingUpload
from eigenlens.server.uploads.quota import Quota, storage_error

FORMAT_VERSION = 1
DAY_SECONDS = 24 * 3600
SECONDS_TO_RESTORE = 600
ABOUT, DELETED = "about.json", "deleted.json"
_ID = re.compile(r"upload-[0-9a-f]{24}")


def home() -> Path:
    return Path(os.environ.get("EIGENLENS_HOME") or platformdirs.user_data_path("eigenlens", appauthor=False))


def is_upload_id(name: str) -> bool:
    return _ID.fullmatch(name) is not None


@dataclass(frozen=True)
class Upload:
    id: str
    name: str
    sha256: str
    owner: str = ""
    """A hash of the secret in the sender's cookie."""
    size: int = 0
    created: float = 0
    expires: float | None = None
    """In seconds since 1970. None where it was sent to a server for one person."""
    shared: bool = False
    use: str = "dataset"
    """The link's key under which it was first shown; empty until then, as for a file that was refused."""
    pasted: bool = False
    deleted: float | None = None
    """When. It is stored as the time of change of `deleted.json`, which needs no free space."""

    @property
    def expired(self) -> bool:
        unused = not self.use and time.time() > self.created + DAY_SECONDS
        past_restoring = self.deleted is not None and time.time() > self.deleted + SECONDS_TO_RESTORE
        return unused or past_restoring or (self.expires is not None and time.time() > self.expires)


class Uploads:
    def __init__(self, folder: Path, quota: Quota) -> None:
        self.quota, self._folder = quota, folder
        self._lock = threading.RLock()
        self._listed: tuple[int, dict[str, Upload]] | None = None

    def receive(self, name: str, announced_size: int) -> IncomingUpload:
        return IncomingUpload(name, announced_size, self._folder, self.quota)

    def add(self, incoming: IncomingUpload, owner: str, *, pasted: bool = False) -> Upload:
        """Stores it whole or not at all."""
        name, size, now, days = incoming.name, incoming.size, time.time(), self.quota.days
        self.quota.check_file(name, size)
        upload_id, expires = f"upload-{secrets.token_hex(12)}", days and now + days * DAY_SECONDS
        upload = Upload(
            upload_id, name, incoming.digest.hexdigest(), owner, size, now, expires, use="", pasted=pasted
        )
        try:
            new = incoming.finish()
            _write_about(upload, new / ABOUT)
            with self._changing():
                self._check_room(upload)
                new.rename(self._folder / upload.id)
        except OSError as error:
            raise storage_error(error, name) from error
        # No picture waits for the disk. A file that a power cut left short counts as missing.
        threading.Thread(target=_flush, args=(self._folder / upload.id,)).start()
        return upload

    def find(self, upload_id: str) -> Upload | None:
        upload = self._all().get(upload_id) or (self._read(upload_id) if is_upload_id(upload_id) else None)
        return upload if upload and upload.deleted is None and not upload.expired else None

    def stored(self) -> list[Upload]:
        """Oldest first, whoever owns them."""
        return [each for each in self.listed() if each.deleted is None]

    def listed(self) -> list[Upload]:
        """The same, with those that can still be brought back in their places."""
        return [each for each in self._all().values() if not each.expired]

    def source(self, upload: Upload) -> Source:
        file = self._folder / upload.id / "data"
        return Source("file", upload.name, upload.sha256, file, pasted=upload.pasted)

    def thumbnail(self, upload: Upload) -> str | None:
        with suppress(OSError):
            return (self._folder / upload.id / "thumbnail.svg").read_text(encoding="utf-8")
        return None

    def keep_thumbnail(self, upload: Upload, picture: str) -> None:
        with suppress(OSError), atomic_write(self._folder / upload.id / "thumbnail.svg") as new:
            new.write_text(picture, encoding="utf-8")

    def change(self, upload: Upload, **facts: Any) -> None:
        try:
            with self._changing():
                if (current := self._read(upload.id)) and current.deleted is None:
                    with atomic_write(self._folder / upload.id / ABOUT) as new:
                        _write_about(replace(current, **facts), new)
        except OSError as error:
            raise storage_error(error, upload.name) from error

    def delete(self, upload: Upload, when: float | None = None) -> None:
        """Makes it unknown to every server on this folder. It can be restored for a while."""
        folder, when = self._folder / upload.id, time.time() if when is None else when
        with self._changing(), suppress(FileNotFoundError):
            marker = folder / (ABOUT if (folder / ABOUT).exists() else DELETED)
            os.utime(marker, (when, when))
            marker.replace(folder / DELETED)

    def restore(self, upload: Upload) -> None:
        folder = self._folder / upload.id
        with self._changing(), suppress(FileNotFoundError):
            if upload.deleted is not None:
                self._check_room(upload)
                (folder / DELETED).replace(folder / ABOUT)

    def erase(self, upload: Upload) -> None:
        """Windows refuses while the file is being read. It then stays overdue, for the next sweep."""
        self.delete(upload, time.time() - DAY_SECONDS)
        with self._changing(), suppress(PermissionError):
            (self._folder / upload.id / "data").unlink(missing_ok=True)
            shutil.rmtree(self._folder / upload.id, ignore_errors=True)

    def overdue(self) -> list[Upload]:
        """Those that have expired. What a crash left half written is removed on the way."""
        for each in self._folder.glob("*"):
            with suppress(OSError):
                stray = each.name.startswith(UNFINISHED) or is_upload_id(each.name)
                old = each.stat().st_mtime < time.time() - DAY_SECONDS
                if stray and old and not any((each / name).exists() for name in (ABOUT, DELETED)):
                    shutil.rmtree(each)
        return [each for each in self._all().values() if each.expired]

    def _check_room(self, upload: Upload) -> None:
        expiring = [each for each in self.stored() if each.expires]
        own = [each.size for each in expiring if each.owner == upload.owner]
        self.quota.check_total(upload.name, upload.size, own, sum(each.size for each in expiring))

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
                os.utime(self._folder)  # which tells other servers on this folder
            finally:
                self._listed = None

    def _all(self) -> dict[str, Upload]:
        """Read again when the folder has changed, since another server may use it too."""
        try:
            changed = self._folder.stat().st_mtime_ns
        except OSError:
            return {}
        listed = self._listed
        if listed is None or listed[0] != changed:
            with self._lock:
                found = filter(None, (self._read(each.name) for each in self._folder.glob("upload-*")))
                oldest_first = sorted(found, key=lambda each: each.created)
                listed = self._listed = (changed, {each.id: each for each in oldest_first})
        return listed[1]

    def _read(self, upload_id: str) -> Upload | None:
        with suppress(OSError, ValueError, TypeError):
            folder = self._folder / upload_id
            deleted = None if (folder / ABOUT).exists() else (folder / DELETED).stat().st_mtime
            about = json.loads((folder / (ABOUT if deleted is None else DELETED)).read_text(encoding="utf-8"))
            facts = {each.name: about[each.name] for each in fields(Upload) if each.name in about}
            facts.update(id=upload_id, deleted=deleted)
            # The first release marked pasted cells only by a name without an ending.
            facts.setdefault("pasted", not Path(facts.get("name", "")).suffix)
            upload = Upload(**facts)
            return upload if (folder / "data").stat().st_size >= upload.size else None
        return None


def _write_about(upload: Upload, path: Path) -> None:
    facts = {name: value for name, value in asdict(upload).items() if name != "deleted"}
    path.write_text(json.dumps({"version": FORMAT_VERSION, **facts}), encoding="utf-8")


def _flush(folder: Path) -> None:
    for name in ("data", ABOUT):
        with suppress(OSError), (folder / name).open("r+b") as file:
            os.fsync(file.fileno())
