import io
import json
import pickle
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eigenlens
from eigenlens import InputError
from eigenlens.analysis.clusters import algorithms
from eigenlens.data import limits
from support.serving import run_command
from support.tab import Tab

FIRST_VERSION = Path(__file__).parent / "frozen" / "version-1.eigenlens"


def parts_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def rewritten(folder, changes):
    path = folder / "changed.eigenlens"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (parts_of(FIRST_VERSION) | changes).items():
            if content is not None:
                archive.writestr(name, content)
    return path


def npy(values):
    np.save(file := io.BytesIO(), values)
    return file.getvalue()


def contents(**changes):
    return json.dumps(json.loads(parts_of(FIRST_VERSION)["analysis.json"]) | changes)


@pytest.mark.parametrize(
    "method, options",
    [
        ("pca", {"components": 0.9, "omit": "3", "exclude": ["=B2"]}),
        ("kpca", {"gamma": 0.123456789012345}),
        ("fa", {"components": 1}),
        ("spectral", {"include": ["remark"]}),
        ("mds", {"seed": 3}),
    ],
)
def test_it_reopens_as_it_was_without_running_the_method(awkward, method, options, tmp_path, monkeypatch):
    awkward["day"] = pd.date_range("2024-01-01", periods=24)
    awkward.iloc[5, 0] = np.nan
    p = eigenlens.project(awkward, method, label="类别", **options)
    p.save(tmp_path / "a.eigenlens")
    monkeypatch.delattr("eigenlens.analysis.compute.compute_afresh")
    back = eigenlens.load(tmp_path / "a.eigenlens")
    pd.testing.assert_frame_equal(back.coordinates, p.coordinates, check_exact=True)
    assert (back.notes, back.features, back.label, repr(back)) == (p.notes, p.features, p.label, repr(p))
    assert np.array_equal(back.spectrum, p.spectrum) and np.array_equal(back.loadings, p.loadings)
    assert back.statistics.keys() == p.statistics.keys()
    for each, name in ((p, "before.csv"), (back, "after.csv")):
        each.save(tmp_path / name)
    assert (tmp_path / "before.csv").read_bytes() == (tmp_path / "after.csv").read_bytes()


def answer_differently(monkeypatch):
    """As a later release might: every algorithm now deals the rows out in turn."""

    def dealt(rows, asked):
        return algorithms.Clusters(np.arange(len(rows)) % 2, replace(asked, count=2))

    for name in algorithms.ALGORITHMS:
        monkeypatch.setitem(algorithms.ALGORITHMS, name, dealt)


@pytest.mark.parametrize("asked", [{}, {"algorithm": "kmeans", "count": 4}, {"algorithm": "hdbscan"}])
def test_named_and_merged_clusters_outlive_the_algorithm(asked, tmp_path, monkeypatch):
    p = eigenlens.project("iris", omit="1-3")
    named = p.clusters(**asked, names={1: "large", 2: "small"} | ({4: "+1"} if "count" in asked else {}))
    p.save(tmp_path / "a.eigenlens", color="@clusters")
    answer_differently(monkeypatch)
    eigenlens.load(tmp_path / "a.eigenlens").save(tmp_path / "again.eigenlens")
    back = eigenlens.load(tmp_path / "again.eigenlens")
    assert {"large", "small"} <= {trace.name for trace in back.figure().data}
    pd.testing.assert_series_equal(back.clusters(), named)
    assert asked or back.figure("dendrogram") == p.figure("dendrogram")
    monkeypatch.chdir(tmp_path)
    exec(back.script(), variables := {})
    assert list(variables["clusters"]) == list(named)


