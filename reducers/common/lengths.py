"""The lengths and directions of rows."""

import numpy as np

from eigenlens.core.table import Floats


def squared_lengths(rows: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", rows, rows))


def directions(rows: Floats) -> Floats:
    """The rows at unit length. A row of zeros stays as it is."""
    lengths = np.sqrt(squared_lengths(rows))
    return np.asarray(rows / np.where(lengths > 0, lengths, 1)[:, None])
