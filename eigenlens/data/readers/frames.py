"""Typing a DataFrame or an array by the rules that a file's cells follow. Floats are not copied."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.data.inference.cell_types import Others, Typer, assemble
from eigenlens.data.inference.names import tidy_name, types_given, unique_names
from eigenlens.data.inference.shaping import Labels, Shaped, transpose
from eigenlens.data.inference.totals import COLUMNS_COMPARED, ROWS_COMPARED, Totals
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.cells import Cells
from eigenlens.data.readers.dtypes import as_text, with_plain_types
from eigenlens.data.readers.numerals import guess_decimal
from eigenlens.data.readers.vectors import split_vectors, with_vectors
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
    return replace(shaped, used={}, bare=True)


def shape_matrix(matrix: pd.DataFrame, about: pd.DataFrame, options: Settings) -> Shaped:
    """A matrix with names, and what is known `about` its rows."""
    shaped = replace(shape_frame(matrix, Settings(options, **AS_IT_IS)), used={}, bare=True)
    return described(shaped, about, options)


def described(shaped: Shaped, about: pd.DataFrame, options: Settings) -> Shaped:
    if options.get("transpose") or not about.size:
        return shaped
    typed = FrameShaper(Settings(options, **AS_IT_IS), vectors=False).shape(about.reset_index(drop=True))
    return replace(shaped, notes=shaped.notes + typed.notes).beside(typed.frame)


def shape_dataset(frame: pd.DataFrame, options: Settings) -> Shaped:
    """That of a statistics program, which keeps the rows' names in its first column if at all."""
    first = frame.iloc[:, 0] if frame.size and not has_row_names(frame) else None
    named = first is not None and first.dtype.kind == "O" and first.dtype != "category" and first.is_unique
    return shape_frame(frame, Settings({"row_names": True, **options}) if named else options)


class FrameShaper:
    """Is given a frame's rows in order, all at once or in batches. It guesses from the first that it sees."""

    def __init__(self, options: Settings, *, vectors: bool = True) -> None:
        self._vectors = vectors and not options.get("transpose")
        self._options, self._totals, self._start = options, Totals(options.get("totals")), 0

    def shape(self, frame: pd.DataFrame, is_last: bool = True) -> Shaped:
        frame = with_plain_types(frame)
        options, first, notes = self._options, frame.iloc[:, 0], list[Message]()
        guess = options.get("transpose") and not has_row_names(frame) and first.dtype.kind == "O"
        guess = bool(guess and len(as_text(first).drop_null().unique()) > len(first) / 2)
        # A column that the user gives a type is a column.
        types = {} if options.get("transpose") else types_given(options)
        if row_names := options.get("row_names", guess) and tidy_name(first.name) not in types:
            frame = with_plain_types(frame.iloc[:, 1:].set_axis(pd.Index(first)))
        elif (
            frame.index.name is not None
            and tidy_name(frame.index.name) in types
            and frame.index.name not in frame
        ):
            frame = frame.reset_index()
        named = row_names or has_row_names(frame)
        if options.get("totals") is not False:
            count = self._totals.count(_compared(frame), is_last, notes, frame.index if named else None)
            frame = frame.iloc[: len(frame) - count]
        used = {"row_names": row_names, "totals": self._totals.found}
        if not options.get("transpose"):
            frame, vectors = split_vectors(frame, options) if self._vectors else (frame, None)
            typed = self._typed(frame, named, notes)
            return with_vectors(Shaped(typed, named, used, notes, labels=_orders(frame, typed)), vectors)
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
        for place, dtype in enumerate(frame.dtypes if len(numeric) < len(names) else ()):
            if dtype.kind == "M":
                others[place] = frame.iloc[:, place].dt.tz_localize(None).to_numpy("M8[us]")
            elif isinstance(dtype, pd.CategoricalDtype):
                merged, groups = pd.factorize(pd.Index(as_text(dtype.categories), dtype="str"))
                codes = np.append(merged, -1)[frame.iloc[:, place].cat.codes]
                others[place] = pd.Categorical.from_codes(codes, groups)
        written = np.delete(np.arange(len(names)), [*numeric.tolist(), *others])
        if not self._start:
            self._decimal = _guess_decimal(frame.iloc[:, written])
        cells = _as_cells(frame.iloc[:, written], self._decimal)
        if not self._start:
            notes += renamed
            self._typer = Typer(cells, names[written].tolist(), self._decimal, self._options, notes)
        rows = frame.index if named else pd.RangeIndex(self._start + 1, self._start + len(frame) + 1)
        self._start += len(frame)
        parsed, texts = self._typer.columns(cells, rows, notes)
        others |= {int(written[column]): values for column, values in texts.items()}
        numbers = _floats(frame, numeric)
        if parsed.shape[1]:
            order = np.argsort(np.concatenate([numeric, np.delete(written, list(texts))]))
            numbers = np.hstack([numbers, parsed])[:, order]
        return assemble(numbers, others, unique, frame.index, notes)


def _orders(frame: pd.DataFrame, typed: pd.DataFrame) -> Labels:
    """Categories that their author has put in order."""
    ordered = typed.columns[[getattr(dtype, "ordered", False) for dtype in frame.dtypes]]
    return {name: dict(enumerate(typed[name].cat.categories, 1)) for name in ordered}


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
    return np.flatnonzero([dtype.kind in kinds for dtype in frame.dtypes.tolist()])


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
    written = np.delete(np.arange(frame.shape[1]), numeric)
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
