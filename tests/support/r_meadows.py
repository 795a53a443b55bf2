"""FactoMineR's and vegan's results for supplementary columns, and the generated meadows that they are of.

To compute them again, with R, FactoMineR, vegan and jsonlite installed:

    cd tests && python -m support.r_meadows
"""

import json
import subprocess
import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from support.r_results import FROZEN

SPECIES = [f"herb{letter}" for letter in "abcdefghijkl"]
QUESTIONS = ["mown", "grazed", "fenced"]


@cache
def meadows():
    random = np.random.RandomState(0)  # the legacy generator, whose stream NumPy keeps fixed
    wet, soil = random.uniform(-2, 2, 24), np.repeat([0, 1, 2], [5, 8, 11])
    rates = (
        9
        * np.exp(-((wet[:, None] - np.linspace(-2, 2, 12)) ** 2) * 1.5)
        * random.uniform(0.2, 1, (3, 12))[soil]
    )
    table = pd.DataFrame(random.poisson(rates), [f"site {at}" for at in range(24)], SPECIES)
    for name in QUESTIONS:
        table[name] = np.array(["no", "part", "yes"])[np.digitize(wet + random.normal(size=24), [-0.7, 0.7])]
    return table.assign(
        moisture=(wet + random.normal(size=24) / 2).round(2), soil=np.array(["clay", "peat", "sand"])[soil]
    )


@cache
def from_r():
    return json.loads((FROZEN / "meadows.json").read_text(encoding="utf-8"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        meadows().to_csv(path := Path(folder, "meadows.csv"))
        subprocess.run(["Rscript", FROZEN / "meadows.R", path, FROZEN / "meadows.json"], check=True)
