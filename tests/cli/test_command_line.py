import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.cli import main
from eigenlens.reducers.methods import methods
from support.serving import run_command


def test_the_installed_command_writes_what_python_gives():
    done = run_command("project", "wine", "--method", "kpca", "--kernel", "poly", "--degree", 2)
    written = pd.read_csv(io.StringIO(done.stdout))
    assert list(written.columns[:2]) == ["row", "cultivar"]
    expected = eigenlens.project("wine", method="kpca", kernel="poly", degree=2).coordinates
    np.testing.assert_allclose(written.iloc[:, 2:], expected, atol=1e-9)


def test_help_lists_every_declared_parameter_with_its_help(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "10000")
    with pytest.raises(SystemExit):
        main(["project", "--help"])
    shown = capsys.readouterr().out
    for parameter in (each for method in methods().values() for each in method.parameters):
        assert f"--{parameter.name.replace('_', '-')}" in shown and str(parameter.help) in shown


def test_listing_the_flags_imports_nothing_heavy():
    check = (
        "import sys, eigenlens.cli; print(*{'pandas', 'scipy', 'sklearn', 'numba', 'dash'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == ""


@pytest.mark.parametrize(
    "words, named",
    [
        (["absent.csv"], "absent.csv"),
        (["iris", "--method", "tsne", "--perplexity", "900"], "149"),
        (["iris", "--method", "kpca", "--kernel", "linear", "--degree", "2"], "poly"),
        (["iris", "--exclude", "petal lenght (cm)"], "petal length (cm)"),
        (["iris", "--output", "no/such/folder.csv"], "folder.csv"),
    ],
)
def test_bad_input_is_one_message_and_status_2(capsys, words, named):
    assert main(["project", *words]) == 2
    said = capsys.readouterr()
    assert said.out == "" and named in said.err.splitlines()[-1]


def test_the_input_is_never_overwritten(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(content := "a,b\n1.5,2.5\n3.5,1.5\n0.5,7.5\n2.5,2.5\n")
    assert main(["project", str(path), "--output", str(path)]) == 2
    assert path.read_text() == content


def test_a_table_takes_the_place_of_the_coordinates(capsys):
    assert main(["project", "iris", "--table", "markers", "--by", "species"]) == 0
    written = pd.read_csv(io.StringIO(capsys.readouterr().out))
    np.testing.assert_allclose(written["Cohen’s d"], eigenlens.project("iris").markers("species").effect)
    assert main(["project", "iris", "--table", "markers", "--by", "petal width (cm)"]) == 2
    assert "no groups" in capsys.readouterr().err
