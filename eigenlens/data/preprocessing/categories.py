"""Preparing categories for MCA and FAMD. Gaps are dealt with as ever, on a code for each answer."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from eigenlens.core.coded import Answers, Coded
from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message, plural
from eigenlens.core.table import Floats, Prepared, Table
from eigenlens.data.limits import FEWEST_FEATURES
from eigenlens.data.preprocessing.coded_columns import CODING, MOST_ANSWERS
from eigenlens.data.preprocessing.encoding import Encoding, categories_of, orders_in, places_of
from eigenlens.data.preprocessing.pipeline import Pipeline
from eigenlens.data.preprocessing.scale import varying
from eigenlens.data.preprocessing.step import Step

NO_ANSWER = "(missing)"


@dataclass(frozen=True)
class Codes(Encoding):
    """One feature for each column, in which a category is its number."""

    def sources(self) -> list[str]:
        return list(self.columns)

    def features(self) -> list[str]:
        return list(self.columns)

    def apply(self, frame: pd.DataFrame) -> Floats:
        values = np.empty((len(frame), len(self.columns)), order="F")
        is_number = [name not in self.categories for name in self.columns]
        numbers = tuple(name for name in self.columns if name not in self.categories)
        values[:, is_number] = Encoding(numbers, {}, self.orders).apply(frame)
        silent = np.isnan(values[:, is_number]).all(axis=1)
        for place, name in enumerate(self.columns):
            if categories := self.categories.get(name):
                gaps = np.isnan(places := places_of(frame[name], categories))
                gap = categories.index(NO_ANSWER) if NO_ANSWER in categories else np.nan
                values[:, place] = np.where(gaps, gap, places)
                silent &= gaps
        values[silent] = np.nan
        return values

    def sentences(self) -> Iterator[Message]:
        return Encoding(self.columns, {}, self.orders).sentences()


def codes_for(table: Table, columns: list[str], coding: str, *, keep_gaps: bool) -> Codes:
    """With `keep_gaps`, a missing answer is one more category. To MCA numbers are categories too."""
    categories = {}
    for name, column in table.frame[columns].items():
        if coding == "famd" and (
            column.dtype.kind == "f" or (column.dtype.kind == "O" and column.cat.ordered)
        ):
            continue
        if column.dtype.kind == "f" and (count := column.nunique()) > MOST_ANSWERS:
            problem = message(
                "“{name}” has {count:,} different numbers, too many for MCA to take as categories. "
                "Exclude it, or try FAMD.",
                name=name,
                count=count,
            )
            raise InputError(problem, "features")
        found = categories_of(column) if column.count() else (NO_ANSWER,)
        gap = keep_gaps and column.hasnans and NO_ANSWER not in found
        categories[name] = (*found, *[NO_ANSWER] * gap)
    if coding == "mca" and len(columns) < FEWEST_FEATURES:
        problem = message("MCA needs at least 2 columns of categories. Try PCA, or FAMD if there is one.")
        raise InputError(problem, "method")
    return Codes(
        tuple(columns), categories, orders_in(table, (name for name in columns if name not in categories))
    )


class Weigh(Step[str]):
    """From codes to a dummy for each category that occurs, divided by the root of its share of the rows.

    Numbers are standardised. For MCA all is divided by the root of the number of columns too.
    """

    parameter = CODING

    def fit(self, values: Floats, categories: Mapping[str, tuple[str, ...]]) -> Answers:
        self._is_number = np.array([name not in categories for name in self.features])
        self._categories = {name: categories[name] for name in self.features if name in categories}
        counts = [
            np.bincount(column.astype(np.intp), minlength=len(categories[name]))
            if name in categories
            else np.array([len(values)])
            for name, column in zip(self.features, values.T, strict=True)
        ]
        self.kept = np.repeat(np.arange(len(counts)), list(map(np.count_nonzero, counts)))
        self.gappy = [
            name
            for name, each in zip(self.features, counts, strict=True)
            if categories.get(name, ("",))[-1] == NO_ANSWER and each[-1]
        ]
        occurs = np.concatenate(counts) > 0
        self._starts = np.cumsum([0, *map(len, counts[:-1])])[~self._is_number]
        self._feature_of_code = np.where(occurs, occurs.cumsum() - 1, -1).astype(np.int32)
        self.names = np.array(Encoding(tuple(self.features), categories).features())[occurs].tolist()
        columns = len(counts) if self.setting == "mca" else 1
        self._weights = np.sqrt(len(values) / np.concatenate(counts)[occurs] / columns)

        numbers = values[:, self._is_number]
        self._mean = numbers.mean(axis=0)
        # Squares overflow or vanish long before the numbers themselves do.
        size = np.where(varying(numbers), np.ptp(numbers, axis=0), np.inf)
        self._spread = size * np.where(size < np.inf, ((numbers - self._mean) / size).std(axis=0), 1)
        return self._answers(values)

    def transform(self, values: Floats) -> Floats:
        return self._answers(values).dense()

    def sentence(self) -> Message | None:
        said = message("A missing answer was treated as a category of its own ({names}).")
        return said.given(names=listing(self.gappy)) if self.gappy else None

    def _answers(self, values: Floats) -> Answers:
        codes = self._feature_of_code[values[:, ~self._is_number].astype(np.intp, order="C") + self._starts]
        if (unknown := (codes < 0).any(axis=0)).any():
            names = listing(name for name, lacks in zip(self._categories, unknown, strict=True) if lacks)
            raise InputError(
                message("The new rows have answers in {names} that no fitted row had.", names=names)
            )
        numbers = (values[:, self._is_number] - self._mean) / self._spread
        return Answers(codes, numbers, self._is_number[self.kept], self._weights)


def answers(data: Prepared, pipeline: Pipeline, omitted: str) -> Coded:
    """`data` hold the codes."""
    step = Weigh(data.settings, data.features)
    found = step.fit(data.values, pipeline.categories)
    pipeline = replace(pipeline, steps=(*pipeline.steps, step))
    gappy = step.gappy
    note = plural(
        "A missing answer is a category of its own, in {count:,} column: {names}.",
        "A missing answer is a category of its own, in {count:,} columns: {names}.",
        len(gappy),
        names=listing(gappy),
    )
    notes = (*data.notes, *[note] * bool(gappy))
    data = replace(
        data, features=tuple(step.names), columns=tuple(pipeline.sources()), steps=pipeline, notes=notes
    )
    return Coded(
        answers=found,
        omitted=omitted,
        **{name: each for name, each in vars(data).items() if name != "values"},
    )
