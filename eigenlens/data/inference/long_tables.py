"""A long table has a row for each observation and feature, and one column of values."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd

from eigenlens.core.errors import InputError
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.notes import Remedy
from eigenlens.core.settings import Settings
from eigenlens.core.table import Integers, Role, features_in
from eigenlens.data.inference.items import are_sightings
from eigenlens.data.inference.names import no_such_column, unique_names
from eigenlens.data.inference.roles import guess_roles, is_label_name
from eigenlens.data.limits import FEWEST_ROWS, check_shape

_MOST_KEYS = 12


def pivot_column(frame: pd.DataFrame, roles: Mapping[str, Role]) -> str | None:
    """The column that names the features of a long table, in which each row is one cell of a wide one."""
    values = features_in(roles)
    if (
        len(values) != 1
        or not 3 <= len(roles) == frame.shape[1] <= _MOST_KEYS
        or frame[values[0]].dtype.kind != "f"
    ):
        return None
    sparse = are_sightings(frame[values[0]].to_numpy())
    keys = _keys(frame, [name for name in frame if name not in values], sparse=sparse)
    texts = [name for name in keys if frame[name].dtype.kind == "O"] or keys
    texts = [name for name in texts if sparse and is_label_name(name)] or texts  # such as “species”
    return min(reversed(texts), key=lambda name: frame[name].nunique()) if keys else None


def long_table_error(name: str) -> InputError:
    problem = message(
        "This is a long table, with one value in each row. Pivot it, so that each “{name}” is a column."
    )
    remedy = Remedy(message("Pivot on “{name}”", name=name), Settings(pivot=name))
    return InputError(problem.given(name=name), "pivot", (remedy,))


def pivoted(frame: pd.DataFrame, pivot: str, notes: list[Message]) -> tuple[pd.DataFrame, bool, list[str]]:
    """The wide table, whether its rows are named, and its columns that only describe them."""
    if pivot not in frame:
        raise no_such_column(pivot, frame.columns, "pivot")
    frame = frame[frame[pivot].notna()].reset_index(drop=True)
    features = [name for name in features_in(guess_roles(frame)) if name != pivot]
    others = [name for name in frame if name != pivot and name not in features][:_MOST_KEYS]
    # Numbers may be what tells the rows apart, as a day or a subject's number does.
    found = _keys(frame, others, pivot) or _keys(frame, [*others, *features[:-1]][:_MOST_KEYS], pivot)
    keys = [name for name in found if name != pivot]
    if not keys or not features:
        problem = message(
            "The table cannot be pivoted on “{name}”: that needs a column of numbers, and columns that name "
            "each row once for each “{name}”. Remove repeated rows, or choose another column.",
            name=pivot,
        )
        raise InputError(problem, "pivot")
    rows, (columns, series) = _groups(frame, keys), pd.factorize(frame[pivot])
    first = np.unique(rows, return_index=True)[1]
    about = [name for name in frame if name != pivot and _groups(frame, [*keys, name]).max() == rows.max()]
    values = [name for name in features if name not in about and frame[name].dtype.kind == "f"]
    values = values or features[-1:]
    about = [name for name in about if name not in values]
    check_shape(len(first), len(series) * len(values))
    unseen = len(frame) < 0.75 * len(first) * len(series) and are_sightings(frame[values].to_numpy(float))
    wide = np.full((len(first), len(values), len(series)), 0.0 if unseen else np.nan)
    wide[rows, :, columns] = frame[values].to_numpy(float)
    heads = [f"{each:.15g}" if isinstance(each, float) else str(each) for each in series]
    heads = heads if len(values) == 1 else [f"{name} {each}" for name in values for each in heads]
    numbers = pd.DataFrame(
        wide.reshape(len(first), -1), columns=unique_names([*about, *heads])[0][len(about) :]
    )
    result = pd.concat([frame.loc[first, about].reset_index(drop=True), numbers], axis=1)
    note = message("Pivoted on “{name}”, with a row for each {keys}.", name=pivot, keys=listing(keys))
    notes.append(note)
    if unseen:
        notes.append(message("The values look like counts, so what the table does not list counts as 0."))
    if dropped := [name for name in frame if name not in (pivot, *about, *values)]:
        notes.append(
            message("Left out these columns, which differ within a row: {names}.", names=listing(dropped))
        )
    if named := len(keys) == 1 and result[keys[0]].dtype.kind == "O":
        result = result.set_index(pd.Index(result.pop(keys[0]), dtype="str"))
    return result, named, [name for name in about if name in result]


def _keys(frame: pd.DataFrame, names: list[str], pivot: str | None = None, sparse: bool = False) -> list[str]:
    """The fewest columns that tell all rows apart and fill their grid well. A `pivot` is one of them."""
    sizes = {name: frame[name].nunique(dropna=False) for name in (*names, *filter(None, [pivot]))}
    names = [name for name in names if 1 < sizes[name] <= len(frame) / (1.2 if pivot else 2)]
    for count in (1, 2, 3, 4) if pivot else (2, 3):
        for keys in ([*each, *filter(None, [pivot])] for each in combinations(names, count)):
            cells = np.prod([float(sizes[name]) for name in keys])
            filled = pivot or (
                cells <= (20 if sparse else 1.5) * len(frame)
                and max(map(sizes.__getitem__, keys)) >= FEWEST_ROWS
            )
            if cells >= len(frame) and filled and not frame.duplicated(keys).any():
                return keys
    return []


def _groups(frame: pd.DataFrame, keys: list[str]) -> Integers:
    return np.asarray(frame.groupby(list(dict.fromkeys(keys)), sort=False, dropna=False).ngroup())
