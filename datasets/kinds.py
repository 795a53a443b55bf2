"""Whether a column holds numbers, dates or text, and the typed frame that follows."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.internals import create_dataframe_from_blocks

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.table import Floats
from eigenlens.datasets.cells import Cells, as_selector
from eigenlens.datasets.names import row_listing
from eigenlens.datasets.numerals import Mask, as_mask, matches, means_missing, parse_numbers
from eigenlens.datasets.options import DECIMAL_MARKS

DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d(\d\d)?"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d\d?:\d\d.*)?"
)
_DAYS = (
    "%d/%m/%Y",
    "%m/%d/%Y",
    "%d.%m.%Y",
    "%d-%m-%Y",
    "%m-%d-%Y",
    "%d %b %Y",
    "%d-%b-%Y",
    "%b %d, %Y",
    "%Y年%m月%d日",
)
_DATE_FORMATS = ("ISO8601", *(day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S")))
_WITH_UNIT = r"^(?P<number>.*\d) ?(?P<unit>[\pL°℃][\pL°/²³.]{0,7})$"
_GAPS_IN_TEXT = ("NaN", "nan", "#N/A")
_MOST_COLUMNS_NOTED = 3


@dataclass(frozen=True)
class Kind:
    """What a column holds, where that is not simply numbers."""

    name: Literal["text", "date", "quantity"]
    detail: str = ""
    """A date's format, or the unit typed beside a quantity's numbers."""
    decimal: str = ""
    """A quantity's own decimal mark."""


def guess_kinds(cells: Cells, decimal: str) -> dict[int, Kind]:
    words, numbers = cells.word_counts, cells.number_counts
    few_strays = (4 * words <= numbers) | ((words == 1) & (numbers > 1))
    kinds = {}
    for column in np.flatnonzero(~few_strays).tolist():
        span = cells.span(column)
        distinct = cells.texts[span].filter(cells.is_word[span]).unique()
        # One or two words that stand for many values, such as “below limit”, leave a column numeric.
        if len(distinct) > 2 or words[column] >= numbers[column]:
            kinds[column] = _kind_of_words(distinct, int(words[column]), decimal)
    return kinds


def _kind_of_words(distinct: pa.Array, count: int, decimal: str) -> Kind:
    first = distinct[0].as_py()
    if DATE.fullmatch(first):
        fitting = [form for form in _DATE_FORMATS if _dates(distinct[:50], form).notna().all()]
        fitting = [form for form in fitting if _dates(distinct, form).notna().all()]
        # 01/02/2024 fits two formats. It stays as it was typed.
        return Kind("date", fitting[0]) if len(fitting) == 1 else Kind("text")
    # A few repeated quantities, such as doses, name groups.
    if any(map(str.isdigit, first[:3])) and len(distinct) > min(12, count / 2):
        unit = (pc.extract_regex(distinct[:1], _WITH_UNIT)[0].as_py() or {"unit": ""})["unit"]
        for mark in sorted(DECIMAL_MARKS, key=lambda mark: mark != decimal):
            if np.isnan(_quantities(distinct[:2000], unit, mark)).mean() <= 0.1:
                return Kind("quantity", unit, mark)
    return Kind("text")


def _dates(texts: pa.Array, form: str) -> pd.DatetimeIndex:
    return pd.to_datetime(pd.Index(texts, dtype="str"), format=form, errors="coerce", utc=True).tz_localize(
        None
    )


def _quantities(texts: pa.Array, unit: str, decimal: str) -> Floats:
    return parse_numbers(
        pc.replace_substring_regex(texts, rf" ?\Q{unit}\E$", "") if unit else texts, decimal
    )[0]


def tidy_texts(texts: pa.Array) -> pa.Array:
    """Text that looks the same becomes the same: accents are composed, and no-break spaces made ordinary."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    odd = matches(texts, r"[\pM\x{a0}\x{1100}-\x{11ff}]")
    mended = [
        unicodedata.normalize("NFC", each).replace("\xa0", " ") for each in texts.filter(odd).to_pylist()
    ]
    return pc.replace_with_mask(texts, pa.array(odd), pa.array(mended, texts.type))


def as_categories(texts: pa.Array) -> pd.Categorical:
    encoded = texts.dictionary_encode()
    names = tidy_texts(encoded.dictionary)
    order = names.filter(~as_mask(pc.is_in(names, pa.array(_GAPS_IN_TEXT, names.type)))).unique()
    if len(order) <= 1000:
        order = pa.array(sorted(order.to_pylist(), key=_natural_order), names.type)
    codes = pc.index_in(names, order).take(encoded.indices).fill_null(-1)
    return pd.Categorical.from_codes(np.array(codes), pd.Index(order, dtype="str"), validate=False)


def _natural_order(name: str) -> list[str]:
    """“day 2” comes before “day 10”."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name.casefold())]


