"""The same work through Python, the command line and the page, on a small and a large table."""

import runpy
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
from harness import Row, timed
from linear import mixed_signals
from manifold import classes
from page import COMMAND, PAINTED, Visitor, launch, ours, running
from playwright.sync_api import sync_playwright

import eigenlens

SCRIPT_APP = [sys.executable, str(Path(__file__).with_name("script_app.py")), "PORT"]
SCRIPT = """
import numpy
from sklearn.preprocessing import scale
from sklearn.{module} import {name}
coordinates = {name}({arguments}).fit_transform(scale(numpy.load({table!r})))
"""
# Follows one of our links, or else clicks the peer's choice of that name.
DRAW = f"""async choice => {{
  const graph = document.querySelector("#projection .js-plotly-plot");
  const old = graph.data;
  const drawn = new Promise(resolve => graph.on("plotly_afterplot", () => graph.data !== old && !graph.layout.meta?.frame && resolve()));
  const start = performance.now();
  window.eigenlens ? eigenlens.url.open(choice) : document.querySelector(`input[value="${{choice}}"]`).click();
  await drawn;
  await {PAINTED};
  return (performance.now() - start) / 1000;
}}"""


@dataclass(frozen=True)
class Work:
    title: str
    options: dict[str, object]
    peer: tuple[str, str, str]
    """scikit-learn's module, class and arguments."""
    shapes: tuple[tuple[int, int], ...]
    make: Callable[[int, int], np.ndarray] = mixed_signals


WORKS = (
    Work("PCA", {"method": "pca"}, ("decomposition", "PCA", "2"), ((500, 20), (30_000, 500), (80, 15_000))),
    Work(
        "ICA",
        {"method": "ica", "components": 10},
        ("decomposition", "FastICA", "10"),
        ((500, 20), (30_000, 500)),
    ),
    Work(
        "Factor analysis",
        {"method": "fa"},
        ("decomposition", "FactorAnalysis", "2"),
        ((500, 20), (80, 15_000)),
    ),
    Work(
        "Kernel PCA",
        {"method": "kpca", "gamma": 0.02},
        ("decomposition", "KernelPCA", "2, kernel='rbf', gamma=0.02"),
        ((500, 24), (9000, 24)),
        classes,
    ),
    Work(
        "Metric MDS",
        {"method": "mds"},
        ("manifold", "MDS", "2, init='classical_mds'"),
        ((500, 24), (2500, 24)),
        classes,
    ),
)


def write(work: Work, shape: tuple[int, int], folder: str) -> Path:
    """A table with the peer's script beside it. Each run has its own, so that the server has read none."""
    table = Path(folder, "{}-{:,}x{:,}.npy".format(work.options["method"], *shape))
    np.save(table, work.make(*shape))
    peer = dict(zip(("module", "name", "arguments"), work.peer, strict=True))
    table.with_suffix(".py").write_text(SCRIPT.format(**peer, table=str(table)))
    return table


def through_each(work: Work, table: Path, visitor: Visitor, peer: Visitor) -> Iterator[Row]:
    script, title = table.with_suffix(".py"), f"{work.title}, {table.stem.split('-')[1].replace('x', ' × ')}"

    seconds = timed(lambda: eigenlens.project(table, cache=False, **work.options).coordinates)[0]
    with warnings.catch_warnings(action="ignore"):
        yield Row(f"Python: {title}", seconds, "scikit-learn", timed(lambda: runpy.run_path(script))[0])

    run = partial(subprocess.run, check=True, capture_output=True)
    flags = [f"--{name}={value}" for name, value in work.options.items()]
    seconds = timed(lambda: run([COMMAND, "project", table, *flags, "-o", table.with_suffix(".parquet")]))[0]
    theirs = timed(lambda: run([sys.executable, script]), repeats=1)[0]
    yield Row(f"Command: {title}", seconds, "a scikit-learn script", theirs)

    seconds = visitor.page.evaluate(DRAW, "?" + urlencode({"dataset": table.name, **work.options}))
    assert visitor.settle() == "ready", visitor.text("#status")
    visitor.rest()
    yield Row(f"Page: {title}", seconds, "tutorial Dash app", peer.page.evaluate(DRAW, table.stem))


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        runs = {write(work, shape, folder): work for work in WORKS for shape in work.shapes}
        first = [write(work, (1100, 25), folder) for work in (WORKS[0], WORKS[-1])]
        with running(ours(*runs)) as url, running([*SCRIPT_APP, folder]) as peers_url:
            browser = launch(playwright)
            visitor, peer = Visitor(browser, url), Visitor(browser, peers_url)
            for method in ("tsne", *(work.options["method"] for work in WORKS)):
                visitor.open(f"dataset=digits&method={method}")
            peer.page.goto(peers_url)
            peer.page.wait_for_selector(".main-svg")
            for table in first:  # the peer imports too
                peer.page.evaluate(DRAW, table.stem)
            time.sleep(5)  # the last worker warms up
            for table, work in runs.items():
                yield from through_each(work, table, visitor, peer)
