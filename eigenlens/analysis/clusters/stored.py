"""The clusters in a saved analysis. Another release or machine might find others, which have no names."""

from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from eigenlens.analysis.clusters.algorithms import ALGORITHMS, Clusters
from eigenlens.analysis.clusters.options import CLUSTERING, Clustering
from eigenlens.core.recipe import Source
from eigenlens.data.readers.archive import as_said, open_saved, read_array, require


def clusters_entry(asked: Clustering, found: Clusters) -> dict[str, object]:
    return {
        "asked": _as_options(asked),
        "used": _as_options(found.used),
        "codes": found.codes,
        "communities": found.communities,
        "tree": found.tree,
        "notes": list(map(str, found.notes)),
    }


def saved_clusters(source: Source, asked: Clustering) -> Clusters | None:
    """Those of its first result, if `asked` is how they were asked for or spells out what was picked."""
    from scipy.cluster.hierarchy import is_valid_linkage

    with open_saved(source) as (archive, contents):
        if not (stored := contents.get("clusters")):
            return None
        then, used = _parsed(stored["asked"]), _parsed(stored["used"])
        if asked not in (then, replace(then, count=used.count), used):
            return None
        codes = read_array(archive, stored["codes"], "i")
        rows = read_array(archive, contents["results"][0]["rows"], "i")
        tree = read_array(archive, stored["tree"], "f") if stored["tree"] else None
        numbers = np.unique(codes[codes != -1])
        require(codes.shape == rows.shape and np.array_equal(numbers, np.arange(len(numbers))))
        require(tree is None or (len(tree) == len(rows) - 1 and is_valid_linkage(tree)))
        require(used.algorithm in ALGORITHMS)
        return Clusters(codes, used, int(stored["communities"]), tree, tuple(map(as_said, stored["notes"])))


def _as_options(clustering: Clustering) -> dict[str, object]:
    return {each.name: value for each, value in zip(CLUSTERING, astuple(clustering), strict=True)}


def _parsed(options: Mapping[str, object]) -> Clustering:
    given = ((each, options[each.name]) for each in CLUSTERING)
    values: list[Any] = [None if value is None else each.parse(value) for each, value in given]
    return Clustering(*values)
