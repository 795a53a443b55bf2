"""Shaping a matrix that may be sparse. A large one stays so."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse

from eigenlens.core.memory import spans
from eigenlens.core.messages import message
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import BLOCK_CELLS, SparseMatrix
from eigenlens.core.table import SparseColumns
from eigenlens.data.inference.names import unique_names
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.limits import check_sparse
from eigenlens.data.readers.frames import described, shape_matrix
from eigenlens.data.sources import as_matrix, stays_sparse

Names: TypeAlias = "pd.Index | NDArray[np.generic] | None"


def shape_sparse(
    values: sparse.sparray,
    options: Settings,
    rows: Names = None,
    columns: Names = None,
    about: pd.DataFrame | None = None,
) -> Shaped:
    """`values` may also be a dense array. `rows` and `columns` are their names, if they have any."""
    about = pd.DataFrame() if about is None else about
    if hasattr(values, "check_format"):
        values.check_format()  # A false index would be written to.
    if not stays_sparse(values):
        return shape_matrix(pd.DataFrame(as_matrix(values), rows, columns, copy=False), about, options)
    if options.get("transpose"):
        values, rows, columns, about = values.T, columns, rows, pd.DataFrame()
    check_sparse(values.shape[0], values.shape[1], values.nnz)
    matrix = SparseMatrix(_canonical(values))
    names, notes = unique_names(pd.RangeIndex(values.shape[1]) if columns is None else columns)
    index = pd.RangeIndex(len(matrix)) if rows is None else pd.Index(rows, dtype="str")
    if (len(index), len(names)) != matrix.shape:
        raise ValueError("The names do not fit the matrix")
    held = SparseColumns(matrix, pd.Index(names, dtype="str"))
    if not np.isfinite([matrix.stored.data.min(initial=0), matrix.stored.data.max(initial=0)]).all():
        frame = pd.DataFrame(matrix.dense(message("Handling gaps")), index, held.names, copy=False)
        return shape_matrix(frame, about, Settings(options, transpose=False))
    shaped = Shaped(pd.DataFrame(index=index), rows is not None, {}, notes, bare=True, sparse=held)
    return described(shaped, about, options)


def shape_counts(
    values: sparse.sparray,
    options: Settings,
    rows: Names = None,
    columns: Names = None,
    about: pd.DataFrame | None = None,
) -> Shaped:
    """For the formats in which whole numbers are counts."""
    shaped = shape_sparse(values, options, rows, columns, about)
    numbers = values.data if sparse.issparse(values) else np.ravel(values, "K")
    parts = (numbers[part] for part in spans(len(numbers), BLOCK_CELLS))
    whole = all(((part >= 0) & (part == np.floor(part))).all() for part in parts)
    return replace(shaped, kind="counts") if whole else shaped


def _canonical(values: sparse.sparray) -> sparse.csr_array:
    stored = sparse.csr_array(values)
    stored.indices, stored.indptr = sparse.safely_cast_index_arrays(stored)
    stored.sum_duplicates()
    return stored
