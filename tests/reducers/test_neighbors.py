import re
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from eigenlens.reducers.numerics import neighbor_cells
from eigenlens.reducers.numerics.neighbors import EXACT_ROWS, exact_neighbors, nearest

pytestmark = pytest.mark.filterwarnings("error")
LARGE = EXACT_ROWS + 500


def normal(rows, columns):
    return np.random.default_rng(rows).normal(size=(rows, columns))


def truth(values, k, metric="euclidean", rows=None):
    rows = np.arange(min(300, len(values))) if rows is None else rows
    every = cdist(values[rows], values, metric.replace("manhattan", "cityblock"))
    every[np.arange(len(rows)), rows] = np.inf
    indices = np.argsort(every, kind="stable")[:, :k]
    return indices, np.take_along_axis(every, indices, 1)


def recall(found, values):
    true = truth(values, found.indices.shape[1])[0]
    return np.mean([np.isin(row, other) for row, other in zip(true, found.indices, strict=False)])


def assert_well_formed(found):
    assert (found.indices != np.arange(len(found.indices))[:, None]).all() and found.indices.min() >= 0
    assert (np.diff(np.sort(found.indices)) > 0).all() and (np.diff(found.distances) >= 0).all()


@pytest.fixture
def cells(monkeypatch):
    """Tables of a few thousand rows are searched as huge ones are."""
    monkeypatch.setattr(neighbor_cells, "FULL_SCAN_WORK", 0)


AWKWARD = {
    "plain": lambda values: values,
    "huge offset": lambda values: values + 1e9,
    "tiny units": lambda values: values * 1e-100,
    "huge units": lambda values: values * 1e100,
    "far clusters": lambda values: values + 1e9 * (np.arange(len(values)) % 3)[:, None],
    "an outlier": lambda values: np.r_[values[:-1], values[-1:] * 1e12],
    "ties and duplicates": np.round,
    "mostly one row": lambda values: values * (np.arange(len(values)) % 10 == 0)[:, None],
    "fortran order": np.asfortranarray,
}


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_small_table_gets_the_true_neighbours_with_ties_to_the_earlier_row(case, metric):
    values = AWKWARD[case](normal(300, 4))
    found, (indices, distances) = nearest(values, 12, metric=metric), truth(values, 12, metric)
    np.testing.assert_array_equal(found.indices, indices)
    np.testing.assert_allclose(found.distances, distances, rtol=1e-8)
    assert found.notes == ()


@pytest.mark.parametrize("case", AWKWARD)
@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_a_full_scan_of_a_large_table_is_right_to_single_precision(case, metric):
    values = AWKWARD[case](normal(LARGE, 4))
    found = nearest(values, 12, metric=metric)
    assert_well_formed(found)
    np.testing.assert_allclose(found.distances[:300], truth(values, 12, metric)[1], rtol=1e-4)
    assert found.notes == ()


@pytest.mark.parametrize("case", AWKWARD)
def test_the_search_by_cells_finds_nearly_all(case, cells):
    values = AWKWARD[case](normal(LARGE, 4))
    found = nearest(values, 12)
    assert_well_formed(found)
    assert (found.distances[:300] <= truth(values, 12)[1][:, -1:] * (1 + 1e-4)).mean() > 0.94
    assert sorted(found.order) == list(range(LARGE))


@pytest.mark.parametrize("rows", [300, LARGE])
def test_cosine_distance_ignores_length(rows):
    values = normal(rows, 5)
    found = nearest(values * np.logspace(-200, 200, rows)[:, None], 7, metric="cosine")
    np.testing.assert_allclose(found.distances[:300], truth(values, 7, "cosine")[1], rtol=1e-4)


def test_a_row_of_zeros_is_at_right_angles_to_all_but_its_like():
    found = nearest(np.array([[0.0, 0], [0, 0], [1, 2], [-3, 1]]), 3, metric="cosine")
    np.testing.assert_allclose(found.distances[0], [0, 1, 1])


@pytest.mark.parametrize("rows", [2, 3, 17, EXACT_ROWS + 1])
def test_every_other_row_can_be_asked_for(rows):
    assert_well_formed(nearest(normal(rows, 2), rows - 1))


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "correlation", "braycurtis"])
def test_the_exact_neighbours_of_a_sample(metric):
    values, rows = abs(normal(LARGE, 6)), np.array([3400, 5, 77, 5])
    found, (indices, distances) = (
        exact_neighbors(values, rows, 9, metric=metric),
        truth(values, 9, metric, rows),
    )
    np.testing.assert_array_equal(found.indices, indices)
    np.testing.assert_allclose(found.distances, distances, rtol=1e-9)


def test_an_approximation_is_named_with_its_true_recall(cells, monkeypatch):
    monkeypatch.setattr(neighbor_cells, "WANTED_RECALL", 0.6)
    values = normal(LARGE, 10)
    found = nearest(values, 15)
    stated = float(re.search(r"([\d.]+)% were the true", str(found.notes[0]))[1]) / 100
    assert stated == pytest.approx(recall(found, values), abs=0.06) and stated < 0.8


def test_data_that_defeat_the_cells_are_scanned_in_full(cells):
    values = normal(LARGE, 100)
    found = nearest(values, 15)
    assert found.notes == () and recall(found, values) > 0.999


def test_past_its_budget_the_search_still_widens_until_its_finds_are_near(cells, monkeypatch):
    monkeypatch.setattr(neighbor_cells, "AFFORDABLE_ROWS", 1)
    monkeypatch.setattr(neighbor_cells, "AFFORDABLE_PAIRS", 1)
    values = normal(LARGE, 10)

    def excess():
        return (nearest(values, 15).distances[:300].sum(1) / truth(values, 15)[1].sum(1)).mean() - 1

    assert excess() < 0.06
    monkeypatch.setattr(neighbor_cells, "TOLERABLE_EXCESS", np.inf)
    assert excess() > 0.15


@pytest.mark.parametrize("rows", [300, LARGE])
def test_what_was_kept_never_changes_the_answer(rows, cells):
    values, shared = normal(rows, 6).round(1), {}
    for k, options in [(60, {}), (5, {}), (12, {}), (12, {"seed": 1}), (25, {}), (12, {"metric": "cosine"})]:
        kept, fresh = nearest(values, k, shared=shared, **options), nearest(values, k, **options)
        np.testing.assert_array_equal(kept.indices, fresh.indices)
        np.testing.assert_array_equal(kept.distances, fresh.distances)


@pytest.mark.parametrize("rows", [300, LARGE])
def test_a_search_serves_a_smaller_one_and_cannot_be_spoilt(rows):
    values, shared, heard = normal(rows, 3), {}, []
    nearest(values, 14, shared=shared)
    found = nearest(values, 10, shared=shared, report=heard.append)
    assert not heard and found.indices.shape == (rows, 10)
    assert not found.indices.flags.writeable and not found.distances.flags.writeable


@pytest.mark.parametrize("rows", [1000, LARGE])
def test_a_search_can_be_cancelled_and_leaves_nothing_behind(rows):
    def cancel(progress):
        if progress.done:
            raise TimeoutError

    shared = {}
    with pytest.raises(TimeoutError):
        nearest(normal(rows, 3), 90, report=cancel, shared=shared)
    assert not shared


def test_a_small_search_does_not_import_numba():
    script = (
        "import sys, numpy; from eigenlens.reducers.numerics.neighbors import nearest;"
        "nearest(numpy.eye(50), 3); sys.exit('numba' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
