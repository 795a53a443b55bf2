import itertools
import re
import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import load_iris, load_wine
from sklearn.decomposition import PCA, KernelPCA
from sklearn.metrics.pairwise import rbf_kernel

import eigenlens
from eigenlens.core.settings import Settings
from eigenlens.data.builtin import BUILTINS
from eigenlens.reducers.methods.kpca import METHOD, solver
from eigenlens.reducers.numerics.eigenpairs import leading_eigenpairs
from support.manifolds import STACKLOSS, assert_equal_up_to_sign, cloud, note_with, raw

KERNELS = [
    {"kernel": "linear"},
    {"kernel": "rbf", "gamma": 0.3},
    {"kernel": "poly", "gamma": 0.5, "coef0": 2, "degree": 10},
    {"kernel": "sigmoid", "gamma": 0.1, "coef0": 0.5},
    {"kernel": "cosine"},
]
# R 4.2.2: G <- z %*% t(z); J <- diag(21) - 1/21; e <- eigen(J %*% K %*% J, symmetric = TRUE), for K in
# G, exp(-0.3 * as.matrix(dist(z))^2), (0.5 * G + 2)^10, tanh(0.1 * G + 0.5) and cov2cor(G). Each row holds
# e$values[1:3], sum(e$values) and abs(e$vectors[1:2, 1]) * sqrt(e$values[1]).
FROM_R = [
    [59.9494348217, 14.6808894635, 4.3062281461, 80, 3.6502030778, 3.3138513546],
    [3.9838707680, 3.1592385461, 2.2148934537, 14.162754937, 0.43700771674, 0.46386999747],
    [4144228548.640, 216720408.774, 87103811.679, 4466031224.4, 55842.852489, 25092.313141],
    [4.22662251604, 0.90734482961, 0.30791955536, 4.8569485916, 0.87127321349, 0.80753626424],
    [13.2980400403, 4.5009226893, 2.3725238417, 20.781896555, 0.94764545341, 0.94811692352],
]


@pytest.fixture
def early_landmarks(monkeypatch):
    """The routes of a huge table, on one that is small enough to solve exactly too."""
    monkeypatch.setattr(solver, "EXACT_IF_NEEDED_ROWS", 0)
    monkeypatch.setattr(solver, "LANDMARKS", (60, 150, 400))


def suggested_gamma(sentence):
    return float(re.search(r"Try gamma ([\d.e+-]*\d)", sentence)[1])


@pytest.mark.parametrize("kernel, expected", list(zip(KERNELS, FROM_R, strict=True)))
def test_equals_r(kernel, expected):
    found = raw(STACKLOSS, "kpca", **kernel)
    figures = [*found.spectrum[:3], found.statistics["trace"], *found.coordinates.iloc[:2, 0].abs()]
    np.testing.assert_allclose(figures, expected, 1e-9)
    if kernel["kernel"] == "sigmoid":
        assert found.variance_ratio is None and note_with(found, "indefinite")
    else:
        np.testing.assert_allclose(found.variance_ratio[:3], np.divide(expected[:3], expected[3]), 1e-9)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("shape", [(700, 5), (12, 30)])
def test_coordinates_and_new_rows_equal_scikit_learns(kernel, shape):
    values, new = cloud(*shape) + 0.3, cloud(7, shape[1], seed=1)
    peer = KernelPCA(3, eigen_solver="dense", **kernel).fit(values)
    found = raw(values, "kpca", components=3, **kernel)
    np.testing.assert_allclose(found.spectrum[:3], peer.eigenvalues_, 1e-9)
    both = np.vstack([found.coordinates, found.transform(new)])
    assert_equal_up_to_sign(both, peer.transform(np.vstack([values, new])))


@pytest.mark.parametrize("kernel", ["linear", "rbf"])
def test_an_offset_changes_nothing(kernel):
    values = cloud(80)
    moved = raw(values + 1e9, "kpca", kernel=kernel)
    assert_equal_up_to_sign(moved.coordinates, raw(values, "kpca", kernel=kernel).coordinates, 1e-5)


