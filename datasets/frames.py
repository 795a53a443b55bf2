"""Typing a DataFrame or an array by the rules that a file's cells follow. Floats are not copied."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.table import Floats, Integers
from eigenlens.datasets.cells import TEXT, Cells
from eigenlens.datasets.kinds import Kind, RowNames, assemble, guess_kinds, type_columns
from eigenlens.datasets.limits import check_shape
from eigenlens.datasets.names import unique_names
from eigenlens.datasets.numerals import guess_decimal
from eigenlens.datasets.shaping import Shaped, find_totals, transpose
from eigenlens.datasets.totals import COLUMNS_COMPARED, Sums


def shape_frame(data: Any, options: Mapping[str, Any]) -> Shaped:
    """A bare array is taken as it is: it has no row names and no totals."""
    bare = not isinstance(data, pd.DataFrame)
    frame = pd.DataFrame(data, copy=False)
    if not frame.size:
        raise InputError(message("The table is empty."))
    check_shape(*(frame.shape[::-1] if options.get("transpose") else frame.shape))
    used: dict[str, Any] = {}
    notes: list[Message] = []
    if bare:
        options = {**options, "totals": False, "row_names": False}
    else:
        first = frame.iloc[:, 0]
        names_features = options.get("transpose") and not has_row_names(frame) and _holds_names(first)
        used["row_names"] = options.get("row_names", bool(names_features))
        if used["row_names"]:
            frame = frame.iloc[:, 1:].set_axis(pd.Index(first))
        count, notes = count_frame_totals(frame, options.get("totals"))
        frame, used["totals"] = frame.iloc[: len(frame) - count], count > 0
    named = has_row_names(frame) or used.get("row_names", False)
    if not options.get("transpose"):
        typed, more = FrameTyper(frame).apply(frame, RowNames(frame.index if named else None))
        return Shaped(typed, named, used, notes + more)
    samples = None if isinstance(frame.columns, pd.RangeIndex) else frame.columns
    decimal = _guess_decimal(frame)
    turned = transpose(_as_cells(frame, decimal), list(frame.index), samples, options, decimal)
    if not bare:
        used["totals"] |= turned.used["totals"]
    return Shaped(turned.frame, turned.named_rows, used, notes + turned.notes)


def has_row_names(frame: pd.DataFrame) -> bool:
    return frame.index.dtype.kind not in "iu" or frame.index.name is not None


def _holds_names(column: pd.Series) -> bool:
    return bool(column.dtype.kind == "O" and column.nunique() > len(column) / 2)


def count_frame_totals(
    frame: pd.DataFrame, wanted: bool | None, before: Sums | None = None
) -> tuple[int, list[Message]]:
    if wanted is False:
        return 0, []
    return find_totals(compared_cells(frame), wanted, before, frame.index if has_row_names(frame) else None)


def compared_cells(frame: pd.DataFrame) -> Cells:
    """As much of a frame as it takes to recognise totals."""
    compared = frame.iloc[:, :COLUMNS_COMPARED]
    numeric = _places(compared, "fiu")
    numbers = np.full(compared.shape, np.nan, order="F")
    numbers[:, numeric] = _floats(compared, numeric)
    foot = _as_cells(compared.iloc[-200:], "point")
    return Cells(numbers, foot.rows + (len(frame) - len(foot)), foot.columns, foot.texts)


class FrameTyper:
    """Decides what the columns of one frame hold, and types any frame with the same columns likewise."""

    def __init__(self, frame: pd.DataFrame) -> None:
        self.names, self._notes = unique_names(frame.columns)
        if len(imaginary := _places(frame, "c")):
            problem = message(
                "{names} hold complex numbers. Use their real parts or their sizes.",
                names=listing(self.names[place] for place in imaginary),
            )
            raise InputError(problem)
        # True and False name two groups, unless they are all there is to project.
        self._numeric = _places(frame, "fium" if len(_places(frame, "fium")) >= 2 else "fiumb")
        self._dates = _places(frame, "M")
        self._groups = np.flatnonzero([isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes])
        typed = np.concatenate([self._numeric, self._dates, self._groups])
        self._written = np.setdiff1d(np.arange(frame.shape[1]), typed)
        self._decimal = _guess_decimal(frame.iloc[:, self._written])
        self._kinds: dict[int, Kind] | None = None

    def apply(self, frame: pd.DataFrame, rows: RowNames) -> tuple[pd.DataFrame, list[Message]]:
        cells = _as_cells(frame.iloc[:, self._written], self._decimal)
        if self._kinds is None:
            self._kinds = guess_kinds(cells, self._decimal)
        names = [self.names[place] for place in self._written]
        parsed, texts, notes = type_columns(cells, self._kinds, names, rows)
        others = {int(self._written[column]): values for column, values in texts.items()}
        others |= {
            int(place): frame.iloc[:, place].dt.tz_localize(None).to_numpy("M8[us]") for place in self._dates
        }
        others |= {int(place): _named_groups(frame.iloc[:, place].array) for place in self._groups}
        numbers = _floats(frame, self._numeric)
        if parsed.shape[1]:
            places = np.concatenate([self._numeric, np.delete(self._written, list(texts))])
            numbers = np.hstack([numbers, parsed])[:, np.argsort(places)]
        typed, more = assemble(numbers, others, self.names, frame.index)
        notes, self._notes = self._notes + notes + more, []
        return typed, notes


def _places(frame: pd.DataFrame, kinds: str) -> Integers:
    return np.flatnonzero([dtype.kind in kinds for dtype in frame.dtypes])


def _floats(frame: pd.DataFrame, places: Integers) -> Floats:
    part = frame.iloc[:, places]
    for place in _places(part, "m"):
        part.isetitem(place, part.iloc[:, place].dt.total_seconds())
    if all(isinstance(dtype, np.dtype) for dtype in set(part.dtypes)):
        return np.asarray(part.to_numpy(np.float64))
    return np.asarray(part.to_numpy(np.float64, na_value=np.nan))


def _named_groups(groups: pd.Categorical) -> pd.Categorical:
    merged, names = pd.factorize(groups.categories.astype("str"))
    return pd.Categorical.from_codes(np.append(merged, -1)[groups.codes], names)


def _guess_decimal(frame: pd.DataFrame) -> str:
    cells = frame.iloc[:300, _places(frame, "O")[:200]].to_numpy(object).ravel()
    return guess_decimal((str(cell) for cell in cells), "point")[0]


def _as_cells(frame: pd.DataFrame, decimal: str) -> Cells:
    numeric = _places(frame, "fium")
    written = np.setdiff1d(np.arange(frame.shape[1]), numeric)
    if not len(written):
        return Cells.of_numbers(_floats(frame, numeric))
    numbers = np.empty(frame.shape, order="F")
    numbers[:, numeric] = _floats(frame, numeric)
    columns = [_as_text(frame.iloc[:, place], decimal) for place in written]
    texts = pa.chunked_array([chunk for column in columns for chunk in column.chunks], TEXT).combine_chunks()
    return Cells.of_texts(texts, (len(frame), len(written)), decimal).placed_in(numbers, written)


def _as_text(column: pd.Series, decimal: str) -> pa.ChunkedArray:
    if column.dtype == object and decimal == "comma":
        column = column.map(lambda cell: str(cell).replace(".", ",") if isinstance(cell, float) else cell)
    if column.dtype == object:
        column = column.map(str, na_action="ignore")
    return pa.chunked_array(pa.table({"text": column.astype("str")})["text"].cast(TEXT))
