"""Whether a column holds numbers, dates or text, and the typed frame that follows."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pandas.api.internals import create_dataframe_from_blocks

from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Integers
from eigenlens.data.inference.names import row_listing, tidy_name, types_given
from eigenlens.data.inference.scales import FEWEST_COLUMNS
from eigenlens.data.inference.text_columns import as_categories
from eigenlens.data.inference.wordings import MOST_ANSWERS, ranks_of
from eigenlens.data.options import DECIMAL_MARKS
from eigenlens.data.readers.cells import Cells, as_selector, is_whole
from eigenlens.data.readers.numerals import BELOW, LIMIT, UNIT, Mask, as_mask, matches, parse_numbers

DATE = re.compile(
    r"(\d{4}[-/.年]\d\d?[-/.月]\d\d?日?|\d\d?[-/. ](\d\d?|[A-Za-z]{3,9})[-/. ]\d\d(\d\d)?"
    r"|[A-Za-z]{3,9} \d\d?, \d{4})([ T]\d\d?:\d\d.*)?"
)
_DAYS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y"),
    *("%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "%Y年%m月%d日"),
)
_DATE_FORMATS = ("ISO8601", *(day + time for day in _DAYS for time in ("", " %H:%M", " %H:%M:%S")))
_MOST_COLUMNS_NOTED = 3
_WRITTEN_BY_PROGRAMS = r"^(?:NA|<NA>|NULL|null|\\N)$"
"""Unlike “None” and “N/A”, which are also answers."""

Others = dict[int, pd.api.extensions.ExtensionArray]
"""Columns of text or dates, by position."""


@dataclass(frozen=True)
class CellType:
    """What a column holds, where that is not simply numbers."""

    name: Literal["text", "date", "quantity"]
    detail: str = ""
    """A date's format, or the unit typed beside a quantity's numbers."""
    decimal: str = ""
    """A quantity's own decimal mark."""


def guess_types(cells: Cells, decimal: str) -> dict[int, CellType]:
    words, numbers = cells.word_counts, cells.number_counts
    few_strays = (4 * words <= numbers) | ((words == 1) & (numbers > 1))
    types = dict.fromkeys([*_bands(cells), *_partly_worded(cells)], CellType("text"))
    few_strays[list(types)], units, amounts = True, {}, {}
    for column in np.flatnonzero(~few_strays).tolist():
        distinct = cells.text_of(pd.unique(cells.codes[:, column].clip(min=0))).unique()
        # One or two words that stand for many values, such as “below limit”, leave a column numeric.
        if len(distinct) <= 2 and words[column] < numbers[column]:
            continue
        first, types[column] = distinct[0].as_py(), CellType("text")
        if DATE.fullmatch(first):
            fitting = [form for form in _DATE_FORMATS if _dates(distinct[:50], form).notna().all()]
            fitting = [form for form in fitting if _dates(distinct, form).notna().all()]
            if len(fitting) == 1:  # 01/02/2024 fits two formats, and stays as it was typed.
                types[column] = CellType("date", fitting[0])
        # A few repeated quantities, such as doses, name groups.
        elif any(map(str.isdigit, first[:3])) and len(distinct) > min(12, words[column] / 2):
            units[column] = found[1] if (found := UNIT.search(first)) else ""
            amounts[column] = _without_unit(distinct[:2000], units[column])
    # The table's own mark comes last, and so has the last word.
    for mark in sorted(DECIMAL_MARKS, key=lambda mark: mark == decimal):
        for column, values in _parse_each(amounts, mark):
            if np.isnan(values).mean() <= 0.1:
                types[column] = CellType("quantity", units[column], mark)
    return types


def _holding(cells: Cells, pattern: str) -> Integers:
    """How many cells of each column have a text that matches."""
    if not (fitting := matches(cells.texts, pattern)).any():
        return np.zeros(cells.width, int)
    return np.array([np.count_nonzero(fitting[np.abs(codes)]) for codes in cells.codes.T])


