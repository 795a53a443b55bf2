"""PCA, incremental PCA and SVD."""

from fractions import Fraction
from functools import reduce as fold

import numpy as np
import pytest
from scipy.linalg import hadamard

from eigenlens.core.errors import InputError
from eigenlens.reducers.numerics import axes as axes_module
from eigenlens.reducers.numerics.axes import axes_of_moments, axes_of_table
from eigenlens.reducers.numerics.moments import Moments
from support.r_results import from_r, tables
from support.reductions import assert_same_up_to_sign, extras, figures, notes, reduce

pytestmark = pytest.mark.filterwarnings("error")
both = pytest.mark.parametrize("method", ["pca", "ipca"])


def noise(rows, columns):
    return np.random.default_rng(rows).normal(size=(rows, columns))


def standardised(values):
    return (values - values.mean(axis=0)) / values.std(axis=0, ddof=1)


@both
@pytest.mark.parametrize("name", ["wine", "cancer"])
@pytest.mark.parametrize("scale", ["raw", "standard"])
def test_it_equals_prcomp_and_factominer(method, name, scale):
    values, r = tables()[name][0], from_r("pca", name, scale)
    values = standardised(values) if scale == "standard" else values
    found, rows = reduce(method, values), extras(method, values)
    np.testing.assert_allclose(found.spectrum.values, r["variances"], rtol=1e-6)
    np.testing.assert_allclose(found.spectrum.shares, r["variances"] / r["variances"].sum(), rtol=1e-6)
    assert_same_up_to_sign(found.loadings, r["loadings"], 1e-7)
    assert_same_up_to_sign(found.coordinates[:3], r["scores"], 1e-4)
    assert_same_up_to_sign(figures(found)["correlations"], r["correlations"], 1e-7)
    for key in ("contributions", "squared_cosines"):
        np.testing.assert_allclose(figures(found)[key][:, :3], r[key], atol=1e-6)
        np.testing.assert_allclose(rows[f"row_{key}"][:3, :3], r[f"row_{key}"], atol=1e-6)


@pytest.mark.parametrize("method", ["pca", "ipca", "svd"])
@pytest.mark.parametrize("shape", [(3, 2), (9, 9), (8, 9), (9, 8), (9000, 70), (40, 9000)])
def test_it_equals_a_dense_svd_at_any_shape(method, shape):
    values = noise(*shape) * np.linspace(1, 3, shape[1]) + 5
    centred = method != "svd"
    left, lengths, right = np.linalg.svd(values - centred * values.mean(axis=0), full_matrices=False)
    expected = lengths[: shape[0] - 1] ** 2 / (shape[0] - 1) if centred else lengths
    found = reduce(method, values)
    np.testing.assert_allclose(found.spectrum.values, expected, rtol=1e-7)
    assert_same_up_to_sign(found.coordinates, (left * lengths)[:, :2], 1e-8)
    assert_same_up_to_sign(found.loadings, right[:2].T, 1e-9)
    assert (found.loadings.max(axis=0) > -found.loadings.min(axis=0)).all()


@both
@pytest.mark.parametrize("shape", [(20_000, 5), (20, 300)])
def test_a_huge_offset_costs_no_digits(method, shape):
    values = np.round(noise(*shape) * np.linspace(10, 40, shape[1]))  # whole numbers, so adding is exact
    plain, shifted = reduce(method, values), reduce(method, values + 1e12)
    np.testing.assert_allclose(shifted.spectrum.values, plain.spectrum.values, rtol=1e-7)
    np.testing.assert_allclose(shifted.coordinates, plain.coordinates, atol=1e-3)


@pytest.mark.parametrize("offset", [3, 1e9])
@pytest.mark.parametrize("decay", [0.8, 1])
def test_the_shortcuts_of_a_large_table_cost_no_digits(offset, decay):
    values = np.round(64 * noise(2700, 400) * (0.1 + decay ** np.arange(400))) / 64  # so that adding is exact
    values[:, -1], values[:, -2] = 0, np.arange(2700) == 1  # constant, and so in most samples
    squares, vectors = np.linalg.eigh(np.cov(values.T))
    values[:, 0] += offset
    found = reduce("pca", values)
    np.testing.assert_allclose(found.spectrum.values, [*squares[:0:-1], 0], rtol=1e-10)
    assert_same_up_to_sign(found.loadings, vectors[:, :-11:-1], 1e-10)
    assert_same_up_to_sign(found.coordinates, (values - values.mean(axis=0)) @ vectors[:, :-3:-1], 1e-6)


@both
def test_columns_in_wildly_different_units_keep_their_small_axes(method):
    base, units = noise(200, 4) @ noise(4, 4), np.array([1e-5, 1e5, 1, 1e10])
    # With units so far apart, each axis is what regression on the larger columns leaves of the next.
    order = np.argsort(-units)
    leftovers = np.linalg.qr((base - base.mean(axis=0))[:, order], mode="r").diagonal()
    found = reduce(method, base * units, components=4)
    np.testing.assert_allclose(found.spectrum.values, (leftovers * units[order]) ** 2 / 199, rtol=1e-8)
    np.testing.assert_allclose(found.coordinates.var(axis=0, ddof=1), found.spectrum.values, rtol=1e-6)