def test_stored_clusters_serve_until_the_data_the_distance_or_the_question_changes(tmp_path, monkeypatch):
    p, path = eigenlens.project("iris"), tmp_path / "a.eigenlens"
    sizes = sorted(p.clusters("ward", 3).value_counts())
    p.save(path)
    answer_differently(monkeypatch)

    def sizes_by(count=3, **options):
        return sorted(eigenlens.project(path, **options).clusters("ward", count).value_counts())

    assert sizes_by() == sizes_by(method="mds") == sizes
    assert sizes_by(4) == sizes_by(scale="minmax") == sizes_by(method="mds", metric="cosine") == [75, 75]


def test_the_page_opens_on_the_stored_clusters(api_server, tmp_path, monkeypatch):
    answer_differently(monkeypatch)  # here, and not in the server's workers
    p = eigenlens.project("iris")
    p.clusters(names=["odd rows", "even rows"])
    p.save(path := tmp_path / "a.eigenlens", color="@clusters")
    tab = Tab(api_server.url)
    status, page = tab.show(tab.send(path.read_bytes(), path.name)["link"].removeprefix("?"))
    assert status == "ready" and "odd rows" in page and "even rows" in page


@pytest.mark.parametrize("method", ["pca", "kpca", "fa", "ica", "lda", "svd"])
def test_new_and_left_out_rows_keep_their_places_without_a_new_fit(method, tmp_path, monkeypatch):
    def places(projection, **display):
        projection.save(tmp_path / "a.csv", **display)
        return pd.read_csv(tmp_path / "a.csv")

    p = eigenlens.project("iris", method, omit="1-3")
    shown = {"new_rows": p.reconstruct(1).head(4) if method == "pca" else "iris", "left_out": True}
    both, new = places(p, **shown), places(p, new_rows=shown["new_rows"])
    p.save(tmp_path / "a.eigenlens", **shown)
    monkeypatch.delattr("eigenlens.analysis.compute.compute_afresh")
    back = eigenlens.load(tmp_path / "a.eigenlens")
    assert len(both) - 3 == len(new) > len(p.coordinates)
    pd.testing.assert_frame_equal(places(back), both)
    pd.testing.assert_frame_equal(places(back, left_out=False), new)


def test_clusters_that_do_not_fit_the_rows_are_damage(tmp_path):
    how = {"clusters": "kmeans", "cluster_count": 2, "resolution": None, "smallest": None}
    entry = {"asked": how, "used": how, "codes": "codes.npy", "communities": 0, "tree": None, "notes": []}

    def found(codes):
        changes = {"analysis.json": contents(clusters=entry), "codes.npy": npy(codes)}
        return eigenlens.load(rewritten(tmp_path, changes)).clusters("kmeans", 2, names=["a", "b"])

    assert "".join(found(np.arange(11) % 2)) == "abababababa"
    for codes in (np.arange(12) % 2, np.arange(11) % 2 * 5, np.arange(11) % 3 - 2):
        with pytest.raises(InputError, match="is damaged"):
            found(codes)


def test_a_tiny_p_value_is_still_not_printed_as_zero(tmp_path):
    eigenlens.project("questionnaire", "fa").save(tmp_path / "a.eigenlens")
    eigenlens.load(tmp_path / "a.eigenlens").save(tmp_path / "a.html")
    assert "&lt; 0.001" in (tmp_path / "a.html").read_text("utf-8")


def test_the_first_version_of_the_format_still_opens():
    """Never write this file again: it stands for those that users have stored."""
    p, parts = eigenlens.load(FIRST_VERSION), parts_of(FIRST_VERSION)
    assert {Path(name).suffix for name in parts} == {".json", ".parquet", ".npy"}
    assert np.array_equal(p.coordinates, np.load(io.BytesIO(parts["result-1/coordinates.npy"]))[:, :2])
    assert (p.label, p.features, len(p.coordinates)) == ("类别", ["身高", "weight", "age"], 11)
    assert {name: list(rows) for name, rows in p.groups.items()} == {"早期": ["s1", "s2", "s3"]}
    assert "Left out 1 of 12 rows with missing values: s5." in p.notes
    assert [trace.name for trace in p.figure().data if trace.showlegend] == ["north", "south"]
    table = pd.read_parquet(io.BytesIO(parts["table.parquet"])).dropna()
    np.testing.assert_allclose(p.reconstruct(3), table[p.features])
    np.testing.assert_allclose(p.transform(table), p.coordinates, atol=1e-9)


