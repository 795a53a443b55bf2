"""How clusters are asked for, in a link, in Python and on the command line."""

from __future__ import annotations

from dataclasses import dataclass

from eigenlens.core.messages import message
from eigenlens.core.parameters import Choice, Number

ALGORITHM = Choice(
    name="clusters",
    label=message("Algorithm"),
    help=message("Finds clusters in the data, by the method’s distance."),
    options={
        "auto": message("What suits the table"),
        "leiden": message("Leiden"),
        "kmeans": message("k-means"),
        "ward": message("Ward"),
        "hdbscan": message("HDBSCAN"),
    },
)
COUNT = Number(
    name="cluster_count",
    label=message("Number of clusters"),
    help=message("Left out, it is picked from the data."),
    when={ALGORITHM.name: ("leiden", "kmeans", "ward")},
    minimum=1,
    maximum=500,
    integer=True,
    slider=(2, 30),
)
RESOLUTION = Number(
    name="resolution",
    label=message("Resolution"),
    help=message("Higher gives more clusters."),
    when={ALGORITHM.name: ("leiden",)},
    minimum=0,
    above_minimum=True,
    maximum=1000,
    slider=(0.05, 10),
    log=True,
)
SMALLEST = Number(
    name="smallest",
    label=message("Smallest cluster"),
    help=message("In rows. Higher gives fewer clusters."),
    when={ALGORITHM.name: ("hdbscan",)},
    minimum=2,
    integer=True,
    slider=(2, 500),
    log=True,
)
CLUSTERING = (ALGORITHM, COUNT, RESOLUTION, SMALLEST)
CLUSTER = "cluster."
"""What the keys of the clusters' names start with: `cluster.<fingerprint>.3=B cells`, or `=+1` to merge."""


@dataclass(frozen=True)
class Clustering:
    """What is left as "auto" or None is picked from the data."""

    algorithm: str = "auto"
    count: int | None = None
    resolution: float | None = None
    smallest: int | None = None

    @staticmethod
    def of(
        algorithm: str | None, count: int | None, resolution: float | None, smallest: int | None
    ) -> Clustering:
        """An option that only one algorithm has names that algorithm."""
        if algorithm is None or algorithm == "auto":
            algorithm = "leiden" if resolution else "hdbscan" if smallest else "auto"
        for parameter, value in ((COUNT, count), (RESOLUTION, resolution), (SMALLEST, smallest)):
            if value and algorithm != "auto" and not parameter.applies({ALGORITHM.name: algorithm}):
                raise parameter.does_not_apply()
        return Clustering(algorithm, count, resolution, smallest)
