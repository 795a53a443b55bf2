"""Tables that visitors sent, kept on disk so that their links go on working.

Each is a folder, named by a random id, with the untouched file as `data` and its facts in `about.json`.
"""

import hashlib
import json
import os
import re
import secrets
import tempfile
from pathlib import Path
from typing import IO

import platformdirs

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.recipe import Source

FORMAT_VERSION = 1
CHUNK_BYTES = 2**20
LONGEST_NAME = 120
_ID = re.compile(r"upload-[0-9a-f]{24}")


def home() -> Path:
    return Path(os.environ.get("EIGENLENS_HOME") or platformdirs.user_data_path("eigenlens", appauthor=False))


def is_upload_id(name: str) -> bool:
    return _ID.fullmatch(name) is not None


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def add(self, name: str, stream: IO[bytes], owner: str) -> str:
        """Stores the stream whole or not at all, and returns its id."""
        upload_id, digest = f"upload-{secrets.token_hex(12)}", hashlib.sha256()
        try:
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder, prefix="unfinished-") as scratch:
                unfinished = Path(scratch, upload_id)
                unfinished.mkdir()
                with (unfinished / "data").open("wb") as file:
                    while chunk := stream.read(CHUNK_BYTES):
                        digest.update(chunk)
                        file.write(chunk)
                about = {
                    "version": FORMAT_VERSION,
                    "name": name[-LONGEST_NAME:],
                    "sha256": digest.hexdigest(),
                    "owner": owner,
                }
                (unfinished / "about.json").write_text(json.dumps(about), encoding="utf-8")
                unfinished.rename(self._folder / upload_id)
        except OSError as error:
            problem = message(
                "The server could not store “{name}”: {reason}.", name=name, reason=error.strerror
            )
            raise InputError(problem) from error
        return upload_id

    def source(self, upload_id: str) -> Source:
        folder = self._folder / upload_id
        if not is_upload_id(upload_id) or not folder.is_dir():
            problem = message("This link’s file is not on this server. Upload it again, or pick a dataset.")
            raise InputError(problem, "dataset")
        about = json.loads((folder / "about.json").read_text(encoding="utf-8"))
        return Source("file", about["name"], about["sha256"], folder / "data")
