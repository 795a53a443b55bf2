"""A folder of tables that one process wrote, and that the others map into memory."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from eigenlens.core.files import atomic_write
from eigenlens.core.recipe import Reading, Source

MOST_BYTES = 8 * 2**30


class DiskCache:
    """It holds tables by their reading, and DataFrames and arrays by their source."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def __contains__(self, key: Reading | Source) -> bool:
        return self._file(key).exists()

    def put(self, key: Reading | Source, contents: object) -> None:
        import joblib

        write_cached(self._file(key), partial(joblib.dump, contents))

    def mapped(self, key: Reading | Source) -> Any:
        import joblib

        return joblib.load(self._file(key), mmap_mode="r")

    def forget(self, digest: str) -> None:
        """Windows removes no file that is mapped, so each process calls this once it has let go."""
        for file in self._folder.glob(f"*{digest[:32]}*"):
            with suppress(OSError):
                file.unlink()

    def _file(self, key: Reading | Source) -> Path:
        if isinstance(key, Source):
            return self._folder / key.digest
        sources = [(each.kind, each.name, each.digest) for each in key.sources]
        own = hashlib.sha256(repr((sources, key.options)).encode()).hexdigest()
        return self._folder / f"{'-'.join(digest[:32] for digest in (own, *key.digests))}.table"


def write_cached(file: Path, write: Callable[[Path], object]) -> None:
    """Writes the file whole or not at all. The oldest files of its type make room for it."""
    # Windows refuses to replace or remove a file that another process has mapped.
    try:
        with atomic_write(file) as unfinished:
            write(unfinished)
    except PermissionError:
        if not file.exists():
            raise
    with suppress(PermissionError, FileNotFoundError):
        used, peers = 0, file.parent.glob(f"*{file.suffix}") if file.suffix else ()
        for each in sorted(peers, key=lambda peer: -peer.stat().st_mtime):
            used += each.stat().st_size
            if used > MOST_BYTES and each != file:
                each.unlink()
