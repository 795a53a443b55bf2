"""DataFrames, arrays and sparse matrices: any type is read, and what was projected is kept."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

import eigenlens
from eigenlens.cli import main
from eigenlens.core import memory
from eigenlens.data.sources import as_source


def arrow(cell, kind=None):
    return pd.arrays.ArrowExtensionArray(pa.array([cell, None, cell] * 4, kind))


COLUMNS = {
    "date32": (arrow(date(2026, 1, 2)), "M"),
    "date64": (arrow(date(2026, 1, 2), pa.date64()), "M"),
    "zoned": (arrow(datetime(2026, 1, 2), pa.timestamp("s", "UTC")), "M"),
    "duration": (arrow(timedelta(3)), "f"),
    "decimal": (arrow(Decimal("1.25")), "f"),
    "time": (arrow(time(9)), "O"),
    "list": (arrow([0.5, 1.5]), "O"),
    "fixed list": (arrow([0.5, 1.5], pa.list_(pa.float32(), 2)), "O"),
    "struct": (arrow({"x": 1}), "O"),
    "dictionary": (arrow("x", pa.dictionary(pa.int8(), pa.string())), "O"),
    "string view": (arrow("x", pa.string_view()), "O"),
    "binary": (arrow(b"\xff"), "O"),
    "categories of bytes": (pd.Categorical([b"\xff", b"b"] * 6), "O"),
    "half a letter": (pd.array(["\ud800", "b"] * 6, object), "O"),
    "sparse dates": (pd.arrays.SparseArray(pd.date_range("2026", periods=12)), "M"),
}
NOT_IN_PARQUET = ("half a letter", "sparse dates")


@pytest.mark.parametrize("name", COLUMNS)
def test_a_column_of_any_type_is_read(name, read, plants, tmp_path):
    values, kind = COLUMNS[name]
    frame = plants.assign(odd=pd.Series(values, plants.index, values.dtype))
    sources = [frame] if name in NOT_IN_PARQUET else [frame, frame.to_parquet()]
    for table in map(read, sources):
        assert table.frame["odd"].dtype.kind == kind
        assert table.frame["odd"].isna().tolist() == frame["odd"].isna().tolist()
        np.testing.assert_array_equal(table.frame["mass"], plants["mass"])
    assert frame["odd"].array.dtype == values.dtype


def test_odd_types_are_streamed_and_may_name_the_rows(plants, tmp_path):
    plants.assign(odd=COLUMNS["list"][0]).to_parquet(source := tmp_path / "in.parquet")
    assert main(["project", str(source), "--method", "ipca", "--output", str(tmp_path / "out.csv")]) == 0
    eigenlens.project(plants.set_axis([bytes([255, 65 + at]) for at in range(12)])).save(tmp_path / "out.csv")
    assert pd.read_csv(tmp_path / "out.csv").iloc[0, 0] == r"\xffA"


@pytest.mark.parametrize("kind", ["frame", "array", "read-only view"])
def test_a_later_edit_reaches_nothing_that_was_projected(kind, tmp_path):
    before = np.random.default_rng(0).normal(size=(30, 4))
    values, frame = before.copy(), pd.DataFrame(before)
    given = {"frame": frame, "array": values, "read-only view": np.broadcast_to(values, values.shape)}[kind]
    projection = eigenlens.project(given, components=4, scale="none")
    values[:, 0] = frame.loc[:, 0] = 9.0
    projection.save(tmp_path / "saved.eigenlens")
    for each in (projection, eigenlens.load(tmp_path / "saved.eigenlens")):
        np.testing.assert_allclose(each.reconstruct(4), before, atol=1e-9)


def test_an_array_is_copied_once_and_a_read_only_one_never():
    values = np.ones((30, 4))
    first = as_source(values)
    assert as_source(values).data is first.data is not values
    (fixed := np.ones((30, 5))).flags.writeable = False
    assert as_source(fixed).data is fixed


def test_a_sparse_matrix_past_the_limit_is_refused_by_its_true_size():
    with pytest.raises(eigenlens.InputError, match=r"sparse.* 30,000,000,000 rows"):
        eigenlens.project(sparse.coo_array((3 * 10**10, 20)))


def test_one_hot_encoding_past_the_memory_is_refused_before_it_starts(monkeypatch):
    monkeypatch.setattr(memory, "free_memory", lambda: 10**8)
    codes = [f"c{number % 100}" for number in range(20_000)]
    with pytest.raises(eigenlens.InputError, match="One-hot encoding a, b, c makes 300 features"):
        eigenlens.project(pd.DataFrame(dict.fromkeys("abc", codes)), include=list("abc"))
