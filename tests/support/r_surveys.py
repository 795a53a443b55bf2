"""R's results for the methods of surveys, and the generated tables that they were computed from.

To compute them again, with R, psych, GPArotation, FactoMineR and jsonlite installed:

    cd tests && python -m support.r_surveys
"""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from support.r_results import FROZEN, survey


@cache
def tables():
    random = np.random.RandomState(0)  # the legacy generator, whose stream NumPy keeps fixed
    items = pd.DataFrame(survey(300, 15, 3)[0]).add_prefix("item")
    answers = pd.DataFrame(
        {f"q{at}": np.array(list("cadbe"))[items[f"item{at}"].astype(int) % (2 + at % 4)] for at in range(7)}
    )
    numbers = items.iloc[:, 7:10] * [1, 50, 0.01] + random.normal(size=(300, 3))
    rates = np.exp(
        random.normal(size=(12, 2)) @ random.normal(size=(2, 6)) / 2 + random.uniform(1, 4, (12, 1))
    )
    return {
        "items": items,
        "unlike_items": items.clip(upper=[2, 3, 4, 5, 5] * 3, axis=1),
        "gappy_items": items.mask(random.uniform(size=items.shape) < 0.15),
        "few_items": items.iloc[:30],
        "answers": answers,
        "gappy_answers": answers.mask(random.uniform(size=answers.shape) < 0.08),
        "mixed": pd.concat([answers.iloc[:, :2], numbers, answers.iloc[:, 2:4]], axis=1),
        "counts": pd.DataFrame(random.poisson(rates)).add_prefix("word"),
    }


@cache
def results():
    return json.loads((FROZEN / "surveys.json").read_text(encoding="utf-8"))


def from_r(name):
    return {key: np.array(value, float) for key, value in results()[name].items()}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        for name, table in tables().items():
            table.to_csv(Path(folder, f"{name}.csv"), index=False)
        subprocess.run(["Rscript", FROZEN / "surveys.R", folder, FROZEN / "surveys.json"], check=True)
