import base64
import io
import json

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from sklearn.datasets import load_digits, load_iris, load_wine
from sklearn.decomposition import PCA

import eigenlens

IRIS, WINE = load_iris().data, load_wine()
MARKERS = "graph._fullData.find(trace => trace.customdata)"
STRONG_ROWS = f"""(({{customdata, marker}}) => Array.from(customdata).filter((_, at) =>
    !marker.color[at].startsWith("rgba")).sort((a, b) => a - b))({MARKERS})"""
RINGS = """graph.layout.shapes.filter(shape => shape.type === "circle")
    .map(ring => [ring.xanchor, ring.yanchor])"""


def drag(visitor, pixels, *keys):
    keyboard, mouse = visitor.page.keyboard, visitor.page.mouse
    for key in keys:
        keyboard.down(key)
    mouse.move(*pixels[0])
    mouse.down()
    for corner in pixels[1:]:
        mouse.move(*corner)
    mouse.up()
    for key in keys:
        keyboard.up(key)
    return visitor.settle()


def box(visitor, left, right, bottom, top):
    return [visitor.place(x, y) for x, y in ((left, bottom), (right, bottom), (right, top), (left, top))]


def nearest_ten(values, row):
    return np.argsort(np.linalg.norm(values - values[row], axis=1), kind="stable")[1:11]


def listed_rows(visitor, section):
    ids = [each.get_attribute("id") for each in visitor.page.locator(f".{section} button[id]").all()]
    changes = [json.loads(json.loads(each)["button"]) for each in ids]
    return [int(each["point"]) - 1 for each in changes if each.get("point")]


def test_a_click_opens_the_row_and_rings_its_true_neighbours(visitor):
    visitor.open("dataset=wine")
    points = visitor.points()
    row = points[:, 1].argmin()
    visitor.page.mouse.click(*visitor.place(*points[row]))
    visitor.settle()
    assert visitor.link["point"] == str(row + 1)
    assert f"{WINE.data[row, 0]:g}" in visitor.text(".point dl")
    neighbours = nearest_ten(WINE.data / WINE.data.std(axis=0), row)
    assert listed_rows(visitor, "point") == neighbours.tolist()
    np.testing.assert_allclose(visitor.plot(RINGS), points[[row, *neighbours]], atol=1e-5)
    visitor.page.mouse.click(*visitor.place(-4, -3.5))
    visitor.settle()
    assert "point" not in visitor.link


def test_a_finger_opens_a_point_and_draws_a_lasso(newcomer):
    visitor = newcomer(viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True)
    visitor.open()
    visitor.page.touchscreen.tap(*visitor.place(*visitor.points()[118]))
    expect(visitor.page.locator(".point h2")).to_have_text("Row 119", timeout=30_000)
    expect(visitor.page.locator(".point h2")).to_be_in_viewport()
    visitor.settle()
    visitor.page.get_by_role("button", name="Drag to select").tap()
    screen = visitor.page.context.new_cdp_session(visitor.page)
    for step, (x, y) in enumerate(box(visitor, -3.5, -1.5, -1.6, 1.8)):
        touch = {"type": "touchMove" if step else "touchStart", "touchPoints": [{"x": x, "y": y}]}
        screen.send("Input.dispatchTouchEvent", touch)
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    visitor.page.wait_for_url("**/?selected=1-50")


def test_a_click_and_a_lasso_work_in_3d(visitor):
    visitor.open("dims=3&point=16")
    # Plotly places the open point's frame by its own projection, which makes it a witness.
    frame = visitor.page.locator("#projection .annotation-scene[data-index='0'] rect.bg").bounding_box()
    left, top = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
    visitor.press("Close this row")
    visitor.page.mouse.click(left, top)
    visitor.settle()
    assert visitor.link["point"] == "16"
    drag(visitor, [(left + x, top + y) for x, y in ((-140, -60), (10, -60), (10, 99), (-140, 99))], "Shift")
    assert visitor.link["selected"] == "1-50"


def test_a_lasso_describes_its_rows_and_outlasts_a_change_of_method(visitor):
    visitor.open()
    whole = visitor.plot("graph._fullLayout.xaxis.range")
    drag(visitor, box(visitor, -3.5, -1.5, -1.6, 1.8), "Shift")
    assert visitor.link == {"selected": "1-50"}
    assert visitor.plot("graph._fullLayout.xaxis.range") == whole
    assert visitor.text(".make-up").split() == ["species", "setosa", "50", "·", "100%"]
    within = (49 * IRIS[:50].var(axis=0, ddof=1) + 99 * IRIS[50:].var(axis=0, ddof=1)) / 148
    sizes = (IRIS[:50].mean(axis=0) - IRIS[50:].mean(axis=0)) / np.sqrt(within)
    ranked = np.argsort(-np.abs(sizes))
    visitor.page.wait_for_selector(".contrast table")
    assert visitor.page.locator(".contrast th").all_inner_texts() == [
        load_iris().feature_names[at] for at in ranked
    ]
    assert visitor.page.locator(".contrast td + td").all_inner_texts() == [
        f"{sizes[at]:+.2f}" for at in ranked
    ]

    drag(visitor, box(visitor, 3.6, 4, 0, 0.5), "Shift", "Control")
    visitor.choose("Kernel PCA")
    assert visitor.plot(STRONG_ROWS) == [*range(50), 118]
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("link", name="Download", exact=True).click()
    assert pd.read_csv(download.value.path())["species"].tolist() == ["setosa"] * 50 + ["virginica"]
    first = visitor.page.locator("#rows [row-index='0'] [role=gridcell]")
    expect(first.first).to_have_text("1", timeout=30_000)
    visitor.page.locator("#rows").get_by_role("columnheader", name="species").click()
    visitor.settle()
    visitor.page.locator("#rows").get_by_role("columnheader", name="species").click()
    expect(first.first).to_have_text("119", timeout=30_000)
    first.nth(1).click()
    expect(visitor.page.locator(".point h2")).to_have_text("Row 119", timeout=30_000)
    assert visitor.link["rows.sort"] == "down:species"


