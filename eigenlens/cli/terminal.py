"""Where the command line's output goes, and its progress bar."""

import io
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import IO

from tqdm import tqdm

from eigenlens.core.files import destination
from eigenlens.core.result import OnProgress, Progress

QUIET_SECONDS = 0.5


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
