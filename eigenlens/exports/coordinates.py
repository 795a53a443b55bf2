"""The coordinates beside what describes their rows, as CSV that a spreadsheet opens safely, or as Parquet."""

import io
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import derive, full_table
from eigenlens.analysis.display_options import BY_GROUPS
from eigenlens.analysis.rows import outliers
from eigenlens.analysis.rows.new_rows import new_rows_of
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, message, text
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.data.inference.names import unique_names
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.readers.cells import TEXT, format_numbers
from eigenlens.exports.formats import Export

EXCEL_ROWS, EXCEL_COLUMNS = 1_048_576, 16_384
CELLS_AT_ONCE = 2_000_000
# A spreadsheet would run text that starts with one of these, unless it is just a signed number.
_FORMULA = r"(?s)^([=@＝＠\t\r]|[+＋－-].*[^\d.,])"


def coordinates_table(analysis: Analysis) -> pd.DataFrame:
    """Row name, label and coordinates. With clusters or outliers, the derived columns too."""
    plan, names = analysis.result.plan, list(analysis.names("component"))
    label = [plan.label] if plan.label else []
    if analysis.display.clustering or outliers.in_use(analysis):
        return _with_checks(analysis, label)
    return beside_rows(analysis.table, plan.rows, label, analysis.coordinates, names)


def annotated_table(analysis: Analysis) -> pd.DataFrame:
    """Row name, label, the other columns that are no features, the derived ones, and coordinates."""
    roles = roles_of(analysis.table, analysis.recipe.preparation)
    columns = [name for wanted in ("label", "annotation") for name, role in roles.items() if role == wanted]
    return _with_checks(analysis, columns)


def coordinates_csv(analysis: Analysis) -> Export:
    return _csv_file(annotated_table(analysis))


def coordinates_parquet(analysis: Analysis) -> Export:
    write_parquet([annotated_table(analysis)], content := io.BytesIO())
    return Export(content.getvalue())


def selection_csv(analysis: Analysis) -> Export:
    """The selected rows that the picture holds, with all their values."""
    rows = analysis.selection
    if not len(rows):
        raise InputError(message("No rows are selected. Draw round some points first."))
    placed = analysis.coordinates[np.searchsorted(analysis.result.plan.rows, rows)]
    return _csv_file(_with_derived(analysis, rows, list(analysis.table.roles), placed))


def _derived(analysis: Analysis) -> list[str]:
    return [name for name in derive(analysis) if name not in analysis.table.roles and name != BY_GROUPS]


def _with_derived(analysis: Analysis, rows: Integers, columns: Sequence[str], placed: Floats) -> pd.DataFrame:
    """Named groups may overlap, so each has a column of its own."""
    table, derived = full_table(analysis), _derived(analysis)
    columns = [*columns, *derived]
    frame = beside_rows(table, rows, columns, placed, list(analysis.names("component")))
    frame = frame.rename(columns={name: table.title(name) for name in derived})
    for place, (name, members) in enumerate(analysis.groups.items(), 1 + len(columns)):
        frame.insert(place, name, np.isin(rows, members).astype(int), allow_duplicates=True)
    return frame.set_axis(unique_names(frame.columns)[0], axis=1)


def _with_checks(analysis: Analysis, columns: Sequence[str]) -> pd.DataFrame:
    """All rows, with a column that marks the outliers, and with any new rows after the fitted ones."""
    frame = _with_derived(analysis, analysis.result.plan.rows, columns, analysis.coordinates)
    new = new_rows_of(analysis)
    if not (outliers.in_use(analysis) and (check := outliers.fitted_check(analysis))):
        return frame
    count, headings, past = analysis.components, list(frame), check.outlier
    if new and (later := outliers.new_check(analysis)):
        cells = new.frame.assign(**{outliers.BY_T2: later.t2, outliers.BY_Q: later.q})
        cells = cells.reindex(columns=[*columns, *_derived(analysis)])
        added = cells.set_axis(headings[1 : 1 + cells.shape[1]], axis=1).reindex(columns=headings)
        added[headings[0]] = new.frame.index
        added[headings[-count:]] = np.nan if new.coordinates is None else new.coordinates[:, :count]
        frame, past = pd.concat([frame, added], ignore_index=True), np.r_[past, later.outlier]
        frame.insert(1, text("Set"), [text("fitted")] * len(check.q) + new.sets, allow_duplicates=True)
    frame.insert(frame.shape[1] - count, text("Outlier"), past.astype(int), allow_duplicates=True)
    return frame.set_axis(unique_names(frame.columns)[0], axis=1)


