"""What a saved analysis chose when it prepared its table. It is replayed, since defaults change."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.core.messages import Message
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Table, features_in
from eigenlens.data.options import OMIT
from eigenlens.data.preprocessing.chosen_roles import named_columns, roles_of


@dataclass(frozen=True, kw_only=True, eq=False)
class Choices:
    """Those behind one stored result."""

    recipe: Mapping[str, str]
    """The options that were given, as a link spells them."""
    settings: Mapping[str, object]
    """The values that were used, the method's included."""
    asked: Settings
    """The preparation that was given, with the scaling that was used."""
    columns: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]
    rows: Integers
    features: tuple[str, ...]
    label: str | None
    notes: tuple[Message, ...]
    """Those of preparation."""


@dataclass(frozen=True, kw_only=True, eq=False)
class SavedTable(Table):
    choices: tuple[Choices, ...] = ()


def saved_choices(table: Table) -> tuple[Choices, ...]:
    return table.choices if isinstance(table, SavedTable) else ()


def first_encoding(table: Table, asked: Settings) -> dict[str, Any]:
    """Release 0.1.0 stored no `encoding`. This was its rule, which must never change."""
    columns = features_in(roles_of(table, asked))
    frame, count = table.frame[columns], len(table.frame)
    if OMIT.name in asked:
        frame = frame.iloc[np.delete(np.arange(count), OMIT.positions(asked[OMIT.name], count))]
    filled = frame.count()
    enough = (2 * filled >= len(frame)) | filled.index.isin(named_columns(table, asked, "include"))
    frame = frame.loc[:, enough & (filled > 0)]
    texts = frame.select_dtypes("category")
    return {
        "columns": frame.columns.tolist(),
        "categories": {name: texts[name].cat.remove_unused_categories().cat.categories for name in texts},
    }
