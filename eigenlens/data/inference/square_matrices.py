"""Recognising a matrix of distances or correlations, whole or as a triangle."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.kinds import Kind
from eigenlens.core.messages import message
from eigenlens.core.notes import Remedy, warning
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Role, Table
from eigenlens.data.inference.names import unique_names
from eigenlens.data.limits import FEWEST_ROWS

ROUNDING = 1e-6
MOST_ZEROS = 0.2
"""Off the diagonal. A matrix with more lists the edges of a graph."""
NEARLY = 0.15
"""How far the triangles may lie from their mean, as a share of how far its cells lie from theirs."""
MOST_GAPS = 0.2
"""As a share of the pairs. With more, too few are left to show that the triangles agree."""
_CORNER = 50
_REMEDIES: dict[Kind, Remedy] = {
    "distances": Remedy(message("Read as distances"), Settings(kind="distances")),
    "correlations": Remedy(message("Read as correlations"), Settings(kind="correlations")),
}

_HAS_GAPS = message(
    "This looks like a matrix of distances or correlations, but some pairs have no value ({count:,}), "
    "so it is read as measurements. Fill them in, or remove their items from the file."
)


def as_square(table: Table, kind: Kind | None) -> Table | None:
    """The table with its matrix made whole, or with a warning if it nearly holds one. Otherwise None."""
    count, numbers = len(table.frame), table.numbers
    for columns in _candidates(table, numbers) if FEWEST_ROWS <= count <= len(numbers) else ():
        if _mirrored(table.frame.iloc[:_CORNER][columns[:_CORNER]].to_numpy()) is None:
            continue
        frame, names, cells = _padded(table, columns)
        if (matrix := _mirrored(cells)) is None:
            continue
        if gaps := np.count_nonzero(np.isnan(np.tril(matrix, -1))):
            # The usual value stands in for them, only to tell what the other cells are.
            filled = np.nan_to_num(matrix, nan=float(np.nanmedian(matrix)))
            if kind is None and any(_is(each, filled, False) for each in _REMEDIES):
                return replace(table, notes=(*table.notes, warning(_HAS_GAPS.given(count=gaps))))
            continue
        if np.isnan(matrix.diagonal()).all():
            if kind is None:
                raise _either()
            np.fill_diagonal(matrix, kind == "correlations")
        if not (
            found := next(
                (each for each in _REMEDIES if kind in (None, each) and _is(each, matrix, bool(kind))), None
            )
        ):
            continue
        notes = table.notes
        if _is_lopsided(cells):
            if kind is None:
                doubt = message("This is nearly a symmetric matrix, but its two triangles differ.")
                return replace(table, notes=(*notes, warning(doubt, _REMEDIES[found])))
            notes += (message("The matrix’s two triangles differ, so their mean is used."),)
        return _holding(
            replace(table, frame=frame.drop(columns=columns), kind=found, notes=notes), matrix, names
        )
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


def _candidates(table: Table, numbers: list[str]) -> Iterator[list[str]]:
    """The columns that the rows name. Or else a run of them, before which one may number the rows."""
    count, names = len(table.frame), list(map(str, table.frame.index))
    if table.named_rows and len(set(names) & set(numbers)) == count:
        yield names
        return
    for run in (numbers[:count], numbers[1 : count + 1]):
        if len(run) == count:
            yield run
            yield from _reordered(table.frame, run)


def _reordered(frame: pd.DataFrame, columns: list[str]) -> Iterator[list[str]]:
    """The one 0, or 1, of each row shows which column is its own."""
    first = frame.iloc[:1][columns].to_numpy()
    for value in (0, 1):
        if np.count_nonzero(first == value) == 1:
            own = frame[columns].to_numpy() == value
            if (own.sum(axis=0) == 1).all() and (own.sum(axis=1) == 1).all():
                yield [columns[place] for place in own.argmax(axis=1)]


def _padded(table: Table, columns: list[str]) -> tuple[pd.DataFrame, list[str], Floats]:
    """A triangle printed without its diagonal lacks the first item's row and the last one's column, or
    the other way round."""
    frame, cells = table.frame, table.frame[columns].to_numpy()
    rows = list(map(str, frame.index)) if table.named_rows and np.isnan(cells).any() else []
    if rows[:-1] == columns[1:]:
        names, before = [*columns, rows[-1]], 1
    elif rows[1:] == columns[:-1]:
        names, before = [rows[0], *columns], 0
    else:
        return frame, columns, cells
    frame = frame.reset_index(drop=True).reindex(np.arange(len(names)) - before).set_axis(names)
    return frame, names, np.pad(cells, ((before, 1 - before), (1 - before, before)), constant_values=np.nan)


def _triangles(cells: Floats) -> list[Floats]:
    """Those that are filled in. Some programs write the other one as zeros."""
    below = np.tri(len(cells), k=-1, dtype=bool)
    return [each for each in (cells[below], cells.T[below]) if np.nan_to_num(each).any()]


def _mirrored(cells: Floats) -> Floats | None:
    """The symmetric matrix that these cells spell, or nearly so. A gap takes its mirror image."""
    if not (sides := _triangles(cells)) or np.isnan(off := (sides[-1] - sides[0]) / 2).mean() > MOST_GAPS:
        return None
    values = np.where(np.isnan(off), np.fmax(sides[0], sides[-1]), sides[0] + off)
    if not np.nanmean(np.abs(off)) <= NEARLY * np.nanmean(np.abs(values - np.nanmean(values))):
        return None
    matrix, below = np.diag(cells.diagonal()), np.tri(len(cells), k=-1, dtype=bool)
    matrix[below] = matrix.T[below] = values
    return matrix


def _is_lopsided(cells: Floats) -> bool:
    sides = _triangles(cells)
    return bool(np.nanmax(np.abs(sides[0] - sides[-1])) > ROUNDING * np.nanmax(np.abs(sides[0])))


def _is(kind: Kind, matrix: Floats, certain: bool) -> bool:
    apart, diagonal = matrix[np.tri(len(matrix), k=-1, dtype=bool)], matrix.diagonal()
    if kind == "correlations":
        valid = np.nanmax(np.abs(diagonal - 1)) <= ROUNDING and np.abs(apart).max() <= 1 + ROUNDING
        return bool(valid and (certain or (apart % 1).any()))
    valid = np.nanmax(np.abs(diagonal)) <= ROUNDING * apart.max() and apart.min() >= -ROUNDING * apart.max()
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
    by_header = not rest.named_rows and rest.reading.get("header", not names[0].isdecimal())
    frame = frame.set_axis(names if by_header else rest.frame.index)
    return replace(rest, frame=frame, roles=roles, named_rows=rest.named_rows or bool(by_header))


def _either() -> InputError:
    problem = message("This triangle has no diagonal, so it could hold distances or correlations. Say which.")
    return InputError(problem, "kind", tuple(_REMEDIES.values()))
