"""What the lessons on kernels, graphs and t-SNE say, against what they compute."""

import numpy as np
import pytest
from pytest import approx
from scipy.cluster.hierarchy import fclusterdata
from scipy.linalg import eigh
from scipy.spatial import procrustes
from scipy.spatial.distance import cdist, pdist, squareform
from scipy.stats import spearmanr
from sklearn.datasets import load_digits, load_iris
from sklearn.decomposition import PCA
from sklearn.metrics.pairwise import rbf_kernel

import eigenlens
from eigenlens.data.builtin import BUILTINS
from support.lessons import claim, over_range

IRIS, SPECIES = load_iris(return_X_y=True)
SETOSA = SPECIES == 0


def unlike(first, second):
    """0 for pictures that differ only by position, turn and size."""
    return procrustes(first, second)[2]


def strangers(points, groups):
    """The share of points whose nearest neighbour is of another group."""
    distances = squareform(pdist(points)) + np.diag(np.full(len(points), np.inf))
    return (groups[distances.argmin(axis=1)] != groups).mean()


def clumping(points):
    """The distance to the 2nd neighbour beside that to the 12th: small where points sit in little clumps."""
    ordered = np.sort(squareform(pdist(points)))
    return np.median(ordered[:, 2] / ordered[:, 12])


def widest_opening(points):
    """Seen from the middle of the inner circle's points, in degrees between those of the outer."""
    outer, inner = np.split(points, 2)
    angles = np.sort(np.degrees(np.arctan2(*(outer - inner.mean(axis=0)).T)))
    return np.diff(angles, append=angles[0] + 360).max()


@pytest.mark.parametrize(("shape", "gamma"), [("circles", 4), ("moons", 20)])
def test_a_kernel_succeeds_where_pca_fails(shape, gamma):
    show = claim("kernels", 1, "the colours overlap")
    assert max(show(shape=shape, noise=noise)["cut"] for noise in (0, 0.05, 0.1, 0.2)) < 0.8
    assert claim("kernels", 2, "At γ = 4", "about 20")(shape=shape, gamma=gamma)["cut"] == 1


def test_the_kernel_matrix():
    show = claim("kernels", 3, "everything is alike", "like only itself", "three blocks")
    assert show().cells(1) == approx(rbf_kernel(IRIS, gamma=0.4), abs=1e-4)
    assert show(gamma=1e-4)["likeness"] > 0.99 and show(gamma=100)["likeness"] < 0.01
    blocks = show().cells(1).reshape(3, 50, 3, 50).mean(axis=(1, 3))
    assert blocks.diagonal().min() > 1.5 * blocks[~np.eye(3, dtype=bool)].max()


def test_the_four_grids():
    shown = claim("kernels", 4, "gives back ordinary PCA", "all four set setosa apart")()
    assert unlike(shown.points(1), PCA(2).fit_transform(IRIS)) < 1e-9
    assert [strangers(shown.points(panel), SETOSA) for panel in range(1, 5)] == [0] * 4

    shown = claim("kernels", 5, "lower row degree 10", "far less than the degree does")()
    assert all(str(panel.title).endswith("¹⁰") for panel in shown.exhibit.panels[4:])
    assert 10 * max(unlike(shown.points(1), shown.points(each)) for each in (2, 3, 4)) < unlike(
        shown.points(1), shown.points(5)
    )
    assert np.abs(shown.points(5)[:, 0]).argmax() == np.linalg.norm(IRIS, axis=1).argmax()

    shown = claim("kernels", 6, "less of the variance in each panel")()
    runs = [eigenlens.project("iris", "kpca", gamma=gamma) for gamma in (0.5, 1, 4, 10)]
    assert (np.diff([each.variance_ratio[:2].sum() for each in runs]) < 0).all()
    said = [f"{each.variance_ratio[:2].sum():.0%} of the variance" for each in runs]
    assert [str(panel.remark) for panel in shown.exhibit.panels] == said and len(set(said)) == 4
    assert unlike(shown.points(4), runs[3].coordinates) < 1e-9

    show = claim("kernels", 7, "saturates it from γ = 0.1", "all six panels recover")
    assert "tanh(0.1 x·z + 0.1) and 3 more: The kernel saturates" in show().notes
    assert "saturates" not in show(scale="standard").notes


def test_a_small_gamma_is_pca():
    show = claim("kernels", 8, "The same two circles", "only smaller", "Raise γ to 2")
    assert unlike(show().points(1), show().points(2)) < 1e-3 and np.ptp(show().points(2)) < 0.5
    assert show(gamma=2)["cut"] == 1


@pytest.mark.parametrize("neighbors", [5, 6, 8, 11, 15])
def test_the_graph_follows_the_roll(neighbors):
    assert claim("eigenmaps", 1, "5 to 15 neighbours", "one piece")(neighbors=neighbors)["pieces"] == 1
    assert claim("eigenmaps", 5)(neighbors=neighbors)["order"] > 0.99


@pytest.mark.parametrize("neighbors", [2, 3, 4])
def test_w_d_and_l(neighbors):
    shown = claim("eigenmaps", 2, "if either counts the other", "the sum of its row of W")(
        neighbors=neighbors
    )
    points = np.transpose([shown.traces(1)[1][axis] for axis in "xy"])
    near = cdist(points, points).argsort().argsort()
    weights = ((near <= neighbors) | (neighbors >= near.T)) - np.eye(7)
    degrees = np.diag(weights.sum(axis=1))
    assert shown.cells(2) == approx(weights) and shown.cells(3) == approx(degrees)
    shown = claim("eigenmaps", 3, "smallest λ above zero stretches them least")(neighbors=neighbors)
    assert shown.cells(2) == approx(degrees - weights)
    assert shown["stretch"] == approx(eigh(degrees - weights, degrees)[0][1])


