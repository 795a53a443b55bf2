"""From an h5ad file of counts to UMAP, clusters and markers, beside scanpy. Each runs in a fresh process.

scanpy needs Python 3.13. SCANPY_PYTHON names an interpreter that has scanpy and igraph;
without it, uv makes one. SINGLE_CELLS sets a smaller number of cells.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np
from harness import Row
from scipy import sparse
from sklearn.metrics import adjusted_rand_score

CELLS, GENES, TYPES, MARKERS = int(os.environ.get("SINGLE_CELLS", 50_000)), 20_000, 15, 100
WITH_UV = ["uv", "run", "--no-project", "--python", "3.13", "--with", "scanpy", "--with", "igraph", "python"]
RUNS = Path(__file__).with_name("single_cell_runs.py")


def write_counts(path: Path, cells: int) -> tuple[np.ndarray, np.ndarray]:
    """About 1,480 genes in each cell. Gives each cell's type, and the genes that each type raises."""
    random = np.random.default_rng(0)
    shares = np.geomspace(1, 0.1, TYPES)
    types = random.choice(TYPES, cells, p=shares / shares.sum())
    rates = np.tile(random.lognormal(0, 1.5, GENES), (TYPES, 1))
    raised = random.choice(np.argsort(rates[0])[GENES // 2 : -GENES // 50], (TYPES, MARKERS), replace=False)
    for own, genes in zip(rates, raised, strict=True):
        own[genes] *= random.uniform(2, 10, MARKERS)
    # Each molecule is drawn from a pool in which a gene has a place for each part of its rate.
    pools = [np.repeat(np.arange(GENES), random.multinomial(2**20, each / each.sum())) for each in rates]
    depths = random.lognormal(np.log(1810), 0.35, cells).astype(int)
    rows = [
        np.unique(pools[kind][random.integers(2**20, size=depth)].astype(np.int16), return_counts=True)
        for kind, depth in zip(types, depths, strict=True)
    ]
    genes, counts = (np.concatenate(each, dtype=np.int32) for each in zip(*rows, strict=True))
    starts = np.cumsum([0, *(len(each) for each, _ in rows)], dtype=np.int32)
    write_h5ad(path, sparse.csr_array((counts.astype(np.float32), genes, starts), (cells, GENES)))
    return types, raised


def write_h5ad(path: Path, counts: sparse.csr_array) -> None:
    def encoded(item: h5py.HLObject, kind: str, version: str, **more: object) -> None:
        item.attrs.update({"encoding-type": kind, "encoding-version": version, **more})

    with h5py.File(path, "w") as root:
        encoded(root, "anndata", "0.1.0")
        for part in ("data", "indices", "indptr"):
            root[f"X/{part}"] = getattr(counts, part)
        encoded(root["X"], "csr_matrix", "0.1.0", shape=counts.shape)
        for axis, stem, count in zip(("obs", "var"), "CG", counts.shape, strict=True):
            root[f"{axis}/_index"] = [f"{stem}{at}" for at in range(count)]
            encoded(root[f"{axis}/_index"], "string-array", "0.2.0")
            encoded(root[axis], "dataframe", "0.2.0", **{"_index": "_index", "column-order": []})


def judged(found: dict, types: np.ndarray, raised: np.ndarray) -> str:
    clusters = np.array(found["clusters"])
    planted = [
        int(gene[1:]) in raised[np.bincount(types[clusters == cluster]).argmax()]
        for cluster, genes in found["markers"].items()
        for gene in genes
    ]
    likeness = adjusted_rand_score(types, clusters)
    return f"{len(set(clusters))} clusters, ARI {likeness:.3f}, {np.mean(planted):.0%} of markers planted"


def measure() -> Iterator[Row]:
    peer = [python] if (python := os.environ.get("SCANPY_PYTHON")) else WITH_UV
    with tempfile.TemporaryDirectory() as folder:
        # A first run compiles, on enough cells for scanpy's approximate search.
        write_counts(first := Path(folder, "first.h5ad"), 9000)
        truth = write_counts(timed := Path(folder, "timed.h5ad"), CELLS)
        ours, theirs = (
            json.loads(subprocess.check_output([*python, RUNS, name, first, timed]).splitlines()[-1])
            for name, python in (("eigenlens", [sys.executable]), ("scanpy", peer))
        )
    work = f"Counts to UMAP, clusters and markers, {CELLS:,} × {GENES:,}"
    quality = f"{judged(ours, *truth)}; scanpy: {judged(theirs, *truth)}"
    yield Row(work, ours["seconds"], "scanpy", theirs["seconds"], 3, quality)
    yield Row(f"{work}, peak memory", ours["peak"], "scanpy", theirs["peak"], 1, unit="GB")
