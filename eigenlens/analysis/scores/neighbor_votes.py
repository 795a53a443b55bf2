"""What each row's nearest neighbours in the data have in some column."""

from dataclasses import dataclass, field

import numpy as np
from scipy import sparse

from eigenlens.analysis.features import indicators
from eigenlens.analysis.scores.neighborhoods import Nearest
from eigenlens.analysis.scores.ranks import Space
from eigenlens.core.messages import Message
from eigenlens.core.result import OnProgress
from eigenlens.core.table import Shared
from eigenlens.reducers.numerics.copies import Copies


@dataclass(eq=False)
class Votes:
    space: Space
    report: OnProgress
    shared: Shared
    notes: dict[Message, None] = field(default_factory=dict)
    _places: dict[int, sparse.coo_array] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._copies = Copies.of(self.space.values)

    def sums(self, values: sparse.csr_array, k: int) -> sparse.csr_array:
        """The `values`, added up over each row's `k` nearest others.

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
