"""UMAP beside manifolds-rs (the fastest peer) and umap-learn (the original), and on a million rows."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial

from harness import Row, timed
from tsne import TABLES, beside, blobs_alone, repeats


def against_manifolds(tables: tuple[str, ...] = tuple(TABLES)) -> Iterator[Row]:
    from manifolds_rs import UMAP

    for table in tables:
        runs = repeats(TABLES[table]())
        yield beside("umap", table, "manifolds-rs", UMAP().fit_transform, runs, target=3, allowed=0.01)


def against_umap_learn(tables: tuple[str, ...] = tuple(TABLES)) -> Iterator[Row]:
    """Unseeded, and so parallel. A first run, large enough for its approximate search, compiles it."""
    from umap import UMAP

    UMAP(n_epochs=20).fit(TABLES["Fashion-MNIST 10,000 × 50"]()[:5000])
    for table in tables:
        yield beside("umap", table, "umap-learn", UMAP().fit_transform, runs=1, target=None, allowed=0.01)


def million_rows() -> Iterator[Row]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
        seconds, peak, apart = fresh.submit(blobs_alone, "umap", 1_000_000).result()
    quality = f"{apart:.1%} lie beside their own cluster"
    yield Row("UMAP, 1,000,000 × 50", seconds, "the limit", 60, 1, quality)
    yield Row("UMAP, 1,000,000 × 50, peak memory", peak, "the limit", 4, 1, unit="GB")


def first_use() -> Row:
    """With so many rows that the neighbour search is compiled too."""
    code = (
        "import numpy, eigenlens; eigenlens.project(numpy.random.default_rng(0).random((10_000, 20)), 'umap')"
    )
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-c", code]
        run = partial(subprocess.run, command, check=True, env=os.environ | {"NUMBA_CACHE_DIR": empty})
        first, second = (timed(run, repeats=1)[0] for _ in range(2))
    quality = f"a new process takes {first:.1f} s the first time, and then {second:.1f} s"
    return Row("UMAP, compiling", first - second, "the limit", 10, 1, quality)


def measure() -> Iterator[Row]:
    yield from against_manifolds()
    yield from against_umap_learn()
    yield from million_rows()
    yield first_use()
