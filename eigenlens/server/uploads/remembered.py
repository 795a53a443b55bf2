"""How each user left each table, kept on disk so that it reopens that way."""

import json
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from eigenlens.core.files import atomic_write
from eigenlens.server.uploads.store import DAY_SECONDS, is_upload_id

FORMAT_VERSION = 1
DAYS_KEPT = 400
"""As long as a browser keeps the cookie that names a user."""


class Remembered:
    """Each is a file `<user>/<table>.json` with keys of a link, and their long lists in full."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def get(self, user_id: str, table: str) -> dict[str, str] | None:
        with suppress(OSError, ValueError):
            match json.loads(self._file(user_id, table).read_text(encoding="utf-8")):
                case {"link": dict(link)} if all(isinstance(value, str) for value in link.values()):
                    return link
        return None

    def put(self, user_id: str, table: str, link: Mapping[str, str]) -> None:
        file = self._file(user_id, table)
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.parent.mkdir(exist_ok=True)
        with atomic_write(file) as new:
            new.write_text(json.dumps({"version": FORMAT_VERSION, "link": link}), encoding="utf-8")

    def uploads(self, user_id: str) -> list[str]:
        """The ids of those that this user has worked on, whoever owns them."""
        return sorted(each.stem for each in (self._folder / user_id).glob("upload-*.json"))

    def delete(self, upload_id: str) -> None:
        for file in self._folder.glob(f"*/{upload_id}.json"):
            file.unlink(missing_ok=True)

    def delete_old(self) -> None:
        """Those of an upload last as long as it does."""
        for file in self._folder.glob("*/*.json"):
            if not is_upload_id(file.stem) and file.stat().st_mtime < time.time() - DAYS_KEPT * DAY_SECONDS:
                file.unlink()

    def _file(self, user_id: str, table: str) -> Path:
        return self._folder / user_id / f"{table}.json"
