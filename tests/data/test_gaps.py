"""Gaps cost no more rows than they must, in memory and in a stream alike."""

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.cli import main

pytestmark = pytest.mark.usefixtures("small_blocks")


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=(240, 5)).round(3)
    return pd.DataFrame(values, columns=list("abcde")).assign(site=np.repeat(list("UVWXYZ"), 40))


@pytest.fixture
def stream(tmp_path, capsys):
    def stream(table, *words):
        table.to_csv(source := tmp_path / "in.csv", index=False)
        output = tmp_path / "out.csv"
        status = main(["project", str(source), "--method", "ipca", "--output", str(output), *words])
        return None if status else pd.read_csv(output)[["PC1", "PC2"]], capsys.readouterr().err

    return stream


def assert_is_pca_of(coordinates, frame):
    standard = ((frame - frame.mean()) / frame.std()).to_numpy()
    left, lengths, _ = np.linalg.svd(standard, full_matrices=False)
    np.testing.assert_allclose(np.abs(coordinates), np.abs(left * lengths)[:, :2], atol=1e-8)


@pytest.mark.parametrize("sites", [list("UVWXYZ"), [1, 2, 3, 4, 5, 6]])
def test_a_group_that_lacks_a_column_is_filled_and_named(table, sites):
    table = table.assign(site=np.repeat(sites, 40), c=table.c.mask(table.index >= 210))
    projection, numbers = eigenlens.project(table), table[list("abcde")]
    assert projection.coordinates.equals(eigenlens.project(table, missing="model").coordinates)
    assert_is_pca_of(eigenlens.project(table, missing="median").coordinates, numbers.fillna(numbers.median()))
    assert f"groups of “site”: {sites[-1]}." in " ".join(projection.notes)
    assert len(eigenlens.project(table, missing="drop").coordinates) == 210
    assert len(eigenlens.project(table.assign(c=table.a.mask(table.index >= 220))).coordinates) == 220


def test_a_gap_in_a_constant_column_costs_no_row(table, stream):
    table = table.assign(depth=np.where(table.index % 3, 2.5, np.nan), a=table.a.mask(table.index == 7))
    projection, complete = eigenlens.project(table), table[list("abcde")].dropna()
    assert_is_pca_of(projection.coordinates, complete)
    assert_is_pca_of(stream(table)[0], complete)
    np.testing.assert_allclose(projection.transform(table[:3]), projection.coordinates[:3])
    with pytest.raises(eigenlens.InputError, match="missing values in a"):
        projection.transform(table[7:8])


def test_a_stream_refuses_to_lose_what_memory_would_fill(table, stream):
    gappy = table.assign(a=table.a.mask(table.index % 4 == 0))
    written, said = stream(gappy)
    assert written is None and "180 of 240 rows are complete" in said and "--missing drop" in said
    assert_is_pca_of(stream(gappy, "--missing", "drop")[0], gappy[list("abcde")].dropna())
    written, said = stream(table.assign(c=table.c.mask(table.site == "Z")), "--label", "site")
    assert written is None and "“site”: Z" in said


def test_a_stream_judges_a_column_by_the_whole_file(table, stream):
    table = table.drop(columns="site")
    starts_late = table.assign(c=table.c.mask(table.index < 45))
    assert_is_pca_of(stream(starts_late)[0], starts_late.dropna())
    written, said = stream(table.assign(c=table.c.mask(table.index > 100)))
    assert_is_pca_of(written, table.drop(columns="c"))
    assert "more than half empty: c" in said
    varies_late = table.assign(c=table.c.where(table.index > 100, 0.5).mask(table.index == 2))
    assert_is_pca_of(stream(varies_late)[0], varies_late.dropna())
