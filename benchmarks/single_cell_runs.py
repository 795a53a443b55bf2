"""One side of single_cell.py: `python single_cell_runs.py eigenlens|scanpy FIRST.h5ad TIMED.h5ad`."""

import gc
import json
import re
import sys
import time
from pathlib import Path

LISTED = 10


def with_eigenlens(path: str) -> tuple[list[str], dict[str, list[str]]]:
    import eigenlens

    projection = eigenlens.project(path, "umap", cache=False)
    clusters = projection.clusters("leiden")
    markers = projection.markers(clusters).query("effect > 0").groupby("group", observed=True)["feature"]
    return clusters.tolist(), {name: genes.tolist()[:LISTED] for name, genes in markers}


def with_scanpy(path: str) -> tuple[list[str], dict[str, list[str]]]:
    import anndata
    import scanpy as sc

    cells = anndata.read_h5ad(path)
    sc.pp.normalize_total(cells)
    sc.pp.log1p(cells)
    sc.pp.highly_variable_genes(cells, n_top_genes=2000)
    sc.pp.pca(cells, n_comps=50)
    sc.pp.neighbors(cells)
    sc.tl.umap(cells)
    sc.tl.leiden(cells, flavor="igraph", n_iterations=2)
    sc.tl.rank_genes_groups(cells, "leiden", method="t-test")
    names = cells.uns["rank_genes_groups"]["names"]
    return cells.obs["leiden"].tolist(), {each: names[each][:LISTED].tolist() for each in names.dtype.names}


if __name__ == "__main__":
    run = {"eigenlens": with_eigenlens, "scanpy": with_scanpy}[sys.argv[1]]
    run(sys.argv[2])
    gc.collect()
    start = time.perf_counter()
    clusters, markers = run(sys.argv[3])
    seconds = time.perf_counter() - start
    # Linux's own figure, since getrusage counts the memory of the parent too.
    peak = int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) * 1024 / 1e9
    print(json.dumps({"seconds": seconds, "peak": peak, "clusters": clusters, "markers": markers}))
