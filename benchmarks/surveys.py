"""MCA beside prince, and polychoric correlations beside R's psych."""

import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from harness import Row, timed

import eigenlens

PSYCH = """
x <- read.csv(commandArgs(TRUE)[1])
invisible(loadNamespace("psych"))
took <- system.time(r <- psych::polychoric(x, correct = 0, global = FALSE, progress = FALSE)$rho)
cat(took[["elapsed"]], eigen(r)$values[1])
"""


def answers(people: int, questions: int, levels: int) -> np.ndarray:
    """Levels from 0, cut from five hidden traits and noise."""
    random = np.random.default_rng(0)
    leanings = random.normal(size=(people, 5))[:, np.arange(questions) % 5] + random.normal(
        size=(people, questions)
    )
    return np.digitize(leanings, np.linspace(-1.6, 1.6, levels - 1))


def mca(people: int, questions: int, levels: int, target: float | None) -> Row:
    import prince

    words = np.array([f"answer {level}" for level in np.random.default_rng(0).permutation(levels)])
    words = np.char.translate(words, str.maketrans("0123456789", "abcdefghij"))  # so that they have no order
    table = pd.DataFrame(words[answers(people, questions, levels)]).add_prefix("question ").astype("category")
    seconds, found = timed(lambda: eigenlens.project(table, "mca", cache=False))
    peer = prince.MCA(random_state=0)
    theirs, _ = timed(lambda: peer.fit(table).row_coordinates(table))
    quality = f"first eigenvalue {found.spectrum[0]:.6f} against {peer.eigenvalues_[0]:.6f}"
    return Row(
        f"MCA, {people:,} × {questions} questions of {levels} answers",
        seconds,
        "prince",
        theirs,
        target,
        quality,
    )


def polychoric() -> Row:
    table = pd.DataFrame(answers(2500, 25, 6) + 1).add_prefix("item")
    seconds, found = timed(lambda: eigenlens.project(table, "fa", correlation="polychoric", cache=False))
    with tempfile.TemporaryDirectory() as folder:
        table.to_csv(path := Path(folder, "items.csv"), index=False)
        said = subprocess.run(
            ["Rscript", "-e", PSYCH, path], check=True, capture_output=True, text=True
        ).stdout
    theirs, eigenvalue = map(float, said.split()[-2:])
    quality = f"first eigenvalue {found.spectrum[0]:.4f} against {eigenvalue:.4f}"
    return Row(
        "Polychoric factor analysis, 2,500 × 25 items",
        seconds,
        "psych’s correlations alone",
        theirs,
        10,
        quality,
    )


def measure() -> Iterator[Row]:
    yield mca(100_000, 50, 5, 2)
    yield mca(20_000, 20, 30, None)
    yield polychoric()