def test_the_first_file_with_clusters_and_new_rows_still_opens(tmp_path, monkeypatch):
    """Never write this file again either."""
    answer_differently(monkeypatch)
    monkeypatch.delattr("eigenlens.analysis.compute.compute_afresh")
    p = eigenlens.load(path := FIRST_VERSION.with_name("clusters.eigenlens"))
    assert list(p.clusters()) == ["低"] * 5 + ["far"] * 7
    p.save(tmp_path / "a.csv")
    placed = pd.read_csv(tmp_path / "a.csv").query("Set != 'fitted'")
    assert list(placed.Set) == ["left out", "new", "new"]
    stored = np.load(io.BytesIO(parts_of(path)["placed/coordinates.npy"]))
    np.testing.assert_allclose(placed[["PC1", "PC2"]], stored[:, :2])


def test_the_stored_picture_is_shown_until_a_setting_changes(tmp_path):
    planted = np.arange(33.0).reshape(11, 3)
    path = rewritten(tmp_path, {"result-1/coordinates.npy": npy(planted)}).rename(tmp_path / "renamed.zip")
    assert np.array_equal(eigenlens.load(path).coordinates, planted[:, :2])
    printed = pd.read_csv(io.StringIO(run_command("project", path).stdout))
    assert np.array_equal(printed[["PC1", "PC2"]], planted[:, :2])
    changed = pd.read_csv(io.StringIO(run_command("project", path, "--components", 3).stdout))
    np.testing.assert_allclose(changed[["PC1", "PC2"]], eigenlens.load(FIRST_VERSION).coordinates)


@pytest.mark.parametrize(
    "changes",
    [
        {"analysis.json": None},
        {"analysis.json": "[]"},
        {"analysis.json": lambda: contents(groups={"a": 3})},
        {"analysis.json": lambda: contents(results=[{"recipe": {"scale": "minmax", "label": "类别"}}])},
        {"table.json": "{}"},
        {"table.parquet": None},
        {"result-1/coordinates.npy": npy(np.zeros((4, 3)))},
        {"result-1/coordinates.npy": pickle.dumps(np.zeros((11, 3)))},
        {"result-1/rows.npy": npy(np.arange(11) + 50)},
    ],
)
def test_a_damaged_file_is_called_damaged(changes, tmp_path):
    changes = {name: each() if callable(each) else each for name, each in changes.items()}
    with pytest.raises(InputError, match=r"“changed\.eigenlens” is damaged"):
        eigenlens.load(rewritten(tmp_path, changes))


def test_no_broken_byte_gives_a_wrong_picture_or_a_crash(tmp_path):
    whole, wanted = FIRST_VERSION.read_bytes(), eigenlens.load(FIRST_VERSION).coordinates
    refused = 0
    for place in np.random.default_rng(0).integers(len(whole), size=60):
        for broken in (whole[:place], whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]):
            (path := tmp_path / "a.eigenlens").write_bytes(broken)
            try:
                assert eigenlens.load(path).coordinates.equals(wanted)
            except InputError:
                refused += 1
    assert refused > 60


def test_a_newer_file_asks_for_an_update(tmp_path):
    with pytest.raises(InputError, match="saved by a newer Eigenlens"):
        eigenlens.load(rewritten(tmp_path, {"analysis.json": contents(version=3)}))


def test_the_unpacked_size_is_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MOST_BYTES", 10**6)
    with pytest.raises(InputError, match="unpacks to"):
        eigenlens.load(rewritten(tmp_path, {"padding": bytes(2 * 10**6)}))
