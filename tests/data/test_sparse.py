"""A sparse table gives what the same table gives dense, and is made dense only where it must be."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import eigenlens
from eigenlens.analysis.rows.open_row import neighbours_of, rebuilding
from eigenlens.analysis.scores.structure import shuffled
from eigenlens.core import sparse as limits
from eigenlens.core.result import ignore_progress
from eigenlens.core.sparse import SparseMatrix
from eigenlens.data.builtin.kinds import counts
from eigenlens.reducers.numerics import sparse_axes
from eigenlens.reducers.numerics.axes import axes_of_table
from eigenlens.reducers.numerics.threads import limiting_threads

COUNTS, TYPES = (each[:200] for each in counts())
ABOUT = pd.DataFrame({"type": np.array(list("ABCDE"))[TYPES], "depth": COUNTS.sum(axis=1) + 0.5})


@pytest.fixture
def kept_sparse(monkeypatch):
    """Whatever is larger than a few rows stays sparse, and has no room to be written out."""
    monkeypatch.setattr(limits, "DENSE_CELLS", 10_000)
    monkeypatch.setattr(limits, "MOST_CELLS", 50_000)
    monkeypatch.setattr("eigenlens.analysis.cautions._CELLS_SAMPLED", 10_000)


def project(table, *method, **options):
    return eigenlens.project(table, *method, cache=False, **options)


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-7 * np.abs(expected).max(axis=None))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "svd", "components": 3},
        {"method": "ipca", "normalize": "unit", "scale": "none"},
        {"method": "ica", "kind": "counts"},
        {"kind": "counts", "top": 100, "omit": "3,10-20", "exclude": ["7"], "components": 0.5},
        {"kind": "counts", "top": 100, "log": False, "scale": "standard", "annotations": ABOUT},
        {"normalize": "cpm", "log": True, "top": 80, "transpose": True},
    ],
)
def test_the_dense_result_without_a_dense_table(options, kept_sparse):
    found, expected = (project(each, **options) for each in (sparse.coo_matrix(COUNTS), COUNTS))
    assert (found.features, found.notes, found.label) == (expected.features, expected.notes, expected.label)
    assert_same(found.coordinates, expected.coordinates)
    for name, value in expected.statistics.items():
        assert_same(found.statistics[name], value)
    rows = (COUNTS.T if options.get("transpose") else COUNTS)[:20, : -1 if "exclude" in options else None]
    assert_same(found.transform(sparse.csr_array(rows)), expected.transform(rows))


@pytest.mark.parametrize(("centre", "offset"), [(True, 0), (False, 0), (True, 1e7)])
def test_lanczos_finds_the_axes_on_any_number_of_threads(centre, offset, monkeypatch):
    monkeypatch.setattr(
        sparse_axes, "FEW_FEATURES", 1000 if offset else 0
    )  # An offset rules out cross-products.
    values = np.column_stack([COUNTS, np.full(200, 0.1), TYPES + offset])
    found = []
    for threads in (1, 3):
        with limiting_threads(threads):
            found.append(axes_of_table(SparseMatrix(sparse.csr_array(values)), 4, centre=centre))
    np.testing.assert_array_equal(found[0].vectors, found[1].vectors)
    _, lengths, vectors = np.linalg.svd(values - centre * values.mean(axis=0), full_matrices=False)
    np.testing.assert_allclose(found[0].squares, lengths[:10] ** 2, rtol=1e-7)
    np.testing.assert_allclose(np.abs(found[0].vectors), np.abs(vectors[:10].T), atol=1e-6)
    assert found[0].feature_squares[-2] == pytest.approx(0 if centre else 2, abs=1e-12)


def test_counts_are_prepared_as_scanpy_does(kept_sparse):
    """sc.pp.normalize_total, log1p, highly_variable_genes(n_top_genes=60) and pca, of scanpy 1.13.1."""
    genes = (
        "10 12 24 29 32 37 39 41 56 60 63 65 79 87 90 96 97 100 101 107 111 120 123 125 126 138 141 145 147 "
        "152 155 156 159 160 161 162 163 167 174 177 181 182 192 196 204 205 208 211 213 229 236 240 252 254 "
        "263 274 276 289 291 293 "
    )
    for table in (COUNTS, sparse.csr_array(COUNTS)):
        found = project(table, kind="counts", top=60)
        assert found.features == genes.split()
        np.testing.assert_allclose(found.spectrum[:3], [4.4739092, 2.9235838, 2.2946714], rtol=1e-6)
        np.testing.assert_allclose(found.coordinates.iloc[0].abs(), [0.8735885, 0.397887], rtol=1e-5)


@pytest.mark.parametrize("method", ["umap", "spectral", "isomap", "lle", "mds", "kpca"])
def test_counts_are_reduced_to_50_components_first(method, kept_sparse):
    table, options = sparse.csr_array(COUNTS), {"weights": "heat"} if method == "spectral" else {}
    found, components = (
        project(table, method, kind="counts", **options),
        project(table, components=50, kind="counts"),
    )
    expected = project(components.coordinates, method, scale="none", **options)
    assert_same(found.coordinates, expected.coordinates)
    assert found.quality() == pytest.approx(expected.quality())
    assert "to at most 50 components" in found.methods_paragraph()
    assert "first 50 principal components" in found.notes[-1]


def test_lda_of_counts_needs_no_dense_table(kept_sparse):
    found = project(sparse.csr_array(COUNTS), "lda", kind="counts", annotations=ABOUT, label="type")
    assert found.statistics["cv_accuracy"] > 0.9 and found.loadings.shape == (len(found.features), 2)


def test_a_wide_table_is_reduced_only_when_asked():
    notes = {
        asked: " ".join(project(COUNTS, "isomap", **dict(asked)).notes)
        for asked in ((), (("via_components", 5),), (("kind", "counts"), ("via", "none")))
    }
    assert ["first 5 components" in each for each in notes.values()] == [False, True, False]
    assert ["reduced" in each for each in notes.values()] == [False, True, False]


@pytest.mark.parametrize(
    ("options", "remedy"),
    [
        ({"scale": "robust"}, "scale=None"),
        ({"method": "fa"}, "method='pca'"),
        ({"method": "umap", "via": "none"}, "method='pca'"),
        ({"missing_codes": [9]}, "Codes for no answer"),
    ],
)
def test_what_needs_the_zeros_is_refused_past_the_limit(options, remedy, kept_sparse):
    with pytest.raises(eigenlens.InputError, match=r"zeros written out.* 200 rows × 300 columns") as refusal:
        project(sparse.csr_array(COUNTS), **options)
    assert remedy in str(refusal.value)


def test_within_the_limit_the_zeros_are_written_out(monkeypatch):
    monkeypatch.setattr(limits, "DENSE_CELLS", 10_000)
    (gappy := COUNTS.copy())[3, 5] = np.nan
    for table, options in (
        (COUNTS, {"scale": "minmax"}),
        (COUNTS, {"method": "ca"}),
        (COUNTS, {"types": {"0": "ignore"}}),
        (COUNTS, {"annotations": ABOUT, "include": ["type"], "label": "4"}),
        (gappy, {}),
    ):
        assert_same(*(project(each, **options).coordinates for each in (sparse.csr_array(table), table)))


def test_a_saved_analysis_and_a_script_stay_sparse(kept_sparse, tmp_path, monkeypatch):
    from scipy.io import mmwrite

    monkeypatch.chdir(tmp_path)
    mmwrite("cells.mtx", sparse.coo_array(COUNTS.T))
    found = project("cells.mtx", transpose=True, top=100)
    found.save("cells.eigenlens")
    opened = eigenlens.load("cells.eigenlens")
    assert (opened.kind, opened.notes) == ("counts", found.notes) and opened.coordinates.equals(
        found.coordinates
    )
    assert_same(project("cells.eigenlens", top=100, components=3).coordinates.iloc[:, :2], found.coordinates)
    for each in (found, opened):
        exec(each.script(), variables := {})
        assert_same(variables["coordinates"], found.coordinates)
    for name in ("a.html", "a.csv", "a.svg"):
        found.save(name, color="299")
    assert "299, log-normalised" in (tmp_path / "a.svg").read_text("utf-8")


def test_a_file_of_version_2_opens():
    opened = eigenlens.load(Path(__file__).parents[1] / "exports" / "frozen" / "version-2.eigenlens")
    np.testing.assert_array_equal(opened._table.sparse.matrix[:], np.arange(96).reshape(12, 8) ** 2 % 7 // 3)
    assert_same(opened.transform(opened._table.sparse.matrix[:]), opened.coordinates)
    assert (opened.kind, len(opened.features)) == ("counts", 5)


def test_a_row_is_opened_without_a_dense_table(kept_sparse):
    analysis = project(sparse.csr_array(COUNTS), kind="counts")._analysis
    recipe, result, tables = analysis.recipe, analysis.result, analysis.tables
    near, rebuilt = (
        task.function(task.argument, ignore_progress, tables)
        for task in (neighbours_of(recipe, result, 7), rebuilding(recipe, result, 7, 2))
    )
    components = project(COUNTS, kind="counts", components=50).coordinates.to_numpy()
    assert near.rows.tolist() == np.linalg.norm(components - components[7], axis=1).argsort()[1:11].tolist()
    assert_same(rebuilt.in_units[0], COUNTS[7])


@pytest.mark.parametrize("together", [False, True])
def test_shuffling_moves_each_column_among_the_rows_in_use(together, kept_sparse):
    analysis = project(sparse.csr_array(COUNTS), omit="1-5")._analysis
    copy = shuffled(analysis.table, analysis.result.plan, together, np.random.default_rng(0))
    values = copy.sparse.matrix.stored.toarray()
    np.testing.assert_array_equal(values[:5], COUNTS[:5])
    np.testing.assert_array_equal(np.sort(values, axis=0), np.sort(COUNTS, axis=0))
    assert (values != COUNTS).mean() > 0.3
    assert np.array_equal(np.sort(values.sum(axis=1)), np.sort(COUNTS.sum(axis=1))) == together
