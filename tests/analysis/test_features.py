import numpy as np
import pytest
from scipy.spatial import ConvexHull, Delaunay
from scipy.stats import ttest_ind

from eigenlens.analysis import features
from eigenlens.analysis.rows.polygon import inside


@pytest.mark.parametrize(("offset", "unit"), [(0, 1), (1e9, 1), (0, 1e200), (0, 1e-200)])
def test_effect_sizes_and_correlations_equal_scipys_at_any_scale(offset, unit, monkeypatch):
    monkeypatch.setattr(features, "BLOCK_CELLS", 100)
    random = np.random.default_rng(0)
    values, chosen, axes = (
        random.normal(size=(200, 5)),
        random.random(200) < 0.3,
        random.normal(size=(200, 2)),
    )
    values[chosen] += [0, 1, -2, 0.3, 5]
    t = ttest_ind(values[chosen], values[~chosen]).statistic
    expected = t * np.sqrt(1 / chosen.sum() + 1 / (~chosen).sum())
    given = values * unit + offset
    np.testing.assert_allclose(features.effect_sizes(given, 1 - chosen, 1)[0], expected, atol=1e-5)
    correlations = np.corrcoef(values.T, axes.T)[:5, 5:]
    np.testing.assert_allclose(features.correlations(given, axes * unit), correlations, atol=1e-5)


def test_a_constant_sets_nothing_apart_and_a_perfect_marker_everything():
    chosen = np.arange(30) < 7
    values = np.column_stack([np.full(30, 0.1), np.where(chosen, 0.1, 0.7)])
    assert features.effect_sizes(values, 1 - chosen, 1).tolist() == [[0, -np.inf]]
    assert features.correlations(values, np.arange(30.0)[:, None])[0, 0] == 0


def test_distributions_share_their_bins_and_an_outlier_does_not_squeeze_them():
    column = np.r_[np.linspace(0, 1, 500), np.linspace(1, 2, 500), 1e9]
    both = features.distributions(column, column < 1)
    assert both.chosen[:12].sum() > 0.98
    assert both.rest[12:].sum() > 0.98
    assert both.rest.sum() == pytest.approx(1)


@pytest.mark.parametrize("seed", range(5))
def test_an_outline_holds_what_a_triangulation_holds_whichever_way_it_is_drawn(seed):
    random = np.random.default_rng(seed)
    corners, points = random.normal(size=(12, 2)), random.normal(size=(3000, 2))
    outline, expected = corners[ConvexHull(corners).vertices], Delaunay(corners).find_simplex(points) >= 0
    for drawn in (outline, outline[::-1], np.vstack([outline, outline])):
        assert (inside(*points.T, drawn) == expected).all()


def test_the_bay_of_a_concave_outline_is_outside():
    outline = np.array([(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)], float)
    x, y = np.array([0.5, 1.5, 2.5, 1.5, np.nan]), np.array([2, 2, 2, 0.5, 1])
    assert inside(x, y, outline).tolist() == [True, False, True, True, False]