def test_a_graph_in_pieces_is_noted():
    for shown in over_range("eigenmaps", 3, "For a graph in one piece"):
        assert ("in 3 pieces" in shown.notes) == (shown.controls["neighbors"] == 1) == (shown["pieces"] > 1)


def test_the_fourth_eigenvector_opens_the_sheet():
    show, roll = (
        claim("eigenmaps", 4, "The first runs along the roll", "the fourth is the first to run across"),
        BUILTINS["swiss_roll"].load().frame,
    )
    assert abs(spearmanr(show().points(1)[:, 0], roll["position"])[0]) > 0.99
    across = [abs(spearmanr(show(up=up).points(1)[:, 1], roll["y"])[0]) for up in (2, 3, 4)]
    assert max(across[:2]) < 0.1 and across[2] > 0.6


def test_too_few_and_too_many_neighbours():
    show = claim("eigenmaps", 5, "falls into pieces", "At 50, the first axis has lost the order")
    assert show(neighbors=3)["pieces"] > 1 and show(neighbors=10)["order"] > 0.99
    assert show(neighbors=50)["order"] < 0.5
    show = claim("eigenmaps", 6, "Two separate rings", "about 60 neighbours")
    assert [show(neighbors=count)["pieces"] for count in (10, 55, 60)] == [2, 2, 1]


def test_what_pca_and_tsne_keep():
    show = claim("pca-vs-tsne", 1, "setosa stands apart, and the other two species touch")
    assert str(show().exhibit.panels[1].remark) == "Perplexity 30, learning rate 200, 1,000 iterations"
    assert show(iteration=0)["cost"] > 5 * show()["cost"]
    for points in (show().points(1), show().points(2)):
        assert strangers(points, SETOSA) == 0 < strangers(points, SPECIES)
    shown = claim("pca-vs-tsne", 2, "over four times as many")()
    assert shown["tsne"] > 4 * shown["pca"]
    shown = claim("pca-vs-tsne", 3, "PCA can only shorten distances", "almost on a line")()
    true, drawn = shown.points(1).T
    assert (drawn <= true + 1e-5).all() and shown["pca"] > max(0.99, shown["tsne"])


def test_only_tsne_changes_with_the_seed():
    digits = load_digits().target[:300]
    for shown in over_range(
        "pca-vs-tsne", 4, "Which picture changes", "Only t-SNE’s", "the same groups", most=3
    ):
        assert shown.points(1) == approx(shown.points(3))
        first, second = (points - points.mean(axis=0) for points in (shown.points(2), shown.points(4)))
        assert np.linalg.norm(first - second) > 0.5 * np.linalg.norm(first)
        assert strangers(second, digits) < 0.05


@pytest.mark.parametrize("shape", ["circles", "moons", "blobs"])
def test_perplexity_matters(shape):
    shown = claim("reading-tsne", 1, "At 2, these shapes break into crumbs", "at 100, their overall layout")(
        shape=shape
    )
    data, low, high = (shown.points(panel) for panel in (1, 2, 6))
    assert fclusterdata(low, 0.04 * np.ptp(low), "distance").max() > 8
    assert spearmanr(pdist(data), pdist(high))[0] > 0.85


def test_setosa_survives():
    show = claim(
        "reading-tsne", 2, "setosa stays apart from 5 upwards", "islands within each species do not last"
    )
    assert [strangers(show(perplexity=each).points(2), SETOSA) for each in (5, 30, 100)] == [0] * 3
    assert clumping(show(perplexity=2).points(2)) < 0.6 * clumping(show(perplexity=50).points(2))


def test_sizes_and_gaps_can_mean_nothing():
    shown = claim("reading-tsne", 3, "five times as wide", "they look alike")()
    assert round(shown["data"]) == 5 and shown["picture"] == approx(1, abs=0.25)
    show = claim("reading-tsne", 4, "five times as distant", "up to perplexity 50", "From 100", "no steady")
    low, high = (
        [show(perplexity=each)["picture"] for each in stops]
        for stops in ((2, 10, 30, 50), (100, 150, 200, 299))
    )
    assert round(show()["data"]) == 5 and low == approx([1] * 4, abs=0.35)
    assert min(high) > 2 and np.ptp(high) > 0.5


def test_noise_looks_clustered():
    show = claim("reading-tsne", 5, "50 dimensions", "into clumps", "melt away")
    assert BUILTINS["noise"].load().frame.shape[1] == 50
    # Points scattered at random score about √(2 / 12) = 0.4.
    assert clumping(show().points(2)) < 0.3
    assert min(clumping(show().points(1)), clumping(show(perplexity=100).points(2))) > 0.35


def test_containment_needs_a_high_perplexity():
    show = claim("reading-tsne", 6, "Separate strands, with no ring", "to 100, and the rings return")
    assert strangers(show().points(2), np.arange(400) < 200) == 0
    assert widest_opening(show().points(2)) > 45 and widest_opening(show(perplexity=100).points(2)) < 15
