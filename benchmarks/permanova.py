"""PERMANOVA with 999 shuffles, against vegan's adonis2."""

import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from harness import Row, timed

from eigenlens.analysis.groups.permanova import permanova
from eigenlens.core.result import ignore_progress

VEGAN = """
given <- commandArgs(TRUE); x <- read.table(given[1]); group <- factor(x[, 1])
invisible(loadNamespace("vegan"))
seconds <- system.time(found <- vegan::adonis2(x[, -1] ~ group, method = given[2]))[["elapsed"]]
cat(seconds, found$F[1])
"""


def measure() -> Iterator[Row]:
    counts, groups = np.random.default_rng(0).poisson(2, (600, 50)).astype(float), np.arange(600) % 4
    for metric, name in (("euclidean", "euclidean"), ("braycurtis", "bray")):
        ours, found = timed(partial(permanova, counts, metric, groups, 0, ignore_progress))
        with tempfile.TemporaryDirectory() as folder:
            np.savetxt(path := Path(folder, "counts.txt"), np.column_stack([groups, counts]))
            said = subprocess.run(
                ["Rscript", "-e", VEGAN, path, name], check=True, capture_output=True, text=True
            )
        theirs, f = map(float, said.stdout.split()[-2:])
        yield Row(
            f"PERMANOVA, 600 × 50, {metric}",
            ours,
            "vegan",
            theirs,
            quality=f"F {found.f:.5f} against {f:.5f}",
        )
