"""Recognising the kind of a table, and preparing each kind."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from scipy.spatial.distance import pdist, squareform
from sklearn.manifold import trustworthiness

import eigenlens
from eigenlens.cli import main
from eigenlens.data.builtin import BUILTINS

NAMES = list("abcdefgh")
POINTS = np.random.default_rng(0).normal(size=(8, 3))
DISTANCES = pd.DataFrame(squareform(pdist(POINTS)), NAMES, NAMES)
ANSWERS = pd.DataFrame(np.random.default_rng(1).normal(size=(50, 8)).cumsum(axis=1), columns=NAMES)
LOWER = np.tri(8, dtype=bool)
LOWER_ONLY = DISTANCES.where(~LOWER.T)
LAYOUTS = {
    "columns in another order": lambda square: square[NAMES[::-1]],
    "in another order, under other names": lambda square: square[NAMES[::-1]].add_prefix("to "),
    "whole": lambda square: square,
    "lower": lambda square: square.where(LOWER),
    "upper": lambda square: square.where(LOWER.T),
    "a gap in one triangle": lambda square: square.mask(np.eye(8, k=-6, dtype=bool)),
    "a gap on the diagonal": lambda square: square.mask(np.diag(np.arange(8) == 2)),
    "zeros above": lambda square: square.where(LOWER, 0),
    "with a group": lambda square: square.assign(group=list("xxxxyyyy"), year=range(8)),
}


@pytest.fixture
def opened(tmp_path):
    def write_and_project(frame, index=True, **options):
        frame.to_csv(tmp_path / "table.csv", index=index)
        return eigenlens.project(tmp_path / "table.csv", **options)

    return write_and_project


def curves(columns, rows=20):
    values = np.random.default_rng(0).normal(size=(rows, len(columns))).cumsum(axis=1)
    return pd.DataFrame(values, columns=list(map(str, columns)))


def assert_same_axes(ours, theirs):
    np.testing.assert_allclose(np.abs(ours), np.abs(theirs), atol=1e-8)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_euclidean_distances_give_the_pca_of_their_points(opened, layout):
    found, pca = opened(LAYOUTS[layout](DISTANCES)), eigenlens.project(POINTS, scale="none")
    assert (found.kind, found.method, list(found.coordinates.index)) == ("distances", "mds", NAMES)
    assert_same_axes(found.coordinates, pca.coordinates)
    np.testing.assert_allclose(found.variance_ratio, pca.variance_ratio)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_correlations_place_the_features_of_their_table(opened, layout):
    found, whole = opened(LAYOUTS[layout](ANSWERS.corr())), eigenlens.project(ANSWERS)
    assert (found.kind, found.method) == ("correlations", "pca")
    assert_same_axes(found.coordinates, whole.statistics["correlations"])
    np.testing.assert_allclose(found.spectrum, np.linalg.eigvalsh(ANSWERS.corr())[::-1])


def test_shuffled_columns_are_put_right_where_the_names_stand_last(opened):
    found = opened(DISTANCES[list("cahbgdfe")].assign(item=NAMES), index=False)
    assert list(found.coordinates.index) == NAMES
    assert_same_axes(found.coordinates, eigenlens.project(POINTS, scale="none").coordinates)


@pytest.mark.parametrize("triangle", [LOWER_ONLY, LOWER_ONLY.iloc[1:, :-1], LOWER_ONLY.iloc[1:, :-1].T])
def test_a_triangle_without_a_diagonal_is_refused_with_both_remedies(opened, triangle):
    with pytest.raises(eigenlens.InputError, match=r"kind='distances'.*kind='correlations'"):
        opened(triangle)
    assert_same_axes(opened(triangle, kind="distances").coordinates, opened(DISTANCES).coordinates)


def test_a_nearly_symmetric_matrix_gets_a_warning_and_is_averaged_when_asked():
    lopsided = DISTANCES + 0.05 * (LOWER * 1.0 - LOWER.T)
    assert "kind='distances'" in eigenlens.project(lopsided).notes[0]
    found = eigenlens.project(lopsided, kind="distances")
    assert_same_axes(found.coordinates, eigenlens.project(DISTANCES).coordinates)
    assert "their mean is used" in found.notes[0]


@pytest.mark.parametrize("square", [DISTANCES, ANSWERS.corr()])
def test_a_pair_without_a_value_gets_a_warning(square):
    gappy = square.copy()
    gappy.iloc[0, 1] = gappy.iloc[1, 0] = np.nan
    assert "some pairs have no value (1)" in eigenlens.project(gappy).notes[0]
    with pytest.raises(eigenlens.InputError, match="without gaps"):
        eigenlens.project(gappy, kind=eigenlens.project(square).kind)


@pytest.mark.parametrize("options", [{"omit": "2"}, {"exclude": ["b"]}])
def test_an_item_leaves_as_a_row_and_as_a_column(options):
    found = eigenlens.project(DISTANCES, **options)
    assert_same_axes(found.coordinates, eigenlens.project(np.delete(POINTS, 1, 0), scale="none").coordinates)


@pytest.mark.parametrize(
    ("table", "kind"),
    [
        (curves(range(900, 980, 2)), "spectra"),
        (curves([f"{n} nm" for n in range(1900, 1940)]), "spectra"),
        (curves([f"X{4000 - 3.5 * n}" for n in range(40)]), "spectra"),
        (curves(range(1, 41)), "measurements"),
        (curves(range(1856, 2016, 4)), "measurements"),
        (curves([f"item{n}" for n in range(100, 140)]), "measurements"),
        (BUILTINS["vectors"].load().frame, "vectors"),
        (np.eye(40)[np.arange(100) % 40], "measurements"),
        (curves([f"emb_{n}" for n in range(16)]), "vectors"),
        (curves([f"member{n}" for n in range(16)]), "measurements"),
        (np.eye(8), "measurements"),
        (DISTANCES.to_numpy() * (DISTANCES.to_numpy() < 1.5), "measurements"),
        (ANSWERS.cov(), "measurements"),
    ],
)
def test_the_kind_is_recognised(table, kind):
    assert eigenlens.project(table).kind == kind


def test_a_kind_that_is_given_overrules_the_guess():
    assert eigenlens.project(DISTANCES, kind="measurements").method == "pca"
    assert eigenlens.project(ANSWERS, "isomap", kind="vectors").coordinates.equals(
        eigenlens.project(ANSWERS, "isomap", scale="none", metric="cosine").coordinates
    )


@pytest.mark.parametrize(
    ("table", "options", "setting"),
    [
        (DISTANCES, {"method": "pca"}, "method"),
        (DISTANCES, {"metric": "cosine"}, "metric"),
        (DISTANCES, {"log": True}, "log"),
        (DISTANCES, {"kind": "correlations"}, "kind"),
        (ANSWERS.corr(), {"method": "mds"}, "method"),
        (ANSWERS, {"kind": "distances"}, "kind"),
        (ANSWERS, {"observations": 50}, "observations"),
        (ANSWERS, {"method": "mds", "metric": "braycurtis"}, "metric"),
        (ANSWERS, {"method": "ica", "missing": "pairwise"}, "missing"),
        (ANSWERS, {"window": 5}, "window"),
        (ANSWERS, {"derivative": "first", "window": 4}, "window"),
    ],
)
def test_what_does_not_suit_the_table_is_refused(table, options, setting):
    with pytest.raises(eigenlens.InputError) as refusal:
        eigenlens.project(table, **options)
    assert refusal.value.setting == setting


def test_spectra_are_centred_only_and_their_target_is_the_label():
    spectra = curves(range(900, 980, 2))
    found = eigenlens.project(spectra.assign(octane=np.linspace(85, 90, 20)))
    left, sizes, _ = np.linalg.svd(spectra - spectra.mean(), full_matrices=False)
    assert found.label == "octane"
    assert_same_axes(found.coordinates, (left * sizes)[:, :2])


def test_snv_and_a_derivative_serve_the_fit_new_rows_and_the_script():
    spectra = curves(range(900, 980, 2))
    found = eigenlens.project(spectra, snv=True, derivative="first", window=7)
    normal = spectra.sub(spectra.mean(axis=1), axis=0).div(spectra.std(axis=1), axis=0)
    expected = eigenlens.project(savgol_filter(normal, 7, 2, deriv=1), scale="none").coordinates
    assert_same_axes(found.coordinates, expected)
    np.testing.assert_allclose(found.transform(spectra[:3]), found.coordinates[:3])
    assert "savgol_filter(X, 7" in found.script() and "SNV" in found.methods_paragraph()
    np.testing.assert_allclose(eigenlens.project(spectra, snv=True).reconstruct(19), spectra, atol=1e-9)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("spectra", {"snv": True}),
        ("vectors", {"method": "isomap"}),
        ("distances", {"omit": "3"}),
        ("distances", {"method": "isomap", "omit": "3"}),
        ("correlations", {"exclude": ["plans ahead"], "observations": 600}),
    ],
)
def test_each_kind_is_saved_and_scripted_as_it_is(tmp_path, name, options):
    found = eigenlens.project(BUILTINS[name].load().frame, **options)
    found.save(tmp_path / "saved.eigenlens")
    reopened = eigenlens.load(tmp_path / "saved.eigenlens")
    assert (reopened.kind, reopened.notes, reopened.quality()) == (name, found.notes, found.quality())
    exec(found.script(), names := {})
    np.testing.assert_allclose(names["coordinates"], found.coordinates, atol=1e-6)


def test_the_command_line_takes_the_method_from_the_kind(capsys):
    assert main(["project", "distances"]) == 0
    assert "MDS 1" in capsys.readouterr().out


def test_streamed_spectra_are_prepared_as_spectra(tmp_path):
    curves(range(900, 980, 2)).assign(octane=np.linspace(85, 90, 20)).to_csv(
        path := tmp_path / "in.csv", index=False
    )
    main(
        [
            "project",
            str(path),
            "--method",
            "ipca",
            "--snv",
            "--derivative",
            "first",
            "-o",
            str(tmp_path / "out.csv"),
        ]
    )
    expected = eigenlens.project(path, snv=True, derivative="first").coordinates
    assert_same_axes(pd.read_csv(tmp_path / "out.csv")[["PC1", "PC2"]], expected)


def test_every_method_is_scored_by_the_cosine_of_vectors():
    vectors = np.random.default_rng(0).normal(size=(60, 8)) * np.arange(1, 61)[:, None]
    found = eigenlens.project(vectors, "pca", kind="vectors")
    expected = trustworthiness(vectors, found.coordinates, n_neighbors=10, metric="cosine")
    assert found.quality()["trustworthiness"] == pytest.approx(expected)
    assert eigenlens.compare(vectors, "pca tsne", kind="vectors")["rank"].notna().all()


@pytest.mark.parametrize("spread", [True, False], ids=["in columns", "as NumPy prints them"])
def test_texts_in_the_first_column_name_the_clusters_of_their_vectors(opened, spread):
    vectors = np.random.default_rng(0).normal(np.tile(3 * np.eye(2, 40), (20, 1)), 0.3)
    texts = pd.DataFrame({"text": [f"this is about {('cats', 'ships')[n % 2]} {n}" for n in range(40)]})
    columns = pd.DataFrame(vectors).add_prefix("embedding_") if spread else pd.DataFrame({"v": list(vectors)})
    found = opened(texts.join(columns).assign(price=np.geomspace(1, 900, 40)), index=False)
    assert (found.kind, len(found.features)) == ("vectors", 40)
    assert [name.split()[-1] for name in found.clusters(count=2)[:2]] == ["cats", "ships"]