@dataclass(frozen=True)
class RowNames:
    """How notes refer to rows."""

    names: pd.Index | None
    start: int = 0


def type_columns(
    cells: Cells, kinds: Mapping[int, Kind], names: Sequence[str], rows: RowNames
) -> tuple[Floats, dict[int, Any], list[Message]]:
    """The numeric columns as one matrix, the others by position, and notes on cells that were lost."""
    others: dict[int, Any] = {}
    strays = cells.is_word.copy()
    for column, kind in kinds.items():
        span, texts = cells.span(column), cells.column_text(column)
        if kind.name == "quantity":
            cells.numbers[:, column] = _quantities(texts.fill_null(""), kind.detail, kind.decimal)
            strays[span] &= np.isnan(cells.numbers[cells.rows[span], column])
        elif kind.name == "date":
            others[column] = _dates(texts, kind.detail).array
            strays[span] = others[column].isna()[cells.rows[span]] & ~means_missing(cells.texts[span])
        else:
            others[column], strays[span] = as_categories(texts), False
    notes = [] if rows.start else _quantity_notes(kinds, names)
    numeric = np.ones(cells.width, bool)
    numeric[list(others)] = False
    return cells.numbers[:, as_selector(numeric)], others, notes + _stray_notes(cells, strays, names, rows)


def _quantity_notes(kinds: Mapping[int, Kind], names: Sequence[str]) -> list[Message]:
    quantities = {names[column]: kind.detail for column, kind in kinds.items() if kind.name == "quantity"}
    notes = []
    if with_unit := [f"{name} ({unit})" for name, unit in quantities.items() if unit]:
        notes.append(message("Read these as numbers with a unit: {names}.", names=listing(with_unit)))
    if without := [name for name, unit in quantities.items() if not unit]:
        notes.append(message("Read these with the other decimal mark: {names}.", names=listing(without)))
    return notes


def _stray_notes(cells: Cells, strays: Mask, names: Sequence[str], rows: RowNames) -> list[Message]:
    columns = np.unique(cells.columns[strays]).tolist()
    notes = []
    for group in [[column] for column in columns] if len(columns) <= _MOST_COLUMNS_NOTED else [columns]:
        here = strays & np.isin(cells.columns, group)
        words = cells.texts.filter(here).unique()[:4].to_pylist()
        note = plural(
            "{count:,} cell of {names} is not a number and counts as missing: {words} in row {rows}.",
            "{count:,} cells of {names} are not numbers and count as missing, such as {words}. Rows: {rows}.",
            int(here.sum()),
            names=listing(names[column] for column in group),
            words=listing(f"“{word[:40]}”" for word in words),
            rows=row_listing(rows.names, np.unique(cells.rows[here]), rows.start),
        )
        notes.append(note)
    return notes


def assemble(
    numbers: Floats, others: Mapping[int, Any], names: Sequence[str], index: pd.Index
) -> tuple[pd.DataFrame, list[Message]]:
    """A frame whose numeric columns are `numbers` itself, in one block, unless it holds infinities."""
    places = np.setdiff1d(np.arange(len(names)), list(others))
    notes = []
    if (infinite := np.isinf(numbers)).any():
        numbers = np.where(infinite, np.nan, numbers)
        note = plural(
            "{count:,} infinite value counts as missing, in {names}.",
            "{count:,} infinite values count as missing, in {names}.",
            int(infinite.sum()),
            names=listing(names[place] for place in places[infinite.any(axis=0)]),
        )
        notes.append(note)
    blocks = [(numbers.T, places)] if len(places) else []
    for place, column in others.items():
        values = column if isinstance(column, pd.Categorical) else np.asarray(column)[None]
        blocks.append((values, np.array([place])))
    return create_dataframe_from_blocks(blocks, index, pd.Index(names, dtype="str")), notes