def beside_rows(
    table: Table, rows: Integers, columns: Sequence[str], coordinates: Floats, names: Sequence[str]
) -> pd.DataFrame:
    """Each row's name (or its number, from 1), these columns of the table, then its coordinates."""
    index = table.frame.index[rows]
    identity = pd.Series(index if table.named_rows else np.asarray(rows) + 1, name=index.name or text("row"))
    described = table.cells(columns, rows).reset_index(drop=True)
    placed = pd.DataFrame(coordinates[:, : len(names)], columns=list(names))
    return pd.concat([identity, described, placed], axis=1)


def _csv_file(frame: pd.DataFrame) -> Export:
    """It starts with a byte-order mark, without which Excel garbles Chinese."""
    with io.TextIOWrapper(content := io.BytesIO(), "utf-8-sig", newline="") as file:
        write_csv(frame, file)
        file.flush()
        whole = message("The file is whole, but Excel will show only part of it.")
        return Export(content.getvalue(), past_excel(frame, whole))


def past_excel(frame: pd.DataFrame, consequence: Message) -> tuple[Message, ...]:
    if len(frame) < EXCEL_ROWS and frame.shape[1] <= EXCEL_COLUMNS:
        return ()
    note = message(
        "{rows:,} rows × {columns:,} columns are more than Excel’s {most_rows:,} × {most_columns:,}. "
        "{result}",
        rows=len(frame) + 1,
        columns=frame.shape[1],
        most_rows=EXCEL_ROWS,
        most_columns=EXCEL_COLUMNS,
        result=consequence,
    )
    return (note,)


def write_csv(frame: pd.DataFrame, file: IO[str], header: bool = True) -> None:
    """Arrow joins the cells, many times quicker than pandas; its own writer would quote every text."""
    if header:
        file.write(",".join(_formatted(pd.Series(frame.columns, dtype=object)).to_pylist()) + "\n")
    step = CELLS_AT_ONCE // frame.shape[1] + 1
    for start in range(0, len(frame), step):
        cells = [_formatted(column) for _, column in frame.iloc[start : start + step].items()]
        lines = pc.binary_join_element_wise(*cells, pa.scalar(",", TEXT), null_handling="replace")
        file.write("\n".join(lines.to_pylist()) + "\n")


def _formatted(column: pd.Series) -> pa.Array:
    if column.dtype.kind == "f":
        return format_numbers(column.to_numpy(float))
    if column.dtype.kind in "iu":
        return pa.array(column).cast(TEXT)
    texts = pc.replace_substring_regex(pa.array(column.astype("str"), TEXT), _FORMULA, r"'\1")
    return pc.replace_substring_regex(pc.replace_substring(texts, '"', '""'), r'(?s)^.*[",;\r\n].*$', r'"\0"')


def write_parquet(frames: Iterable[pd.DataFrame], file: Path | IO[bytes]) -> None:
    from pyarrow import parquet

    with ExitStack() as stack:
        writer = None
        for frame in frames:
            frame.columns = unique_names(frame.columns)[0]
            # Each batch has categories of its own, so they are written as plain text.
            plain = frame.astype({name: "str" for name, kind in frame.dtypes.items() if kind.kind == "O"})
            table = pa.Table.from_pandas(plain, preserve_index=False)
            writer = writer or stack.enter_context(parquet.ParquetWriter(file, table.schema))
            writer.write_table(table)
