"""What the lessons on linear methods say, against what they compute and against NumPy and scikit-learn."""

import numpy as np
import pytest
from pytest import approx
from sklearn.datasets import load_iris, load_wine
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from eigenlens.data.builtin import BUILTINS
from support.lessons import claim, over_range

IRIS, SPECIES = load_iris(return_X_y=True)
PAIR = np.cov(IRIS[:, [0, 2]].T)
MATRIX = np.array([[1, 1, 1, 2], [5, 9, 9, 7], [3, 9, 6, 5], [7, 1, 6, 5], [0, 8, 4, 4]])


def test_no_pair_of_features_matches_pca():
    show = claim("pca-steps", 1, "almost perfectly", "none keeps more variance in view")
    assert show(x=3, y=4)["correlation"] > 0.95
    assert max(show(x=x, y=y)["share"] for x in range(1, 5) for y in range(1, x)) < 0.977


def test_most_variance_is_least_error():
    show = claim("pca-steps", 2, "most variance has the least error", "always add up to the same total")
    turns = [show(angle=angle) for angle in range(1, 180, 6)]
    assert [each["kept"] + each["error"] for each in turns] == approx([np.trace(PAIR)] * len(turns))
    best = max(turns, key=lambda each: each["kept"])
    assert best is min(turns, key=lambda each: each["error"]) is turns[11]
    assert best["best"] == approx(67, abs=0.5)
    assert best["kept"] == approx(np.linalg.eigvalsh(PAIR)[1], rel=1e-4)


def test_centring_moves_only_the_mean():
    show = claim("pca-steps", 3, "keeps its shape and its variance")
    before, after = show(centring=0), show(centring=100)
    assert [before["x"], after["x"], after["y"]] == approx([IRIS[:, 0].mean(), 0, 0], abs=1e-12)
    assert before["variance"] == approx(after["variance"])


def test_the_covariance_matrix():
    shown = claim("pca-steps", 4, "negative if one falls as the other rises")(x=2, y=3)
    assert shown.cells(1) == approx(np.cov(IRIS.T), abs=1e-4)
    assert shown["covariance"] == approx(np.cov(IRIS.T)[1, 2]) and shown["covariance"] < 0


@pytest.mark.parametrize(("x", "y"), [(x, y) for x in range(1, 5) for y in range(1, x + 1)])
def test_two_stops_of_the_slider_line_up(x, y):
    turns = claim("pca-steps", 5, "until Cv lines up")(x=x, y=y).lines(2)[0][:180]
    exact = np.degrees(np.arctan2(*np.linalg.eigh(np.cov(IRIS[:, [x - 1, y - 1]].T))[1][::-1]))
    assert np.flatnonzero(turns < 1e-3).tolist() == sorted(exact.round() % 180)


def test_two_directions_are_not_turned():
    show = claim("pca-steps", 5, "Two directions do so, at right angles", "stretch λ is the variance")
    first, second = show(angle=67), show(angle=157)
    assert max(first["turn"], second["turn"]) < 1e-6 and show()["turn"] > 40
    assert [second["stretch"], first["stretch"]] == approx(np.linalg.eigvalsh(PAIR))


def test_components_are_sorted():
    show = claim("pca-steps", 6, "less than the one before", "mostly petal length")
    each = [show(component=number) for number in range(1, 5)]
    assert [shown["variance"] for shown in each] == approx(np.linalg.eigvalsh(np.cov(IRIS.T))[::-1])
    assert each[0].traces(2)[0]["x"][2] ** 2 > 0.5


def test_two_components_keep_98_percent_and_set_setosa_apart():
    assert round(100 * claim("pca-steps", 7, "two components keep about 98%")()["kept"]) == 98
    show = claim("pca-steps", 8, "sets setosa wholly apart", "watch the cloud shrink")
    first = show().points(1)[:, 0]
    assert first[SPECIES == 0].max() < first[SPECIES > 0].min()
    assert show(across=1, up=3)["kept"] < show()["kept"]
    assert all(shown.holds_all(1) for shown in over_range("pca-steps", 8, most=16))


def test_units_decide_unless_standardised():
    show = claim("pca-steps", 9, "any feature takes over at 100 times", "whatever their units")
    assert show()["raw"] < 0.01 and min(show(feature=at, factor=100)["raw"] for at in range(1, 5)) > 0.99
    assert show(factor=100)["standard"] == approx(show()["standard"])
    show = claim("pca-steps", 10, "More than 99%", "Proline", "about a third")
    assert show()["first"] > 0.99 and show(scale="standard")["first"] == approx(1 / 3, abs=0.04)
    assert load_wine().feature_names[np.argmax(show().traces(1)[0]["x"])] == "proline"


def test_the_three_factors_of_the_matrix():
    show = claim("svd", 1, "a singular value drops to zero", "at right angles")
    left, middle, right = (show().cells(panel) for panel in (1, 2, 3))
    assert np.diag(middle) == approx(np.linalg.svd(MATRIX)[1], abs=1e-4)
    assert left @ middle @ right == approx(MATRIX, abs=0.01)
    assert right @ right.T == approx(np.eye(4), abs=1e-3)
    copied = {f"x{row}4": value for row, value in enumerate(MATRIX[:, 0], 1)}
    assert (show()["rank"], show(**copied)["rank"]) == (4, 3)
    assert show(**copied).cells(4)[:, 3] == approx(MATRIX[:, 0])


@pytest.mark.parametrize("rank", [1, 2, 3, 4])
def test_the_copy_reaches_the_eckart_young_bound(rank):
    singular = np.linalg.svd(MATRIX)[1]
    shown = claim("svd", 2, "closer to X than any other matrix of rank k")(rank=rank)
    assert shown["error"] == approx(np.linalg.norm(singular[rank:]) / np.linalg.norm(singular), abs=1e-9)


