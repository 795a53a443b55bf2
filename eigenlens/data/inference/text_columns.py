"""A column of text as categories, in the order in which a person would list them."""

import re
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenlens.data.readers.numerals import as_mask, matches

_BOUNDED = re.compile(
    r"(?:([<≤]=?|under|below|less than|up to|小于|低于|不足)"
    r"|[>≥]=?|over|above|more than|大于|高于|超过) ?(\W?\d.*)"
)
_AT_MOST = ("or less", "or younger", "and under", "or under", "以下")
_GAPS_IN_TEXT = ("NaN", "nan", "#N/A")


def tidy_texts(texts: pa.Array) -> pa.Array:
    """Text that looks the same becomes the same: accents are composed, and no-break spaces made ordinary."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    # Up to version 25 at least, Arrow's own NFC takes accents apart.
    odd = matches(texts, r"[\pM\x{a0}\x{1100}-\x{11ff}]")
    mended = [normalize("NFC", each).replace("\xa0", " ") for each in texts.filter(odd).to_pylist()]
    return pc.replace_with_mask(texts, pa.array(odd), pa.array(mended, texts.type))


def as_categories(texts: pa.Array) -> pd.Categorical:
    encoded = texts.dictionary_encode()
    names = tidy_texts(encoded.dictionary)
    order = names.filter(~as_mask(pc.is_in(names, pa.array(_GAPS_IN_TEXT, names.type)))).unique()
    if len(order) <= 1000:
        order = pa.array(sorted(order.to_pylist(), key=_natural_order), names.type)
    codes = pc.index_in(names, order).take(encoded.indices).fill_null(-1)
    return pd.Categorical.from_codes(np.array(codes), pd.Index(order, dtype="str"), validate=False)


def is_sorted(names: list[str]) -> bool:
    """As a program leaves them that knows nothing of their meaning."""
    return names in (sorted(names), sorted(names, key=str.casefold), sorted(names, key=_natural_order))


def _natural_order(name: str) -> list[str | float]:
    """“day 2” comes before “day 10”, and “under 18” before “18–30”."""
    name = name.casefold()
    if bounded := _BOUNDED.fullmatch(name):
        name = bounded[2]
    parts = re.split(r"(\d+(?:\.\d+)?)", re.sub(r"(?<=\d),(?=\d{3}\b)", "", name))
    side = -1 if (bounded and bounded[1]) or name.endswith(_AT_MOST) else 1 if bounded else 0
    ordered: list[str | float] = [float(part) if place % 2 else part for place, part in enumerate(parts)]
    return [*ordered[:2], side, *ordered[2:]] if len(parts) > 1 else ordered
