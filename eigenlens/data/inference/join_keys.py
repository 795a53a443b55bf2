"""The row names of a table, as evidence for reading its annotations: a line that holds one is data."""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np
import pandas as pd

from eigenlens.data.readers.numerals import Mask

COLUMNS_TRIED = 20


def loosely(names: pd.Index) -> pd.Index:
    """Without what programs change in a name: R turns “1-a” into “X1.a”."""
    return names.str.lower().str.replace(r"^x(\d)", r"\1", regex=True).str.replace("[-_ ]", ".", regex=True)


class Keys:
    def __init__(self, names: pd.Index) -> None:
        self._names = loosely(names[names != ""]).unique()

    def held_by(self, rows: Sequence[Sequence[str]]) -> Mask:
        """Which rows hold one, in the column that holds most of them."""
        columns = zip_longest(*(row[:COLUMNS_TRIED] for row in rows), fillvalue="")
        places = [
            self._names.get_indexer(loosely(pd.Index(each, dtype="str").str.strip())) for each in columns
        ]
        best = max(places, key=lambda found: len(set(found) - {-1}), default=np.full(len(rows), -1))
        return np.asarray(best >= 0)
