"""New rows, however a caller gives them, as a frame with the columns and types that were fitted."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.data.inference.names import unique_names
from eigenlens.data.inference.wordings import is_no_answer
from eigenlens.data.preprocessing.encoding import Encoding
from eigenlens.data.readers.frames import AS_IT_IS, FrameShaper
from eigenlens.data.readers.vectors import split_vectors
from eigenlens.data.sources import as_matrix


def as_fitted_columns(
    rows: object, encoding: Encoding, needed: list[str], missing_codes: Mapping[str, tuple[float, ...]]
) -> pd.DataFrame:
    """Of the encoding's columns, the rows must have those that are `needed`. The others get any value."""
    columns = list(encoding.columns)
    frame = pd.DataFrame(as_matrix(_as_rows(rows)), copy=False)
    if not len(frame):
        raise InputError(message("There are no new rows to place."))
    others, vectors = split_vectors(frame, Settings())
    frame = frame if vectors is None else pd.concat([vectors, others], axis=1)
    names = unique_names(frame.columns)[0]
    if isinstance(frame.columns, pd.RangeIndex) and not set(columns) <= set(names):
        names = needed if len(names) == len(needed) else columns
    if frame.shape[1] != len(names) or (isinstance(rows, np.ndarray | list) and len(names) > len(columns)):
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
    known = {**encoding.categories, **encoding.orders}
    if words := [name for name in needed if name in written and name not in known]:
        raise InputError(message("The new rows need numbers in {names}.", names=listing(words)))
    for name in known.keys() & set(needed):
        if frame[name].dtype.kind in "Ob":  # A lone “NA” or “007” is a category here, not a number.
            typed[name] = frame[name].astype("str").str.strip()
    for name in missing_codes.keys() & set(needed):
        typed[name] = typed[name].mask(typed[name].isin(missing_codes[name]))
    for name in encoding.orders.keys() & set(needed):
        typed[name] = typed[name].mask(typed[name].isin(_no_answers(typed[name], encoding.orders[name])))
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
