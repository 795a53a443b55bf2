import warnings

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits

from eigenlens.analysis.compute import compute
from eigenlens.analysis.recipes import build_recipe
from eigenlens.data.sources import as_source
from support.manifolds import answers, as_near_as_kth, cloud, islands, note_with, raw, rounded
from support.scripts import assert_every_source_repeats


def share_kept(points, picture, k):
    before, after = (cdist(each, each).argsort(axis=1).argsort(axis=1) for each in (points, picture))
    return ((before > 0) & (before <= k) & (after <= k)).sum() / (k * len(points))


def test_is_as_good_as_umap_learn_alone_and_scores_itself_truly():
    points = load_digits().data[:400] + cloud(400, 64) / 100
    found = raw(points, "umap")
    kept = share_kept(points, found.coordinates, 14)
    assert found.statistics["neighbors_kept"] == pytest.approx(kept)
    with warnings.catch_warnings(action="ignore"):
        import umap

        theirs = umap.UMAP(metric="precomputed", random_state=0).fit_transform(cdist(points, points))
    assert kept > share_kept(points, theirs, 14) - 0.02


def test_an_exported_script_gives_the_same_coordinates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert_every_source_repeats("umap", "eigenlens", iterations=50)


def test_equally_near_rows_are_equally_good_in_its_own_score():
    points = np.unique(answers(300, 7)[0], axis=0)
    found = raw(rounded(points), "umap")
    true, seen = (as_near_as_kth(cdist(each, each), 14) for each in (points, found.coordinates))
    assert found.statistics["neighbors_kept"] == pytest.approx((true & seen).sum() / (14 * len(points)))


def test_pieces_stay_apart():
    found = raw(islands(30, 30, 30), "umap", neighbors=8)
    assert note_with(found, "3 pieces")
    closest = cdist(found.coordinates, found.coordinates).argsort(axis=1)[:, 1]
    assert (closest // 30 == np.arange(90) // 30).all()


def test_says_that_it_compiles_and_can_be_cancelled_in_the_layout():
    stages = []

    def listen(progress):
        stages.append(str(progress.stage))
        if progress.total == 10_000:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        compute(build_recipe(as_source(cloud(300)), {"method": "umap", "iterations": 10_000}), listen)
    assert any("compiles" in stage for stage in stages)
