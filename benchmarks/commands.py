"""The command line, from start to exit."""

import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import Row, timed

SCRIPT = """
import sys, numpy
from sklearn.datasets import load_iris
from sklearn.decomposition import PCA
numpy.savetxt(sys.stdout, PCA(2).fit_transform(load_iris().data), delimiter=",")
"""


def seconds(*words: str) -> float:
    return timed(lambda: subprocess.run(words, check=True, capture_output=True), repeats=7)[0]


def measure() -> Iterator[Row]:
    command = shutil.which("eigenlens", path=Path(sys.executable).parent)
    peer = "minimal scikit-learn script", seconds(sys.executable, "-c", SCRIPT)
    yield Row("`eigenlens project iris`", seconds(command, "project", "iris"), *peer, 1 / 1.25)
    yield Row("`eigenlens --help`", seconds(command, "--help"), *peer, 2)