def test_the_photograph():
    show = claim("svd", 3, "twenty layers", "a sixth of the numbers")
    assert round(1 / show(rank=20)["stored"]) == 6
    assert show(rank=1)["error"] > 2 * show(rank=20)["error"] > 4 * show(rank=100)["error"]
    assert "CC BY 2.0" in show().notes


def test_centred_svd_is_pca():
    show = claim("svd", 4, "swings onto the first principal component")
    assert show()["angle"] > 30 and show(centring=100)["angle"] == approx(0, abs=1e-6)
    assert show(centring=100)["singular"] == approx(np.linalg.eigvalsh(PAIR)[1])


def test_a_times_table_has_one_layer():
    show = claim("svd", 5, "One", "the other five appear, but stay small")
    assert show()["rank"] == 1
    assert all(shown["rank"] == 6 and shown["error"] < 0.12 for shown in over_range("svd", 5)[1:])


def test_pca_leaves_the_sounds_mixed():
    show = claim("ica", 1, "leaks into the other’s microphone")
    assert abs(show(a=0, b=0)["correlation"]) < 0.05 and show()["correlation"] > 0.8
    for shown in over_range("ica", 2, "components are uncorrelated", "still a blend", most=20):
        assert shown["correlation"] == approx(0, abs=1e-9) and shown["match"] < 0.9


def test_each_peak_of_non_gaussianity_is_a_source():
    show = claim("ica", 3, "either peak of non-Gaussianity, and a pure source appears")
    curve = show().lines(2)[0]
    assert show()["match"] < 0.8
    assert min(show(angle=start + curve[start : start + 90].argmax())["match"] for start in (0, 90)) > 0.995


def test_ica_recovers_any_mixture():
    for shown in over_range("ica", 4, "However you mix them", "where PCA cannot", most=20):
        assert shown["ica"] > 0.995 and shown["pca"] < 0.9


def test_three_sources_need_three_components():
    show = claim("ica", 5, "a wave, a square and a saw", "two cannot")
    time = np.linspace(0, 8, 2000)
    truth = [np.sin(2 * np.pi * 0.9 * time), np.sign(np.sin(3.3 * time + 0.4)), time * 1.3 % 1]
    two, three = (np.abs(np.corrcoef(truth, show(sources=k).lines(2))[:3, 3:]).max(axis=1) for k in (2, 3))
    assert two.min() < 0.9 and three.min() > 0.98


def test_gaussians_cannot_be_unmixed():
    show = claim("ica", 6, "they change each time", "all twelve recordings agree")
    assert show()["worst"] < 0.8 and show(noise="uniform")["worst"] > 0.99


def test_the_survey_has_three_traits():
    cells = claim("factors", 1, "600 generated people", "three blocks of four")().cells(1)
    same = np.kron(np.eye(3), np.ones((4, 4))) > 0
    assert len(BUILTINS["questionnaire"].load().frame) == 600
    assert np.abs(cells[same]).min() > np.abs(cells[~same]).max()
    show = claim("factors", 2, "it takes three")
    assert show(factors=2)["left"] > 0.25 and show(factors=3)["left"] < 0.06


def test_rotation_keeps_the_fit():
    show = claim("factors", 3, "equally well", "each item near one axis, or near neither")
    best = show(angle=show().lines(3)[0].argmax())
    assert best["explained"] == approx(show()["explained"])
    assert np.abs(best.cells(2)).min(axis=1).max() < 0.2 and np.abs(show().cells(2)).min(axis=1).max() > 0.4

    show = claim("factors", 4, "variance explained stays the same", "sociable people tend to be less anxious")
    assert show()["explained"] == approx(show(rotation="none")["explained"])
    assert show(rotation="varimax").cells(2) == approx(np.eye(3))
    sociable, anxious = show().cells(1)[[0, 8]].argmax(axis=1)
    assert show().cells(2)[sociable, anxious] < -0.25


def test_factors_against_components():
    shown = claim("factors", 5, "PCA explains more variance", "fit the correlations better")()
    assert shown["pca"] > shown["fa"] + 0.1 and shown["fa_left"] < shown["pca_left"] / 2
    said = "from a spread of 2.5 its first component is the noise", "at any spread", "the item’s own"
    for shown in over_range("factors", 6, *said, most=19):
        assert abs(shown.cells(2)[-1, 0]) > 0.97 or shown.controls["spread"] < 2.5
        assert shown["fa"] < 0.02


def test_labels_decide_the_best_axis():
    show = claim("lda", 1, "starts about where PCA puts it", "what LDA maximises")
    assert show()["pca"] == approx(30, abs=3) and show()["separation"] < 0.02
    assert show().lines(2)[0].argmax() == approx(show()["lda"], abs=1)
    show = claim("lda", 2, "its axis holds still", "LDA’s axis follows them")
    for shown in over_range("lda", 2, most=20):
        assert shown["pca"] == show()["pca"]
        assert (shown["lda"] - shown.controls["border"]) % 180 == approx(90, abs=15)


def test_lda_ignores_units():
    show = claim("lda", 3, "can at most flip", "Raw, PCA mixes", "LDA parts them either way")
    assert np.abs(show().points(2)) == approx(np.abs(show(scale="standard").points(2)), abs=1e-4)
    cultivars, raw = load_wine().target, show().points(1)
    assert (
        LinearDiscriminantAnalysis().fit(raw, cultivars).score(raw, cultivars) < 0.8 < 0.98 < show()["unseen"]
    )


def test_lda_separates_noise():
    for shown in over_range("lda", 4, "Three clean groups", "only guessing", most=10):
        assert shown["seen"] == 1 or shown.controls["features"] < 50
        assert shown["unseen"] == approx(1 / 3, abs=0.17)
