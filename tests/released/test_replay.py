"""A saved analysis is prepared as it was, whatever the defaults have become."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens.analysis import compute
from eigenlens.data.preprocessing import preparation
from eigenlens.reducers.methods import methods

RELEASE = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((RELEASE / "expected.json").read_text(encoding="utf-8"))


@pytest.fixture
def change_defaults(monkeypatch):
    def change():
        monkeypatch.setattr(preparation, "_prepare", lambda *given: pytest.fail("It guessed again"))
        pca = methods()["pca"]
        whitening = [
            replace(each, default=True) if each.name == "whiten" else each for each in pca.parameters
        ]
        changed = replace(pca, scale="minmax", parameters=tuple(whitening))
        monkeypatch.setattr(compute, "methods", lambda: {"pca": changed})

    return change


@pytest.mark.parametrize("name", ["gaps-dropped", "gaps-filled", "pca-counts", "pca-one-hot"])
def test_the_first_release_is_replayed(name, change_defaults, tmp_path):
    change_defaults()
    eigenlens.load(RELEASE / f"{name}.eigenlens").save(tmp_path / "again.eigenlens")
    rebuilt = eigenlens.load(tmp_path / "again.eigenlens").reconstruct(2)
    assert list(map(str, rebuilt.index)) == EXPECTED[name]["rows"]
    np.testing.assert_allclose(rebuilt[:6], EXPECTED[name]["first_rows_rebuilt"], atol=1e-6)


def test_this_release_is_replayed(change_defaults, tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).poisson(50, (30, 5)), columns=list("abcde"))
    frame = frame.assign(rare=frame.a[:5], depth=[np.nan, 2.5, 2.5] * 10, b=frame.b[1:])
    before = eigenlens.project(frame, normalize="cpm", top=3, omit="5")
    before.save(tmp_path / "saved.eigenlens")
    scores = before.quality()
    change_defaults()
    after = eigenlens.load(tmp_path / "saved.eigenlens")
    np.testing.assert_allclose(after.reconstruct(2), before.reconstruct(2))
    np.testing.assert_allclose(after.transform(frame[1:4]), before.coordinates[:3])
    assert after.quality() == scores


def test_a_changed_preparation_follows_todays_rules():
    saved = RELEASE / "gaps-dropped.eigenlens"
    assert len(eigenlens.project(saved, "kpca").coordinates) == len(EXPECTED["gaps-dropped"]["rows"]) == 39
    assert len(eigenlens.project(saved, log=True).coordinates) == 48
