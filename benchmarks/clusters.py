"""The default clusters and their markers, beside our own t-SNE of the same table."""

from collections.abc import Iterator

from harness import Row, fashion, timed
from tsne import ours

import eigenlens

TABLE = "Fashion-MNIST 70,000 × 50"


def explained(rows: int) -> int:
    p = eigenlens.project(fashion(70_000, 50)[:rows], scale="none", cache=False)
    return int(p.markers(p.clusters()).group.nunique())


def measure() -> Iterator[Row]:
    explained(4000)  # imports and compiles
    seconds, count = timed(lambda: explained(70_000), repeats=1)
    quality = f"{count} clusters, with a neighbour search of their own"
    yield Row(
        f"Clusters and markers, {TABLE}", seconds, "2 × our t-SNE", 2 * ours("tsne", TABLE)[0], 1, quality
    )
