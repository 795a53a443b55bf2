"""Finding rows by what any of their columns holds."""

import operator
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.derived import Column, derive, with_columns
from eigenlens.analysis.display_options import SELECTED
from eigenlens.analysis.tasks import Query, Task, query_task
from eigenlens.core.errors import InputError
from eigenlens.core.messages import current_language, message, use_language
from eigenlens.core.result import OnProgress, Progress
from eigenlens.core.table import Integers, Table
from eigenlens.data.cache import TableCache

CELLS_AT_ONCE = 20_000_000
_SIGNS = {
    **{"<=": operator.le, ">=": operator.ge, "≤": operator.le, "≥": operator.ge},
    **{"<": operator.lt, ">": operator.gt, "=": operator.eq, ":": operator.eq},
}
_SIGN = re.compile("|".join(_SIGNS))
_ROW_NUMBER = re.compile(r"(?:row|第)?\s*(\d[\d,]{0,14})\s*行?")

Mask = NDArray[np.bool_]


def searching(analysis: Analysis) -> Task[Integers]:
    """The rows that hold the display's words, in the table or in a derived column."""
    asked, derived = (analysis.display.find or "", current_language()), derive(analysis)
    digests = tuple(
        (name, hash(pd.util.hash_pandas_object(pd.Series(each.values, each.rows)).to_numpy().tobytes()))
        for name, each in derived.items()
        if each
    )
    return query_task(_search, analysis.recipe, analysis.result, (asked, digests), (*asked, derived))


def _search(
    query: Query[tuple[str, str, Mapping[str, Column | None]]], on_progress: OnProgress, tables: TableCache
) -> Integers:
    words, language, derived = query.given
    on_progress(Progress(message("Searching the rows")))
    with use_language(language):
        table = tables.read(query.reading)
        # A cluster is named after words that only some of its rows hold, so the table's own columns go first.
        found = find_rows(table, words)
        return found if len(found) or not derived else find_rows(with_columns(table, derived), words)


def find_rows(table: Table, words: str) -> Integers:
    """In the table's order, but for a row that is called just that, which comes first."""
    found = _in_named_column(table, words)
    if found is None:
        found = _anywhere(table, _folded(words))
    if not found.any() and "-" in words:  # a range comes last, since 35-44 may be an age group
        with suppress(InputError):
            return SELECTED.positions(words, len(found))
    rows = np.flatnonzero(found)
    return rows[np.argsort(~are_called(table, rows, words), kind="stable")]


def are_called(table: Table, rows: Integers, words: str) -> Mask:
    """Rows without names go by their numbers."""
    if table.named_rows:
        return _matching(table.frame.index[rows], _folded(words), whole=True)
    number = _ROW_NUMBER.fullmatch(_folded(words))
    return np.asarray(rows + 1 == (int(number[1].replace(",", "")) if number else 0))


def _anywhere(table: Table, words: str) -> Mask:
    index = table.frame.index
    found = _matching(index, words) if table.named_rows else are_called(table, np.arange(len(index)), words)
    for name, kind in table.dtypes.items():
        if kind.kind != "f":
            # The 7 of row 7 is also in every text that has a 7 or a 17.
            found = found | _holding(table, name, words, whole=words.isdecimal() and len(words) < 4)
    if (number := _number(words)) is None:
        return found
    # A small number is among the measurements of most rows, so those are searched last.
    for features in (False, True):
        names = [name for name in table.numbers if (table.roles[name] == "feature") == features]
        for block in _blocks(table, names):
            found = found | _equal(block, number).any(axis=1)
        if found.any():
            break
    return found


def _in_named_column(table: Table, words: str) -> Mask | None:
    """Of `island: dream` or `age > 60`. None unless the words start with a column's name."""
    words = _folded(words)
    if not (signs := list(_SIGN.finditer(words))):
        return None
    columns = {_folded(each): name for name in table.roles for each in (table.title(name), name)}
    for sign in signs:
        if (name := columns.get(words[: sign.start()].strip())) is not None:
            return _compared(table, name, sign[0], words[sign.end() :].strip())
    return None


def _compared(table: Table, name: str, sign: str, words: str) -> Mask:
    column, compare = table.column(name), _SIGNS[sign]
    if column.dtype.kind == "f" and (number := _number(words)) is not None:
        return (
            _equal(column.to_numpy(), number)
            if compare is operator.eq
            else compare(column.to_numpy(), number)
        )
    if column.dtype.kind != "f" and compare is operator.eq:
        return _holding(table, name, words, whole=sign == "=")
    if column.dtype.kind == "M":
        with suppress(ValueError, TypeError):
            return np.asarray(compare(column, pd.Timestamp(words)))
    return np.zeros(len(column), bool)


def _holding(table: Table, name: str, words: str, *, whole: bool) -> Mask:
    """Each different value is read once."""
    cells = table.column(name).astype("category").cat
    found = _matching(cells.categories, words, whole=whole)
    if table.titles and len(found) <= 1000:
        titles = pd.Index([table.title(name, str(each)) for each in cells.categories])
        found = found | _matching(titles, words, whole=whole)
    return np.asarray(np.r_[found, False][cells.codes.to_numpy()])


def _matching(cells: pd.Index, words: str, *, whole: bool = False) -> Mask:
    import pyarrow as pa
    import pyarrow.compute as pc

    texts = pc.utf8_lower(pc.utf8_normalize(pa.array(cells.astype("str"), pa.large_string()), "NFKD"))
    if " " in words and not whole:  # The telling words “top up” are also those of “top-up”.
        texts, words = pc.replace_substring_regex(texts, r"[\s-]+", " "), re.sub(r"[\s-]+", " ", words)
    found = pc.equal(texts, words) if whole else pc.match_substring(texts, words)
    return np.asarray(found.fill_null(False), bool)


def _folded(words: str) -> str:
    """A Chinese keyboard types wide digits and signs."""
    return unicodedata.normalize("NFKD", words).strip().lower()


def _number(words: str) -> float | None:
    with suppress(ValueError):
        return float(words.replace("−", "-"))
    return None


def _equal(values: NDArray[np.float64], number: float) -> Mask:
    """A file may hold 5.1 in single precision."""
    with np.errstate(over="ignore"):
        return np.asarray((values == number) | (values == (np.float32(number) if number % 1 else number)))


def _blocks(table: Table, names: Sequence[str]) -> Iterator[NDArray[np.float64]]:
    step = CELLS_AT_ONCE // len(table.frame) + 1
    return (table.cells(names[at : at + step]).to_numpy() for at in range(0, len(names), step))
