"""A seeded random walk over the controls of every view. `WALK_STEPS=200` makes it a long one."""

import os
import random

import pytest

from support.marks import thorough_except
from support.visitor import Visitor

STEPS = int(os.environ.get("WALK_STEPS", 5))
STARTS = {
    "explore": "dataset=wine&dims=3&selected=1-30&point=7",
    "compare": "view=compare&compare.edit=b",
    "grid": "view=grid&preset=kpca-rbf",
    "data": "view=data&dataset=wine&components=10",
    "learn": "view=learn&lesson=pca-steps&step=2",
}
CONTROLS = ", ".join(
    f"#app {each}:not(.header-actions *, :disabled, [data-disabled], .ag-root-wrapper *):visible"
    for each in (
        ".dash-radioitems input:not(:checked)",
        ".dash-checklist input",
        ".dash-dropdown",
        "[role=slider]",
        "button[id*='\"button\"']",
        "button[id*='\"command\"']",
        "a[href^='?']:not(h1 *)",
    )
)
# Taking every feature away is a step towards ticking some, and says so. The others take seconds each.
PASSED_OVER = ("None", "Digits", "Try every method", "Is this structure real?")
PICTURE = """() => JSON.stringify([...document.querySelectorAll(".js-plotly-plot")]
  .filter(graph => graph.offsetWidth && !graph.closest(".quality"))
  .map(graph => graph._fullData.map(trace => [trace.x, trace.y, trace.z].map(each => [...each ?? []]))))"""
TWINS = """() => [...document.querySelectorAll("[id*='\\"control\\"']")].map(each => each.id)
  .filter((id, at, all) => all.indexOf(id) !== at)"""


def take_a_step(visitor, dice):
    """Says what it did."""
    page = visitor.page
    if dice.random() < 0.1 and page.locator(".display summary").is_visible():
        page.locator(".display summary").click()
    within = page.locator(".menu[open]") if page.locator(".menu[open]").count() else page
    controls = within.locator(CONTROLS if within is page else CONTROLS.replace("#app ", ""))
    names = controls.evaluate_all(
        "all => all.map(each => each.ariaLabel ?? (each.closest('label') ?? each).innerText)"
    )
    at = dice.choice([at for at, name in enumerate(names) if name.strip() not in PASSED_OVER])
    control = controls.nth(at)
    if control.get_attribute("role") == "slider":
        control.press(dice.choice(["Home", "End", "ArrowLeft", "ArrowRight", "PageUp"]))
    elif control.get_attribute("role") == "combobox":
        control.click()
        options = page.locator(".dash-dropdown-option:visible")
        options.first.wait_for()
        options.nth(dice.randrange(min(8, options.count()))).click()
    else:
        control.click()
    page.keyboard.press("Escape")
    return names[at]


def at_rest(visitor):
    """The scores that follow a picture may reorder Compare's panels."""
    status = visitor.settle()
    if status == "ready":
        visitor.rest()
    return status


@pytest.mark.parametrize("view", thorough_except(STARTS, "explore"))
def test_no_control_leads_to_a_refusal_and_every_link_reloads(pair, view):
    visitor, follower = pair
    dice, trail = random.Random(f"{view}{os.environ.get('WALK_SEED', '')}"), []
    assert visitor.open(STARTS[view]) == "ready"
    for _ in range(STEPS):
        trail.append(take_a_step(visitor, dice))
        assert at_rest(visitor) == "ready", (trail, visitor.link, visitor.text("#status"))
        assert visitor.page.evaluate(TWINS) == []
        follower.open(visitor.page.evaluate("location.search.slice(1)"))
        assert at_rest(follower) == "ready" and follower.link == visitor.link, trail
        assert follower.page.evaluate(PICTURE) == visitor.page.evaluate(PICTURE), (trail, visitor.link)


@pytest.fixture(scope="module")
def pair(browser, server):
    """Someone with no files from other tests, and someone who is sent each of their links."""
    both = [Visitor(browser, server.url) for _ in range(2)]
    yield both
    for each in both:
        each.page.context.close()
    assert [fault for each in both for fault in each.faults] == []
