"""The coordinates as CSV that a spreadsheet opens safely."""

from collections.abc import Sequence
from typing import IO

import numpy as np
import pandas as pd

from eigenlens.core.messages import text
from eigenlens.core.result import Result
from eigenlens.core.table import Floats, Integers, Table
from eigenlens.reducers import methods

# A spreadsheet would run text that starts with one of these, unless it is just a signed number.
_FORMULA = r"^([=@\t\r]|[+-](?:.*[^\d.,].*))"


def coordinates_table(table: Table, result: Result) -> pd.DataFrame:
    reduction, plan = result.reduction, result.plan
    names = methods()[result.method].axis_names(reduction.components)
    return beside_rows(table, plan.rows, [plan.label] if plan.label else [], reduction.coordinates, names)


def beside_rows(
    table: Table, rows: Integers, columns: Sequence[str], coordinates: Floats, names: Sequence[str]
) -> pd.DataFrame:
    """Each row's name (or its number, from 1), these columns of the table, then its coordinates."""
    index = table.frame.index[rows]
    identity = pd.Series(index if table.named_rows else np.asarray(rows) + 1, name=index.name or text("row"))
    described = table.frame[list(columns)].iloc[rows].reset_index(drop=True)
    placed = pd.DataFrame(coordinates[:, : len(names)], columns=list(names))
    return pd.concat([identity, described, placed], axis=1)


def write_csv(frame: pd.DataFrame, file: IO[str], header: bool = True) -> None:
    columns = [_defused(frame.iloc[:, position]) for position in range(frame.shape[1])]
    names = list(_defused(pd.Series(frame.columns, dtype=str))) if header else False
    pd.concat(columns, axis=1).to_csv(
        file, index=False, header=names, float_format="%.15g", lineterminator="\n"
    )


def _defused(column: pd.Series) -> pd.Series:
    if column.dtype.kind in "biufM":
        return column
    return column.astype(str).str.replace(f"(?s){_FORMULA}", r"'\1", regex=True)