@pytest.mark.parametrize("cheap", [True, False])
def test_faint_axes_beside_a_dominant_one_are_exact(cheap, monkeypatch):
    if not cheap:
        monkeypatch.setattr(axes_module, "CHEAP_SVD_WORK", 0)
    lengths = np.array([2**28, 3, 2, 1])
    values = hadamard(16)[:, 1:5] * lengths @ hadamard(4) / 2
    expected = [float(Fraction(16 * int(length) ** 2, 15)) for length in lengths]
    np.testing.assert_allclose(reduce("pca", values).spectrum.values, expected, rtol=1e-6)


@pytest.mark.parametrize("shape", [(400, 150), (150, 400)])
def test_a_very_large_table_gets_the_start_of_its_spectrum_with_shares_of_the_whole(shape, monkeypatch):
    whole = reduce("pca", noise(*shape))
    monkeypatch.setattr(axes_module, "LARGEST_WHOLE_SPECTRUM", 100)
    start = reduce("pca", noise(*shape))
    assert 20 < len(start.spectrum.values) < 100
    np.testing.assert_allclose(start.spectrum.shares, whole.spectrum.shares[: len(start.spectrum.shares)])
    np.testing.assert_allclose(start.coordinates, whole.coordinates, atol=1e-8)


@both
@pytest.mark.parametrize(("share", "count"), [(0.01, 1), (0.55, 2), (0.56, 3), (0.95, 10), (0.999, 13)])
def test_a_share_keeps_the_fewest_components_that_reach_it(method, share, count):
    found = reduce(method, standardised(tables()["wine"][0]), components=share)
    assert found.components == count <= found.coordinates.shape[1]


def test_whitening_gives_unit_variance_and_the_same_reconstruction():
    values = tables()["wine"][0]
    white, plain = reduce("pca", values, whiten=True), reduce("pca", values)
    np.testing.assert_allclose(np.cov(white.coordinates.T), np.eye(10), atol=1e-7)
    np.testing.assert_allclose(white.reconstruct(values, 3), plain.reconstruct(values, 3))


@pytest.mark.parametrize("method", ["pca", "ipca", "svd"])
@pytest.mark.parametrize("shape", [(50, 20), (20, 50)])
def test_any_number_of_components_rebuilds_the_best_approximation(method, shape):
    values, found = noise(*shape) + 3, reduce(method, noise(*shape) + 3)
    lengths = np.linalg.svd(values - (method != "svd") * values.mean(axis=0), compute_uv=False)
    for k in (1, 10, 15, 19):
        error = np.linalg.norm(found.reconstruct(values, k) - values)
        assert error == pytest.approx(np.linalg.norm(lengths[k:]), abs=1e-9)


def test_components_past_the_rank_are_zero_and_said_to_be():
    values = noise(30, 2) @ noise(2, 4)
    found = reduce("pca", values, components=4, whiten=True)
    assert not found.coordinates[:, 2:].any() and not found.spectrum.values[2:].any()
    np.testing.assert_allclose(found.loadings.T @ found.loadings, np.eye(4), atol=1e-12)
    assert "only 2 directions" in notes(found)
    assert reduce("pca", values[:, [0, 0]]).components == 1


def test_svd_gives_the_rank_and_the_error():
    values = noise(30, 3) @ noise(3, 6)
    found = reduce("svd", values)
    error = np.linalg.norm(found.reconstruct(values, 2) - values) / np.linalg.norm(values)
    assert figures(found) == {"rank": 3, "relative_error": pytest.approx(error)}


@pytest.mark.parametrize("method", ["pca", "ipca", "svd", "ica", "fa", "lda"])
@pytest.mark.parametrize("shape", [(12, 3), (6, 12)])
@pytest.mark.parametrize("unit", [1e200, 1e-200])
def test_numbers_that_cannot_be_squared_are_refused(method, shape, unit):
    with pytest.raises(InputError, match="too large or too small"):
        reduce(method, noise(*shape) * unit, np.arange(shape[0]) % 3)


@pytest.mark.parametrize("batch_size", [1, 7, 177, 10**9])
def test_any_batch_size_equals_pca_and_reports_progress(batch_size):
    values, heard = tables()["wine"][0], []
    found = reduce("ipca", values, batch_size=batch_size, report=heard.append)
    np.testing.assert_allclose(found.coordinates, reduce("pca", values).coordinates, atol=1e-7)
    assert [each.done for each in heard if each.total] == [*range(batch_size, 178, batch_size), 178]


@pytest.mark.parametrize("seed", range(5))
def test_moments_merge_in_any_order_and_rescale(seed):
    random = np.random.default_rng(seed)
    values = np.c_[random.normal(1e6, [1, 10, 100], size=(60, 3)), np.full(60, 0.1)]
    batches = np.split(values, np.sort(random.choice(np.arange(1, 60), 6, replace=False)))
    moments = fold(Moments.merge, [Moments.of(batches[place]) for place in random.permutation(7)])
    assert moments.count == 60 and moments.deviations[3] == 0
    np.testing.assert_allclose(moments.scatter / 59, np.cov(values.T), atol=1e-7)
    np.testing.assert_array_equal([moments.minima, moments.maxima], [values.min(axis=0), values.max(axis=0)])

    varying = fold(Moments.merge, [Moments.of(batch[:, :3]) for batch in batches])
    found = axes_of_moments(varying.scaled(varying.mean, varying.deviations), 2)
    expected = axes_of_table(standardised(values[:, :3]), 2)
    np.testing.assert_allclose(found.variances, expected.variances)
    np.testing.assert_allclose(found.vectors, expected.vectors, atol=1e-7)
