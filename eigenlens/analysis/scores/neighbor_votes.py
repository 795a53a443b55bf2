"""What each row's nearest neighbours in the data have in some column."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import sparse

from eigenlens.analysis.scores.neighborhoods import Nearest
from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.messages import Message
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Integers
from eigenlens.reducers.numerics.copies import Copies


def indicators(codes: Integers, count: int) -> Any:
    """Sparse, rows × groups. A row with the code −1 is in none."""
    known = codes >= 0
    entries = np.ones(known.sum()), codes[known], np.r_[0, known.cumsum()]
    return sparse.csr_array(entries, shape=(len(codes), count))


@dataclass(eq=False)
class Votes:
    space: Space
    report: OnProgress
    shared: dict[Any, Any]
    notes: dict[Message, None] = field(default_factory=dict)
    _places: dict[int, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._copies = Copies.of(self.space.values)

    def sums(self, values: Any, k: int) -> Any:
        """Sparse `values`, added up over each row's `k` nearest others.

        Copies and equally near rows share their places, so the order of the rows decides nothing.
        """
        copies, rows = self._copies, np.arange(values.shape[0])
        if k not in self._places:
            nearest = Nearest.of(self.space, copies, rows, k, self.report, self.shared)
            self._places[k], self.notes = nearest.places.tocoo(), self.notes | dict.fromkeys(nearest.notes)
        places = self._places[k]
        points = copies.of_row[places.col]
        own = points == copies.of_row[places.row]
        weights = places.data / (copies.counts[points] - own)
        by_point = sparse.csr_array((weights, (places.row, points)), shape=(len(rows), len(copies)))
        itself = sparse.diags_array(np.bincount(places.row, weights * own, len(rows)))
        return (by_point @ (indicators(copies.of_row, len(copies)).T @ values) - itself @ values).tocsr()
