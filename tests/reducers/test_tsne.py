import threading
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba
import numpy as np
import pytest
from scipy.spatial import KDTree
from sklearn.datasets import load_digits, load_iris, make_blobs
from sklearn.manifold import TSNE

from eigenlens.core.errors import InputError
from eigenlens.reducers.estimators.tsne import repulsion
from eigenlens.reducers.methods import methods
from eigenlens.reducers.methods.recording import recorded_steps
from eigenlens.reducers.methods.tsne import MOST_ROWS_IN_3D
from eigenlens.reducers.numerics import neighbor_cells
from support.reductions import figures, notes, posed, reduce

pytestmark = pytest.mark.filterwarnings("error")
DIGITS, IRIS = load_digits().data, load_iris().data
BLOBS, BLOB_OF_ROW = make_blobs(4000, 8, centers=12, random_state=0)


def kept(values, picture):
    before, after = (KDTree(each).query(each, 11)[1][:, 1:] for each in (values, picture))
    return (before[:, :, None] == after[:, None, :]).any(axis=2).mean()


@cache
def watched_digits():
    heard = []
    return reduce("tsne", DIGITS, report=heard.append), heard


@pytest.fixture
def approximate(monkeypatch):
    """A few thousand rows are treated as a million are."""
    monkeypatch.setattr(neighbor_cells, "FULL_SCAN_WORK", 0)
    monkeypatch.setattr(repulsion, "PAIRS_PER_NODE", 1)


def test_digits_go_from_a_poor_start_to_as_good_as_scikit_learn():
    # TSNE().fit_transform(DIGITS) keeps 0.584, with a KL divergence of 0.75.
    reduction, heard = watched_digits()
    assert kept(DIGITS, next(each.frame for each in heard if each.frame is not None)) < 0.2
    assert kept(DIGITS, reduction.coordinates) > 0.578
    assert figures(reduction)["kl_divergence"] == pytest.approx(0.75, abs=0.025)
    assert reduction.notes == ()


@pytest.mark.parametrize("metric", ["euclidean", "cosine", "manhattan"])
def test_scikit_learn_gives_the_picture_the_same_divergence(metric):
    ours = reduce("tsne", DIGITS[:120], metric=metric, perplexity=10)
    standing_still = {"init": ours.coordinates, "learning_rate": 1e-9, "early_exaggeration": 1, "angle": 0}
    theirs = TSNE(metric=metric, perplexity=10, max_iter=251, **standing_still).fit(DIGITS[:120])
    assert figures(ours)["kl_divergence"] == pytest.approx(theirs.kl_divergence_, abs=0.003)


def test_a_third_dimension_fits_better_and_a_single_one_worse():
    one, two, three = (
        figures(reduce("tsne", DIGITS[:400], components=count))["kl_divergence"] for count in (1, 2, 3)
    )
    assert one > two > three


def test_frames_run_from_the_first_step_to_the_result_and_match_the_curve():
    reduction, heard = watched_digits()
    assert [each.done for each in heard if each.total == 500] == list(range(501))
    frames = [each for each in heard if each.frame is not None]
    assert 60 <= len(frames) <= 100 and [each.done for each in frames[:3]] == [0, 1, 2]
    assert all(each.frame.dtype == np.float32 and each.frame.base is None for each in frames)
    np.testing.assert_array_equal(frames[-1].frame, reduction.coordinates)
    np.testing.assert_array_equal([each.done for each in frames], reduction.diagnostic.steps)
    np.testing.assert_array_equal([each.value for each in frames], reduction.diagnostic.values)
    assert frames[-1].value == figures(reduction)["kl_divergence"]


@pytest.mark.parametrize("iterations", [1, 500, 100_000])
@pytest.mark.parametrize("rows", [3, 100_000, 1_000_000, 5_000_000])
def test_the_frames_are_bounded(iterations, rows):
    steps = recorded_steps(iterations, rows)
    assert (
        (min(steps), max(steps)) == (0, iterations) and len(steps) <= 100 and len(steps) * rows * 8 <= 100e6
    )


def test_watching_changes_nothing():
    np.testing.assert_array_equal(reduce("tsne", DIGITS).coordinates, watched_digits()[0].coordinates)


