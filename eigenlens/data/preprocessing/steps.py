"""A fitted preparation, which repeats itself on new rows and undoes itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message, plural
from eigenlens.core.table import Floats, Integers
from eigenlens.data.inference.names import row_listing, unique_names
from eigenlens.data.preprocessing.scaling import Scaling
from eigenlens.data.readers.cells import format_numbers
from eigenlens.data.readers.frames import AS_IT_IS, FrameShaper, has_row_names
from eigenlens.data.sources import as_matrix

MILLION = 1e6


@dataclass(frozen=True)
class Encoding:
    """How columns become features: numbers as they are, and text as one 0/1 feature for each category."""

    columns: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]

    def sources(self) -> list[str]:
        """The column behind each feature."""
        return [name for name in self.columns for _ in self.categories.get(name, (name,))]

    def features(self) -> list[str]:
        if not self.categories:
            return list(self.columns)
        names = (
            f"{name} = {category}" if name in self.categories else name
            for name in self.columns
            for category in self.categories.get(name, (name,))
        )
        return unique_names(names)[0]

    def apply(self, frame: pd.DataFrame) -> Floats:
        """A view of the frame's numbers, where they lie side by side."""
        numeric = [name for name in self.columns if name not in self.categories]
        numbers = np.asarray(frame[numeric].to_numpy(np.float64))
        if not self.categories:
            return numbers
        sources = self.sources()
        ends = {name: place + 1 for place, name in enumerate(sources)}
        values = np.empty((len(frame), len(sources)), order="F")
        values[:, [name not in self.categories for name in sources]] = numbers
        for name, categories in self.categories.items():
            column = frame[name]
            written = format_numbers(column.to_numpy()) if column.dtype.kind == "f" else column
            codes = pd.Index(categories).get_indexer(pd.Index(written, dtype="str"))
            gaps = column.isna().to_numpy()
            if (unknown := (codes < 0) & ~gaps).any():
                problem = message(
                    "“{name}” has categories that the table did not have: {categories}.",
                    name=name,
                    categories=listing(column[unknown].unique()),
                )
                raise InputError(problem)
            values[:, ends[name] - len(categories) : ends[name]] = np.where(
                gaps[:, None], np.nan, codes[:, None] == np.arange(len(categories))
            )
        return values


def normalise(values: Floats, how: str, features: Sequence[str]) -> tuple[Floats, Floats]:
    """The rows, and what each was divided by. A row of zeros stays one."""
    if how == "cpm":
        if (negative := values.min(axis=0) < 0).any():
            problem = message(
                "Counts per million needs counts, but there are negative values in {names}. Try unit length.",
                names=listing(features[place] for place in np.flatnonzero(negative).tolist()),
            )
            raise InputError(problem, "normalize")
        sizes = values.sum(axis=1) / MILLION
    else:
        sizes = np.sqrt(np.einsum("ij,ij->i", values, values))
    return values / np.where(sizes > 0, sizes, 1)[:, None], sizes


def logarithm(values: Floats, features: Sequence[str]) -> Floats:
    if (too_low := values.min(axis=0) <= -1).any():
        problem = message(
            "log(1 + x) needs values above −1, but there are lower ones in {names}. "
            "Turn it off, or exclude them.",
            names=listing(features[place] for place in np.flatnonzero(too_low).tolist()),
        )
        raise InputError(problem, "log")
    return np.log1p(values)


@dataclass(frozen=True, kw_only=True, eq=False)
class FittedSteps:
    """The fields are in the order in which they act."""

    encoding: Encoding
    medians: Floats | None
    """NaN for a feature whose gaps are not filled, and None where none are."""
    normalize: str
    row_sizes: Floats | None
    log: bool
    kept: Integers | None
    """The most variable features, or None for all."""
    scaling: Scaling | None

    def apply(self, rows: Any) -> Floats:
        frame = self._as_frame(rows)
        values, features = self.encoding.apply(frame), self.encoding.features()
        if self.medians is not None:
            values = np.where(np.isnan(values), self.medians, values)
        if (gaps := np.isnan(values)).any():
            problem = message(
                "The new rows {rows} have missing values in {names}. Fill them in, or choose medians.",
                rows=row_listing(
                    frame.index if has_row_names(frame) else None, np.flatnonzero(gaps.any(axis=1))
                ),
                names=listing(features[place] for place in np.flatnonzero(gaps.any(axis=0))),
            )
            raise InputError(problem, "missing")
        if self.normalize != "none":
            values = normalise(values, self.normalize, features)[0]
        if self.log:
            values = logarithm(values, features)
        if self.kept is not None:
            values = values[:, self.kept]
        return self.scaling.apply(values) if self.scaling else values

    def undo(self, values: Floats) -> Floats:
        if self.scaling:
            values = self.scaling.undo(values)
        if self.log:
            values = np.expm1(values)
        return values if self.row_sizes is None else values * self.row_sizes[:, None]

    def _needed(self) -> list[str]:
        """Features that were not kept still count towards a row's size."""
        if self.kept is None or self.normalize != "none":
            return list(self.encoding.columns)
        sources = self.encoding.sources()
        return list(dict.fromkeys(sources[place] for place in self.kept))

    def _as_frame(self, rows: Any) -> pd.DataFrame:
        columns, needed = list(self.encoding.columns), self._needed()
        frame = pd.DataFrame(as_matrix(_as_rows(rows)), copy=False)
        if not len(frame):
            raise InputError(message("There are no new rows to place."))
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
        if words := [name for name in needed if name in written and name not in self.encoding.categories]:
            raise InputError(message("The new rows need numbers in {names}.", names=listing(words)))
        for name in self.encoding.categories.keys() & set(needed):
            if frame[name].dtype.kind in "Ob":  # A lone “NA” or “007” is a category here, not a number.
                typed[name] = frame[name].astype("str").str.strip()
        unused = {name: self.encoding.categories.get(name, (0.0,))[0] for name in set(columns) - set(needed)}
        return pd.concat([typed, pd.DataFrame(unused, index=typed.index)], axis=1) if unused else typed


def _as_rows(rows: Any) -> Any:
    """A single row, however it is given, becomes a table of one."""
    if isinstance(rows, pd.Series):
        return rows.to_frame().T.infer_objects()
    if isinstance(rows, Mapping):
        return [rows] if all(map(np.isscalar, rows.values())) else rows
    if isinstance(rows, np.ndarray) and rows.ndim == 1 and not rows.dtype.names:
        return rows[None]
    return [rows] if isinstance(rows, list | tuple) and len(rows) and np.isscalar(rows[0]) else rows
