"""t-SNE beside manifolds-rs (the fastest peer) and openTSNE (the best), and its growth to a million rows."""

import multiprocessing
import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache

import numpy as np
from harness import Row, fashion, timed
from scipy.spatial.distance import pdist
from sklearn.datasets import load_digits, make_blobs
from sklearn.neighbors import NearestNeighbors

import eigenlens
from eigenlens.reducers.methods import methods

QUERIES = 5000


def curved_sheets(rows: int = 25_000, columns: int = 200) -> np.ndarray:
    """Data that nothing was tuned on: twenty noisy five-dimensional sheets of very unequal size."""
    random = np.random.default_rng(1)
    sheets = random.choice(20, rows, p=random.dirichlet(np.ones(20)))
    values = random.normal(scale=0.1, size=(rows, columns))
    for sheet in range(20):
        places = random.normal(size=((sheets == sheet).sum(), 5))
        values[sheets == sheet] += np.sin(
            places @ random.normal(scale=0.5, size=(5, columns)) + random.normal(size=columns)
        )
    return values


TABLES: dict[str, Callable[[], np.ndarray]] = {
    "digits": lambda: load_digits().data,
    "Fashion-MNIST 10,000 × 50": lambda: fashion(10_000, 50),
    "Fashion-MNIST 70,000 × 50": lambda: fashion(70_000, 50),
    "curved sheets 25,000 × 200": curved_sheets,
}


def embed(method: str, values: np.ndarray) -> np.ndarray:
    return eigenlens.project(values, method, scale="none", cache=False).coordinates.to_numpy()


def kept(values: np.ndarray, picture: np.ndarray) -> float:
    """The share of a row's 10 nearest neighbours that stay so in the picture."""
    rows = np.random.default_rng(0).permutation(len(values))[:QUERIES]
    before, after = (
        NearestNeighbors(n_neighbors=11).fit(each).kneighbors(each[rows])[1][:, 1:]
        for each in (values, picture)
    )
    return float((before[:, :, None] == after[:, None, :]).any(axis=2).mean())


def distance_correlation(values: np.ndarray, picture: np.ndarray) -> float:
    rows = np.random.default_rng(0).permutation(len(values))[:1000]
    return float(np.corrcoef(pdist(values[rows]), pdist(picture[rows]))[0, 1])


@cache
def ours(method: str, table: str) -> tuple[float, np.ndarray]:
    methods()[method].warm_up()
    values = TABLES[table]()
    return timed(lambda: embed(method, values), repeats(values))


def repeats(values: np.ndarray) -> int:
    return 3 if len(values) <= 10_000 else 1


def beside(
    method: str,
    table: str,
    peer: str,
    fit: Callable[[np.ndarray], np.ndarray],
    runs: int,
    target: float | None,
    allowed: float,
) -> Row:
    (seconds, our_picture), values = ours(method, table), TABLES[table]()
    their_seconds, picture = timed(lambda: fit(values), runs)
    our_share, their_share = kept(values, our_picture), kept(values, np.asarray(picture))
    quality = f"keeps {our_share:.3f} of neighbours, against {their_share:.3f}"
    if our_share < their_share - allowed:
        quality += f": MORE THAN {allowed} SHORT"
    layouts = (distance_correlation(values, np.asarray(each)) for each in (our_picture, picture))
    quality += "; distances correlate {:.2f}, against {:.2f}".format(*layouts)
    return Row(f"{methods()[method].title}, {table}", seconds, peer, their_seconds, target, quality)


def against_manifolds(tables: tuple[str, ...] = tuple(TABLES)) -> Iterator[Row]:
    from manifolds_rs import TSNE

    for table in tables:
        runs = repeats(TABLES[table]())
        yield beside(
            "tsne", table, "manifolds-rs", TSNE(approx="fft_3k").fit_transform, runs, target=3, allowed=0.005
        )


def against_opentsne(tables: tuple[str, ...] = tuple(TABLES)) -> Iterator[Row]:
    from openTSNE import TSNE

    for table in tables:
        yield beside(
            "tsne", table, "openTSNE", TSNE(n_jobs=-1, random_state=0).fit, runs=1, target=None, allowed=0.01
        )


def blobs_alone(method: str, rows: int) -> tuple[float, float, float]:
    """Seconds, the process's peak gigabytes, and the share of rows beside one of their own blob."""
    methods()[method].warm_up()
    # Round in all 50 dimensions, which is the hardest shape for a neighbour search.
    values, blobs = make_blobs(rows, 50, centers=30, random_state=0)
    seconds, picture = timed(lambda: embed(method, values), repeats=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    nearest = NearestNeighbors(n_neighbors=2).fit(picture).kneighbors(picture[:QUERIES])[1][:, 1]
    return seconds, peak / 1e9, float((blobs[nearest] == blobs[:QUERIES]).mean())


def million_rows() -> Iterator[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), max_tasks_per_child=1) as fresh:
        (tenth, _, _), (seconds, peak, apart) = fresh.map(blobs_alone, ["tsne"] * 2, (100_000, 1_000_000))
    quality = f"{seconds / tenth:.1f}× the time of 100,000; {apart:.1%} lie beside their own cluster"
    yield Row("t-SNE, 1,000,000 × 50", seconds, "15 × our 100,000 rows", 15 * tenth, 1, quality)
    yield Row("t-SNE, 1,000,000 × 50, peak memory", peak, "the limit", 6, 1, unit="GB")


def measure() -> Iterator[Row]:
    yield from against_manifolds()
    yield from against_opentsne()
    yield from million_rows()
