"""Which columns hold free text."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from eigenlens.core.settings import Settings
from eigenlens.core.table import Role, Table
from eigenlens.data.inference.names import unique_names

# Chinese and Japanese have no spaces, and about two characters to a word.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{1,2}|[^\W\d_]\S*")
_CELLS_SAMPLED = 50


def prose_columns(table: Table) -> list[str]:
    """Those that were typed as text, and annotations of many different sentences."""
    described = (name for name, role in table.roles.items() if role == "annotation" and name in table.frame)
    return [name for name in described if name in table.texts or _is_prose(table.frame[name])]


def texts_in(table: Table, rows: pd.DataFrame) -> list[str]:
    """The text of each of these rows, which may be the table's or new ones; "" where it has none."""
    name = next((name for name in prose_columns(table) if name in rows), None)
    return [""] * len(rows) if name is None else rows[name].astype("str").fillna("").tolist()


def names_as_text(table: Table) -> Table:
    """Sentences that were taken for the rows' names become a column, whose words can mark groups."""
    names = table.frame.index
    if names.dtype != "str" or table.sparse or prose_columns(table):
        return table
    if not _is_prose(texts := pd.Series(names, dtype="category")):
        return table
    name = unique_names([*table.roles, names.name or "text"])[0][-1]
    frame = pd.concat([texts.rename(name), table.frame.reset_index(drop=True)], axis=1)
    roles: dict[str, Role] = {name: "annotation", **table.roles}
    reading = Settings(table.reading, row_names=False) if "row_names" in table.reading else table.reading
    return replace(table, frame=frame, named_rows=False, roles=roles, reading=reading)


def _is_prose(column: pd.Series) -> bool:
    if column.dtype != "category" or len(cells := column.cat.categories) <= min(len(column) / 4, 100):
        return False
    words = [len(_WORD.findall(str(cell)[:200])) for cell in cells[:: len(cells) // _CELLS_SAMPLED + 1]]
    return bool(np.mean(words) >= (3 if len(cells) > column.count() / 2 else 6))
