import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import minmax_scale

from eigenlens.cli import main
from support.serving import COMMAND


def generated(rows, seed=0):
    random = np.random.default_rng(seed)
    values = (random.normal(size=(rows, 8)) @ random.normal(size=(8, 8)) + 100).round(4)
    # The last group first appears in a later batch.
    groups = np.array(["a", "b", "c"])[np.arange(rows) * 3 // rows]
    return pd.DataFrame(values, columns=list("stuvwxyz")).assign(group=groups)


def stream(source, output, *words):
    return main(["project", str(source), "--method", "ipca", "--output", str(output), *words])


def test_a_warning_about_a_streamed_file_names_the_flag_that_mends_it(tmp_path, capsys):
    table = generated(200).iloc[:, :8] - 100
    table.loc[7, "s"] = 999
    table.to_csv(tmp_path / "in.csv", index=False)
    assert stream(tmp_path / "in.csv", tmp_path / "out.csv") == 0
    assert "--missing-codes 999" in capsys.readouterr().err


@pytest.mark.parametrize(
    "kind, words, prepare",
    [
        ("csv", [], lambda values: values / values.std(axis=0, ddof=1)),
        ("parquet", ["--log", "--scale", "minmax"], lambda values: minmax_scale(np.log1p(values))),
    ],
)
def test_a_streamed_file_equals_scikit_learns_pca_of_its_complete_rows(
    tmp_path, capsys, kind, words, prepare
):
    table = generated(260_000)
    table.loc[[5, 200_000], "u"] = np.nan
    getattr(table, f"to_{kind}")(tmp_path / f"in.{kind}", index=False)
    assert stream(tmp_path / f"in.{kind}", tmp_path / f"out.{kind}", *words) == 0

    written, complete = getattr(pd, f"read_{kind}")(tmp_path / f"out.{kind}"), table.dropna()
    expected = PCA(2, svd_solver="full").fit_transform(prepare(complete.iloc[:, :8].to_numpy()))
    np.testing.assert_allclose(written[["PC1", "PC2"]], expected, atol=1e-8)
    assert (written["row"].to_numpy() == complete.index + 1).all()
    assert (written["group"].to_numpy() == complete["group"].to_numpy()).all()
    assert "Left out 2 of 260,000 rows" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words, named",
    [
        (["--scale", "robust"], "robust"),
        (["--missing", "median"], "median"),
        (["--top", "3"], "--top"),
        (["--include", "group"], "group"),
        (["--transpose"], "features in rows"),
        (["--components", "9"], "8"),
    ],
)
def test_what_cannot_stream_is_refused_by_name_and_leaves_no_file(tmp_path, capsys, words, named):
    generated(50).to_csv(tmp_path / "in.csv", index=False)
    assert stream(tmp_path / "in.csv", tmp_path / "out.csv", *words) == 2
    assert named in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]


@pytest.mark.skipif(sys.platform == "win32", reason="needs the resource module")
def test_peak_memory_stays_flat_when_the_file_grows_tenfold(tmp_path):
    block = generated(50_000).to_csv(index=False, header=False)
    measure = (
        "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    peaks = []
    for blocks in (8, 80):
        with (tmp_path / "in.csv").open("w") as file:
            file.writelines(["s,t,u,v,w,x,y,z,group\n", *[block] * blocks])
        words = [COMMAND, "project", "in.csv", "--method", "ipca", "--output", "out.parquet"]
        peaks.append(int(subprocess.check_output([sys.executable, "-c", measure, *words], cwd=tmp_path)))
    assert peaks[1] < 1.25 * peaks[0]