@pytest.mark.parametrize("init", ["pca", "random"])
def test_the_seed_changes_the_picture(init):
    first, second = (reduce("tsne", IRIS, init=init, seed=seed).coordinates for seed in (0, 1))
    assert not np.allclose(first, second, atol=0.1)


@pytest.mark.parametrize("components", [1, 2])
def test_a_large_table_keeps_its_row_order_and_names_its_approximations(approximate, components):
    heard = []
    reduction = reduce("tsne", BLOBS, iterations=200, components=components, report=heard.append)
    beside = KDTree(reduction.coordinates).query(reduction.coordinates, 2)[1][:, 1]
    assert (BLOB_OF_ROW[beside] == BLOB_OF_ROW).mean() > 0.97
    np.testing.assert_array_equal(heard[-1].frame, reduction.coordinates)
    assert "found approximately" in notes(reduction) and "mesh" in notes(reduction)


def test_the_mesh_costs_little_quality(monkeypatch):
    monkeypatch.setattr(repulsion, "ALWAYS_EXACT_ROWS", 0)
    monkeypatch.setattr(repulsion, "PAIRS_PER_NODE", 1)
    meshed, exact = reduce("tsne", DIGITS), watched_digits()[0]
    assert kept(DIGITS, meshed.coordinates) > kept(DIGITS, exact.coordinates) - 0.01
    assert figures(meshed)["kl_divergence"] == pytest.approx(figures(exact)["kl_divergence"], rel=0.06)


@pytest.mark.parametrize("rows", [1500, 4000])
def test_the_picture_is_the_same_on_any_number_of_cores_and_beside_other_runs(approximate, monkeypatch, rows):
    def picture(_=None):
        return reduce("tsne", BLOBS[:rows], iterations=30).coordinates

    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 1)
    alone = picture()
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 5)
    with ThreadPoolExecutor(3) as callers:
        for other in callers.map(picture, range(3)):
            np.testing.assert_array_equal(other, alone)


@pytest.mark.parametrize("stage", ["start", "Finding neighbours", "Weighing", "Gathering", "Settling"])
def test_an_interruption_at_any_stage_leaves_no_thread_behind(stage):
    def interrupt(progress):
        if stage in str(progress.stage) and progress.done:
            raise KeyboardInterrupt

    methods()["tsne"].warm_up()
    before = set(threading.enumerate())
    with pytest.raises(KeyboardInterrupt):
        reduce("tsne", BLOBS, iterations=20, report=interrupt)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    "options",
    [
        {"learning_rate": 1e8},
        {"learning_rate": 1e-30},
        {"exaggeration": 1000, "iterations": 1000},
        {"perplexity": 1},
        {"perplexity": 149},
        {"iterations": 1},
    ],
    ids=str,
)
def test_extreme_settings_stay_finite(options):
    reduction = reduce("tsne", IRIS, **options)
    assert np.isfinite(reduction.coordinates).all() and np.isfinite(reduction.diagnostic.values).all()
    assert np.ptp(reduction.coordinates, axis=0).all()


@pytest.mark.parametrize(("rows", "perplexity"), [(3, 1), (16, 5), (17, 5.33), (91, 30), (150, 30)])
def test_the_usual_perplexity_follows_the_rows(rows, perplexity):
    assert posed("tsne", IRIS[:rows])[0].settings["perplexity"] == perplexity


def test_what_would_take_too_long_or_not_fit_is_refused():
    values = np.random.default_rng(0).normal(size=(20 * MOST_ROWS_IN_3D, 2))
    with pytest.raises(InputError, match="3D takes up to 50,000 rows"):
        reduce("tsne", values, components=3)
    with pytest.raises(InputError, match="lower perplexity"):
        reduce("tsne", values, perplexity=100_000)


def test_warming_up_leaves_nothing_to_compile(monkeypatch):
    methods()["tsne"].warm_up()
    monkeypatch.setattr(neighbor_cells, "FULL_SCAN_WORK", 0)
    with numba.core.event.install_recorder("numba:compiler_lock") as compilations:
        reduce("tsne", BLOBS, iterations=4, metric="manhattan")
        reduce("tsne", np.asfortranarray(IRIS), iterations=4, components=3, perplexity=5, exaggeration=4)
    assert not compilations.buffer
