"""Data prepared for the methods of categories. Euclidean distance in their `values` is the method's own."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, cast

import numpy as np

from eigenlens.core.memory import require_memory
from eigenlens.core.messages import message
from eigenlens.core.table import Floats, Integers, Prepared

Coding = Literal["mca", "famd", "ca"]


@dataclass(frozen=True, eq=False)
class Answers:
    """A table of weighted dummies and numbers, held without its zeros."""

    codes: Integers
    """Rows × columns of categories: the feature that each answer is."""
    numbers: Floats
    """Rows × columns of numbers, centred, with a mean square of 1."""
    is_number: np.typing.NDArray[np.bool_]
    weights: Floats
    """Of each feature: 1 for a number, and for a category what stands in the rows that have it."""

    def dense(self) -> Floats:
        rows, features = len(self.codes), len(self.weights)
        require_memory(8 * rows * features, message("Leave out the columns with most categories."))
        values = np.zeros((rows, features))
        values[:, self.is_number] = self.numbers
        np.put_along_axis(values, self.codes, self.weights[self.codes], axis=1)
        return values


@dataclass(frozen=True, kw_only=True, eq=False)
class Coded(Prepared):
    """For MCA and FAMD, which need only the `answers`. The `values` are made if a score asks for them."""

    values: Floats = field(
        init=False, repr=False, default=cast(Floats, cached_property(lambda self: self.answers.dense()))
    )
    answers: Answers
    omitted: str = ""
    """The rows that the recipe leaves out, for a remedy to add to."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Profiles(Prepared):
    """For CA. The `values` are each row's shares, divided by the roots of the columns' shares."""

    totals: Floats
    """Of each row."""
