import base64
import itertools

import numpy as np
import pytest
from scipy.stats import f

from eigenlens.figures.colours import by_group
from eigenlens.figures.labels import Label, Page, place_labels, text_width
from eigenlens.figures.projection.marks import Arrows, Cloud, Extras
from eigenlens.figures.projection.overlays import overlays
from eigenlens.figures.projection.scatter import scatter


def cloud_of(points, groups=None, **extras):
    rows = np.arange(len(points))
    groups, codes = groups or {"all": rows}, np.full(len(rows), -1)
    for code, members in enumerate(groups.values()):
        codes[members] = code
    colouring = by_group("", codes, list(groups), None)
    return Cloud(
        tuple(points.T), ("a", "b", "c")[: points.shape[1]], rows, colouring, extras=Extras(**extras)
    )


def corners(trace):
    columns = [
        np.frombuffer(base64.b64decode(trace[k]["bdata"]), trace[k]["dtype"]) for k in "xyz" if k in trace
    ]
    return np.column_stack(columns)[np.isfinite(columns[0])]


@pytest.mark.parametrize("dims", [2, 3])
def test_an_ellipse_lies_at_the_95_percent_mahalanobis_distance(dims):
    random = np.random.default_rng(0)
    points = random.normal(size=(4002, dims)) @ random.normal(size=(dims, dims)) + 5
    groups = {"many": np.arange(4000), "too few": np.arange(4000, 4002)}
    _, ellipse = scatter(cloud_of(points, groups, ellipses=True))["data"]
    members = points[:4000]

    def squared_distances(places):
        offsets = places - members.mean(axis=0)
        return np.einsum("ij,jk,ik->i", offsets, np.linalg.inv(np.cov(members.T)), offsets)

    rim = squared_distances(corners(ellipse))
    np.testing.assert_allclose(rim, dims * f.ppf(0.95, dims, 3999), 1e-3)
    assert (squared_distances(members) < rim.mean()).mean() == pytest.approx(0.95, abs=0.01)


def test_arrows_keep_their_directions_and_a_correlation_of_one_meets_the_circle():
    points = np.random.default_rng(0).normal(size=(50, 2)) * [3, 1] + 10
    tips = np.array([[0.6, 0.8], [-0.25, 0]])
    figure = scatter(cloud_of(points, arrows=Arrows(["<b>a", "b"], tips, circle=True)))
    radius = np.hypot(*(corners(figure["data"][1]) - points.mean(axis=0)).T)
    notes = figure["layout"]["annotations"]
    drawn = [(each["x"] - each["ax"], each["y"] - each["ay"]) for each in notes if "ax" in each]
    np.testing.assert_allclose(drawn, tips * radius.mean(), atol=1e-4)
    assert [each["text"] for each in notes if each["text"]] == ["&#60;b&#62;a", "b"]


def test_no_label_covers_another_or_leaves_the_plot():
    places = np.random.default_rng(0).normal(size=(400, 2)) * 80
    labels = [Label(f"细胞 {number}", place) for number, place in enumerate(places)]
    placed = place_labels(labels, Page(np.zeros(2), np.eye(2), 400, 300))
    boxes = [
        (each["x"] + each["xshift"], each["y"] + each["yshift"], text_width(each["text"])) for each in placed
    ]
    assert len(boxes) > 30
    assert all(abs(x) + width / 2 <= 200 and abs(y) <= 145 for x, y, width in boxes)
    for (x0, y0, width0), (x1, y1, width1) in itertools.combinations(boxes, 2):
        assert abs(x0 - x1) >= (width0 + width1) / 2 or abs(y0 - y1) >= 13


def test_forty_groups_are_named_at_their_centres():
    centres = np.array(list(itertools.product(range(8), range(5))), float)
    points = centres.repeat(9, axis=0) + np.tile(np.linspace(-0.1, 0.1, 9), 40)[:, None]
    groups = {f"g{number}": np.arange(9) + 9 * number for number in range(40)}
    notes = scatter(cloud_of(points, groups, centres=True))["layout"]["annotations"]
    assert {each["text"]: [each["x"], each["y"]] for each in notes} == dict(
        zip(groups, centres.tolist(), strict=True)
    )


@pytest.mark.parametrize("swapped", [0, 7, 19])
def test_a_swapped_sample_is_drawn_on_top_and_named_and_other_names_keep_off_the_points(swapped):
    points = np.random.default_rng(swapped).normal(size=(40, 2)) + np.repeat([[0, 0], [40, 30]], 20, axis=0)
    points[swapped] = points[20:].mean(axis=0)
    cloud = cloud_of(points, {"control": np.arange(20), "treated": np.arange(20, 40)}, names=str)
    np.testing.assert_allclose(corners(scatter(cloud)["data"][0])[-1], points[swapped], 1e-5)

    first, *others = overlays(cloud, Page(np.array([20, 15]), 10 * np.eye(2), 600, 500)).annotations
    assert first["text"] == str(swapped) and len(others) > 4
    for each in others:
        middle = 10 * np.array([each["x"], each["y"]]) + (each["xshift"], each["yshift"])
        assert not (np.abs(10 * points - middle) < (text_width(each["text"]) / 2, 7)).all(axis=1).any()
