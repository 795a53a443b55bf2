"""A column as another type: numbers, categories, or answers in order."""

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenlens.core.table import Floats
from eigenlens.data.column_types import ColumnType
from eigenlens.data.inference.text_columns import as_categories
from eigenlens.data.inference.wordings import (
    folded,
    is_no_answer,
    ranks_of,
)
from eigenlens.data.readers.cells import TEXT, format_numbers
from eigenlens.data.readers.numerals import guess_decimal, parse_numbers

_BOOLEANS = {"false": 0.0, "true": 1.0}


def are_booleans(answers: list[str]) -> bool:
    return {each.casefold() for each in answers if not is_no_answer(each)} <= _BOOLEANS.keys()


def in_order(groups: pd.Categorical, order: tuple[str, ...]) -> pd.Categorical:
    rank = {answer: place for place, answer in enumerate(order)}
    return groups.reorder_categories(sorted(groups.categories, key=lambda each: rank.get(each, len(rank))))


def as_type(column: pd.Series, wanted: ColumnType) -> pd.Categorical | Floats:
    if wanted == "number":
        return _as_numbers(column)
    if column.dtype.kind == "f":
        places, values = pd.factorize(column, sort=True)
        groups = pd.Categorical.from_codes(places, pd.Index(format_numbers(values.to_numpy()), dtype="str"))
    else:
        groups = (
            column.array
            if column.dtype.kind == "O"
            else as_categories(pa.array(column.astype("str").array, TEXT))
        )
    if isinstance(wanted, str):
        return groups.as_unordered()
    rank = {folded(answer): place for place, answer in enumerate(wanted)}
    scores = [
        wanted.index(each) if each in wanted else rank.get(folded(each), -1) for each in groups.categories
    ]
    codes = np.array([*scores, -1])[groups.codes]
    return pd.Categorical.from_codes(codes, pd.Index(wanted, dtype="str"), ordered=True)


def _as_numbers(column: pd.Series) -> Floats:
    """Text becomes the numbers that it spells, or else its answers' scores. Dates count days from 1970."""
    if column.dtype.kind != "O":
        days = (column - pd.Timestamp(0)) / pd.Timedelta(days=1) if column.dtype.kind == "M" else column
        return np.asarray(days)
    words = column.cat.categories.tolist()
    numbers = parse_numbers(pa.array(words, TEXT), guess_decimal(words[:2000], "point")[0])[0]
    if are_booleans(words):
        numbers = np.array([_BOOLEANS.get(word.casefold(), np.nan) for word in words])
    elif column.cat.ordered:
        numbers = np.arange(1.0, len(words) + 1)
    elif np.isnan(numbers).any() and (ranks := ranks_of(words)):
        numbers = pd.Series(ranks).rank().reindex(words).to_numpy()
    return np.append(np.where(np.isinf(numbers), np.nan, numbers), np.nan).take(np.asarray(column.cat.codes))
