"""The Learn view and the gallery, as a student and a lecturer use them."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from eigenlens.lessons.course import LESSONS
from eigenlens.server.uploads.store import is_upload_id
from support.marks import thorough_except

FIGURE = "JSON.stringify(graph.data)"
UNSEEN_PIXELS = "pane => pane.scrollHeight - pane.clientHeight"
SPOILT_WORDS = """() => {
    const words = [...document.querySelectorAll("#lesson :is(.heatmap-label, .textpoint) text")];
    const boxes = words.map(each => each.getBoundingClientRect());
    const meet = (a, b) => a !== b &&
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
    const clipped = each => each.matches(".textpoint *") && each.closest("[clip-path]");
    const spoilt = words.filter((each, at) => clipped(each) || boxes.some(other => meet(boxes[at], other)));
    return words.length ? spoilt.map(each => each.textContent) : ["nothing is written"];
}"""


@pytest.fixture
def projector(visitor):
    usual = visitor.page.viewport_size
    visitor.page.set_viewport_size({"width": 1280, "height": 720})
    yield visitor
    visitor.page.set_viewport_size(usual)


def measure(visitor, label):
    return visitor.page.locator(f".measures div:has(> dt:text-is('{label}')) dd").inner_text()


def follow(visitor, name):
    visitor.page.get_by_role("link", name=name, exact=True).click()
    return visitor.settle()


def key(visitor, name):
    visitor.page.keyboard.press(name)
    return visitor.settle()


def move_first_control(visitor):
    controls = ":is([role=slider], .dash-dropdown, [type=radio]:not(:checked), .cells input)"
    control = visitor.page.locator(f"#lesson-controls {controls}").first
    kind = control.evaluate("control => control.role ?? control.type")
    if kind == "slider":
        at_end = control.get_attribute("aria-valuenow") == control.get_attribute("aria-valuemax")
        for _ in range(3):
            control.press("ArrowLeft" if at_end else "ArrowRight")
    elif kind == "radio":
        control.check()
    elif kind == "text":
        control.fill("8")
        control.press("Enter")
    else:
        control.click()
        visitor.page.get_by_role("listbox").get_by_role("option", selected=False).first.click()
    return visitor.settle()


@pytest.mark.parametrize("name", thorough_except(LESSONS, "ica", "svd"))
def test_every_step_draws_and_answers_its_control(visitor, name):
    assert visitor.open(f"view=learn&lesson={name}") == "ready"
    for number, step in enumerate(LESSONS[name].steps, 1):
        if number > 1:
            assert key(visitor, "PageDown") == "ready"
        assert visitor.text("#lesson-words h2") == str(step.heading)
        assert visitor.page.locator("#lesson-words math").count() == len(step.maths.splitlines())
        if step.answers:
            hidden = visitor.plot("graph.data.length", "lesson")
            assert str(step.seen) not in visitor.text("#lesson-words")
            follow(visitor, str(step.answers[step.right - 1]))
            assert f"Right. {step.seen}" in visitor.text("#lesson-words")
            assert visitor.plot("graph.data.length", "lesson") > hidden
        assert visitor.page.eval_on_selector("#lesson-report", UNSEEN_PIXELS) <= 1, step.heading
        before = visitor.plot(FIGURE, "lesson")
        assert move_first_control(visitor) == "ready"
        assert visitor.plot(FIGURE, "lesson") != before, step.heading


def test_the_index_leads_to_a_lesson_on_its_own_data(visitor):
    assert visitor.open("view=learn&dataset=wine") == "ready"
    assert visitor.plot("new Set(graph.data.map(trace => trace.xaxis)).size", "lesson") == len(LESSONS)
    visitor.page.get_by_role("link", name="PCA, step by step").click()
    visitor.settle()
    assert measure(visitor, "Correlation") == "0.87"
    visitor.page.get_by_text("Data: Iris").click()
    follow(visitor, "Wine")
    assert "alcohol" in visitor.text("#lesson") and "Iris" not in visitor.text("#lesson-words")


def test_a_slider_answers_while_it_is_dragged(visitor):
    visitor.open("view=learn&lesson=pca-steps&step=2")
    page = visitor.page
    page.locator("#lesson-controls [role=slider]").hover()
    thumb = page.locator("#lesson-controls [role=slider]").bounding_box()
    page.mouse.down()
    for pixels in (20, 40, 60):
        before = measure(visitor, "Variance kept")
        page.mouse.move(thumb["x"] + pixels, thumb["y"])
        expect(page.locator(".measures dd").first).not_to_have_text(before)
    page.mouse.up()
    visitor.settle()
    visitor.page.locator("#lesson-controls").get_by_role("textbox").fill("67")
    key(visitor, "Enter")
    assert visitor.link["try.angle"] == "67" and measure(visitor, "Variance kept") == "3.66"


def test_a_step_reruns_on_an_upload(visitor, tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 3)), columns=["<i>a</i>", "$b$", "c"])
    table.to_csv(tmp_path / "mine.csv", index=False)
    visitor.open("view=learn&lesson=pca-steps&step=7")
    visitor.page.get_by_text("Data: Iris").click()
    with visitor.page.expect_file_chooser() as chooser:
        visitor.page.get_by_role("button", name="Open a file of your own").click()
    chooser.value.set_files(tmp_path / "mine.csv")
    visitor.page.get_by_text("Data: mine.csv").wait_for()
    assert visitor.settle() == "ready"
    assert measure(visitor, "Variance kept") == f"{np.linalg.eigvalsh(table.corr())[1:].sum() / 3:.1%}"
    assert "98%" not in visitor.text("#lesson-words")
    visitor.press("Back")
    assert "<i>a</i>" in visitor.text("#lesson") and "$b$" in visitor.text("#lesson")


def test_long_names_fit_their_card_and_still_differ_when_presenting(visitor, tmp_path):
    names = [
        f"{start} {end}"
        for start in ("a very long measurement name", "居民人均可支配收入" * 2)
        for end in "xy"
    ]
    pd.DataFrame(np.random.default_rng(0).normal(size=(20, 4)), columns=names).to_csv(tmp_path / "long.csv")
    visitor.open()
    visitor.upload(tmp_path / "long.csv")
    visitor.open(f"view=learn&lesson=pca-steps&step=4&learn.present=true&dataset={visitor.link['dataset']}")
    labels, card = visitor.page.locator("#lesson .ytick text"), visitor.page.locator(".cards .panel").first
    assert [each[-5:] for each in labels.all_text_contents()] == ["x · 1", "y · 2", "x · 3", "y · 4"]
    assert min(each.bounding_box()["x"] for each in labels.all()) > card.bounding_box()["x"]


def test_an_edited_matrix_lasts_and_opens_in_explore(visitor):
    visitor.open("view=learn&lesson=svd")
    visitor.type("Row 1, column 1", "many")
    assert "Row 1, column 1 must be a number" in visitor.text("#status")
    # Neither value is entered: the click is all that follows the typing.
    for cell, value, button in (
        ("Row 1, column 1", "-20", "Next"),
        ("Row 1, column 2", "30", "Open in Explore"),
    ):
        visitor.page.get_by_role("textbox", name=cell).fill(value)
        assert visitor.press(button) == "ready"
    matrix = np.array([[-20, 30, 1, 2], [5, 9, 9, 7], [3, 9, 6, 5], [7, 1, 6, 5], [0, 8, 4, 4]])
    assert visitor.plot("graph.data[0].y", "scree") == pytest.approx(np.linalg.svd(matrix)[1])
    assert visitor.page.get_by_role("radio", name="Lesson table").is_checked()


@pytest.mark.parametrize("step", ["svd&step=4", "ica&step=1", "factors&step=6&try.guess=1"])
def test_opening_a_step_in_explore_stores_nothing(visitor, step):
    visitor.open(f"view=learn&lesson={step}")
    assert visitor.press("Open in Explore") == "ready" and not is_upload_id(visitor.link["dataset"])


@pytest.mark.parametrize(
    "step",
    ["factors&step=2&try.factors=5", "factors&step=3", "factors&step=4&try.factors=5", "kernels&step=1"],
)
def test_nothing_overprints_or_is_cut(projector, step):
    projector.open(f"view=learn&learn.present=true&lesson={step}")
    assert projector.page.evaluate(SPOILT_WORDS) == []


def test_the_3d_view_stays_clear_of_its_sides(projector):
    projector.open("view=learn&learn.present=true&lesson=eigenmaps&step=4")
    greys = np.asarray(
        Image.open(io.BytesIO(projector.page.locator("#lesson-space").screenshot())).convert("L")
    )
    assert greys.min() < 100 and greys[10:-10, np.r_[2:8, -8:-2]].min() > 200


@pytest.mark.parametrize("step", ["kernels&step=6", "pca-vs-tsne&step=1", "eigenmaps&step=2", "lda&step=2"])
def test_a_step_opens_in_another_view(visitor, step):
    visitor.open(f"view=learn&lesson={step}")
    visitor.page.locator("#lesson-bar").get_by_text("Open in").click()
    assert visitor.settle() == "ready" and "lesson" not in visitor.link


def test_presenting(visitor):
    visitor.open("view=learn&lesson=lda&step=3")
    size = visitor.plot("graph.data[0].marker.size", "lesson")
    visitor.press("Present")
    visitor.page.wait_for_function("document.fullscreenElement")
    assert visitor.plot("graph.data[0].marker.size", "lesson") > 1.3 * size
    assert not visitor.page.locator("header").is_visible()
    key(visitor, "ArrowRight")
    assert visitor.page.locator(".learn :focus-visible").count() == 0
    key(visitor, "PageDown")
    assert visitor.link["step"] == "4" and measure(visitor, "Correct on these rows") == "100%"
    key(visitor, "PageUp")
    key(visitor, "Escape")
    visitor.page.wait_for_function("!document.fullscreenElement")
    assert visitor.link == {"view": "learn", "lesson": "lda", "step": "3"}


@pytest.mark.parametrize("mangled", ["lesson=nine", "lesson=lda&step=99", "lesson=lda&try.angle=-4"])
def test_a_mangled_link_has_a_way_back(visitor, mangled):
    assert visitor.open(f"view=learn&{mangled}") == "error"
    assert visitor.press("Reset it") == "ready"


def test_a_toy_dataset_from_the_gallery(visitor):
    visitor.open("")
    assert visitor.page.get_by_role("textbox", name="Size", exact=True).count() == 0
    visitor.page.locator(".more-datasets summary").click()
    visitor.press("Moons")
    assert visitor.page.get_by_role("radio", name="Moons").is_checked()
    visitor.type("Size", 120)
    assert len(visitor.points()) == 120
    visitor.choose("Iris")
    assert visitor.link == {"dataset": "iris"}


def test_an_axis_is_named_after_a_step_whose_axis_had_no_name(visitor):
    visitor.open("view=learn&lesson=lda&step=1")
    key(visitor, "PageDown")
    assert visitor.page.locator("#lesson .textpoint").all_text_contents() == ["PCA", "LDA"]
