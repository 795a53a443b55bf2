"""From what a user names as their data to a `Source`."""

import hashlib
import os
from pathlib import Path
from typing import Any

import numpy as np
import xxhash

from eigenlens.core.errors import InputError
from eigenlens.core.messages import listing, message
from eigenlens.core.recipe import Source
from eigenlens.datasets.builtin import BUILTINS


def as_source(given: Any) -> Source:
    """`given` is a built-in's name, a path, a DataFrame or a 2-D array."""
    if isinstance(given, str) and given in BUILTINS:
        return Source("builtin", given)
    if isinstance(given, str | os.PathLike):
        return file_source(Path(given).expanduser())
    return _memory_source(given)


def file_source(path: Path) -> Source:
    if not path.is_file():
        problem = message(
            "There is no file “{name}”. Give the path of a table, or one of {builtins}.",
            name=str(path),
            builtins=listing(BUILTINS, most=20),
        )
        raise InputError(problem)
    with path.open("rb") as file:
        return Source("file", path.name, hashlib.file_digest(file, "sha256").hexdigest(), path.resolve())


def _memory_source(given: Any) -> Source:
    import joblib
    import pandas as pd

    data = given if isinstance(given, pd.DataFrame) else np.asarray(given)
    digest = (
        joblib.hash(data) if isinstance(data, pd.DataFrame) else xxhash.xxh3_128_hexdigest(data.tobytes())
    )
    return Source("memory", "table", f"{data.shape}{digest}", data=data)
