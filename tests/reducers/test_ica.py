import numpy as np
import pytest
from sklearn.decomposition import FastICA

from eigenlens.core.errors import InputError
from eigenlens.reducers.methods import ica
from support.reductions import figures, notes, reduce

pytestmark = pytest.mark.filterwarnings("error")
RANDOM = np.random.default_rng(0)
SOURCES = np.c_[RANDOM.uniform(-1, 1, 3000), RANDOM.laplace(size=3000), np.sign(np.sin(np.arange(3000) / 9))]
MIXED = SOURCES @ RANDOM.normal(size=(3, 3)) + 10


def worst_match(found, expected):
    """The correlation of the least well recovered column."""
    count = expected.shape[1]
    return np.abs(np.corrcoef(expected.T, found.T)[:count, count:]).max(axis=1).min()


@pytest.mark.parametrize("contrast", ica.CONTRASTS)
def test_it_recovers_the_sources_as_scikit_learn_does(contrast):
    found = reduce("ica", MIXED, components=3, contrast=contrast)
    peer = FastICA(3, fun=contrast, tol=1e-10, random_state=0).fit_transform(MIXED)
    assert worst_match(reduce("pca", MIXED).coordinates, SOURCES) < 0.9
    assert worst_match(found.coordinates, SOURCES) > 0.99
    assert worst_match(found.coordinates, peer) > 0.99999
    assert not found.notes


def test_the_mixing_matrix_rebuilds_the_table_from_uncorrelated_unit_sources():
    found = reduce("ica", MIXED, components=3)
    np.testing.assert_allclose(np.cov(found.coordinates.T), np.eye(3), atol=1e-10)
    np.testing.assert_allclose(found.coordinates @ found.loadings.T + MIXED.mean(axis=0), MIXED)
    np.testing.assert_allclose((MIXED - MIXED.mean(axis=0)) @ figures(found)["unmixing"], found.coordinates)
    np.testing.assert_allclose(found.axis_shares, (found.loadings**2).sum(axis=0) / np.cov(MIXED.T).trace())


def test_order_and_sign_do_not_depend_on_the_seed():
    first, *others = (reduce("ica", MIXED, components=3, seed=seed) for seed in range(5))
    assert (np.diff(first.axis_shares) < 0).all()
    for other in others:
        np.testing.assert_allclose(other.coordinates, first.coordinates, atol=1e-3)


def test_dependent_and_constant_columns_change_nothing_but_cannot_add_a_source():
    padded = np.c_[MIXED, MIXED.sum(axis=1), np.ones(3000)]
    found = reduce("ica", padded, components=3)
    assert worst_match(found.coordinates, SOURCES) > 0.99
    assert np.abs(figures(found)["unmixing"]).max() < 100
    with pytest.raises(InputError, match="only 3 components"):
        reduce("ica", padded, components=4)


def test_gaussian_sources_are_named_unless_there_is_only_one():
    gaussian = np.random.default_rng(1).normal(size=(3000, 2)) * [0.2, 0.1]
    two = reduce("ica", np.c_[MIXED, gaussian], components=5)
    assert "Sources 4, 5 look Gaussian" in notes(two)
    assert two.diagnostic.values[3:].max() < two.diagnostic.values[:3].min() / 10
    assert not reduce("ica", np.c_[MIXED, gaussian[:, 0]], components=4).notes


def test_it_says_when_it_did_not_converge(monkeypatch):
    monkeypatch.setattr(ica.run, "__defaults__", (2, ica.TOLERANCE))
    assert "did not converge in 2 steps" in notes(reduce("ica", MIXED, components=3))
