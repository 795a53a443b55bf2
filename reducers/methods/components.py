"""How many components a method gives, and which way they point."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from eigenlens.core.messages import message
from eigenlens.core.parameters import Number
from eigenlens.core.settings import Settings
from eigenlens.core.table import Floats, Prepared


def components_parameter(limit: Callable[[Prepared, Settings], float], **changes: Any) -> Number:
    """The `components` of a method that can give `limit` of them: two, or one where only one exists."""
    usual = Number(
        name="components",
        label=message("Components"),
        help=message("How many components to keep."),
        default=lambda data, settings: int(min(2, limit(data, settings))),
        minimum=1,
        integer=True,
        limit=limit,
        slider=(1, 10),
        grid=(2, 3, 4),
    )
    return replace(usual, **changes)


def signs(columns: Floats) -> Floats:
    """The one sign rule: multiplied by these, each column's entry of largest magnitude is positive."""
    magnitudes = np.abs(columns)
    # The first of near-equal entries decides, so that rounding cannot mirror a symmetric picture.
    deciding = (magnitudes >= magnitudes.max(axis=0) * (1 - 1e-6)).argmax(axis=0)
    return np.where(columns[deciding, np.arange(columns.shape[1])] < 0, -1.0, 1.0)
