"""From a table to the matrix that a method sees."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared, Table


@dataclass(frozen=True)
class Scaling:
    centre: Any
    spread: Any

    def apply(self, rows: Any) -> Floats:
        return np.asarray((np.asarray(rows, float) - self.centre) / self.spread)

    def undo(self, values: Floats) -> Floats:
        return np.asarray(values * self.spread + self.centre)


def prepare(table: Table, settings: Settings) -> Prepared:
    guessed = [name for name, role in table.roles.items() if role == "feature"]
    features = [name for name in settings.get("features", guessed) if name not in settings.get("exclude", ())]
    label = settings.get("label") or next(
        (name for name, role in table.roles.items() if role == "label"), None
    )
    values = table.frame[features].to_numpy()
    rows = np.flatnonzero(np.isfinite(values).all(axis=1))
    values = values[rows]
    steps = Scaling(0.0, 1.0)
    if settings["scale"] == "standard":
        spread = values.std(axis=0, ddof=1)
        steps = Scaling(values.mean(axis=0), np.where(spread > 0, spread, 1))
    groups = table.frame[label].cat if label and table.frame[label].dtype == "category" else None
    return Prepared(
        values=steps.apply(values),
        rows=rows,
        features=tuple(features),
        label=label,
        groups=None if groups is None else groups.codes.to_numpy()[rows],
        group_names=() if groups is None else tuple(groups.categories),
        settings=settings,
        steps=steps,
    )
