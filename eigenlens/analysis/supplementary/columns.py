"""The columns that are no features, and which of them are numbers and which are categories."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenlens.core.result import Plan
from eigenlens.core.table import Table
from eigenlens.data.inference.prose import prose_columns
from eigenlens.data.inference.roles import is_identifier, names_groups
from eigenlens.data.preprocessing.chosen_roles import roles_of
from eigenlens.data.preprocessing.target import groups_in

FEWEST_VALUES = 3


@dataclass(frozen=True, eq=False)
class Supplementary:
    """One column, over the rows of a picture."""

    name: str
    values: np.typing.NDArray[Any]
    """Numbers with NaN for a gap, or indices into `categories` with −1."""
    categories: tuple[str, ...] = ()

    @property
    def known(self) -> np.typing.NDArray[np.bool_]:
        return self.values >= 0 if self.categories else np.isfinite(self.values)


def supplementary_columns(table: Table, plan: Plan) -> Iterator[Supplementary]:
    """Identifiers, free text, constants and stored coordinates describe no axis, and are passed over."""
    passed = {
        *plan.columns,
        *prose_columns(table),
        *(name for each in table.embeddings.values() for name in each),
    }
    # The bands that were cropped from spectra would bury the reference values.
    passed |= set(table.wavelengths) - {plan.label}
    for name, role in roles_of(table, plan.preparation).items():
        if role != "feature" and name not in passed and name in table.frame:
            column = _read(table, plan, name)
            if column and column.known.sum() >= FEWEST_VALUES and np.ptp(column.values[column.known]):
                yield column


def beyond_the_label(table: Table, plan: Plan) -> bool:
    """A label's groups are in the picture already, as its colours."""
    return any(each.name != plan.label or not each.categories for each in supplementary_columns(table, plan))


def _read(table: Table, plan: Plan, name: str) -> Supplementary | None:
    column, is_label = table.frame[name], name == plan.label
    is_number = column.dtype.kind == "f"
    coded = is_number and names_groups(column)
    if (not is_number or is_label or coded) and (groups := groups_in(column, plan.rows, coded)):
        codes, names = groups
        sizes = np.bincount(codes[codes >= 0])
        # Names and sentences seldom repeat, even where one of them, such as "none", is common.
        if (sizes > 1).sum() >= (1 if is_label else len(sizes) / 2):
            return Supplementary(name, codes, names)
    if column.dtype.kind == "M":
        return Supplementary(name, ((column - column.min()) / pd.Timedelta(days=1)).to_numpy()[plan.rows])
    if is_number and not is_identifier(table.frame, name):
        return Supplementary(name, column.to_numpy()[plan.rows])
    return None
