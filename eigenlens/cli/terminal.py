"""Where the command line's output goes, and its progress bar."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from tqdm import tqdm

from eigenlens.core.errors import InputError
from eigenlens.core.files import atomic_write
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress

QUIET_SECONDS = 0.5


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


@contextmanager
def text_destination(output: str | None, inputs: Sequence[str | None]) -> Iterator[IO[str]]:
    """Standard output, or a file that starts with a byte-order mark, which Excel needs."""
    if output is not None:
        with destination(output, inputs) as path, path.open("w", encoding="utf-8-sig", newline="") as file:
            yield file
        return
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    yield sys.stdout
    sys.stdout.flush()


@contextmanager
def progress_bar() -> Iterator[OnProgress]:
    pace = 0.1 if sys.stderr.isatty() else 2
    with tqdm(delay=QUIET_SECONDS, mininterval=pace, miniters=0, leave=False) as bar:

        def show(progress: Progress) -> None:
            bar.total = progress.total
            bar.bar_format = (
                "{desc} {percentage:3.0f}%|{bar}| {elapsed}" if progress.total else "{desc}… {elapsed}"
            )
            bar.set_description_str(str(progress.stage), refresh=False)
            bar.update(progress.done - bar.n)

        yield show
