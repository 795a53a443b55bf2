import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message


@contextmanager
def atomic_write(path: Path) -> Iterator[Path]:
    """Another path to write to. The file appears under its own name once it is whole, or not at all."""
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenlens-") as scratch:
        yield (unfinished := Path(scratch, path.name))
        unfinished.replace(path)


@contextmanager
def destination(output: str, inputs: Sequence[str | None]) -> Iterator[Path]:
    """A path to write to. The file appears under its own name only once it is whole."""
    given = Path(output).expanduser()
    path = given.resolve()
    if any(name and Path(name).expanduser().resolve() == path for name in inputs):
        raise InputError(message("“{name}” is the input. Choose another name for the output.", name=output))
    try:
        if given.exists() and not given.is_file():  # a pipe or a device is written to, never replaced
            yield given
            return
        with atomic_write(path) as unfinished:
            yield unfinished
    except OSError as error:
        problem = message("Cannot write “{name}”: {reason}.", name=output, reason=error.strerror)
        raise InputError(problem) from error
