"""From a CSV file to a PCA, against pyarrow's reader and scikit-learn."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from harness import Row, timed
from pyarrow import csv
from sklearn.decomposition import PCA

import eigenlens

PEER = "pyarrow + scikit-learn"
# Linux hands a parent's peak on to its child, so the child watches its own size instead.
_WATCH_MEMORY = """
import sys, threading, time, psutil, eigenlens
sizes, process = [], psutil.Process()
def watch():
    while True:
        sizes.append(process.memory_info().rss)
        time.sleep(0.002)
threading.Thread(target=watch, daemon=True).start()
eigenlens.project(sys.argv[1])
print(max(sizes))
"""


def write_table(path: Path, rows: int, columns: int) -> Path:
    random = np.random.default_rng(0)
    signal = random.normal(size=(rows, 2)) * [2, 1] @ random.normal(size=(2, columns))
    values = np.asfortranarray((signal + random.normal(size=(rows, columns))).round(5))
    table = {f"x{column}": values[:, column] for column in range(columns)}
    table["group"] = pa.array(["north", "south", "west"]).take(random.integers(3, size=rows))
    csv.write_csv(pa.table(table), path, csv.WriteOptions(quoting_style="none"))
    return path


def _peer(path: Path) -> float:
    values = csv.read_csv(path).drop_columns("group").to_pandas().to_numpy()
    pca = PCA(2, random_state=0)
    pca.fit_transform(values)
    return float(pca.explained_variance_ratio_[0])


def _share(source: Path, **options: str) -> float:
    return float(eigenlens.project(source, cache=False, **options).variance_ratio[0])


def _against_peer(work: str, path: Path) -> Row:
    ours, (theirs, expected) = timed(lambda: _share(path))[0], timed(lambda: _peer(path))
    quality = f"raw PC1 {_share(path, scale='none'):.4%} against {expected:.4%}"
    return Row(f"{work}, {path.stat().st_size / 1e6:.0f} MB, to a PCA", ours, PEER, theirs, 1 / 3, quality)


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        path = write_table(Path(folder, "table.csv"), 480_000, 50)
        yield (full := _against_peer("CSV of 480,000 × 50", path))
        peak = int(subprocess.check_output([sys.executable, "-c", _WATCH_MEMORY, path]))
        size = path.stat().st_size
        yield Row("Peak memory for that CSV", peak / 1e6, "five times the file", 5 * size / 1e6, 1, unit="MB")
        write_table(path, 48_000, 50)
        tenth = timed(lambda: _share(path))[0]
        yield Row("Ten times the rows", full.ours, "ten times a tenth of them", 10 * tenth, 0.8)
        yield _against_peer("CSV of 2,000,000 × 10", write_table(path, 2_000_000, 10))
        yield _against_peer("CSV of 200 × 20,000", write_table(path, 200, 20_000))
