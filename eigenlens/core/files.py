import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Another path to write to. The file appears under its own name once it is whole, or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenlens-") as scratch:
        yield (unfinished := Path(scratch, path.name))
        unfinished.replace(path)
