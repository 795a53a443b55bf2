"""From a table's columns to features."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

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
    orders: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """Ordered answers, which are one feature each, scored 1, 2, …"""

    def keeping(self, columns: Iterable[str]) -> "Encoding":
        kept = dict.fromkeys(columns)
        texts = (
            {name: each[name] for name in each if name in kept} for each in (self.categories, self.orders)
        )
        return type(self)(tuple(kept), *texts)

    def sources(self) -> list[str]:
        """The column behind each feature."""
        if not self.categories:
            return list(self.columns)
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
        if self.orders:
            frame = frame.assign(
                **{name: places_of(frame[name], each) + 1 for name, each in self.orders.items()}
            )
        numbers = np.asarray(frame[numeric].to_numpy(np.float64))
        if not self.categories:
            return numbers
        sources = self.sources()
        ends = {name: place + 1 for place, name in enumerate(sources)}
        values = np.empty((len(frame), len(sources)), order="F")
        values[:, [name not in self.categories for name in sources]] = numbers
        for name, categories in self.categories.items():
            places = places_of(frame[name], categories)[:, None]
            values[:, ends[name] - len(categories) : ends[name]] = np.where(
                np.isnan(places), np.nan, places == np.arange(len(categories))
            )
        return values

    def code(self) -> list[str]:
        scoring = [
            "for name, answers in ordered.items():",
            "    scores = {answer: score for score, answer in enumerate(answers, 1)}",
            "    table[name] = table[name].astype(object).map(scores)",
        ] * bool(self.orders)
        if not self.categories:
            return [*scoring, "X = table[features].astype(float)"]
        return [
            *scoring,
            "X = table[features]",
            "for name in categorical:",
            "    ones = pd.get_dummies(X[name], prefix=name, dtype=float)",
            "    ones.loc[X[name].isna().to_numpy()] = np.nan",
            "    X = pd.concat([X.drop(columns=name), ones], axis=1)",
            "X = X.astype(float)",
        ]

    def sentences(self) -> Iterator[Message]:
        if self.orders:
            yield message(
                "Ordered answers ({names}) were scored 1, 2, and so on.", names=listing(self.orders)
            )
        if self.categories:
            names = listing(self.categories)
            yield message("Categorical variables ({names}) were one-hot encoded.", names=names)


def places_of(column: pd.Series, categories: tuple[str, ...]) -> Floats:
    """Each cell's place among the categories, and NaN for a gap."""
    found, distinct = pd.factorize(column)
    places = pd.Index(categories, dtype="str").get_indexer(_written(distinct))
    if (places < 0).any():
        problem = message(
            "“{name}” has categories that the table did not have: {categories}.",
            name=column.name,
            categories=listing(distinct[places < 0]),
        )
        raise InputError(problem)
    return np.asarray(np.append(places, np.nan)[found])


def categories_of(column: pd.Series) -> tuple[str, ...]:
    """Those that occur, in their order."""
    if column.dtype.kind == "M":
        raise InputError(
            message("“{name}” holds dates, which cannot be a feature.", name=column.name), "include"
        )
    used = pd.Index(column.dropna().unique()).sort_values()
    if not 0 < len(used) <= MOST_CATEGORIES:
        problem = message(
            "“{name}” has {count:,} different texts; a feature can have from 1 to {limit:,}.",
            name=column.name,
            count=len(used),
            limit=MOST_CATEGORIES,
        )
        raise InputError(problem, "include")
    return tuple(_written(used))


def _written(values: pd.Index) -> pd.Index:
    return pd.Index(format_numbers(values.to_numpy()) if values.dtype.kind == "f" else values, dtype="str")


def orders_in(table: Table, columns: Iterable[str]) -> dict[str, tuple[str, ...]]:
    texts = table.frame.select_dtypes("category").dtypes.to_dict()
    return {name: tuple(texts[name].categories) for name in columns if name in texts and texts[name].ordered}


def encoding_of(table: Table, columns: list[str]) -> Encoding:
    orders = orders_in(table, columns)
    texts = (name for name in columns if table.dtypes[name].kind != "f" and name not in orders)
    categories = {name: categories_of(table.frame[name]) for name in texts}
    if categories:
        width = len(columns) - len(categories) + sum(map(len, categories.values()))
        check_shape(len(table.frame), width)
        advice = message(
            "One-hot encoding {names} makes {width:,} features. Include fewer columns of text.",
            names=listing(categories),
            width=width,
        )
        require_memory(_COPIES_IN_PREPARING * 8 * len(table.frame) * width, advice)
    return Encoding(tuple(columns), categories, orders)