def _bands(cells: Cells) -> list[int]:
    """“<18” beside “18–30” or “>18” names a group, and is no limit of detection."""
    limits = _holding(cells, LIMIT + r"[\d.,]+$")
    others = (cells.word_counts > 0) | (limits > _holding(cells, BELOW))
    return list(np.flatnonzero((limits > 0) & (limits >= cells.number_counts) & others).tolist())


def _partly_worded(cells: Cells) -> list[int]:
    """Answers with words at the ends of the scale only, in as many columns as it takes to share one."""
    mixed = np.flatnonzero((cells.word_counts > 0) & (cells.number_counts > 0))
    first = cells.numbers[:200, mixed]
    short = mixed[(is_whole(first) & ~(np.abs(first) >= MOST_ANSWERS)).all(axis=0)]
    found = [at for at in short.tolist() if _is_partly_worded(cells.column_text(at).unique().drop_null())]
    return found if len(found) >= FEWEST_COLUMNS else []


def _is_partly_worded(answers: pa.Array) -> bool:
    ranks = ranks_of(answers.to_pylist()) if len(answers) <= 2 * MOST_ANSWERS else None
    return any(map(str.isalpha, "".join(ranks or ())))


def _dates(texts: pa.Array, form: str) -> pd.DatetimeIndex:
    dates = pd.to_datetime(pd.Index(texts, dtype="str"), format=form, errors="coerce", utc=True)
    return dates.tz_localize(None)


def _without_unit(texts: pa.Array, unit: str) -> pa.Array:
    return pc.replace_substring_regex(texts, rf" ?\Q{unit}\E$", "").fill_null("")


def _parse_each(columns: Mapping[int, pa.Array], decimal: str) -> Iterable[tuple[int, Floats]]:
    """In one call, since each costs milliseconds and there may be thousands of columns."""
    if not columns:
        return ()
    numbers = parse_numbers(pa.concat_arrays(list(columns.values())), decimal)[0]
    return zip(columns, np.split(numbers, np.cumsum([len(each) for each in columns.values()])), strict=False)


def _gaps_among_numbers(cells: Cells, others: Collection[int]) -> pa.Array:
    """How the program that wrote the file spells a gap, which it does alike in every column."""
    codes = np.flatnonzero(matches(cells.texts, _WRITTEN_BY_PROGRAMS))
    if not len(codes) or not others:
        return cells.texts[:0]
    numeric = (each for at, each in enumerate(cells.codes.T) if at not in others and each.any())
    used = [np.intersect1d(-each[each < 0], codes) for each in numeric]
    return cells.texts.take(np.concatenate([codes[:0], *used])).unique()


def _are_initials(cells: Cells, column: int) -> bool:
    """Beside EU and AS, NA is North America."""
    words = cells.text_of(pd.unique(cells.codes[:, column].clip(min=0)))
    return len(words) > 1 and bool(matches(words, "^[A-Z]{2}$").all())


