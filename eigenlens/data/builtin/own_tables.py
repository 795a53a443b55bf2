"""Tables of our own making, whose names are translated."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenlens.core.messages import SOURCE_LANGUAGE, Message, use_language
from eigenlens.core.table import Floats, Integers, Role, Table

Words = Message | str


@dataclass(frozen=True, eq=False)
class Label:
    name: Words
    values: Floats | Integers
    """Each row's value, or its index into `groups`."""
    groups: Sequence[Words] = ()


def own_table(values: Floats, features: Sequence[Words], label: Label | None = None, **traits: Any) -> Table:
    """Names given as messages are English in the table, and translated where they are shown."""
    import pandas as pd

    with use_language(SOURCE_LANGUAGE):
        frame = pd.DataFrame(np.asarray(values, float), columns=list(map(str, features)))
        roles: dict[str, Role] = dict.fromkeys(frame.columns, "feature")
        names: dict[tuple[str, str | None], Words] = {(str(each), None): each for each in features}
        if label:
            column, groups = str(label.name), list(map(str, label.groups))
            frame[column] = (
                pd.Categorical.from_codes(np.asarray(label.values, int), groups) if groups else label.values
            )
            roles[column] = "label"
            names |= {(column, None): label.name} | {(column, str(each)): each for each in label.groups}
    titles = {key: name for key, name in names.items() if isinstance(name, Message)}
    return Table(frame=frame, roles=roles, titles=titles, **traits)
