"""A column whose cells are equally long lists of numbers, as embeddings are kept."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats
from eigenlens.data.inference.names import tidy_name, types_given
from eigenlens.data.inference.shaping import Shaped
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.cells import TEXT

SHORTEST = 3


def split_vectors(frame: pd.DataFrame, options: Settings) -> tuple[pd.DataFrame, pd.DataFrame | None]:
    """The other columns, and the longest vectors, unless the table has more numbers outside them."""
    kinds, types = [dtype.kind for dtype in frame.dtypes], types_given(options)
    written = (
        at for at, kind in enumerate(kinds) if kind == "O" and tidy_name(frame.columns[at]) not in types
    )
    found = {at: values for at in written if (values := _vectors_in(frame.iloc[:, at])) is not None}
    place = max(found, key=lambda at: found[at].shape[1], default=None)
    if place is None or found[place].shape[1] < sum(kind in "fiu" for kind in kinds):
        return frame, None
    names = [f"{tidy_name(frame.columns[place])} {at + 1}" for at in range(found[place].shape[1])]
    values = np.where(np.isinf(found[place]), np.nan, found[place])
    return frame.iloc[:, np.arange(len(kinds)) != place], pd.DataFrame(values, frame.index, names, copy=False)


def with_vectors(shaped: Shaped, vectors: pd.DataFrame | None) -> Shaped:
    if vectors is None:
        return shaped
    return replace(shaped, frame=vectors, kind="vectors", bare=True).beside(shaped.frame)


def with_spelled_vectors(shaped: Shaped, options: Settings) -> Shaped:
    frame, vectors = split_vectors(shaped.frame, options)
    return with_vectors(replace(shaped, frame=frame), vectors)


def _vectors_in(column: pd.Series) -> Floats | None:
    """A row for each cell. The lists may be spelled, as “[0.1, 0.2]” is in a text file."""
    first = next(iter(column.iloc[:100].dropna()), None)
    with suppress(pa.ArrowException, OverflowError):
        if isinstance(first, str) and first.startswith("["):
            spelled = pc.utf8_trim(pa.array(column.astype("str").array, TEXT), "[] \n")
            lists = pc.utf8_split_whitespace(pc.replace_substring(spelled, ",", " "))
        elif isinstance(first, list | tuple | np.ndarray) and getattr(first, "ndim", 1) == 1:
            lists = pa.array(column.to_numpy(object), from_pandas=True)
        else:
            return None
        lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
        if (width := int(lengths.max())) >= SHORTEST and np.isin(lengths, (0, width)).all():
            check_shape(len(column), width)
            numbers = pc.list_flatten(lists).cast(pa.float64()).to_numpy(zero_copy_only=False)
            if lengths.all():
                return np.asarray(numbers).reshape(-1, width)
            values = np.full((len(column), width), np.nan)
            values[lengths > 0] = numbers.reshape(-1, width)
            return values
    return None
