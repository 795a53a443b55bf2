"""The examples of docs/python.md run as they stand."""

import re
import shlex
from pathlib import Path

import pandas as pd

from eigenlens.cli import main

PAGE = (Path(__file__).parents[2] / "docs" / "python.md").read_text(encoding="utf-8")


def test_the_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    [python], [shell] = (re.findall(rf"```{kind}\n(.*?)```", PAGE, re.DOTALL) for kind in ("python", "sh"))
    exec(python, {})
    for line in shell.splitlines():
        assert main(shlex.split(line)[1:]) == 0, line
    assert "Trustworthiness: 0.98" in capsys.readouterr().err
    assert list(pd.read_csv("wine.csv").columns) == ["row", "cultivar", "ash", "KPC1", "KPC2", "KPC3"]
    assert len(pd.read_parquet("streamed.parquet")) == 178
