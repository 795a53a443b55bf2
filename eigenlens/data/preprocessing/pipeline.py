"""A fitted preparation, which repeats itself on new rows and undoes itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.memory import spans
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.sparse import DENSE_CELLS, require_room
from eigenlens.core.table import Floats, Integers
from eigenlens.data.inference.names import row_listing, unique_names
from eigenlens.data.inference.wordings import is_no_answer
from eigenlens.data.preprocessing.encoding import Encoding
from eigenlens.data.preprocessing.fill import Fill
from eigenlens.data.preprocessing.step import Step
from eigenlens.data.readers.frames import AS_IT_IS, FrameShaper, has_row_names
from eigenlens.data.readers.vectors import split_vectors
from eigenlens.data.sources import as_matrix, stays_sparse


@dataclass(frozen=True, eq=False)
class Pipeline:
    encoding: Encoding
    steps: tuple[Step[Any], ...]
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

    def apply(self, rows: Any) -> Floats:
        if stays_sparse(rows):
            return self._apply_in_blocks(rows.tocsr())
        frame = self._as_frame(rows)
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

    def _apply_in_blocks(self, rows: Any) -> Floats:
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

    def _as_frame(self, rows: object) -> pd.DataFrame:
        columns, needed = list(self.encoding.columns), self._needed()
        frame = pd.DataFrame(as_matrix(_as_rows(rows)), copy=False)
        if not len(frame):
            raise InputError(message("There are no new rows to place."))
        others, vectors = split_vectors(frame, Settings())
        frame = frame if vectors is None else pd.concat([vectors, others], axis=1)
        names = unique_names(frame.columns)[0]
        if isinstance(frame.columns, pd.RangeIndex) and not set(columns) <= set(names):
            names = needed if len(names) == len(needed) else columns
        if frame.shape[1] != len(names) or (
            isinstance(rows, np.ndarray | list) and len(names) > len(columns)
        ):
            problem = message(
                "Each new row needs {count:,} values ({names}), not {given:,}.",
                count=len(columns),
                names=listing(columns),
                given=frame.shape[1],
            )
            raise InputError(problem)
        present = set(names)
        if absent := [name for name in needed if name not in present]:
            one_or_many = plural(
                "The new rows lack the column {names}.", "The new rows lack the columns {names}.", len(absent)
            )
            raise InputError(one_or_many.given(names=listing(absent)))
        frame = frame.set_axis(names, axis=1)[needed]
        typed = FrameShaper(AS_IT_IS).shape(frame).frame
        written = set(typed.columns[[dtype.kind != "f" for dtype in typed.dtypes]])
        texts = {*self.encoding.categories, *self.encoding.orders}
        if words := [name for name in needed if name in written and name not in texts]:
            raise InputError(message("The new rows need numbers in {names}.", names=listing(words)))
        for name in texts & set(needed):
            if frame[name].dtype.kind in "Ob":  # A lone “NA” or “007” is a category here, not a number.
                typed[name] = frame[name].astype("str").str.strip()
        for name in self.missing_codes.keys() & set(needed):
            typed[name] = typed[name].mask(typed[name].isin(self.missing_codes[name]))
        for name in self.orders.keys() & set(needed):
            typed[name] = typed[name].mask(typed[name].isin(_no_answers(typed[name], self.orders[name])))
        known = {**self.encoding.categories, **self.encoding.orders}
        unused = {name: known.get(name, (0.0,))[0] for name in set(columns) - set(needed)}
        return pd.concat([typed, pd.DataFrame(unused, index=typed.index)], axis=1) if unused else typed


def _no_answers(column: pd.Series, answers: tuple[str, ...]) -> list[str]:
    return [each for each in column.unique() if each not in answers and is_no_answer(str(each))]


def _as_rows(rows: object) -> object:
    """A single row, however it is given, becomes a table of one."""
    if isinstance(rows, pd.Series):
        return rows.to_frame().T.infer_objects()
    if isinstance(rows, Mapping):
        return [rows] if all(map(np.isscalar, rows.values())) else rows
    if isinstance(rows, np.ndarray) and rows.ndim == 1 and not rows.dtype.names:
        return rows[None]
    return [rows] if isinstance(rows, list | tuple) and len(rows) and np.isscalar(rows[0]) else rows
