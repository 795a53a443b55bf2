"""The sums of each group's rows of a sparse matrix, in one pass over its non-zeros."""

import numpy as np

from eigenlens.core.sparse import SparseMatrix
from eigenlens.core.table import Floats, Integers
from eigenlens.reducers.numerics.compiling import kernel


def sparse_sums(matrix: SparseMatrix, codes: Integers, count: int) -> tuple[Floats, Floats]:
    """Groups × columns, and each column's sum of squares, without the offset. A code of −1 skips its row."""
    sums, squares, codes = (
        np.zeros((count, matrix.shape[1])),
        np.zeros(matrix.shape[1]),
        codes.astype(np.intp),
    )
    for part, block in matrix.blocks():
        _add(block.indptr, block.indices, block.data, codes[part], sums, squares)
    return sums, squares


@kernel
def _add(
    starts: Integers, columns: Integers, values: Floats, codes: Integers, sums: Floats, squares: Floats
) -> None:
    for row, code in enumerate(codes):
        if code >= 0:
            for at in range(starts[row], starts[row + 1]):
                sums[code, columns[at]] += values[at]
                squares[columns[at]] += values[at] ** 2
