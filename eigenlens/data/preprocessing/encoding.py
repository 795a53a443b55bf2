"""From a table's columns to features."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.memory import require_memory
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.table import Floats, Table
from eigenlens.data.inference.names import unique_names
from eigenlens.data.limits import check_shape
from eigenlens.data.readers.cells import format_numbers

MOST_CATEGORIES = 1000
_COPIES_IN_PREPARING = 3


@dataclass(frozen=True)
class Encoding:
    """How columns become features: numbers as they are, and text as one 0/1 feature for each category."""

    columns: tuple[str, ...]
    categories: Mapping[str, tuple[str, ...]]

    def sources(self) -> list[str]:
        """The column behind each feature."""
        return [name for name in self.columns for _ in self.categories.get(name, (name,))]

    def features(self) -> list[str]:
        if not self.categories:
            return list(self.columns)
        names = (
            f"{name} = {category}" if name in self.categories else name
            for name in self.columns
            for category in self.categories.get(name, (name,))
        )
        return unique_names(names)[0]

    def apply(self, frame: pd.DataFrame) -> Floats:
        """A view of the frame's numbers, where they lie side by side."""
        numeric = [name for name in self.columns if name not in self.categories]
        numbers = np.asarray(frame[numeric].to_numpy(np.float64))
        if not self.categories:
            return numbers
        sources = self.sources()
        ends = {name: place + 1 for place, name in enumerate(sources)}
        values = np.empty((len(frame), len(sources)), order="F")
        values[:, [name not in self.categories for name in sources]] = numbers
        for name, categories in self.categories.items():
            column = frame[name]
            written = format_numbers(column.to_numpy()) if column.dtype.kind == "f" else column
            codes = pd.Index(categories).get_indexer(pd.Index(written, dtype="str"))
            gaps = column.isna().to_numpy()
            if (unknown := (codes < 0) & ~gaps).any():
                problem = message(
                    "“{name}” has categories that the table did not have: {categories}.",
                    name=name,
                    categories=listing(column[unknown].unique()),
                )
                raise InputError(problem)
            values[:, ends[name] - len(categories) : ends[name]] = np.where(
                gaps[:, None], np.nan, codes[:, None] == np.arange(len(categories))
            )
        return values

    def code(self) -> list[str]:
        if not self.categories:
            return ["X = table[features].astype(float)"]
        return [
            "X = table[features]",
            "for name in categorical:",
            "    ones = pd.get_dummies(X[name], prefix=name, dtype=float)",
            "    ones.loc[X[name].isna().to_numpy()] = np.nan",
            "    X = pd.concat([X.drop(columns=name), ones], axis=1)",
            "X = X.astype(float)",
        ]

    def sentence(self) -> Message | None:
        encoded = message("Categorical variables ({names}) were one-hot encoded.")
        return encoded.given(names=listing(self.categories)) if self.categories else None


def encoding_of(table: Table, columns: list[str]) -> Encoding:
    kinds = dict(zip(table.roles, (dtype.kind for dtype in table.frame.dtypes), strict=True))
    categories = {}
    for name in (name for name in columns if kinds[name] != "f"):
        if kinds[name] == "M":
            raise InputError(
                message("“{name}” holds dates, which cannot be a feature.", name=name), "include"
            )
        used = table.frame[name].cat.remove_unused_categories().cat.categories
        if not 0 < len(used) <= MOST_CATEGORIES:
            problem = message(
                "“{name}” has {count:,} different texts; a feature can have from 1 to {limit:,}.",
                name=name,
                count=len(used),
                limit=MOST_CATEGORIES,
            )
            raise InputError(problem, "include")
        categories[name] = tuple(used)
    if categories:
        width = len(columns) - len(categories) + sum(map(len, categories.values()))
        check_shape(len(table.frame), width)
        advice = message(
            "One-hot encoding {names} makes {width:,} features. Include fewer columns of text.",
            names=listing(categories),
            width=width,
        )
        require_memory(_COPIES_IN_PREPARING * 8 * len(table.frame) * width, advice)
    return Encoding(tuple(columns), categories)
