"""What is said of the clusters: their tables, how they match the label, and how they were found."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from eigenlens.analysis.analysis import Analysis
from eigenlens.analysis.clusters.algorithms import NEIGHBORS
from eigenlens.analysis.clusters.column import IN_NO_CLUSTER, NamedClusters, clusters_of, holding_task
from eigenlens.analysis.clusters.holding import KEPT
from eigenlens.analysis.clusters.separation import crossed
from eigenlens.core.messages import Message, listing, message, text
from eigenlens.data.preprocessing.target import groups_in
from eigenlens.reducers.numerics.metrics import METRICS

SILHOUETTE, STABILITY = message("Silhouette"), message("Stability")
SILHOUETTE_HELP = message("A silhouette is 1 for tight, distant clusters, and 0 for clusters that overlap.")
STABILITY_HELP = message(
    "Stability is how much of a cluster is found again in resampled rows; from 0.75 it counts as stable."
)
MOST_CLASSES = 1000


def cluster_table(analysis: Analysis, clusters: NamedClusters) -> pd.DataFrame:
    """The figures are blank while they are still to come."""
    held, codes = analysis.answer(holding_task(analysis, clusters)), clusters.codes
    columns = {
        text("Rows"): np.bincount(codes[codes >= 0], minlength=len(clusters.names)),
        str(SILHOUETTE): held.silhouettes if held else np.nan,
        str(STABILITY): held.stabilities if held else np.nan,
    }
    return pd.DataFrame(columns, pd.Index(clusters.names, name=text("Cluster")))


def cross_table(analysis: Analysis, clusters: NamedClusters) -> pd.DataFrame | None:
    """The label's groups × the clusters, if there is such a label."""
    table, plan = analysis.table, analysis.result.plan
    if not plan.label or not (groups := groups_in(table.column(plan.label), plan.rows)):
        return None
    codes, names = groups
    if not 1 < len(names) <= MOST_CLASSES:
        return None
    counts = crossed(codes, clusters.codes, len(names), len(clusters.names))[:-1]
    index = pd.Index([table.title(plan.label, name) for name in names], name=table.title(plan.label))
    frame = pd.DataFrame(counts, index, [*clusters.names, str(IN_NO_CLUSTER)])
    return frame if counts[:, -1].any() else frame.iloc[:, :-1]


def agreement(counts: pd.DataFrame) -> float:
    """Hubert and Arabie's adjusted Rand index, of a cross-table."""
    cells = counts.to_numpy(float)
    both, rows, columns, every = (
        np.sum(each * (each - 1)) for each in (cells, cells.sum(axis=1), cells.sum(axis=0), cells.sum())
    )
    chance = rows * columns / every
    return float((both - chance) / room) if (room := (rows + columns) / 2 - chance) else 1.0


def cluster_notes(analysis: Analysis) -> list[Message]:
    """The verdict first."""
    if not (clusters := clusters_of(analysis)):
        return []
    held = analysis.worked_out(holding_task(analysis, clusters))
    return [held.verdict, *clusters.found.notes, *held.notes]


def how_found(analysis: Analysis, clusters: NamedClusters) -> Iterator[Message]:
    found, asked = clusters.found, analysis.display.clustering
    used, metric = found.used, METRICS[analysis.result.plan.metric]
    sentences = {
        "leiden": message(
            "Clusters were found by the Leiden algorithm (Traag et al., 2019) at a resolution of "
            "{resolution:g}, on the graph of up to {neighbors} nearest neighbours ({metric} distance)."
        ),
        "kmeans": message("Clusters were found by k-means, as the best of ten starts ({metric} distance)."),
        "ward": message("Clusters were found by Ward’s method (ward.D2 in R; {metric} distance)."),
        "hdbscan": message(
            "Clusters of at least {smallest} rows were found by HDBSCAN (Campello et al., 2013; {metric} "
            "distance), which left {strays:,} rows in none."
        ),
    }
    strays = int((found.codes < 0).sum())
    yield sentences[used.algorithm].given(metric=metric, neighbors=NEIGHBORS, strays=strays, **vars(used))
    if found.count < found.communities:
        joined = message(
            "Its {communities} communities were joined into {count}, the most densely linked first."
        )
        yield joined.given(communities=found.communities, count=found.count)
    if asked and not asked.count and used.count and found.count != found.communities:
        yield message("The number of clusters was picked by the silhouette and the gaps between them.")
    for code in np.flatnonzero(np.bincount(clusters.merged[:-1]) > 1):
        numbers = np.flatnonzero(clusters.merged == code) + 1
        yield message("Clusters {numbers} were merged by hand.", numbers=listing(map(str, numbers), most=50))


def cluster_sentences(analysis: Analysis) -> Iterator[Message]:
    """For a paper's methods section."""
    if not (clusters := clusters_of(analysis)):
        return
    held = analysis.worked_out(holding_task(analysis, clusters))
    yield from how_found(analysis, clusters)
    if len(clusters.names) > 1:
        yield message(
            "The {count} clusters had a mean silhouette of {silhouette:z.2f}, and a mean Jaccard stability "
            "of {stability:.2f} over {runs} random subsets of {kept:.0%} of the rows (Hennig, 2007).",
            count=len(clusters.names),
            silhouette=held.silhouette,
            stability=float(held.stabilities.mean()),
            runs=held.runs,
            kept=KEPT,
        )
        if (counts := cross_table(analysis, clusters)) is not None:
            matched = message("Their adjusted Rand index with {label} was {index:z.2f}.")
            yield matched.given(label=counts.index.name, index=agreement(counts))
    yield from cluster_notes(analysis)
