"""From a source and its reading options to a table."""

import pandas as pd

from eigenlens.core.recipe import Reading
from eigenlens.core.table import Table
from eigenlens.datasets.builtin import BUILTINS


def load_table(reading: Reading) -> Table:
    source = reading.source
    if source.kind == "builtin":
        return BUILTINS[source.name].load()
    frame = (pd.read_csv(source.path) if source.path else pd.DataFrame(source.data)).rename(columns=str)
    numeric = frame.select_dtypes("number").columns
    frame = frame.astype({name: float if name in numeric else "category" for name in frame})
    label = next((name for name in frame if name not in numeric), None)
    return Table(
        frame=frame,
        roles={
            name: "feature" if name in numeric else "label" if name == label else "annotation"
            for name in frame
        },
    )
