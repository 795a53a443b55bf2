"""Bringing any of the types that pandas can hold to the few that the reader knows."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.data.readers.cells import TEXT

_NUMBERS_SHOWN = 8


def with_plain_types(frame: pd.DataFrame) -> pd.DataFrame:
    """Sparse columns become dense, and Arrow's dates NumPy's. The other columns are not copied."""
    frame = frame.set_axis(_plain_index(frame.index))
    odd = {dtype for dtype in set(frame.dtypes) if isinstance(dtype, pd.SparseDtype | pd.ArrowDtype)}
    for place, dtype in enumerate(frame.dtypes if odd else ()):
        if dtype in odd and dtype.kind not in "fiu":
            frame.isetitem(place, _plain(frame.iloc[:, place].array))
    return frame


def _plain(values: pd.api.extensions.ExtensionArray) -> object:
    if isinstance(values.dtype, pd.SparseDtype):
        return values.to_dense()
    if values.dtype.kind in "bm":
        return values
    if values.dtype.kind == "M":
        return pa.array(values).to_pandas(date_as_object=False).array
    return pa.array(values).to_pandas().to_numpy(object)


def _plain_index(index: pd.Index) -> pd.Index:
    """Row names stay as they are, so long as they can be written to a file."""
    if isinstance(index.dtype, pd.SparseDtype):
        index = pd.Index(index.array.to_dense(), name=index.name)
    if isinstance(index.dtype, np.dtype) and index.dtype.kind in "fiu":
        native = index.dtype.isnative and index.dtype.itemsize <= 8
        return index if native else index.astype(np.float64 if index.dtype.kind == "f" else np.int64)
    if index.dtype.kind in "OSVU" and index.dtype != "str" and index.nlevels == 1:
        try:
            index.astype("str")
        except (UnicodeError, NotImplementedError):
            return pd.Index(as_text(index), dtype="str", name=index.name)
    return index


def as_text(values: pd.Series | pd.Index) -> pa.Array:
    """With null for a gap. Whatever a cell holds, it has a spelling."""
    if isinstance(values.dtype, pd.StringDtype):
        return pa.chunked_array(pa.table({"text": values})["text"].cast(TEXT)).combine_chunks()
    if isinstance(values.dtype, pd.CategoricalDtype):
        return as_text(values.dtype.categories).take(pa.array(codes := values.array.codes, mask=codes < 0))
    if values.dtype.kind in "bM":
        return as_text(values.astype("str"))
    cells = values.to_numpy(object)
    with suppress(pa.ArrowException, UnicodeError):  # Most hold only text, which needs no spelling.
        return pa.array(cells, TEXT, from_pandas=True)
    return pa.array(list(map(_formatted, cells)), TEXT, mask=pd.isna(cells))


def _formatted(cell: object) -> str:
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, np.ndarray) and cell.dtype.kind == "f":
        # NumPy takes milliseconds to print a long vector.
        return str(cell.flat[:_NUMBERS_SHOWN].tolist()) + "…" * (cell.size > _NUMBERS_SHOWN)
    return str(cell).encode(errors="backslashreplace").decode()
