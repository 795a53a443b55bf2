"""R's results for the linear methods, and the tables that they were computed from.

To compute them again, with R, psych, GPArotation, MASS, FactoMineR and jsonlite installed:

    python tests/support/r_results.py
"""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
from sklearn.datasets import load_breast_cancer, load_diabetes, load_wine

FROZEN = Path(__file__).parents[1] / "reducers" / "frozen"


def survey(people, items, traits):
    """Five-point answers driven by correlated traits, with every fourth item reversed."""
    random = np.random.RandomState(items)  # the legacy generator, whose stream NumPy keeps fixed
    levels = 0.8 * random.normal(size=(people, traits)) + 0.6 * random.normal(size=(people, 1))
    weights = random.uniform(0.5, 0.85, items) * np.where(np.arange(items) % 4 == 3, -1, 1)
    noise = random.normal(size=(people, items)) * np.sqrt(1 - weights**2)
    answers = np.digitize(levels[:, np.arange(items) % traits] * weights + noise, [-1.2, -0.4, 0.4, 1.2])
    return answers + 1.0, levels.argmax(axis=1)


@cache
def tables():
    """Values and groups, by name."""
    diabetes, progression = load_diabetes(return_X_y=True, scaled=False)
    return {
        "wine": load_wine(return_X_y=True),
        "cancer": load_breast_cancer(return_X_y=True),
        "diabetes": (diabetes, np.digitize(progression, [70, 120, 250])),
        "survey": survey(300, 15, 3),
        "long_survey": survey(500, 150, 5),
    }


@cache
def results():
    return json.loads((FROZEN / "linear.json").read_text(encoding="utf-8"))


def from_r(*path):
    found = results()
    for key in path:
        found = found[key]
    return {name: np.array(value, float) for name, value in found.items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, (values, groups) in tables().items():
            np.savetxt(Path(folder, f"{name}.csv"), np.c_[groups, values], delimiter=",")
        subprocess.run(["Rscript", FROZEN / "linear.R", folder, FROZEN / "linear.json"], check=True)
