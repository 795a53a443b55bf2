"""A table of findings, with what its reader should be told."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from eigenlens.core.messages import Message


@dataclass(frozen=True, eq=False)
class NotedFrame:
    frame: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Headed in the current language. Its named index says what each row is, and a blank is NaN."""
    notes: Sequence[Message] = ()
    decimals: int | None = None
    """How many a paper prints, unless that should follow the numbers' size."""
    prose: str | None = None
    """The heading of the column that holds the rows' own texts."""
