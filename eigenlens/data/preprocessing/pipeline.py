"""A fitted preparation, which repeats itself on new rows and undoes itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import TYPE_CHECKING

import numpy as np

from eigenlens.core.errors import InputError
from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, message
from eigenlens.core.sparse import DENSE_CELLS, require_room
from eigenlens.core.table import Floats, Integers, Prepared
from eigenlens.data.inference.names import row_listing
from eigenlens.data.preprocessing.encoding import Encoding
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.given_rows import as_fitted_columns
from eigenlens.data.preprocessing.step import Step
from eigenlens.data.readers.frames import has_row_names
from eigenlens.data.sources import stays_sparse

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Pipeline:
    encoding: Encoding
    steps: tuple[Step[object], ...]
    missing_codes: Mapping[str, tuple[float, ...]] = field(default_factory=dict)

    @property
    def columns(self) -> tuple[str, ...]:
        return self.encoding.columns

    @property
    def categories(self) -> Mapping[str, tuple[str, ...]]:
        return self.encoding.categories

    @property
    def orders(self) -> Mapping[str, tuple[str, ...]]:
        return self.encoding.orders

    def sources(self) -> list[str]:
        """The column behind each feature that comes out."""
        names = self.encoding.sources()
        for step in self.steps:
            names = step.passed_on(names)
        return names

    def apply(self, rows: object) -> Floats:
        if stays_sparse(rows):
            return self._apply_in_blocks(rows.tocsr())
        frame = as_fitted_columns(rows, self.encoding, self._needed(), self.missing_codes)
        values = self.encoding.apply(frame)
        for step in self.steps:
            values = step.transform(values)
            if isinstance(step, Fill) and (gaps := np.isnan(values)).any():
                index = frame.index if has_row_names(frame) else None
                problem = message(
                    "The new rows {rows} have missing values in {names}. "
                    "Fill them in, or choose to fill gaps.",
                    rows=row_listing(index, np.flatnonzero(gaps.any(axis=1))),
                    names=step.named(np.asarray(gaps.any(axis=0))),
                )
                raise InputError(problem, "missing")
        return values

    def _apply_in_blocks(self, rows: "csr_array") -> Floats:
        """Only the features that are kept are held for all the rows."""
        require_room(rows.shape[0], len(self.sources()), message("Placing new rows"))
        parts = spans(rows.shape[0], max(1, DENSE_CELLS // rows.shape[1]))
        return np.vstack([self.apply(rows[part].toarray()) for part in parts])

    def undo(self, values: Floats, rows: Integers | slice = slice(None)) -> Floats:
        for step in takewhile(lambda each: each.invertible, reversed(self.steps)):
            values = step.inverse(values, rows)
        return values

    def code(self) -> list[str] | None:
        parts = [self.encoding.code(), *(step.code() for step in self.steps)]
        return None if None in parts else [line for lines in parts for line in lines or ()]

    def sentences(self) -> list[Message]:
        return [*self.encoding.sentences(), *filter(None, (step.sentence() for step in self.steps))]

    def _needed(self) -> list[str]:
        """Features that were not kept still count where a step looks along the row."""
        along_rows = any(step.along_rows for step in self.steps)
        return list(self.columns if along_rows else dict.fromkeys(self.sources()))


def unprepared(values: Floats) -> Prepared:
    """A matrix for a method to take just as it is."""
    features = tuple(f"x{column}" for column in range(values.shape[1]))
    steps = Pipeline(Encoding(features, {}), ())
    return Prepared(values=values, rows=np.arange(len(values)), features=features, steps=steps)
