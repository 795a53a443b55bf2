"""Runs a method on a matrix exactly as it is, with none of the tidying that preparation does."""

import numpy as np
import pandas as pd

from eigenlens.analysis.compute import build_problem
from eigenlens.analysis.recipes import build_recipe
from eigenlens.core.recipe import Source
from eigenlens.core.result import ignore_progress
from eigenlens.core.settings import Settings
from eigenlens.core.table import Prepared, Table
from eigenlens.data.preprocessing.preparation import prepare
from eigenlens.reducers.methods import methods


class Unchanged:
    def apply(self, rows):
        return rows

    def undo(self, values):
        return values


class OneMatrix:
    """Stands in for the store of tables."""

    def __init__(self, data):
        self.data = data

    def read(self, reading):
        return Table(frame=None, roles={})

    def prepare(self, reading, preparation):
        if "coding" not in preparation:
            return self.data
        frame = pd.DataFrame(suited(self.data.values, preparation["coding"])).add_prefix("x")
        table = Table(frame=frame, roles=dict.fromkeys(frame, "feature"))
        if preparation["coding"] == "famd":
            table.frame["x1"] = pd.Categorical(frame["x1"].astype(str))
        return prepare(table, Settings(preparation, features=tuple(frame)))


def suited(values, coding):
    """Measurements as the methods of surveys need them: cut into three answers, or counted from both ends."""
    if coding == "ca":
        return np.c_[values - values.min(axis=0), values.max(axis=0) - values]
    low, span = values.min(axis=0), np.ptp(values, axis=0)
    answers = np.digitize((values - low) / np.where(span > 0, span, 1), [0.3301, 0.6701])
    return answers * 1.0 if coding == "mca" else np.where(np.arange(values.shape[1]) == 1, answers, values)


def posed(method, values, groups=None, label_values=None, report=ignore_progress, **options):
    """The problem and its plan. The matrix is read-only, as a shared one may be."""
    values = np.asarray(values, float).view()
    values.flags.writeable = False
    data = Prepared(
        values=values,
        rows=np.arange(len(values)),
        features=tuple(f"x{column}" for column in range(values.shape[1])),
        label=None if groups is None and label_values is None else "kind",
        groups=None if groups is None else np.asarray(groups),
        group_names=() if groups is None else tuple(map(str, range(max(groups) + 1))),
        label_values=label_values,
        steps=Unchanged(),
    )
    recipe = build_recipe(Source("memory", "matrix"), {"method": method, **options})
    return build_problem(recipe, report, OneMatrix(data))


def reduce(method, values, groups=None, **options):
    return methods()[method].run(posed(method, values, groups, **options)[0])


def extras(method, values, **options):
    found = methods()[method].extras(posed(method, values, **options)[0])
    return {name: statistic.value for name, statistic in found.items()}


def figures(reduction):
    return {name: statistic.value for name, statistic in reduction.statistics.items()}


def notes(reduction):
    return " ".join(map(str, reduction.notes))


def flips(found, expected):
    """The signs that turn each column of `found` towards that of `expected`."""
    return np.sign((np.asarray(found) * np.asarray(expected)).sum(axis=0))


def assert_same_up_to_sign(found, expected, atol):
    found = np.asarray(found)[:, : np.shape(expected)[1]]
    np.testing.assert_allclose(found * flips(found, expected), expected, atol=atol, rtol=0)