@pytest.mark.parametrize("kernel", ["poly", "rbf", "sigmoid"])
def test_the_default_gamma_follows_the_scale(kernel):
    small, large = (raw(cloud(80) * unit, "kpca", kernel=kernel).coordinates for unit in (1e-6, 1e6))
    np.testing.assert_allclose(small, large, atol=1e-8)


@pytest.mark.parametrize(
    "dataset", [name for name in BUILTINS if name not in ("habits", "distances", "correlations")]
)
@pytest.mark.parametrize("kernel", ["poly", "rbf", "sigmoid"])
def test_no_default_saturates(dataset, kernel):
    assert not any("saturat" in note for note in eigenlens.project(dataset, "kpca", kernel=kernel).notes)


@pytest.mark.parametrize("preset", METHOD.presets, ids=lambda preset: preset.name)
def test_every_panel_of_a_preset_draws_iris(preset):
    for values in itertools.product(*preset.vary.values()):
        found = eigenlens.project(
            "iris", "kpca", **preset.fixed, **dict(zip(preset.vary, values, strict=True))
        )
        assert found.coordinates.shape == (150, 2) and (found.coordinates.std() > 0).all()


@pytest.mark.parametrize("kernel, gamma", [("rbf", 1e4), ("rbf", 1e-8), ("sigmoid", 0.2)])
def test_saturation_is_noted_with_a_gamma_that_works(kernel, gamma):
    note = note_with(eigenlens.project("iris", "kpca", kernel=kernel, gamma=gamma), "saturates")
    mended = eigenlens.project("iris", "kpca", kernel=kernel, gamma=suggested_gamma(note))
    assert not any("saturates" in note for note in mended.notes)


@pytest.mark.parametrize(
    "kernel, gamma, word",
    [("sigmoid", 10, "saturates"), ("rbf", 1e-30, "saturates"), ("poly", 1e60, "overflows")],
)
def test_a_useless_kernel_is_refused_with_a_gamma_that_works(kernel, gamma, word):
    with pytest.raises(eigenlens.InputError, match=word) as refusal:
        eigenlens.project("iris", "kpca", kernel=kernel, gamma=gamma)
    mended = eigenlens.project("iris", "kpca", kernel=kernel, gamma=suggested_gamma(str(refusal.value)))
    assert mended.coordinates.shape == (150, 2)


def test_rounding_errors_are_not_drawn():
    with pytest.raises(eigenlens.InputError, match="no positive eigenvalue"):
        raw(np.eye(20), "kpca", kernel="poly", degree=2, gamma=1, coef0=-1)
    with pytest.raises(eigenlens.InputError, match="has 5 positive"):
        raw(cloud(50, 2), "kpca", kernel="poly", degree=2, components=6)


@pytest.mark.parametrize("kernel", [*KERNELS[:2], {"kernel": "rbf", "gamma": 4}, *KERNELS[3:]])
def test_the_inverse_is_as_close_as_scikit_learns(kernel):
    values = load_wine().data
    values = (values - values.mean(axis=0)) / values.std(axis=0)
    peer = KernelPCA(3, alpha=0.5, fit_inverse_transform=True, random_state=0, **kernel)
    theirs = peer.inverse_transform(peer.fit_transform(values))
    ours = raw(values, "kpca", alpha=0.5, **kernel).reconstruct(3).to_numpy()
    assert np.mean((ours - values) ** 2) <= 1.01 * np.mean((theirs - values) ** 2)


def test_the_inverse_improves_with_more_components_and_less_ridge():
    values = load_iris().data

    def error(k, alpha):
        return np.mean((raw(values, "kpca", alpha=alpha).reconstruct(k).to_numpy() - values) ** 2)

    assert error(20, 0.01) < error(2, 0.01) < error(2, 100)