def test_the_keyboard_selects_names_colours_reselects_and_removes_a_group(visitor):
    def enter(name):
        visitor.page.get_by_role("button", name=name).first.press("Enter")
        visitor.settle()

    visitor.open()
    enter("virginica")
    enter("Select the rows of virginica")
    name = "<i>大</i> a&b=c"
    visitor.type("Group name", name)
    assert visitor.link == {f"group.{name}": "101-150", "color": "@groups"}
    assert visitor.page.locator("#legend .entry span").all_inner_texts() == [name, "in no group"]
    enter("Select <i>")
    assert visitor.plot(STRONG_ROWS) == list(range(100, 150))
    visitor.type("Group name", name)
    assert f"group.{name} (2)" in visitor.link
    for _ in range(2):
        enter("Remove <i>")
    assert visitor.link == {}


@pytest.mark.parametrize(("button", "rows"), [("Leave out", slice(100)), ("Project alone", slice(100, 150))])
def test_a_selection_is_left_out_or_projected_alone_with_a_way_back(visitor, button, rows):
    visitor.open("selected=101-150")
    visitor.press(button)
    np.testing.assert_allclose(np.abs(visitor.points()), np.abs(PCA(2).fit_transform(IRIS[rows])), atol=1e-5)
    visitor.press("Use all rows")
    assert len(visitor.points()) == 150


def test_a_digit_is_rebuilt_as_the_slider_moves(visitor):
    def pixels(selector):
        source = visitor.page.get_attribute(selector, "src").partition(",")[2]
        return np.array(Image.open(io.BytesIO(base64.b64decode(source))))[..., 3].ravel() / 255

    digits = load_digits().data
    visitor.open("dataset=digits&point=12&k=10")
    visitor.page.get_by_role("slider", name="Components to rebuild from").press("ArrowRight")
    reference = PCA(11, svd_solver="full").fit(digits)
    rebuilt = reference.inverse_transform(reference.transform(digits))[11]
    error = np.sqrt(np.mean((rebuilt - digits[11]) ** 2))
    expect(visitor.page.locator(".rebuild .error")).to_contain_text(f"RMS error {error:.3g} ", timeout=30_000)
    np.testing.assert_allclose(pixels("img[alt=Rebuilt]"), np.clip(rebuilt / 16, 0, 1), atol=0.01)
    first = np.abs(reference.components_[0])
    np.testing.assert_allclose(pixels(".components img"), first / first.max(), atol=0.01)


def test_the_display_menu_adds_to_the_plot_but_no_markers(visitor):
    visitor.open("dataset=wine")
    visitor.page.click("#display summary")
    visitor.select("Arrows", "circle")
    visitor.select("Shape", "cultivar")
    for name in ("95% ellipses", "Point names"):
        visitor.page.get_by_role("checkbox", name=name).check()
        visitor.settle()
    visitor.page.keyboard.press("Escape")
    points = visitor.points()
    assert len(points) == 178
    arrows = np.array(visitor.plot("graph.layout.annotations.filter(a => a.axref).map(a => [a.x, a.y])"))
    correlations = np.corrcoef(WINE.data.T, points.T)[:13, 13:]
    correlations = correlations[np.argsort(-np.hypot(*correlations.T))]
    radius = visitor.plot("graph._fullData.at(-1).x[0]")
    np.testing.assert_allclose(arrows / radius, correlations, atol=1e-4)
    assert visitor.plot("graph._fullData.filter(trace => trace.fill === 'toself').length") == 3
    symbols, rows = visitor.plot(f"[{MARKERS}.marker.symbol, Array.from({MARKERS}.customdata)]")
    assert symbols == [("circle", "square", "diamond")[group] for group in WINE.target[rows]]
    names = visitor.plot(
        "graph.layout.annotations.filter(a => /^\\d+$/.test(a.text)).map(a => [+a.text, a.x, a.y])"
    )
    assert len(names) > 20
    np.testing.assert_allclose(
        [each[1:] for each in names], points[[each[0] - 1 for each in names]], atol=1e-5
    )


