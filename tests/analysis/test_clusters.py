"""Clusters: what is found, how it is judged, and where it ends up."""

import io

import numpy as np
import pandas as pd
import pytest
from docx import Document
from scipy.spatial.distance import pdist, squareform
from sklearn.datasets import load_wine, make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score, silhouette_samples

import eigenlens
from eigenlens.analysis.clusters import algorithms, separation
from eigenlens.analysis.clusters.column import clusters_of
from eigenlens.cli import main
from eigenlens.core.errors import InputError
from eigenlens.figures.common import unpacked
from eigenlens.figures.dendrogram import dendrogram

ALGORITHMS = ("leiden", "kmeans", "ward", "hdbscan")
VALUES, BLOBS = make_blobs([50, 40, 30], 6, center_box=(5, 30), random_state=0)


def finds_none(projection):
    return "no clusters to speak of" in " ".join(projection.notes)


@pytest.mark.parametrize(
    ("metric", "sizes", "heights", "silhouette"),
    [  # R: h <- hclust(d, "ward.D2"); k <- cutree(h, 4); cluster::silhouette(k, d); d by dist or vegdist
        ("euclidean", [72, 58, 28, 20], [1416.6833, 2141.8299, 5078.3271], 0.5606727),
        ("manhattan", [83, 47, 25, 23], [1438.6759, 2242.5210, 5265.4511], 0.4929986),
        ("braycurtis", [62, 48, 37, 31], [0.73097884, 1.54692454, 2.51470393], 0.4927757),
    ],
)
def test_ward_equals_r(metric, sizes, heights, silhouette):
    p = eigenlens.project(load_wine().data, "mds", variant="classical", metric=metric, scale="none")
    p.clusters("ward", 4)
    quality = p.cluster_quality()
    assert list(quality.rows) == sizes
    assert np.average(quality.silhouette, weights=sizes) == pytest.approx(silhouette, abs=1e-5)
    np.testing.assert_allclose(clusters_of(p._analysis).found.tree[-3:, 2], heights, 1e-5)
    drawn = np.concatenate([unpacked(trace["y"]) for trace in dendrogram(p._analysis).figure["data"]])
    assert np.nanmax(drawn) == pytest.approx(heights[-1], 1e-5)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("kind", ["measurements", "distances", "vectors", "copies"])
def test_each_algorithm_picks_the_planted_groups(algorithm, kind):
    lengths = np.random.default_rng(0).uniform(1, 50, (len(VALUES), 1))
    table, options = {
        "measurements": (VALUES, {}),
        "distances": (squareform(pdist(VALUES)), {}),
        "vectors": (VALUES * lengths, {"kind": "vectors"}),  # Only their directions tell them apart.
        "copies": (np.tile(VALUES, (2, 1)), {}),
    }[kind]
    p = eigenlens.project(table, **options)
    found = p.clusters(algorithm)
    assert adjusted_rand_score(found, np.resize(BLOBS, len(found))) == 1
    assert "All 3 clusters are stable, and gaps part them." in p.notes


def test_leiden_joins_the_pieces_of_large_groups_and_gives_any_count():
    values, blobs = make_blobs([500, 150, 40], centers=[[0, 0], [9, 0], [0, 12]], random_state=0)
    p = eigenlens.project(values, scale="none")
    assert p.clusters(resolution=1).nunique() > 8
    assert adjusted_rand_score(p.clusters(), blobs) > 0.99
    assert [p.clusters("leiden", count).nunique() for count in (1, 2, 7, 40)] == [1, 2, 7, 40]


def test_one_far_row_does_not_hide_the_groups():
    p = eigenlens.project(np.r_[VALUES, [[1e6] * 6]], scale="none")
    assert list(p.clusters().value_counts()) == [50, 40, 30, 1]
    assert "All 4 clusters are stable, and gaps part them." in p.notes


def test_the_picture_and_its_seed_change_nothing():
    values = np.random.default_rng(0).normal(size=(80, 5))
    one, other = eigenlens.project(values), eigenlens.project(values, "ica", seed=5, cache=False)
    assert all(one.clusters(each).equals(other.clusters(each)) for each in ALGORITHMS)


@pytest.mark.parametrize("algorithm", ["leiden", "ward"])
@pytest.mark.parametrize("noise", ["normal", "uniform", "correlated", "skewed", "ratings", "wide"])
def test_noise_has_no_clusters_to_speak_of(noise, algorithm):
    random = np.random.default_rng(0)
    normal = random.normal(size=(200, 3))
    tables = {
        "normal": normal,
        "uniform": random.random((200, 2)),
        "correlated": normal + 3 * normal[:, :1],
        "skewed": np.exp(normal),
        "ratings": random.integers(1, 6, (300, 3)),
        "wide": random.normal(size=(60, 400)),
    }
    p = eigenlens.project(tables[noise])
    assert not finds_none(p)
    p.clusters(algorithm)
    assert finds_none(p)


def test_few_rows_with_a_long_tail_are_left_undecided():
    size = np.r_[np.linspace(0, 2, 24), np.linspace(4, 9, 6)]
    p = eigenlens.project(size[:, None] + np.random.default_rng(0).normal(0, 0.3, (30, 4)))
    p.clusters("ward", count=2)
    assert "too few to show whether gaps part them" in " ".join(p.notes) and not finds_none(p)


