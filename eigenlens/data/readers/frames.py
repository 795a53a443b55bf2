"""Typing a DataFrame or an array by the rules that a file's cells follow. Floats are not copied."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.data.inference.column_types import Others, Typer, assemble
from eigenlens.data.inference.names import unique_names
from eigenlens.data.inference.shaping import Shaped, transpose
from eigenlens.data.inference.totals import COLUMNS_COMPARED, ROWS_COMPARED, Totals
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.dtypes import as_text, with_plain_types
from eigenlens.data.readers.numerals import guess_decimal
from eigenlens.data.sources import Matrix

AS_IT_IS = Settings(totals=False, row_names=False)


def shape_frame(data: Matrix, options: Settings) -> Shaped:
    """A bare array is taken as it is, and no option applies to it."""
    frame = pd.DataFrame(data, copy=False)
    if not frame.size:
        raise InputError(message("The table is empty."))
    check_shape(*(frame.shape[::-1] if options.get("transpose") else frame.shape))
    if isinstance(data, pd.DataFrame):
        return FrameShaper(options).shape(frame)
    shaped = FrameShaper(Settings(options, **AS_IT_IS)).shape(frame)
    shaped.used.clear()
    return shaped


class FrameShaper:
    """Is given a frame's rows in order, all at once or in batches. It guesses from the first that it sees."""

    def __init__(self, options: Settings) -> None:
        self._options, self._totals, self._start = options, Totals(options.get("totals")), 0

    def shape(self, frame: pd.DataFrame, is_last: bool = True) -> Shaped:
        frame = with_plain_types(frame)
        options, first, notes = self._options, frame.iloc[:, 0], list[Message]()
        guess = options.get("transpose") and not has_row_names(frame) and first.dtype.kind == "O"
        guess = bool(guess and len(as_text(first).drop_null().unique()) > len(first) / 2)
        if row_names := options.get("row_names", guess):
            frame = with_plain_types(frame.iloc[:, 1:].set_axis(pd.Index(first)))
        named = row_names or has_row_names(frame)
        if options.get("totals") is not False:
            count = self._totals.count(_compared(frame), is_last, notes, frame.index if named else None)
            frame = frame.iloc[: len(frame) - count]
        used = {"row_names": row_names, "totals": self._totals.found}
        if not options.get("transpose"):
            return Shaped(self._typed(frame, named, notes), named, used, notes)
        samples = None if isinstance(frame.columns, pd.RangeIndex) else frame.columns
        decimal = _guess_decimal(frame)
        turned = transpose(_as_cells(frame, decimal), list(frame.index), samples, options, decimal)
        used["totals"] = self._totals.found or turned.used["totals"]
        return Shaped(turned.frame, turned.named_rows, used, notes + turned.notes)

    def _typed(self, frame: pd.DataFrame, named: bool, notes: list[Message]) -> pd.DataFrame:
        """Numbers, dates and categories keep their type. Other columns are read as a file's cells are."""
        unique, renamed = unique_names(frame.columns)
        names = np.array(unique, object)
        if len(imaginary := _places(frame, "c")):
            problem = message("{names} hold complex numbers. Use their real parts or their sizes.")
            raise InputError(problem.given(names=listing(names[imaginary])))
        # True and False name two groups, unless they are all there is to project.
        numeric = _places(frame, "fium")
        numeric = numeric if len(numeric) >= 2 else _places(frame, "fiumb")
        others: Others = {}
        for place, dtype in enumerate(frame.dtypes):
            if dtype.kind == "M":
                others[place] = frame.iloc[:, place].dt.tz_localize(None).to_numpy("M8[us]")
            elif isinstance(dtype, pd.CategoricalDtype):
                merged, groups = pd.factorize(pd.Index(as_text(dtype.categories), dtype="str"))
                codes = np.append(merged, -1)[frame.iloc[:, place].cat.codes]
                others[place] = pd.Categorical.from_codes(codes, groups)
        written = np.setdiff1d(np.arange(len(names)), [*numeric, *others])
        if not self._start:
            self._decimal = _guess_decimal(frame.iloc[:, written])
        cells = _as_cells(frame.iloc[:, written], self._decimal)
        if not self._start:
            notes += renamed
            self._typer = Typer(cells, names[written].tolist(), self._decimal, notes)
        rows = frame.index if named else pd.RangeIndex(self._start + 1, self._start + len(frame) + 1)
        self._start += len(frame)
        parsed, texts = self._typer.columns(cells, rows, notes)
        others |= {int(written[column]): values for column, values in texts.items()}
        numbers = _floats(frame, numeric)
        if parsed.shape[1]:
            order = np.argsort(np.concatenate([numeric, np.delete(written, list(texts))]))
            numbers = np.hstack([numbers, parsed])[:, order]
        return assemble(numbers, others, unique, frame.index, notes)


def has_row_names(frame: pd.DataFrame) -> bool:
    return frame.index.dtype.kind not in "iu" or frame.index.name is not None


def _compared(frame: pd.DataFrame) -> Cells:
    """As much of a frame as it takes to recognise totals: some columns' numbers, and the last rows' text."""
    frame = frame.iloc[:, :COLUMNS_COMPARED]
    numeric, foot = _places(frame, "fiu"), _as_cells(frame.iloc[-ROWS_COMPARED:], "point")
    cells = Cells.of_numbers(np.full(frame.shape, np.nan, order="F"))
    cells.numbers[:, numeric], cells.codes[-ROWS_COMPARED:] = _floats(frame, numeric), foot.codes
    return Cells(cells.numbers, cells.codes, foot.texts)


def _places(frame: pd.DataFrame, kinds: str) -> Integers:
    return np.flatnonzero([dtype.kind in kinds for dtype in frame.dtypes])


def _floats(frame: pd.DataFrame, places: Integers) -> Floats:
    part = frame.iloc[:, places]
    for place in _places(part, "m"):
        part.isetitem(place, part.iloc[:, place].dt.total_seconds())
    if all(isinstance(dtype, np.dtype) for dtype in set(part.dtypes)):
        return np.asarray(part.to_numpy(np.float64))
    return np.asarray(part.to_numpy(np.float64, na_value=np.nan))


def _guess_decimal(frame: pd.DataFrame) -> str:
    if not len(written := _places(frame, "O")):
        return "point"
    cells = frame.iloc[:300, written[:200]].to_numpy(object).ravel()
    return guess_decimal((str(cell) for cell in cells if not isinstance(cell, np.ndarray)), "point")[0]


def _as_cells(frame: pd.DataFrame, decimal: str) -> Cells:
    numeric = _places(frame, "fium")
    written = np.setdiff1d(np.arange(frame.shape[1]), numeric)
    if not len(written):
        return Cells.of_numbers(_floats(frame, numeric))
    numbers = np.empty(frame.shape, order="F")
    numbers[:, numeric] = _floats(frame, numeric)
    texts = pa.concat_arrays([_as_text(frame.iloc[:, place], decimal) for place in written])
    return Cells.of_texts(texts, (len(frame), len(written)), decimal).placed_in(numbers, written)


def _as_text(column: pd.Series, decimal: str) -> pa.Array:
    if column.dtype == object and decimal == "comma":
        column = column.map(lambda cell: str(cell).replace(".", ",") if isinstance(cell, float) else cell)
    return as_text(column)
