"""Recognising a matrix of distances or correlations, whole or as a triangle."""

from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import Kind
from eigenlens.core.messages import message
from eigenlens.core.notes import Remedy
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Role, Table
from eigenlens.data.inference.names import unique_names
from eigenlens.data.limits import FEWEST_ROWS

ROUNDING = 1e-6
MOST_ZEROS = 0.2
"""Off the diagonal. A matrix with more lists the edges of a graph."""
_CORNER = 50


def as_square(table: Table, kind: Kind | None) -> Table | None:
    """The table with its matrix made whole. None if it is not certain to hold one, and no `kind` says so."""
    count, numbers = len(table.frame), table.numbers
    # A column of numbers may come before the matrix, and any may follow it.
    for columns in (numbers[:count], numbers[1 : count + 1]) if count >= FEWEST_ROWS else ():
        if (
            len(columns) < count
            or _mirrored(table.frame.iloc[:_CORNER][columns[:_CORNER]].to_numpy()) is None
        ):
            continue
        if (matrix := _mirrored(table.frame[columns].to_numpy())) is None:
            continue
        names, frame = columns, table.frame
        if (shifted := _without_diagonal(table, columns)) is not None:
            names, matrix = shifted
            frame = frame.reset_index(drop=True).reindex(range(-1, count)).set_axis(names)
        if np.isnan(matrix.diagonal()).all():
            if kind is None:
                raise _either()
            np.fill_diagonal(matrix, kind == "correlations")
        found = next((each for each in ([kind] if kind else _LIKELY) if _is(each, matrix, bool(kind))), None)
        if found:
            return _holding(replace(table, frame=frame.drop(columns=columns), kind=found), matrix, names)
    if kind == "distances":
        needs = message("with a diagonal of zeros and no negative value")
    elif kind == "correlations":
        needs = message("with a diagonal of ones and all values within ±1")
    else:
        return None
    problem = message(
        "This kind of table must be a symmetric matrix or one triangle of it, without gaps, {needs}. "
        "This one, of {rows:,} rows and {columns:,} columns of numbers, is not. Choose another kind.",
        needs=needs,
        rows=count,
        columns=len(numbers),
    )
    raise InputError(problem, "kind")


_LIKELY: tuple[Kind, ...] = ("correlations", "distances")


def _mirrored(cells: Floats) -> Floats | None:
    """The symmetric matrix that these cells spell. Some programs write the other triangle as zeros."""
    below = np.tri(len(cells), k=-1, dtype=bool)
    lower, upper = cells[below], cells.T[below]
    if not np.nan_to_num(upper).any() and not np.isnan(lower).any():
        values = lower
    elif not np.nan_to_num(lower).any() and not np.isnan(upper).any():
        values = upper
    elif np.abs(lower - upper).max() <= ROUNDING * np.abs(lower).max():
        values = lower
    else:
        return None
    matrix = np.diag(cells.diagonal())
    matrix[below] = matrix.T[below] = values
    return matrix


def _without_diagonal(table: Table, columns: list[str]) -> tuple[list[str], Floats] | None:
    """R prints distances without the first item's row and the last item's column."""
    rows = list(map(str, table.frame.index))
    if not table.named_rows or rows[:-1] != columns[1:]:
        return None
    padded = np.pad(table.frame[columns].to_numpy(), ((1, 0), (0, 1)), constant_values=np.nan)
    matrix = _mirrored(padded)
    return None if matrix is None else ([*columns, rows[-1]], matrix)


def _is(kind: Kind, matrix: Floats, certain: bool) -> bool:
    apart = matrix[np.tri(len(matrix), k=-1, dtype=bool)]
    if kind == "correlations":
        valid = np.abs(matrix.diagonal() - 1).max() <= ROUNDING and np.abs(apart).max() <= 1 + ROUNDING
        return bool(valid and (certain or (apart % 1).any()))
    valid = (
        np.abs(matrix.diagonal()).max() <= ROUNDING * apart.max() and apart.min() >= -ROUNDING * apart.max()
    )
    return bool(valid and apart.any() and (certain or np.mean(apart == 0) <= MOST_ZEROS))


def _holding(rest: Table, matrix: Floats, names: list[str]) -> Table:
    """The matrix's columns are the only features, in the order of its rows."""
    np.fill_diagonal(matrix, rest.kind == "correlations")
    matrix = matrix.clip(-1, 1) if rest.kind == "correlations" else matrix * (matrix > 1e-14 * matrix.max())
    names = unique_names([*rest.frame.columns, *names])[0][rest.frame.shape[1] :]
    cells = pd.DataFrame(matrix, columns=names, copy=False)
    frame = pd.concat([cells, rest.frame.reset_index(drop=True)], axis=1)
    roles: dict[str, Role] = dict.fromkeys(names, "feature")
    roles |= {name: "label" if rest.roles[name] == "label" else "annotation" for name in rest.frame}
    index = rest.frame.index if rest.named_rows else pd.Index(names)
    return replace(rest, frame=frame.set_axis(index), roles=roles, named_rows=True)


def _either() -> InputError:
    problem = message("This triangle has no diagonal, so it could hold distances or correlations. Say which.")
    remedies = (
        Remedy(message("Read as distances"), Settings(kind="distances")),
        Remedy(message("Read as correlations"), Settings(kind="correlations")),
    )
    return InputError(problem, "kind", remedies)
