"""Runs exported scripts in the current folder, on one table that comes in many ways."""

import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import eigenlens
from eigenlens.data.sources import file_source

_RANDOM = np.random.default_rng(1)
NUMBERS = (_RANDOM.gamma(2, size=(30, 4)) @ _RANDOM.uniform(1, 900, (4, 4))).round(2)
TIDY = pd.DataFrame(NUMBERS, [f"s{row}" for row in range(30)], list("abcd")).assign(kind=list("xyz") * 10)


def assert_repeats(projection, by="sklearn", display=None, **variables):
    """The script gives the CSV file's coordinates, signs and all. Returns its code."""
    with warnings.catch_warnings(action="ignore", category=UserWarning):
        projection.save("exported.py", **display or {})
    projection.save("exported.csv", **display or {})
    code = Path("exported.py").read_text("utf-8")
    assert by is None or ("import eigenlens" in code) == ("Eigenlens computes it" in code) == (
        by == "eigenlens"
    )
    assert by is None or ("eigenlens.estimators" in code) == (by == "estimator")
    with warnings.catch_warnings(action="ignore"):
        exec(code, variables)
    found, wanted = variables["coordinates"], pd.read_csv("exported.csv", dtype=str)
    wanted = wanted.iloc[:, -found.shape[1] :].astype(float)
    assert list(found.columns) == list(wanted.columns)
    assert list(map(str, found.index)) == list(map(str, projection.coordinates.index))
    np.testing.assert_allclose(found, wanted, atol=1e-6 * wanted.abs().max(axis=None))
    return code


def pasted(cells):
    """As the page keeps it, where no script finds it."""
    Path("uploads").mkdir(exist_ok=True)
    (path := Path("uploads", "Pasted table")).write_bytes(cells)
    return replace(file_source(path), pasted=True)


def source_of(kind):
    """The arguments that give `project` one table in this way."""
    source, numbers = f"t.{kind}", TIDY.drop(columns="kind")
    match kind:
        case "built-in":
            return {"source": "wine"}
        case "DataFrame":
            return {"source": TIDY}
        case "array":
            return {"source": np.c_[NUMBERS, np.arange(30) % 3], "label": 4}
        case "csv":
            TIDY.to_csv(source)
        case "untidy":
            Path(source).write_bytes(
                f"Survey of 2024\n\n{TIDY.to_csv()}Total,1,2,3,4,\nSource: own work\n".encode()
            )
        case "pasted":
            source = pasted(TIDY.to_csv(sep="\t").encode())
        case "xlsx":
            TIDY.to_excel(source, sheet_name="数据", startrow=2, startcol=1)
        case "parquet":
            TIDY.to_parquet(source)
        case "npy":
            np.save(source, np.c_[NUMBERS, np.arange(30) % 3])
            return {"source": source, "label": 4}
        case "eigenlens":
            eigenlens.project(TIDY).save(source)
        case "sheet":
            numbers.rename(index=lambda name: f"ctl-{name}").T.to_csv(source := "counts.csv")
            TIDY[["kind"]].rename(index=lambda name: f"CTL.{name}")[::-1].to_csv(
                "sheet.csv", index_label="sample"
            )
            return {"source": source, "transpose": True, "annotations": "sheet.csv", "label": "kind"}
    return {"source": source}


KINDS = [
    "built-in",
    "DataFrame",
    "array",
    "csv",
    "untidy",
    "pasted",
    "xlsx",
    "parquet",
    "npy",
    "eigenlens",
    "sheet",
]


def assert_every_source_repeats(method, by, **options):
    for kind in KINDS:
        p = eigenlens.project(method=method, **source_of(kind), **options)
        assert_repeats(p, by)
    assert "Eigenlens" in p.methods_paragraph()
