"""The user's names follow their clusters when the rows are divided anew, as after leaving some out."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from eigenlens.analysis.clusters.column import merged_into
from eigenlens.analysis.clusters.holding import STABLE
from eigenlens.analysis.clusters.options import CLUSTER
from eigenlens.core.messages import Message, listing, message
from eigenlens.core.table import Integers


class Division(NamedTuple):
    rows: Integers
    """Positions in the table."""
    codes: Integers


def left_behind(link: Mapping[str, str], prefix: str) -> dict[str, dict[int, str]]:
    """The names and merges of divisions other than `prefix`: by theirs, and then by the cluster's number."""
    found = dict[str, dict[int, str]]()
    for key, name in link.items():
        parts = re.fullmatch(rf"({re.escape(CLUSTER)}\w{{8}}\.)([0-9]{{1,9}})", key)
        if parts and parts[1] != prefix:
            found.setdefault(parts[1], {})[int(parts[2])] = name
    return found


def set_aside(link: Mapping[str, str], prefix: str) -> Message | None:
    """What to say of the names that no cluster has now."""
    in_use = {name for key, name in link.items() if key.startswith(prefix)}
    names = (name for each in left_behind(link, prefix).values() for name in each.values())
    lost = dict.fromkeys(name for name in names if name not in in_use and merged_into(name) is None)
    said = message(
        "Names set aside, since their clusters have changed: {names}. Change back, and they return."
    )
    return said.given(names=listing(lost)) if lost else None


def follow(
    link: Mapping[str, str], prefix: str, now: Division, earlier: Callable[[str], Division | None]
) -> dict[str, str | None]:
    """The changes of the link that move names to the clusters that are still the same and have none."""
    changes = dict[str, str | None]()
    for old, names in left_behind(link, prefix).items():
        same = _same_clusters(then, now) if (then := earlier(old)) else {}
        for number, name in names.items():
            key, other = f"{prefix}{same.get(number)}", merged_into(name)
            if number in same and other in (None, *same) and key not in link and key not in changes:
                changes |= {f"{old}{number}": None, key: name if other is None else f"+{same[other]}"}
    return changes


def _same_clusters(then: Division, now: Division) -> dict[int, int]:
    """Old numbers to new, by Jaccard's index among the rows now in use. Above a half, a match is unique."""
    _, before, after = np.intersect1d(then.rows, now.rows, assume_unique=True, return_indices=True)
    old, new = then.codes[before] + 1, now.codes + 1  # 0 is no cluster
    shared = coo_array((np.ones(len(old)), (old, new[after])), (old.max(initial=0) + 1, new.max() + 1))
    shared.sum_duplicates()
    either = np.bincount(old)[shared.row] + np.bincount(new)[shared.col] - shared.data
    alike = (shared.data >= STABLE * either) & (shared.row > 0) & (shared.col > 0)
    return dict(zip(shared.row[alike].tolist(), shared.col[alike].tolist(), strict=True))
