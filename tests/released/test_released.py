"""What users stored with a release opens whole. `freeze.py` wrote each folder, at that release."""

import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eigenlens
from support.serving import serving
from support.tab import Tab

RELEASE = Path(__file__).parent / "0.1.0"
EXPECTED = json.loads((RELEASE / "expected.json").read_text(encoding="utf-8"))
ANALYSES = sorted(each.stem for each in RELEASE.glob("*.eigenlens"))


def assert_as_released(projection, expected):
    assert (projection.features, projection.label) == (expected["features"], expected["label"])
    assert list(map(str, projection.coordinates.index)) == expected["rows"]
    np.testing.assert_allclose(projection.coordinates, expected["coordinates"], atol=1e-9)
    if "loadings" in expected:
        np.testing.assert_allclose(projection.loadings, expected["loadings"], atol=1e-9)
    if "first_rows_rebuilt" in expected:
        np.testing.assert_allclose(projection.reconstruct(2)[:6], expected["first_rows_rebuilt"], atol=1e-6)


@pytest.mark.parametrize("name", ANALYSES)
def test_a_saved_analysis_opens_whole_and_can_be_saved_again(name, tmp_path):
    opened = eigenlens.load(RELEASE / f"{name}.eigenlens")
    assert_as_released(opened, EXPECTED[name])
    assert opened.notes == EXPECTED[name]["notes"]
    assert 0 < opened.quality()["neighbors_kept"] <= 1
    for ending in ("csv", "xlsx", "py", "eigenlens"):
        opened.save(tmp_path / f"again.{ending}")
    written = pd.read_csv(tmp_path / "again.csv")[opened.coordinates.columns]
    np.testing.assert_allclose(written, EXPECTED[name]["coordinates"], atol=1e-6)
    assert_as_released(eigenlens.load(tmp_path / "again.eigenlens"), EXPECTED[name])


def test_an_upload_opens_for_its_owner_alone(tmp_path):
    expected = EXPECTED["upload"]
    shutil.copytree(RELEASE / "uploads", tmp_path / "uploads")
    with serving(tmp_path, "--workers", 1) as server:
        owner, stranger, link = Tab(server.url), Tab(server.url), f"dataset={expected['id']}"
        owner.session.cookies.clear()
        owner.session.cookies.update(expected["cookies"])
        status, page = owner.show(link)
        assert status == "ready" and "植物.csv" in page and "叶长" in page
        assert stranger.show(link)[0] == "error"
    assert_as_released(eigenlens.project(tmp_path / "uploads" / expected["id"] / "data"), expected)
