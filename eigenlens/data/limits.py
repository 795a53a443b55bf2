"""How large a table may be. Importing this costs nothing."""

import math

from eigenlens.core.errors import InputError
from eigenlens.core.memory import MOST_CELLS
from eigenlens.core.messages import message

MOST_BYTES = 2 * 2**30
MOST_COLUMNS = 100_000
MOST_SPARSE_ROWS = 10_000_000
FEWEST_ROWS = 3
FEWEST_FEATURES = 2
MOST_LEVELS = 12
"""With no more values than these, numbers may be the codes of answers or of groups."""
MOST_GROUPS = 100


def check_size(size: int, name: str, *, unpacked: bool = False) -> None:
    """Refuses the file `name` if its `size` in bytes is past the limit."""
    if size <= MOST_BYTES:
        return
    facts = {"name": name, "size": math.ceil(100 * size / 2**30) / 100, "limit": MOST_BYTES / 2**30}
    if unpacked:
        problem = message(
            "“{name}” unpacks to {size:,.2f} GB or more, and the limit is {limit:g} GB. "
            "Save fewer rows or columns.",
            **facts,
        )
    else:
        problem = message(
            "“{name}” is {size:,.2f} GB, and the limit is {limit:g} GB. Save fewer rows or columns, "
            "or stream it on the command line with --method ipca.",
            **facts,
        )
    raise InputError(problem)


def check_sparse(rows: int, columns: int, stored: int) -> None:
    check_shape(1, columns)
    if rows > MOST_SPARSE_ROWS or stored > MOST_CELLS:
        problem = message(
            "The sparse matrix has {rows:,} rows and stores {stored:,} cells, and the limits are "
            "{most_rows:,} and {limit:,}. Keep fewer rows or columns."
        )
        raise InputError(
            problem.given(rows=rows, stored=stored, most_rows=MOST_SPARSE_ROWS, limit=MOST_CELLS)
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS:
        problem = message(
            "The table has {columns:,} columns, and the limit is {limit:,}. Keep fewer features.",
            columns=columns,
            limit=MOST_COLUMNS,
        )
        raise InputError(problem)
    if rows * columns > MOST_CELLS:
        problem = message(
            "The table has {rows:,} rows × {columns:,} columns, and the limit is {limit:,} cells. "
            "Keep fewer rows or columns.",
            rows=rows,
            columns=columns,
            limit=MOST_CELLS,
        )
        raise InputError(problem)
