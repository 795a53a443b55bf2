"""`eigenlens project`: a recipe in, a file out, with notes and progress on standard error."""

import io
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from tqdm import tqdm

from eigenlens.core.errors import InputError
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress
from eigenlens.datasets.sources import as_source
from eigenlens.exports.coordinates import coordinates_table, write_csv
from eigenlens.jobs.compute import compute
from eigenlens.jobs.recipes import build_recipe
from eigenlens.jobs.tables import Tables

QUIET_SECONDS = 0.5


def project_to_file(
    source: str, output: str | None, annotations: str | None, options: Mapping[str, Any]
) -> None:
    recipe = build_recipe(as_source(source), options, as_source(annotations) if annotations else None)
    tables = Tables()
    with _destination(output, [source, annotations]) as file:
        with _progress_bar() as on_progress:
            result = compute(recipe, on_progress, tables)
        write_csv(coordinates_table(tables.read(recipe.reading), result), file)
    for sentence in (*result.notes, result.reduction.summary):
        print(sentence, file=sys.stderr)


@contextmanager
def _destination(output: str | None, inputs: list[str | None]) -> Iterator[IO[str]]:
    """A file appears only once it is whole. It starts with a byte-order mark, which Excel needs."""
    if output is None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        yield sys.stdout
        sys.stdout.flush()
        return
    path = Path(output).expanduser().resolve()
    if any(name and Path(name).expanduser().resolve() == path for name in inputs):
        raise InputError(message("“{name}” is the input. Choose another name for the output.", name=output))
    try:
        if path.exists() and not path.is_file():  # a pipe or a device is written to, never replaced
            with path.open("w", encoding="utf-8", newline="") as file:
                yield file
            return
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".eigenlens-") as scratch:
            with Path(scratch, path.name).open("w", encoding="utf-8-sig", newline="") as file:
                yield file
            Path(scratch, path.name).replace(path)
    except OSError as error:
        raise InputError(
            message("Cannot write “{name}”: {reason}.", name=output, reason=error.strerror)
        ) from error


@contextmanager
def _progress_bar() -> Iterator[OnProgress]:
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