def test_points_glide_but_never_through_a_mirror_or_against_the_users_wish(visitor):
    def places_of_one_point(query):
        """Where the glide's canvas painted its first point, frame by frame."""
        visitor.page.evaluate(
            """() => {
              const pen = CanvasRenderingContext2D.prototype, {arc, clearRect} = pen;
              let first = false;
              window.path = [];
              pen.clearRect = function (...args) { first = true; clearRect.apply(this, args); };
              pen.arc = function (...args) {
                if (first) path.push(args.slice(0, 2));
                first = false;
                arc.apply(this, args);
              };
              window.restorePen = () => Object.assign(pen, {arc, clearRect});
            }"""
        )
        visitor.open(query)
        assert visitor.page.locator(".gliding").count() == 0
        return np.array(visitor.page.evaluate("restorePen(), path"))

    visitor.page.emulate_media(reduced_motion="no-preference")
    visitor.open("dataset=wine")
    path = places_of_one_point("dataset=wine&y=3")
    end = visitor.plot(
        f"""[graph._fullLayout.xaxis, graph._fullLayout.yaxis].map(axis =>
              axis._offset + axis.l2p({MARKERS}[axis._id][0]))"""
    )
    left = np.linalg.norm(path - end, axis=1)
    assert len(left) > 3
    assert left[-1] < 0.2 * left[0]
    swapped = places_of_one_point("dataset=wine&x=3&y=1")
    assert len(swapped) > 3
    assert (swapped == swapped[0]).all()
    visitor.page.emulate_media(reduced_motion="reduce")
    assert len(places_of_one_point("dataset=wine")) == 0
    visitor.page.emulate_media(reduced_motion="null")


def test_every_row_under_a_density_image_can_be_reached(visitor, tmp_path):
    random = np.random.default_rng(0)
    values = (random.normal(size=(30_000, 3)) @ [[3, 2, 1], [0, 1, 2], [0, 0, 1]]).round(4)
    frame = pd.DataFrame(values, pd.Index([f"cell-{n}" for n in range(30_000)], name="name"), list("abc"))
    frame.to_csv(tmp_path / "large.csv")
    points = eigenlens.project(tmp_path / "large.csv").coordinates.to_numpy()
    visitor.open()
    visitor.upload(tmp_path / "large.csv")
    assert (len(visitor.points()), visitor.plot("graph.layout.images.length")) == (0, 1)
    outlier = points[:, 0].argmax()
    assert f"cell-{outlier}" in visitor.hover(*points[outlier])
    visitor.page.mouse.click(*visitor.place(*points[outlier]))
    visitor.settle()
    assert visitor.link["point"] == str(outlier + 1)

    drag(visitor, box(visitor, 0, 2, -1, 1), "Shift")
    count = int(visitor.text(".selection h2").split()[0].replace(",", ""))
    assert count == pytest.approx((np.abs(points - [1, 0]) < 1).all(axis=1).sum(), rel=0.02)
    visitor.press("Clear the selection")
    visitor.type("Find a row", "CELL-2999")
    assert (visitor.text(".point h2"), visitor.text(".matches h2")) == ("cell-2999", "11 rows found")
    assert listed_rows(visitor, "point") == nearest_ten(values / values.std(axis=0), 2999).tolist()

    visitor.page.mouse.move(*visitor.place(3, 0))
    for _ in range(16):  # the table of hits makes the plot low, and so its range wide
        visitor.page.mouse.wheel(0, -400)
    visitor.page.wait_for_function(
        "!document.querySelector('#projection .js-plotly-plot').layout.images.length"
    )
    visitor.page.wait_for_timeout(400)
    visitor.select("Colour", "a")
    (left, right), (bottom, top) = visitor.plot(
        "[graph._fullLayout.xaxis.range, graph._fullLayout.yaxis.range]"
    )
    within = (points > [left, bottom]).all(axis=1) & (points < [right, top]).all(axis=1)
    np.testing.assert_allclose(visitor.points(), points[within], atol=1e-5)
    visitor.press("Reset zoom")
    assert len(visitor.points()) == 0


def test_a_marker_colours_the_plot_and_a_drag_over_the_heatmap_selects_its_lines(visitor):
    visitor.open("explain=groups")
    visitor.page.locator(".markers a").first.click()
    visitor.settle()
    assert visitor.link == {"explain": "groups", "by": "species", "color": "petal length (cm)"}
    visitor.choose("Heatmap")
    axis = visitor.plot("graph.layout.yaxis")
    middle = axis["tickvals"][axis["ticktext"].index("setosa")]
    drag(visitor, [visitor.place(1, middle - 24.5), visitor.place(1, middle + 24.5)])
    assert visitor.link["selected"] == "1-50"
    visitor.page.locator("#export").click()
    with visitor.page.expect_download() as download:
        visitor.page.get_by_role("button", name="SVG drawing").click()
    drawing = download.value.path().read_text("utf-8")
    assert "setosa" in drawing
    assert "<image" not in drawing
    visitor.page.keyboard.press("Escape")