def test_a_ring_within_a_ring_counts():
    values, rings = make_circles(300, noise=0.03, factor=0.3, random_state=0)
    p = eigenlens.project(values)
    assert adjusted_rand_score(p.clusters("hdbscan"), rings) == 1 and not finds_none(p)


def test_silhouettes_of_a_large_table_are_estimated_and_said_to_be(monkeypatch):
    monkeypatch.setattr(separation, "SAMPLED_ROWS", 80)
    p = eigenlens.project(VALUES, scale="none", cache=False)
    found = p.clusters("kmeans", 3)
    exact = pd.Series(silhouette_samples(VALUES, found)).groupby(found.cat.codes.to_numpy()).mean()
    np.testing.assert_allclose(p.cluster_quality().silhouette, exact, atol=0.03)
    assert any("80 random rows of the 120" in note for note in p.notes)


def test_halves_of_one_group_are_unstable_until_they_are_merged():
    p = eigenlens.project(VALUES)
    split = p.clusters("kmeans", 4)
    assert p.cluster_quality().stability.min() < 0.9
    halves = (
        np.unique(split.cat.codes[pd.Series(split.cat.codes).groupby(BLOBS).nunique().idxmax() == BLOBS]) + 1
    )
    merged = p.clusters("kmeans", 4, names={halves[0]: "whole", halves[1]: f"+{halves[0]}"})
    assert adjusted_rand_score(merged, BLOBS) == 1 and "whole" in set(merged)
    assert p.cluster_quality().stability.min() > 0.9


def test_names_stay_with_their_own_clusters():
    p = eigenlens.project("iris")
    assert p.clusters("ward", 3, names=["a", "b", "a"]).value_counts().to_dict() == {"a": 100, "b": 50}
    assert not {"a", "b"} & set(p.clusters("ward", 4))
    assert set(p.clusters("ward", 3)) == {"a", "b"}


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"algorithm": "dbscan"}, "one of auto, leiden"),
        ({"algorithm": "ward", "resolution": 1}, "applies only with"),
        ({"algorithm": "hdbscan", "count": 3}, "applies only with"),
        ({"count": 0}, "from 1 to 500"),
        ({"count": 121}, "Only 120 rows differ"),
        ({"smallest": 121}, "more than the 120 rows"),
        ({"count": 2, "names": ["a", "b", "c"]}, "no cluster 3"),
        ({"algorithm": "ward"}, "up to 100, and this table has 120"),
    ],
)
def test_what_cannot_be_done_is_refused(options, said, monkeypatch):
    monkeypatch.setattr(algorithms, "MOST_ROWS_PAIRED", 100 if options == {"algorithm": "ward"} else 1000)
    with pytest.raises(InputError, match=said):
        eigenlens.project(VALUES, cache=False).clusters(**options)


def test_every_export_holds_them(tmp_path):
    p = eigenlens.project("iris", omit="1-3")
    found = p.clusters("ward", 4, names=["=evil()", "", "rest", "+3"])
    for ending in ("parquet", "xlsx", "docx", "eigenlens"):
        p.save(tmp_path / f"a.{ending}")
    assert list(pd.read_parquet(tmp_path / "a.parquet").Cluster) == list(found)
    species = pd.read_parquet(tmp_path / "a.parquet").species
    crossed = pd.read_excel(tmp_path / "a.xlsx", "Clusters by label", index_col=0, engine="openpyxl")
    assert crossed.equals(pd.crosstab(species, found.to_numpy()).rename_axis(columns=None)[crossed.columns])
    words = " ".join(each.text for each in Document(tmp_path / "a.docx").paragraphs)
    assert "Dendrogram" in words and "Eigenvalues" in words and "3, 4 were merged by hand" in words
    assert f"with species was {adjusted_rand_score(species, found):.2f}" in p.methods_paragraph()
    assert list(eigenlens.load(tmp_path / "a.eigenlens").clusters()) == list(found)
    exec(p.script(), variables := {})
    assert list(variables["clusters"]) == list(found)
    pd.testing.assert_frame_equal(variables["markers"], p.markers("@clusters"))


def test_the_command_line_adds_the_column_and_says_how_it_holds(capsys):
    assert main(["project", "wine", "--clusters", "kmeans", "--cluster-names", "x,y,z"]) == 0
    out, said = capsys.readouterr()
    assert set(pd.read_csv(io.StringIO(out)).Cluster) == set("xyz") and "mean silhouette of 0.28" in said


def test_a_cluster_named_after_a_long_question_keeps_its_arrow():
    values = np.random.default_rng(0).normal(size=(60, 3))
    values[:30, 0] += 20
    p = eigenlens.project(pd.DataFrame(values, columns=["how much it rains " * 6, "b", "c"]), scale="none")
    p.clusters("ward", 2)
    assert {name[-1] for name in clusters_of(p._analysis).names} == {"↑", "↓"}


def test_a_far_clump_of_vectors_does_not_make_one_cluster_of_all_the_topics():
    topics = np.repeat(np.arange(5), [70, 70, 70, 70, 20])
    centres = np.c_[np.eye(5, 39), [3, 3, 3, 3, -3]]
    found = eigenlens.project(np.random.default_rng(0).normal(centres[topics], 0.3), kind="vectors")
    assert adjusted_rand_score(topics, found.clusters("leiden")) > 0.6
