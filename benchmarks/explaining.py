"""What follows a picture, beside the lines of pandas, SciPy or scikit-learn that one would write for it."""

from collections.abc import Callable, Iterator

import numpy as np
import pandas as pd
import plotly.express as px
from harness import Row, timed
from scipy.cluster.hierarchy import fcluster, leaves_list, linkage
from sklearn.cluster import KMeans
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

import eigenlens
from eigenlens.analysis.rows.search import find_rows

GROUPS = 8


def study(rows: int, features: int) -> pd.DataFrame:
    """Named rows in groups, with a site and a note beside their features."""
    random = np.random.default_rng(0)
    values, groups = make_blobs(rows, features, centers=GROUPS, cluster_std=6, random_state=0)
    table = pd.DataFrame(values, [f"sample {at}" for at in range(rows)]).add_prefix("f")
    sites = random.choice([f"site {letter}" for letter in "abcdef"], rows)
    return table.assign(group=np.array(list("ABCDEFGH"))[groups], site=sites)


def after_pca(table: pd.DataFrame, work: Callable[[eigenlens.Projection], object]) -> tuple[float, object]:
    """Each run has a projection of its own, which is not timed."""
    fresh = [eigenlens.project(table, scale="none", label="group", cache=False) for _ in range(3)]
    return timed(lambda: work(fresh.pop()))


def on_any_table(table: pd.DataFrame) -> Iterator[Row]:
    values, size = table.select_dtypes("number"), f"{len(table):,} × {table.shape[1] - 2}"
    pca = PCA(2).fit(values)

    def row(work: str, ours: Callable, peer: str, theirs: Callable, compared: Callable | None = None) -> Row:
        (seconds, found), (peers, expected) = after_pca(table, ours), timed(theirs)
        return Row(
            f"{work}, {size}", seconds, peer, peers, quality=compared(found, expected) if compared else ""
        )

    def limits() -> np.ndarray:
        scores = pca.transform(values)
        t2 = (scores**2 / pca.explained_variance_).sum(axis=1)
        return np.c_[t2, ((values.to_numpy() - pca.inverse_transform(scores)) ** 2).sum(axis=1)]

    def effects() -> pd.DataFrame:
        found = {}
        for group in table.group.unique():
            inside, rest = values[table.group == group], values[table.group != group]
            squares = (len(inside) - 1) * inside.var() + (len(rest) - 1) * rest.var()
            found[group] = (inside.mean() - rest.mean()) / np.sqrt(squares / (len(table) - 2))
        return pd.DataFrame(found)

    def shares() -> pd.DataFrame:
        scores = pd.DataFrame(pca.transform(values), table.index)
        return pd.DataFrame(
            {by: scores.groupby(table[by]).transform("mean").var() / scores.var() for by in ("group", "site")}
        )

    def heatmap() -> object:
        means = ((values - values.mean()) / values.std()).groupby(table.group).mean()
        return px.imshow(
            means.iloc[leaves_list(linkage(means, "ward")), leaves_list(linkage(means.T, "ward"))]
        )

    def search() -> np.ndarray:
        texts = table.select_dtypes(exclude="number").reset_index()
        return np.flatnonzero(texts.apply(lambda each: each.str.contains("site c", case=False)).any(axis=1))

    def differ(found: object, expected: object) -> str:
        return f"they differ by at most {np.abs(np.asarray(found) - np.asarray(expected)).max():.0e}"

    yield row("T² and Q", lambda p: p.outliers()[["t2", "q"]], "scikit-learn, with no limits", limits, differ)
    yield row(
        "Markers",
        lambda p: p.markers(),
        "pandas",
        effects,
        lambda found, expected: differ(found.effect.max(), expected.max(axis=None)),
    )
    yield row("Associations", lambda p: p.associations().loc[["group", "site"]].T, "pandas", shares, differ)
    yield row("Heatmap", lambda p: p.figure("heatmap"), "SciPy and Plotly Express", heatmap)
    yield row("Search", lambda p: find_rows(p._table, "site c"), "pandas", search, differ)
    neighbors = NearestNeighbors(n_neighbors=10)
    yield row(
        "Labels that disagree",
        lambda p: p.disagreements(),
        "scikit-learn’s neighbours alone",
        lambda: neighbors.fit(values).kneighbors(),
    )

    def alike(found: pd.Series, expected: np.ndarray) -> str:
        return f"ARI {adjusted_rand_score(found, expected):.3f} between them"

    kmeans = KMeans(GROUPS, n_init=10, random_state=0)
    yield row(
        "k-means",
        lambda p: p.clusters("kmeans", GROUPS),
        "scikit-learn",
        lambda: kmeans.fit_predict(values),
        alike,
    )
    if len(table) <= 5000:
        yield row(
            "Ward",
            lambda p: p.clusters("ward", GROUPS),
            "SciPy",
            lambda: fcluster(linkage(values, "ward"), GROUPS, "maxclust"),
            alike,
        )


def measure() -> Iterator[Row]:
    yield from on_any_table(study(2000, 20))
    yield from on_any_table(study(40_000, 60))
