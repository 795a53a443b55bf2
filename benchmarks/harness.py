"""What the benchmarks share: a row of results, a timer and the data."""

import gzip
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

FASHION = Path(os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist"))


@dataclass(frozen=True)
class Row:
    work: str
    ours: float
    """Seconds, unless `unit` says otherwise."""
    peer: str
    theirs: float
    target: float | None = None
    """The least `theirs / ours` that meets the goal."""
    quality: str = ""
    """The figures that show both did equally well."""
    unit: str = "s"


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The median time, and the last result."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        seconds.append(time.perf_counter() - start)
    return float(np.median(seconds)), result


@cache
def fashion(rows: int, components: int | None = None) -> np.ndarray:
    """Fashion-MNIST (Zalando Research) scaled to 0–1, or its leading principal components."""
    parts = [
        gzip.decompress((FASHION / f"{part}-images-idx3-ubyte.gz").read_bytes()) for part in ("train", "t10k")
    ]
    pixels = (
        np.concatenate([np.frombuffer(part, np.uint8, offset=16) for part in parts]).reshape(-1, 784)[:rows]
        / 255
    )
    if components is None:
        return pixels
    from sklearn.decomposition import PCA

    return PCA(components).fit_transform(pixels)