@pytest.mark.parametrize("k", [2, 12])
@pytest.mark.parametrize("alpha", [1e-6, 1])
def test_the_inverse_is_the_textbook_ridge_regression(k, alpha):
    values = cloud(300)
    points = raw(values, "kpca", gamma=0.2, components=k).coordinates.to_numpy()
    points = points / np.sqrt((points**2).sum(axis=1).mean())
    matrix, mean = points @ points.T + rbf_kernel(points, gamma=1), values.mean(axis=0)
    expected = mean + matrix @ np.linalg.solve(matrix + alpha * np.eye(300), values - mean)
    np.testing.assert_allclose(
        raw(values, "kpca", gamma=0.2, alpha=alpha).reconstruct(k), expected, atol=1e-4
    )


def test_rows_in_one_direction_have_no_cosine_components():
    with pytest.raises(eigenlens.InputError, match="same value"):
        raw(np.outer(np.arange(1, 12) / 7, [1, 3]), "kpca", kernel="cosine")


def test_the_linear_inverse_is_that_of_pca():
    values, peer = cloud(60) + 5, PCA(2)
    expected = peer.inverse_transform(peer.fit_transform(values))
    np.testing.assert_allclose(raw(values, "kpca", kernel="linear", alpha=1e-9).reconstruct(2), expected)


@pytest.mark.parametrize("kernel", [KERNELS[1], {"kernel": "poly", "gamma": 0.5}, KERNELS[3]])
def test_landmarks_give_the_exact_axes(kernel, request):
    values = cloud(1500) + 0.3
    exact = raw(values, "kpca", **kernel)
    request.getfixturevalue("early_landmarks")
    found = raw(values, "kpca", **kernel)
    assert note_with(found, "landmarks") and not any("landmarks" in note for note in exact.notes)
    assert np.abs(np.corrcoef(found.coordinates, exact.coordinates, rowvar=False).diagonal(2)).min() > 0.999
    np.testing.assert_allclose(found.spectrum[:2], exact.spectrum[:2], 0.02)
    assert found.statistics["trace"] == pytest.approx(exact.statistics["trace"], rel=0.01)
    assert_equal_up_to_sign(found.transform(values), found.coordinates, 1e-4)


def test_a_narrower_kernel_gets_more_landmarks_and_then_a_refusal(early_landmarks):
    values = cloud(1500)
    wide, narrow = (raw(values, "kpca", gamma=gamma).statistics["landmarks"] for gamma in (0.05, 1))
    assert wide < narrow
    with pytest.raises(eigenlens.InputError, match="landmarks cannot") as refusal:
        raw(values, "kpca", gamma=50)
    assert raw(values, "kpca", gamma=suggested_gamma(str(refusal.value))).statistics["landmark_error"] < 0.02


def test_a_kernel_that_defeats_landmarks_is_solved_whole_where_that_fits(monkeypatch):
    values = cloud(1200)
    exact = raw(values, "kpca", gamma=10)
    monkeypatch.setattr(solver, "ALWAYS_EXACT_ROWS", 0)
    found = raw(values, "kpca", gamma=10)
    assert note_with(found, "single precision")
    np.testing.assert_allclose(found.spectrum[:5], exact.spectrum[:5], 1e-5)
    assert_equal_up_to_sign(found.coordinates, exact.coordinates, 1e-4)


def test_a_large_table_needs_no_matrix_of_rows_by_landmarks():
    values = cloud(60_000)
    tracemalloc.start()
    found = raw(values, "kpca")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2 * len(values) * found.statistics["landmarks"]


def test_lanczos_finds_repeated_eigenvalues_and_skips_negative_ones():
    spectrum = np.r_[5, 5, 5, -20, 4 * 0.8 ** np.arange(496)]
    values, vectors = leading_eigenpairs(lambda rows: rows * spectrum, 500, 6)
    np.testing.assert_allclose(values[:6], np.sort(spectrum)[::-1][:6])
    np.testing.assert_allclose(spectrum[:, None] * vectors, vectors * values[:6], atol=1e-6)


def test_formulas_show_the_values():
    assert [METHOD.formula(Settings(kernel)) for kernel in KERNELS[1:4]] == [
        "exp(−0.3‖x − z‖²)",
        "(0.5 x·z + 2)¹⁰",
        "tanh(0.1 x·z + 0.5)",
    ]