class Typer:
    """Guesses what the columns of some cells hold, and types any rows of the same columns likewise."""

    def __init__(
        self, cells: Cells, names: Sequence[str], decimal: str, options: Settings, notes: list[Message]
    ) -> None:
        self._names, self._types, given = names, guess_types(cells, decimal), types_given(options)
        # A column that the user calls anything but numbers keeps its words, and no note quotes them.
        for column, name in enumerate(names if given else ()):
            if given.get(name, "number") != "number" and cells.codes[:, column].any():
                self._types[column] = CellType("text")
        units = {
            names[column]: found.detail for column, found in self._types.items() if found.name == "quantity"
        }
        if with_unit := [f"{name} ({unit})" for name, unit in units.items() if unit]:
            notes.append(message("Read these as numbers with a unit: {names}.", names=listing(with_unit)))
        if without := [name for name, unit in units.items() if not unit]:
            notes.append(message("Read these with the other decimal mark: {names}.", names=listing(without)))
        self._gaps = _gaps_among_numbers(cells, self._types)
        texts = [at for at, found in self._types.items() if found.name == "text" and names[at] not in given]
        self._with_gaps = {at for at in texts if len(self._gaps) and not _are_initials(cells, at)}
        if met := [names[at] for at in sorted(self._with_gaps) if self._is_gap(cells.column_text(at)).any()]:
            note = message("As among the numbers, “{words}” counts as missing in {names}.")
            notes.append(note.given(words=listing(self._gaps.to_pylist()), names=listing(met)))

    def _is_gap(self, texts: pa.Array) -> Mask:
        return as_mask(pc.is_in(texts, self._gaps))

    def frame(self, cells: Cells, index: pd.Index, named: bool, notes: list[Message]) -> pd.DataFrame:
        return assemble(*self.columns(cells, index if named else index + 1, notes), self._names, index, notes)

    def columns(self, cells: Cells, rows: pd.Index, notes: list[Message]) -> tuple[Floats, Others]:
        """The numeric columns as one matrix, and the others by position. Notes name cells by their `rows`."""
        others: Others = {}
        strays, numeric = cells.codes > 0, np.ones(cells.width, bool)
        amounts: dict[str, dict[int, pa.Array]] = {mark: {} for mark in DECIMAL_MARKS}
        for column, found in self._types.items():
            texts = cells.column_text(column)
            if found.name == "quantity":
                amounts[found.decimal][column] = _without_unit(texts, found.detail)
            elif found.name == "date":
                others[column] = _dates(texts, found.detail).array
                strays[:, column] &= others[column].isna()
            else:
                if column in self._with_gaps:
                    texts = pc.if_else(self._is_gap(texts), None, texts)
                others[column], strays[:, column] = as_categories(texts), False
        for mark, each in amounts.items():
            for column, values in _parse_each(each, mark):
                cells.numbers[:, column] = values
                strays[:, column] &= np.isnan(values)
        notes += self._stray_notes(cells, strays, rows)
        numeric[list(others)] = False
        if (limits := _holding(cells, LIMIT + r"[\d.,]") * numeric).any():
            note = plural(
                "{count:,} value of {names} is a detection limit: “<x” counts as half of x, and “>x” as x.",
                "{count:,} values of {names} are detection limits: “<x” counts as half of x, and “>x” as x.",
                int(limits.sum()),
            )
            notes.append(note.given(names=listing(self._names[at] for at in np.flatnonzero(limits).tolist())))
        return cells.numbers[:, as_selector(numeric)], others

    def _stray_notes(self, cells: Cells, strays: Mask, rows: pd.Index) -> Iterable[Message]:
        columns = np.flatnonzero(strays.any(axis=0)).tolist()
        for group in [[column] for column in columns] if len(columns) <= _MOST_COLUMNS_NOTED else [columns]:
            words = cells.text_of(cells.codes[:, group][strays[:, group]])
            yield plural(
                "{count:,} cell of {names} is not a number and counts as missing: {words} in row {rows}.",
                "{count:,} cells of {names} are not numbers and count as missing, such as {words}. "
                "Rows: {rows}.",
                len(words),
                names=listing(self._names[column] for column in group),
                words=listing(f"“{tidy_name(word)[:40]}”" for word in words.unique()[:3].to_pylist()),
                rows=row_listing(rows, np.flatnonzero(strays[:, group].any(axis=1))),
            )


def assemble(
    numbers: Floats, others: Others, names: Sequence[str], index: pd.Index, notes: list[Message]
) -> pd.DataFrame:
    """A frame whose numeric columns are `numbers` itself, in one block, unless it holds infinities."""
    places = np.delete(np.arange(len(names)), list(others))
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
    return create_dataframe_from_blocks(blocks, index, pd.Index(names, dtype="str"))
