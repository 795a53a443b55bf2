"""`eigenlens project FILE --method ipca --output OUT`: a file of any size, in and out, in flat memory."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from eigenlens.analysis.recipes import build_recipe
from eigenlens.analysis.streaming import Stream
from eigenlens.cli.terminal import progress_bar, text_destination
from eigenlens.core.files import destination
from eigenlens.core.notes import said
from eigenlens.data.builtin import BUILTINS
from eigenlens.data.limits import MOST_BYTES
from eigenlens.data.readers.archive import is_saved
from eigenlens.data.readers.file_types import open_source
from eigenlens.data.sources import as_source, unhashed_source
from eigenlens.exports.coordinates import beside_rows, write_csv, write_parquet
from eigenlens.reducers.methods import methods

STREAMED_SUFFIXES = ("", ".csv", ".parquet")


def can_stream(source: str, output: str | None) -> bool:
    """Without --output, only a file that is too large for anything else is streamed."""
    if source in BUILTINS or Path(output or "").suffix.lower() not in STREAMED_SUFFIXES:
        return False
    path = Path(source).expanduser()
    if path.is_dir():
        return False
    with open_source(table := unhashed_source(path)) as (_, kind):
        if is_saved(table):
            return False
        return kind in ("text", "parquet") and (output is not None or path.stat().st_size > MOST_BYTES)


def stream_to_file(
    source: str, output: str | None, annotations: str | None, options: Mapping[str, object]
) -> None:
    joined = as_source(annotations) if annotations else None
    recipe = build_recipe(unhashed_source(Path(source).expanduser()), options, joined)
    with ExitStack() as stack:
        on_progress = stack.enter_context(progress_bar())
        if output and output.lower().endswith(".parquet"):
            path = stack.enter_context(destination(output, [source]))
            write_parquet(_frames(stream := Stream(recipe, on_progress)), path)
        else:
            file = stack.enter_context(text_destination(output, [source]))
            for number, frame in enumerate(_frames(stream := Stream(recipe, on_progress))):
                write_csv(frame, file, header=number == 0)
    for sentence in said([*stream.notes, stream.summary], as_flags=True):
        print(sentence, file=sys.stderr)


def _frames(stream: Stream) -> Iterator[pd.DataFrame]:
    names, described = methods()["ipca"].axis_names(stream.components), [stream.label] if stream.label else []
    for placed in stream:
        frame = beside_rows(placed.batch.table, placed.rows, described, placed.coordinates, names)
        if not placed.batch.table.named_rows:
            frame.iloc[:, 0] += placed.batch.start
        yield frame
