"""How often each two categories occur in one row: the Burt table, with no whole table of dummies."""

import numpy as np

from eigenlens.core.memory import require_memory, spans
from eigenlens.core.messages import message
from eigenlens.core.result import OnProgress, Progress, ignore_progress
from eigenlens.core.table import Floats, Integers

BLOCK_CELLS = 2**20
MOST_DENSE_CATEGORIES = 16
"""A column, on average. Up to here BLAS, zeros and all, is quicker than a sparse product."""


def cross_counts(codes: Integers, size: int, report: OnProgress = ignore_progress) -> Floats:
    """`codes` are rows × columns, and number the `size` categories of all the columns together."""
    from scipy.sparse import csr_array

    require_memory(5 * 8 * size**2, message("Leave out the columns with most categories."))
    rows, columns = codes.shape
    counts = np.zeros((size, size))
    dense = size <= MOST_DENSE_CATEGORIES * columns
    for part in spans(rows, max(1024, BLOCK_CELLS // (size if dense else columns + 1))):
        report(Progress(message("Counting the answers"), part.start, rows))
        chosen = codes[part].ravel()
        # Single precision counts exactly as far as a block can.
        ones, starts = np.ones(len(chosen), np.float32), columns * np.arange(part.stop - part.start + 1)
        block = csr_array((ones, chosen, starts), shape=(len(starts) - 1, size))
        counts += (full := block.toarray()).T @ full if dense else (block.T @ block).toarray()
    return counts
